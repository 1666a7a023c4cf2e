"""What a scene's script is made of, and how its beats gather under captions."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from gdviz.phrases import Phrase

CHARACTERS_A_SECOND = 15
CAPTION_FADE = 0.2


@dataclass(frozen=True)
class Beat:
    """One teaching move. A caption stays until the next beat that says something."""

    say: str | None = None
    """The key of one of gdviz's captions, or the author's own words."""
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
    quote: Mapping[str, Phrase] = field(default_factory=dict)
    """Values for the caption, besides the run's own."""
    id: str = ""
    """Its name, in small letters, digits and hyphens. By default it is named after what it says or does."""
    play: Callable[[Any], Any] | None = None
    """Given the picture's `Places`, it returns Manim animations, which last as long as the beat does."""


@dataclass
class Passage:
    """A caption, and the beats that play under it with their natural lengths."""

    phrase: Phrase
    page: str
    beats: list[tuple[Beat, float]] = field(default_factory=list)
    least_reading: float = 0.0
    name: str = ""
    """Its id, if beats of a passage that was skipped come before its own."""

    @property
    def id(self) -> str:
        return self.name or self.beats[0][0].id

    @property
    def reading(self) -> float:
        return max(reading_time(self.phrase), self.least_reading)

    @property
    def takes_steps(self) -> bool:
        return any(beat.to_step for beat, _ in self.beats)

    @property
    def rest(self) -> float:
        return sum(beat.rest for beat, _ in self.beats)

    @property
    def motion(self) -> float:
        return sum(seconds for _, seconds in self.beats)


def reading_time(phrase: Phrase) -> float:
    characters = sum(2 if span.math else len(span.text) for span in phrase)
    return characters / CHARACTERS_A_SECOND + CAPTION_FADE if phrase else 0.0


def passages(script: Iterable[Beat], wording: Callable[[Beat, str], Phrase]) -> list[Passage]:
    found: list[Passage] = []
    page, reached = "", dict[int | None, int]()
    for beat in script:
        if beat.page:
            page, reached = beat.page, {}
        steps = 0
        if beat.to_step is not None:
            steps, reached[beat.run] = abs(beat.to_step - reached.get(beat.run, 0)), beat.to_step
        if beat.say or beat.page or not found:
            found.append(Passage(wording(beat, page) if beat.say else (), page))
        drawing = 1.0 if beat.play else 0.9 if beat.reveal or beat.hide else 0.01
        found[-1].beats.append((beat, beat.seconds or (min(0.6 + 0.5 * steps, 5.5) if steps else drawing)))
    return found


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


def reworded(own: Sequence[Passage], captions: Sequence[Phrase]) -> list[Passage]:
    """The passages under an author's captions, which are spread from the first passage to the last.

    An empty caption keeps the scene's own. Captions beyond the passages' number get a pause each.
    """
    last = len(own) - 1
    places = [round(index * last / max(len(captions) - 1, 1)) for index in range(len(captions))]
    result: list[Passage] = []
    for index, passage in enumerate(own):
        here = [
            phrase or passage.phrase for phrase, place in zip(captions, places, strict=True) if place == index
        ]
        if here:
            result.append(replace(passage, phrase=here[0], beats=list(passage.beats)))
            for number, phrase in enumerate(here[1:], 1):
                pause = Beat(id=f"{passage.beats[0][0].id}_{number}")
                result.append(Passage(phrase, passage.page, [(pause, 0.01)]))
        elif result[-1].page == passage.page:
            result[-1].beats += passage.beats
        else:
            result.append(Passage((), passage.page, list(passage.beats)))
    return result
