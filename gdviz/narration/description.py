"""A clip in words, for readers who cannot watch it."""

from collections.abc import Sequence
from dataclasses import dataclass

from gdviz.config.settings import COMPARABLE
from gdviz.languages.catalogue import english_words
from gdviz.narration import equations
from gdviz.narration.chosen import name_of
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import quotable
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, joined, plain


@dataclass(frozen=True)
class Description:
    title: str
    picture: str
    facts: list[str]
    captions: list[str]
    runs: str = ""
    """What tells its runs from others, such as their η."""
    has_own_title: bool = True

    @property
    def summary(self) -> str:
        """For those who cannot see it."""
        ending = "" if self.picture.endswith(self.conclusion) else self.conclusion
        return " ".join(filter(None, [self.picture, self.runs, ending]))

    @property
    def caption(self) -> str:
        """To stand under it in a post."""
        title = _sentence(self.title) if self.has_own_title else ""
        return " ".join(filter(None, [title, self.picture, self.runs]))

    @property
    def conclusion(self) -> str:
        return self.captions[-1] if self.captions else ""

    @property
    def text(self) -> str:
        paragraphs = [self.title, self.picture, "\n".join(self.facts), "\n".join(self.captions)]
        return "\n\n".join(filter(None, paragraphs)) + "\n"


def _sentence(text: str) -> str:
    return text if text.endswith(tuple(".?!:…")) else f"{text}."


def describe(
    story: Story, scene: str, title: str, captions: Sequence[Phrase], heading: Phrase = ()
) -> Description:
    """A part of a scene may lack some of its pictures. Its `heading` and first caption describe it."""
    known = scene if f"about.{scene}" in english_words() else "other"
    texts, picture = [*filter(None, map(as_text, captions))], as_text(story.notation.word(f"about.{known}"))
    runs = "; ".join(_with_its_eta(each) for each in story.each if each.run.trace.steps)
    return Description(
        title or as_text(story.notation.word(f"chapter.{known}")),
        " ".join([_sentence(as_text(heading)), *texts[:1]]) if heading else picture,
        _facts(story),
        texts,
        runs and f"{runs}.",
        bool(title),
    )


def _with_its_eta(story: Story) -> str:
    name, eta = name_of(story), as_text(story.notation.trait("eta"))
    return name if eta in name or story.run.is_recorded else f"{name} · {eta}"


def describe_figure(story: Story, kind: str, texts: Sequence[str] | None) -> str:
    """One that shows no descent is described by the `texts` in it."""
    facts = (
        _facts(story)
        if texts is None
        else [_facts(story)[0], "; ".join(" ".join(each.split()) for each in texts) + "."]
    )
    return " ".join([as_text(story.notation.word(f"shows.{kind}")), *facts])


def _facts(story: Story) -> list[str]:
    notation, data = story.notation, story.run.problem.data

    def named(column: str) -> Phrase:
        return (
            notation.column(column)
            if data and column in data.dates
            else plain(story.symbols.name(story.run.data.meaning(column)))
        )

    if story.run.problem.recording:
        return [_of_a_training(each) for each in story.each]
    if data is None:
        facts = [notation.word("fact.function", name=plain(story.run.problem.function_text))]
    else:
        noun = story.subject.quotes["examples"]
        features = joined((named(name) for name in data.x_names), ", ")
        facts = [
            notation.word(
                "fact.data",
                rows=quotable(story)["all_rows"],
                noun=noun,
                target=named(data.y_name),
                features=features,
            )
        ]
        facts += [notation.word(f"{data.subject}.credit")] if data.subject else []
    for each in (each for each in story.each if each.run.trace.steps):
        own, trace = each.notation, each.run.trace
        key = "fact.model" if trace.degree > 1 or trace.hidden or trace.outputs > 1 else "fact.run"
        fact = own.word(
            "fact.path" if each.run.is_recorded else key,
            **quotable(each),
            last=own.point(trace.position[-1]),
            first_metric=plain(own.metric_format(trace.metric[0])),
        )
        if not (story.compares or each.run.is_plain or each.run.is_recorded):
            fact = (*own.trait("optimizer"), *plain(". "), *fact)
        if key == "fact.run" and each.run.coordinates.standardized:
            equation = joined(equations.fitted_terms(own, trace.steps), " ")
            note, model = own.word("note.standardized"), own.word("fact.own-units", equation=equation)
            fact = (*fact, *plain(" ("), *note, *plain(".) "), *model)
        facts.append((*own.label, *plain(": "), *fact) if story.compares else fact)
    return [as_text(fact) for fact in facts]


def _of_a_training(story: Story) -> str:
    notation = story.notation
    fact = notation.word(
        "fact.training",
        **quotable(story),
        count=notation.count(story.facts.training.recording.parameters),
        first_metric=plain(notation.metric_format(story.run.trace.metric[0])),
    )
    return as_text((*notation.label, *plain(": "), *fact) if story.compares else fact)


def slider_words(stories: Sequence[Story]) -> tuple[dict[str, str], list[str]]:
    """The words of a slider's page, and each lone run's value of the setting by which they differ."""
    (name,) = (
        name for name in COMPARABLE if len({getattr(story.study.settings, name) for story in stories}) > 1
    )

    def value(story: Story) -> Phrase:
        notation = story.notation
        bare = {"eta": notation.eta, "start": notation.rough_point(story.run.trace.position[0])}
        return bare.get(name) or notation.trait(name)

    keys = {"setting": f"setting.{name}"} | {
        key: f"player.{key}" for key in ("play", "pause", "time", "captions", "loading", "missing")
    }
    words = {key: as_text(stories[0].notation.word(wording)) for key, wording in keys.items()}
    return words, [as_text(value(story)) for story in stories]
