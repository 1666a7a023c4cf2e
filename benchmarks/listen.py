"""Have Whisper listen to narrated lessons, and compare what it hears with their script.

It needs torch and transformers, and downloads openai/whisper-small. Both texts are put into words in the
same way, because Whisper writes most numbers in digits.
"""

import json
import re
import subprocess
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import av
import click
import numpy as np
from num2words import num2words
from timing import GDVIZ, heading, row

from gdviz.config.names import LANGUAGE_CODES
from gdviz.languages.aloud import aloud
from gdviz.languages.language import language_named
from gdviz.lessons.reading import LESSON_NAMES
from gdviz.phrases import plain
from gdviz.speech.sound import Samples

RATE, LONGEST_PIECE = 16_000, 28
"""Whisper takes 30 seconds at a time."""


def sound_of(video: Path) -> Samples:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(video) as container:
        blocks = (each for frame in container.decode(audio=0) for each in resampler.resample(frame))
        return np.concatenate([block.to_ndarray()[0] for block in blocks]).astype(np.float32)


def pieces(sound: Samples) -> Iterator[Samples]:
    """Cut between sentences, with long silences made short."""
    loud = np.flatnonzero(np.abs(sound) > 0.003)
    breaks, piece = np.flatnonzero(np.diff(loud) > 0.3 * RATE), np.zeros(0, np.float32)
    for start, end in zip(loud[[0, *(breaks + 1)]], loud[[*breaks, -1]], strict=True):
        if len(piece) + end - start > LONGEST_PIECE * RATE:
            yield piece
            piece = np.zeros(0, np.float32)
        piece = np.concatenate([piece, np.pad(sound[start:end], RATE // 6)])
    yield piece


def words_of(text: str, code: str) -> list[str]:
    # Whisper may write "zero vírgula vinte e quatro" as "0,20 e 4" or "0,20 e quatro".
    for unit in range(1, 10):
        text = re.sub(rf"(,0*[2-9])0 [ey] ({unit}|{num2words(unit, lang=code)})\b", rf"\g<1>{unit}", text)
    # No decimal is said with four digits, so its 8,220 has a thousands mark in any language.
    text = re.sub(r"(?<![\d,.])([1-9]),(\d{3})\b", r"\1\2", text)
    said = aloud(plain(text), language_named(code))
    return re.findall(
        r"[a-z]+", unicodedata.normalize("NFKD", said).encode("ascii", "ignore").decode().lower()
    )


def numbers_in(subtitles: str) -> list[str]:
    """Each with its sign."""
    text = "\n".join(line for line in subtitles.splitlines() if "-->" not in line)
    return re.findall(r"−?[0-9]+(?:[.,\u202f][0-9]+)*(?: (?:linhas|filas))?", text)


def compare(
    script: list[str], heard: list[str], numbers: list[list[str]]
) -> tuple[int, list[str], list[str]]:
    """The count of wrong words, what was heard for them, and the numbers that any of them falls in."""
    changes = [
        each
        for each in SequenceMatcher(None, script, heard, autojunk=False).get_opcodes()
        if each[0] != "equal"
    ]
    missed, at = [], 0
    for number in numbers:
        at = next(start for start in range(at, len(script)) if script[start : start + len(number)] == number)
        if any(start < at + len(number) and max(end, start + 1) > at for _, start, end, _, _ in changes):
            missed.append(" ".join(number))
        at += len(number)
    count = sum(max(end - start, other_end - other) for _, start, end, other, other_end in changes)
    return count, [f"{' '.join(script[a:b])} → {' '.join(heard[c:d])}" for _, a, b, c, d in changes], missed


@click.command(help=__doc__)
@click.option("--lesson", "lessons", multiple=True, default=LESSON_NAMES)
@click.option("--lang", "codes", multiple=True, default=LANGUAGE_CODES)
@click.option("--folder", default="renders/listen", help="For the videos, and what was misheard in each.")
def main(lessons: tuple[str, ...], codes: tuple[str, ...], folder: str) -> None:
    import transformers

    name = "openai/whisper-small"
    processor = transformers.WhisperProcessor.from_pretrained(name)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    heading("Lesson", "Language", "Lasts", "Words", "Heard otherwise", "Numbers heard, with their signs")
    for lesson, code in ((lesson, code) for code in codes for lesson in lessons):
        place, asked = Path(folder, f"{lesson}-{code}"), [lesson, "--lang", code]
        small = ["--size", "96x54", "--fps", "1", "-o", str(place)]
        subprocess.run([*GDVIZ, "build", *asked, "--narrate", *small], capture_output=True, check=True)
        beats = json.loads(
            subprocess.run([*GDVIZ, "script", *asked, "--json"], capture_output=True, check=True).stdout
        )
        sound = sound_of(place / f"{lesson}.mp4")
        inputs = processor(
            list(pieces(sound)), sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        text = " ".join(
            processor.batch_decode(model.generate(**inputs, language=code), skip_special_tokens=True)
        )
        script = words_of(" ".join(beat["speech"] for beat in beats["beats"]), code)
        numbers = [words_of(each, code) for each in numbers_in((place / f"{lesson}.vtt").read_text("utf-8"))]
        count, changes, missed = compare(script, words_of(text, code), numbers)
        (place / "heard.txt").write_text(
            "\n".join([text, "", *changes, "", "Numbers missed:", *missed, ""]), "utf-8"
        )
        seconds = len(sound) // RATE
        row(
            f"`{lesson}`",
            code,
            f"{seconds // 60}:{seconds % 60:02}",
            f"{len(script):,}",
            f"{count / len(script):.1%}",
            f"{len(numbers) - len(missed)} of {len(numbers)}",
        )


if __name__ == "__main__":
    main()
