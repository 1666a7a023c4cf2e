"""The files that go with a video: its subtitles, the bundle for a blog, and the package for YouTube."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.export import web
from gdviz.export.captions import LIKE_BRACKETS, srt, vtt
from gdviz.export.destination import Destination
from gdviz.export.film import Cue, Film
from gdviz.export.pages import css_colors
from gdviz.export.stills import write_image, write_png, write_poster
from gdviz.languages.language import language_named
from gdviz.ledger import is_own
from gdviz.narration.description import Description
from gdviz.narration.story import Story
from gdviz.outputs import Outputs

LEAST_CHAPTERS, LEAST_SECONDS = 3, 10
_MOST_BYTES = 5000


@dataclass
class Written:
    """The files that a command has written so far, and its notes for the user."""

    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    recipe: Path | None = None
    description: str = ""


@dataclass(frozen=True)
class Namesakes:
    """The files of a command that have one name, and differ in their suffixes."""

    outputs: Outputs
    place: Destination
    purpose: str

    def path(self, suffix: str) -> Path:
        return self.place.file(suffix)

    def stage(self, suffix: str) -> Path:
        return self.outputs.stage(self.path(suffix), purpose=self.purpose)

    def write_text(self, suffix: str, text: str) -> Path:
        return self.outputs.write_text(self.path(suffix), text, purpose=self.purpose)

    def has_earlier(self, suffix: str) -> bool:
        return is_own(self.path(suffix), self.purpose)


class ForPhones(NamedTuple):
    """A film that is composed again for a phone. It has been written as "phone.mp4"."""

    film: Film
    caption_line: int | None


@dataclass(frozen=True)
class Companions:
    """Writes the files that go with the video of a clip or a lesson."""

    film: Film
    settings: Settings
    story: Story
    """The runs that stand for it on a thumbnail."""
    about: Description
    cues: list[Cue]
    caption_line: int | None
    poster: int
    """The frame that a page shows until it is played."""
    phone: ForPhones | None = None

    def write(self, files: Namesakes, written: Written) -> web.WebClip | None:
        """It returns the clip that a bundle shows."""
        written.paths.append(files.write_text("vtt", vtt(self.cues, self.caption_line)))
        if self.settings.youtube or files.has_earlier("srt"):  # Its times would now be wrong.
            self._for_youtube(files, written)
        return self._for_the_web(files, written) if self.settings.is_bundled else None

    def _for_youtube(self, files: Namesakes, written: Written) -> None:
        from gdviz.export.thumbnail import thumbnail

        picture, times = files.stage("thumbnail.png"), chapter_times(self.film)
        write_image(picture, thumbnail(self.about.title, self.story, theme_named(self.settings.theme)))
        written.paths += [
            files.path("thumbnail.png"),
            files.write_text("srt", srt(self.cues)),
            files.write_text("youtube.txt", youtube_description(self.about, times)),
        ]
        if len(times) < len(self.film.chapters):
            written.notes.append(
                f"the description lists {len(times)} of {len(self.film.chapters)} chapters. YouTube needs "
                f"{LEAST_CHAPTERS} or more, each of {LEAST_SECONDS} seconds or more."
            )

    def _shape(self, film: Film, line: int | None, files: Namesakes, *names: str) -> web.Shape:
        """`names` are the suffixes of its poster, its track and its videos."""
        poster, track, *videos = map(files.path, names)
        write_poster(files.stage(names[0]), film.draw(min(self.poster, film.frame_count - 1))[0])
        return web.Shape(videos, poster, track, film.size, line)

    def _for_the_web(self, files: Namesakes, written: Written) -> web.WebClip:
        film, about = self.film, self.about
        videos = [kind for kind in ("mp4", "webm") if kind in self.settings.format]
        shapes = [self._shape(film, self.caption_line, files, "poster.jpg", "vtt", *videos)]
        if self.phone:
            # Its title may take more lines, and captions that a player draws have to begin under it.
            track = "vtt" if self.phone.caption_line is None else "phone.vtt"
            shapes.append(self._shape(*self.phone, files, "phone.jpg", track, "phone.mp4"))
            if track != "vtt":
                written.paths.append(files.write_text(track, vtt(self.cues, self.phone.caption_line)))
        clip = web.WebClip(
            shapes=shapes,
            poster=files.path("poster.png"),
            background=css_colors(theme_named(self.settings.theme))["background"],
            seconds=film.seconds,
            language=(words := language_named(self.settings.lang)).code,
            language_name=words.section("language")["name"],
            about=about,
            cues=self.cues,
            repeats_the_picture=self.caption_line is None and not film.sounds,
            base_url=self.settings.base_url,
        )
        write_png(files.stage("poster.png"), film.draw(self.poster)[0])
        # A post of the same name, such as index.md, must not be overwritten; hence the longer suffixes.
        written.paths += [
            clip.poster,
            *(shape.poster for shape in shapes),
            files.write_text("description.txt", about.text),
            files.write_text("snippet.html", web.snippet(clip)),
            files.write_text("snippet.md", web.markdown(clip)),
        ]
        return clip


def chapter_times(film: Film) -> list[tuple[int, str]]:
    """Each chapter's second and title. One that is too short joins the one before, or if first, the next."""
    times: list[tuple[int, str]] = []
    for frames, title in film.chapters:
        start, end = (frame // film.fps for frame in (frames.start, frames.stop))
        if end - (start if times else 0) >= LEAST_SECONDS:
            times.append((start if times else 0, title))
    return times if len(times) >= LEAST_CHAPTERS else []


def youtube_description(about: Description, times: Sequence[tuple[int, str]]) -> str:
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
