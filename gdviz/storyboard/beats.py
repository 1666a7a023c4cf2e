"""What a scene's script is made of, and how its beats gather under captions."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from gdviz.errors import GdvizError
from gdviz.facts.comparing import Facts
from gdviz.phrases import Phrase
from gdviz.storyboard.camera import CameraMove
from gdviz.storyboard.lines import Line
from gdviz.storyboard.speech import Speech

CHARACTERS_A_SECOND = 15
CAPTION_FADE = 0.2
MOST_SLOWING = 1.5
"""Motion slows this much to fill the time that words take. The rest is a pause."""


@dataclass(frozen=True)
class Beat:
    """One teaching move. A caption stays until the next beat that says something."""

    say: Line | str | None = None
    """A string is the author's own words, which are shown as they are."""
    reveal: Set[str] = frozenset()
    hide: Set[str] = frozenset()
    to_step: int | None = None
    seconds: float | None = None
    rest: float = 0.0
    """Seconds to look at the picture, after the caption has been read."""
    run: int | None = None
    """The one run that it speaks of, reveals and moves; otherwise it acts on them all."""
    page: str | None = None
    """Turns to another of the scene's layouts, on which nothing is revealed yet."""
    id: str = ""
    """Its name, in small letters, digits and hyphens. By default it is named after what it says or does."""
    play: Callable[[Any], Any] | None = None
    """Given the picture's `Places`, it returns Manim animations, which last as long as the beat does."""
    shot: str | None = None
    """Moves to another of the page's arrangements of panels. What is revealed stays so."""
    camera: CameraMove | None = None
    travel: tuple[str, str] | None = None
    """A copy of the first part flies to another panel, where it becomes the second."""
    numbered: bool = True
    """Whether an author's list of `captions`, which goes by position, counts its caption."""
    speech: str | None = None
    """What is said aloud under its caption, in the author's own words."""

    def page_after(self, page: str) -> str:
        return page if self.page is None else self.page

    @property
    def moves_the_view(self) -> bool:
        return bool(self.shot or self.camera or self.travel)


@dataclass
class Passage:
    """A caption, and the beats that play under it with their natural lengths."""

    phrase: Phrase
    page: str
    beats: list[tuple[Beat, float]] = field(default_factory=list)
    least_reading: float = 0.0
    name: str = ""
    """Its id, if beats of a passage that was skipped come before its own."""
    is_preview: bool = False
    speech: Speech | None = None
    is_authors: bool = False
    """Whether an author wrote its caption or its speech. Then no clip may leave it out."""
    already_played: Sequence[Beat] = ()
    """Where a clip begins with it: the earlier beats of its page, whose effects are on screen at once."""
    continues: bool = False
    """Whether it goes on under the caption of the passage before, which has been read and said."""
    usual_phrase: Phrase | None = None
    """The scene's own caption, if an author has changed this beat."""

    @property
    def take(self) -> tuple[str, bool]:
        """Passages of one take follow on from one another. The next take begins with nothing revealed."""
        return self.page, self.is_preview

    @property
    def id(self) -> str:
        return self.name or self.beats[0][0].id

    @property
    def beat(self) -> Beat:
        """The one whose caption it has."""
        return next((beat for beat, _ in self.beats if beat.id == self.id), self.beats[0][0])

    @property
    def reading(self) -> float:
        """The seconds needed to read its caption and to hear its speech."""
        if self.continues:
            return 0.0
        return max(reading_time(self.phrase), self.least_reading, self.speech.length if self.speech else 0)

    @property
    def takes_steps(self) -> bool:
        return any(beat.to_step for beat, _ in self.beats)

    @property
    def rest(self) -> float:
        return sum(beat.rest for beat, _ in self.beats)

    @property
    def motion(self) -> float:
        """The seconds for which its beats move."""
        return sum(seconds for _, seconds in self.beats)


def reading_time(phrase: Phrase) -> float:
    characters = sum(2 if span.math else len(span.text) for span in phrase)
    return characters / CHARACTERS_A_SECOND + CAPTION_FADE if phrase else 0.0


def true_beats(
    script: Iterable[Beat | Line], facts_of: Callable[[str], Facts], taught: Iterable[str] = ()
) -> Iterator[Beat]:
    """A script's beats, each saying only what is true of its run. A line is said by the beat after it."""
    page, waiting, known = "", None, set(taught)
    for item in (*script, None):
        if not isinstance(item, Beat | Line | None):
            raise GdvizError(f"the scene's script yields {item!r}, which is neither a Beat nor a Line.")
        beats = [item] if isinstance(item, Beat) else []
        if waiting:
            beats = [Beat(waiting), *beats] if not beats or beats[0].say else [replace(beats[0], say=waiting)]
        waiting = item if isinstance(item, Line) else None
        for beat in beats:
            each = facts_of(page := beat.page_after(page)).each
            # A run that does not exist is reported later, with the beat's id.
            facts = each[beat.run or 0] if beat.run in range(len(each)) else each[0]
            say = beat.say.true_of(facts, known) if isinstance(beat.say, Line) else beat.say
            known |= {say.teaches} - {""} if isinstance(say, Line) else set()
            yield replace(beat, say=say)


def passages(
    script: Iterable[Beat], wording: Callable[[Beat, str], Phrase], is_built_in: Callable[[Line], bool]
) -> list[Passage]:
    found: list[Passage] = []
    page, reached = "", dict[int | None, int]()
    for beat in script:
        if beat.page is not None:
            page, reached = beat.page, {}
        steps = 0
        if beat.to_step is not None:
            steps, reached[beat.run] = abs(beat.to_step - reached.get(beat.run, 0)), beat.to_step
        if beat.say or beat.page is not None or not found:
            is_authors = bool(
                beat.speech or (beat.say and not (isinstance(beat.say, Line) and is_built_in(beat.say)))
            )
            found.append(Passage(wording(beat, page) if beat.say else (), page, is_authors=is_authors))
        found[-1].beats.append((beat, beat.seconds or _usual_seconds(beat, steps)))
    return found


def _usual_seconds(beat: Beat, steps: int) -> float:
    if steps:
        return max(min(0.6 + 0.5 * steps, 5.5), 2.0 if beat.camera else 0.0)
    if beat.camera:
        return 2.0
    if beat.play or beat.moves_the_view:
        return 1.0
    return 0.9 if beat.reveal or beat.hide else 0.01


def in_time_with(own: list[Passage], scripts: Sequence[list[Passage]]) -> list[Passage]:
    """A script whose passages last as long as their counterparts in the others, if each has one."""
    if any(len(script) != len(own) for script in scripts):
        return own
    timed = []
    for passage, *counterparts in zip(own, *scripts, strict=True):
        pause = max(other.motion for other in counterparts) - passage.motion
        beats = [*passage.beats, (Beat(), pause)] if pause > 0 else passage.beats
        timed.append(
            replace(passage, beats=beats, least_reading=max(other.reading for other in counterparts))
        )
    return timed
