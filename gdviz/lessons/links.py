"""What a lesson says between its scenes: its question, why a chapter follows, and what was learnt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import LESSON_NAMES, read_lesson
from gdviz.narration.lines import said, speaking
from gdviz.narration.story import Story
from gdviz.phrases import Phrase
from gdviz.storyboard.speech import Line


@dataclass(frozen=True)
class Links:
    """Some of gdviz's sentences, which can be shown and said."""

    story: Story
    keys: Sequence[str] = ()
    quotes: Mapping[str, Phrase] = field(default_factory=dict)

    @property
    def shown(self) -> list[Phrase]:
        wording = self.story.language.wording
        return [self.story.notation.word(key, **self.quotes) for key in self.keys if key in wording]

    @property
    def line(self) -> Line:
        notation = speaking(self.story).notation
        return tuple(sentence for key in self.keys for sentence in said(notation, key, self.quotes))


def _course(plans: Sequence[Planned]) -> str | None:
    """The built-in lesson whose scenes these are."""
    scenes = [plan.chapter.file or plan.chapter.scene for plan in plans]
    return next(
        (name for name in LESSON_NAMES if scenes == [each.scene for each in read_lesson(name).chapters]), None
    )


def opening(plans: Sequence[Planned]) -> Links:
    story = plans[0].frames.scene.story
    if not ((course := _course(plans)) and story.has_data):
        return Links(story)
    if (own := f"link.question-{course}") in story.language.wording:
        return Links(story, [own])
    notation, data = story.notation, story.run.data
    key = "link.question" if len(data.x_names) == 1 else "link.question-of-several"
    return Links(
        story, [key], {"target": notation.column(data.y_name), "feature": notation.column(data.x_names[0])}
    )


def summary(plans: Sequence[Planned]) -> Links:
    course = _course(plans)
    return Links(
        plans[0].frames.scene.story, [f"link.learnt-{course}-{number}" for number in (1, 2, 3) if course]
    )


def lead_in(plans: Sequence[Planned], index: int) -> tuple[Links, Links]:
    """Why a chapter follows the last, and how its problem differs."""
    plan, story = plans[index], plans[index].frames.scene.story
    chapters = [each.chapter for each in plans[max(index - 1, 0) : index + 1]]
    link = f"link.{'' if index else 'first-'}{'-to-'.join(chapter.scene for chapter in chapters)}"
    is_own = plan.chapter.title or any(chapter.file for chapter in chapters)
    changes = [f"link.{key}" for key in _changes(plans[:index], plan)] if index else []
    rows = story.notation.count(plan.frames.study.runs[0].coordinates.rows)
    return (
        Links(story, [link] if link in speaking(story).language.wording and not is_own else []),
        Links(story, changes, {"rows": rows}),
    )


def _changes(earlier: Sequence[Planned], plan: Planned) -> Iterator[str]:
    same = [other for other in earlier if other.problem == plan.problem]
    if earlier[-1].problem != plan.problem:
        has_data = plan.frames.scene.story.has_data
        yield "a-landscape" if not has_data else "data-again" if same else "other-data"
    if not same:
        return
    old, new = (each.frames.study.runs[0].coordinates for each in (same[-1], plan))
    if old.intercept != new.intercept:
        yield f"intercept-{new.intercept}"
    if old.standardized != new.standardized:
        yield "standardized" if new.standardized else "raw"
