"""What a lesson says between its scenes: its question, why a chapter follows, and what was learnt."""

from collections.abc import Iterator, Sequence

from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import LESSON_NAMES, read_lesson
from gdviz.phrases import Phrase


def _course(plans: Sequence[Planned]) -> str | None:
    """The built-in lesson whose scenes these are."""
    scenes = [plan.chapter.file or plan.chapter.scene for plan in plans]
    return next(
        (name for name in LESSON_NAMES if scenes == [each.scene for each in read_lesson(name).chapters]), None
    )


def question(plans: Sequence[Planned]) -> list[Phrase]:
    story = plans[0].frames.scene.story
    if not (_course(plans) and story.has_data):
        return []
    notation, data = story.notation, story.run.data
    key = "link.question" if len(data.x_names) == 1 else "link.question-of-several"
    return [notation.word(key, target=notation.column(data.y_name), feature=notation.column(data.x_names[0]))]


def summary(plans: Sequence[Planned]) -> list[Phrase]:
    word = plans[0].frames.scene.story.notation.word
    return (
        [word(f"link.learnt-{course}-{number}") for number in (1, 2, 3)] if (course := _course(plans)) else []
    )


def lead_in(plans: Sequence[Planned], index: int) -> list[Phrase]:
    """Why a chapter follows the last, and how its problem differs."""
    if not index:
        return []
    before, plan = plans[index - 1 : index + 1]
    notation, link = plan.frames.scene.story.notation, f"link.{before.chapter.scene}-to-{plan.chapter.scene}"
    has_link = link in notation.language.wording and not (before.chapter.file or plan.chapter.file)
    rows = notation.count(plan.frames.study.runs[0].coordinates.rows)
    notices = [notation.word(f"link.{key}", rows=rows) for key in _changes(plans[:index], plan)]
    return [notation.word(link), *notices] if has_link and not plan.chapter.title else notices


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
