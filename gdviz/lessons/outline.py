"""A whole lesson in its order: cards and scenes, their lines, and the film that they make."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from gdviz.config.settings import Settings
from gdviz.errors import GdvizError
from gdviz.export.film import Chapter, Cue, Film, joined, later, starts_of
from gdviz.export.publishing import cues_of, film_of
from gdviz.export.slides.deck import Slide, slides_of
from gdviz.languages.language import language_named
from gdviz.lessons.between_scenes import CardSequence
from gdviz.lessons.card import Card
from gdviz.lessons.card_script import cards_of, name_of, title_of
from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import Lesson
from gdviz.narration.notation import as_text
from gdviz.reporting import Advance, Tell
from gdviz.speech.narrator import narrate
from gdviz.storyboard.speech import Sentences, Speech, written


@dataclass(frozen=True)
class Outline:
    lesson: Lesson
    settings: Settings
    """Those that its scenes share."""
    plans: list[Planned]
    cards: list[list[Card]]
    """Those before each scene, and those after the last."""
    speech: dict[str, Speech] = field(default_factory=dict)

    @classmethod
    def of(cls, lesson: Lesson, settings: Settings, plans: list[Planned]) -> "Outline":
        return cls(lesson, settings, plans, cards_of(lesson, plans, settings))

    @property
    def title(self) -> str:
        return as_text(title_of(self.lesson, self.settings))

    @property
    def stems(self) -> list[str]:
        """The names of its clips."""
        return [f"{number:02}-{plan.chapter.scene}" for number, plan in enumerate(self.plans, 1)]

    @property
    def prefixes(self) -> list[str]:
        """What makes each clip's ids unique in the lesson."""
        return [f"{stem.lower()}-" for stem in self.stems]

    @property
    def lines(self) -> dict[str, Sentences]:
        lines: dict[str, Sentences] = {}
        for cards, prefix, plan in zip(self.cards, self.prefixes, self.plans, strict=False):
            lines |= {card.id: card.line for card in cards}
            lines |= {prefix + name: line for name, line in plan.frames.lines.items()}
        return lines | {card.id: card.line for card in self.cards[-1]}

    def true_numbers(self, name: str) -> list[str]:
        clips = zip(self.prefixes, self.plans, strict=True)
        return [
            text for prefix, plan in clips for text in plan.frames.true_numbers(name.removeprefix(prefix))
        ]

    def narrated(self, threads: int, tell: Tell, advance: Advance) -> "Outline":
        if not self.settings.has_speech:
            return self
        narration, plans, complaints = narrate(self, self.settings, threads, tell, advance), [], []
        for prefix, plan in zip(self.prefixes, self.plans, strict=True):
            recipe = narration.noted_in(plan.recipe, plan.frames.settings.lang, prefix)
            try:
                plans.append(
                    replace(plan, recipe=recipe, frames=plan.frames.with_speech(narration.of_clip(prefix)))
                )
            except GdvizError as error:
                complaints.append(f"{plan.chapter.where}: {error}")
        if complaints:
            raise GdvizError("\n".join(complaints))
        return replace(self, plans=plans, speech=narration.speech)

    @cached_property
    def parts(self) -> list[CardSequence | Planned]:
        """Cards come first, and then scenes and cards take turns."""
        clips, parts = [None, *(plan.frames for plan in self.plans), None], list[CardSequence | Planned]()
        for index, (cards, neighbours) in enumerate(zip(self.cards, pairwise(clips), strict=True)):
            parts += [CardSequence(self.settings, cards, self.speech, *neighbours)] if cards else []
            parts += self.plans[index : index + 1]
        return parts

    @cached_property
    def _films(self) -> list[Film]:
        return [film_of(part.frames, "") if isinstance(part, Planned) else part.film for part in self.parts]

    def _placed(self) -> Iterator[tuple[int, CardSequence | Planned]]:
        return zip(starts_of(self._films), self.parts, strict=True)

    @property
    def caption_line(self) -> int | None:
        return self.plans[0].frames.scene.picture.caption_line

    @property
    def cues(self) -> list[Cue]:
        return [
            cue
            for start, part in self._placed()
            for cue in later(
                cues_of(part.frames) if isinstance(part, Planned) else part.cues,
                start / self.settings.frame_rate,
            )
        ]

    @cached_property
    def film(self) -> Film:
        """A chapter begins on its title card; the first one at the very start."""
        film = joined(self._films)
        titles = [
            start + part.moves[part.cards[-1].id].start
            for start, part in self._placed()
            if isinstance(part, CardSequence)
        ]
        edges = pairwise([0, *titles[1 : len(self.plans)], film.frame_count])
        return replace(
            film,
            tags={"title": self.title, "comment": "A lesson made with gdviz."},
            subtitles=() if self.caption_line is None else self.cues,
            language=language_named(self.settings.lang).section("language")["code"],
            chapters=[
                Chapter(range(*ends), as_text(name_of(plan, self.settings)))
                for ends, plan in zip(edges, self.plans, strict=True)
            ],
        )

    @property
    def slides(self) -> list[Slide]:
        slides, prefixes, leaves_at = list[Slide](), iter(self.prefixes), 0
        for start, part in self._placed():
            if isinstance(part, Planned):
                first, *rest = (slide.later(start) for slide in slides_of(part.frames, next(prefixes)))
                # The title card fades out as the scene's first slide begins.
                slides += [first._replace(frames=range(leaves_at, first.frames.stop)), *rest]
            else:
                leaves_at = start + part.leaves_at
                slides += (
                    Slide(card.id, part.moves[card.id], as_text(card.words), written(card.line)).later(start)
                    for card in part.cards
                )
        return slides

    @property
    def beats(self) -> dict[str, range]:
        """By its id, the frames of each card and beat, as far as one at rest."""
        beats, prefixes = dict[str, range](), iter(self.prefixes)
        for start, part in self._placed():
            prefix, own = (
                (next(prefixes), part.frames.beats) if isinstance(part, Planned) else ("", part.moves)
            )
            beats |= {
                prefix + name: range(start + each.start, start + each.stop) for name, each in own.items()
            }
        return beats
