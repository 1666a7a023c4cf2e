"""The lines of a user's scene: which are still gdviz's own, and what is wrong with the others."""

from collections.abc import Collection, Iterable

from gdviz.errors import GdvizError, nearest
from gdviz.languages.catalogue import SPEECH, english_entries
from gdviz.languages.templates import CUE, faults_of_markup
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line


def is_built_in(line: Line) -> bool:
    english = english_entries()
    return (line.caption, line.speech) == (english.get(line.name), english.get(line.name + SPEECH))


def notes_on_own_lines(script: Iterable[Beat | Line], parts: Collection[str]) -> list[str]:
    """Bad markup is an error, even in a line that is not true of this run. `parts` can be cues."""
    said = (item.say if isinstance(item, Beat) else item for item in script)
    notes, cues = [], {*parts, "steps"}
    for line in (line for each in said if isinstance(each, Line) for line in each.alternatives()):
        if is_built_in(line):
            continue
        for text in filter(None, (line.caption, line.speech)):
            for fault in faults_of_markup(text):
                raise GdvizError(f"the line '{text[:50]}' {fault}.")
        if line.speech and line.speech == english_entries().get(line.name + SPEECH):
            notes.append(
                f"the line '{line.name}' has your caption, and still gdviz's speech. Edit or delete that."
            )
        notes += [
            f"no part or shot is called '{cue}', so that cue is ignored. Did you mean '{nearest(cue, cues)}'?"
            for cue, _ in CUE.findall(line.speech or "")
            if cue not in cues
        ]
    return list(dict.fromkeys(notes))
