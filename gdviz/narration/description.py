"""A clip in words, for readers who cannot watch it."""

from collections.abc import Sequence
from dataclasses import dataclass

from gdviz.config.settings import COMPARABLE
from gdviz.languages.catalogue import english_words
from gdviz.narration import equations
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

    @property
    def conclusion(self) -> str:
        return self.captions[-1] if self.captions else ""

    @property
    def text(self) -> str:
        paragraphs = [self.title, self.picture, "\n".join(self.facts), "\n".join(self.captions)]
        return "\n\n".join(filter(None, paragraphs)) + "\n"


def describe(story: Story, scene: str, title: str, captions: Sequence[Phrase]) -> Description:
    notation, data = story.notation, story.run.problem.data
    known = scene if f"about.{scene}" in english_words() else "other"

    def named(column: str) -> Phrase:
        return (
            notation.column(column)
            if data and column in data.dates
            else plain(story.symbols.name(story.run.data.meaning(column)))
        )

    if data is None:
        facts = [notation.word("fact.function", name=plain(story.run.problem.function_text))]
    else:
        noun = story.subject.quotes["examples"]
        features = joined((named(name) for name in data.x_names), ", ")
        facts = [
            notation.word(
                "fact.data",
                rows=quotable(story)["rows"],
                noun=noun,
                target=named(data.y_name),
                features=features,
            )
        ]
        facts += [notation.word(f"{data.subject}.credit")] if data.subject else []
    for each in (each for each in story.each if each.run.trace.steps):
        own, trace = each.notation, each.run.trace
        key = "fact.model" if trace.degree > 1 or trace.hidden else "fact.run"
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
    return Description(
        title or as_text(notation.word(f"chapter.{known}")),
        as_text(notation.word(f"about.{known}")),
        [as_text(fact) for fact in facts],
        [as_text(phrase) for phrase in captions if phrase],
    )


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
