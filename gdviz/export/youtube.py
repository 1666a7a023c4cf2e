"""A video's description, by YouTube's rules."""

from collections.abc import Sequence

from gdviz.export.captions import LIKE_BRACKETS
from gdviz.export.film import Film
from gdviz.narration.description import Description

LEAST_CHAPTERS, LEAST_SECONDS = 3, 10
_MOST_BYTES = 5000


def chapter_times(film: Film) -> list[tuple[int, str]]:
    """Each chapter's second and title. One that is too short joins the one before, or if first, the next."""
    times: list[tuple[int, str]] = []
    for frames, title in film.chapters:
        start, end = (frame // film.fps for frame in (frames.start, frames.stop))
        if end - (start if times else 0) >= LEAST_SECONDS:
            times.append((start if times else 0, title))
    return times if len(times) >= LEAST_CHAPTERS else []


def description(about: Description, times: Sequence[tuple[int, str]]) -> str:
    """YouTube takes no angle brackets, and no more than 5,000 bytes."""
    chapters = "\n".join(
        f"{_clock(seconds)} {title[:50] if len(times) > 20 else title}" for seconds, title in times
    )
    blocks = [about.title, about.picture, chapters, "\n".join(about.facts)]
    text = "\n\n".join(filter(None, blocks)).translate(LIKE_BRACKETS)
    return text.encode()[: _MOST_BYTES - 1].decode(errors="ignore") + "\n"


def _clock(seconds: int) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes:02}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
