"""From a script's lines to their sound: the teacher's recordings first, and then a voice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Protocol

from gdviz.config.recipes import Recipe
from gdviz.config.settings import LookSettings
from gdviz.errors import GdvizError, listed
from gdviz.files import home_expanded
from gdviz.languages.aloud import doubtful_numbers, for_a_voice
from gdviz.languages.language import language_named
from gdviz.narration.speaking import own_speech
from gdviz.phrases import plain
from gdviz.reporting import Advance, Tell
from gdviz.speech.earlier_takes import is_still_true
from gdviz.speech.recordings import SCRIPT_NAME, check_recordings
from gdviz.speech.sound import RATE, pauses, read_sound
from gdviz.speech.synthesis import synthesize
from gdviz.speech.voices import find_voice
from gdviz.storyboard.speech import Sentences, Speech, spoken

_MOST_NAMED = 12


class Script(Protocol):
    """A clip's or a lesson's."""

    @property
    def lines(self) -> dict[str, Sentences]: ...

    def true_numbers(self, name: str) -> list[str]:
        """In words, what the line with this id could quote of its run."""


@dataclass
class Narration:
    speech: dict[str, Speech] = field(default_factory=dict)
    """By the id of its line."""
    voices: dict[str, str] = field(default_factory=dict)
    """Those that gdviz chose, by language."""
    recordings: dict[str, Path] = field(default_factory=dict)

    def of_clip(self, prefix: str) -> dict[str, Speech]:
        """One clip's speech, by the ids of its beats. In a lesson, each id begins with the clip's name."""
        return {
            name.removeprefix(prefix): each for name, each in self.speech.items() if name.startswith(prefix)
        }

    def noted_in(self, recipe: Recipe, language: str, prefix: str) -> Recipe:
        voice = {"voice": self.voices[language]} if language in self.voices else {}
        own = tuple(path for name, path in self.recordings.items() if name.startswith(prefix))
        return replace(recipe, defaults=(recipe.defaults or {}) | voice, recordings=own)


def notes_on_numbers(lines: Mapping[str, Sentences]) -> list[str]:
    """On those whose mark could be read two ways."""
    return [
        f"the line {name} has {number}, which could have decimals or thousands. It is read in this way: "
        f"“{sentence.spoken}” If that is wrong, give the line a speech of its own."
        for name, line in lines.items()
        for sentence in line
        for number in doubtful_numbers(
            sentence.written, language_named(sentence.language, None, sentence.decimal_mark)
        )[:1]
    ]


def save_script(script: Script, folder: str, tell: Tell) -> None:
    """For a teacher who is about to record it."""
    path = home_expanded(folder)
    *_, complaints = matched_recordings(script, path, tell)
    for note in (f"saved the script as {path / SCRIPT_NAME}.", *complaints):
        tell(note)


def narrate(
    script: Script,
    settings: LookSettings,
    threads: int,
    tell: Tell,
    advance: Advance,
) -> Narration:
    narration, lines = Narration(), script.lines
    if settings.recordings:
        if not (folder := home_expanded(settings.recordings)).is_dir():
            raise GdvizError(
                f"there is no folder '{folder}'. To make it, with the lines to record, "
                "give --recordings to gdviz script."
            )
        lines, narration.recordings, complaints = matched_recordings(script, folder, tell)
        if complaints and not settings.narrate:
            cure = (
                f"The words to record are in {folder / SCRIPT_NAME}. Or add --narrate, and a voice says them."
            )
            raise GdvizError("\n".join([*complaints, cure]))
        for complaint in complaints:
            tell(f"{complaint} A voice stands in.")
        narration.speech = {name: _recorded(lines[name], file) for name, file in narration.recordings.items()}
    rest = {name: line for name, line in lines.items() if line and name not in narration.speech}
    if not settings.narrate:  # What is left is new since the recordings were made.
        return narration
    for note in notes_on_numbers(rest):
        tell(note)
    for language in dict.fromkeys(line[0].language for line in rest.values()):
        own = {name: line for name, line in rest.items() if line[0].language == language}
        asked = settings.voice if language == settings.lang else None
        voice = find_voice(asked, words := language_named(language), tell)
        texts = {each.spoken: for_a_voice(each.spoken, words) for line in own.values() for each in line}
        files = synthesize(
            dict.fromkeys(texts.values()), voice, words.section("voice")["espeak"], threads, tell, advance
        )
        narration.voices |= {} if asked else {language: voice.name}
        for name, line in own.items():
            paths = tuple(files[texts[sentence.spoken]] for sentence in line)
            narration.speech[name] = Speech(
                line, tuple(len(read_sound(path)) / RATE for path in paths), paths
            )
    return narration


def matched_recordings(
    script: Script, folder: Path, tell: Tell
) -> tuple[dict[str, Sentences], dict[str, Path], list[str]]:
    """The lines as the teacher has worded them, the recordings that can be used, and what else is wrong."""
    lines = script.lines

    def is_true(name: str, recorded: str) -> bool:
        language = language_named(lines[name][0].language, None, lines[name][0].decimal_mark)
        return is_still_true(recorded, spoken(lines[name]), script.true_numbers(name), language)

    found = check_recordings(folder, {name: spoken(line) for name, line in lines.items() if line}, is_true)
    if found.new:
        tell(
            f"these lines are new since the recordings were made, and are silent unless you record them or "
            f"add --narrate: {listed(found.new, _MOST_NAMED)}."
        )
    for note in found.notes[:_MOST_NAMED]:
        tell(note)
    reworded = {
        name: own_speech(plain(words), language_named(lines[name][0].language)) or lines[name]
        for name, words in found.reworded.items()
    }
    complaints = (
        [f"{folder} has no recording for {listed(found.missing, _MOST_NAMED)}."] if found.missing else []
    )
    if found.outdated:
        outdated = listed(found.outdated, _MOST_NAMED)
        complaints.append(f"the words have changed since the recording of {outdated} was made.")
    return {**lines, **reworded}, found.files, complaints


def _recorded(line: Sentences, file: Path) -> Speech:
    """A sentence is taken to begin at the pause nearest to its share of the letters, if one is near."""
    samples, letters = read_sound(file), [len(sentence.spoken) for sentence in line]
    seconds, starts, found = len(samples) / RATE, [0.0], pauses(samples)
    for before, neighbours in zip(accumulate(letters), pairwise(letters), strict=False):
        guess, reach = (seconds * count / sum(letters) for count in (before, 0.45 * min(neighbours)))
        starts.append(min([(reach, guess), *((abs(moment - guess), moment) for moment in found)])[1])
    return Speech(line, tuple(end - start for start, end in pairwise([*starts, seconds])), (file,))
