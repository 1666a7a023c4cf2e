"""The markup of gdviz's texts: `{value}`, `{count:one|many}`, `[role:coloured words]` and `<cue>`."""

import re
from collections.abc import Callable, Mapping

from gdviz.config.palettes import PALETTES
from gdviz.errors import GdvizError, suggest
from gdviz.phrases import Phrase, Span, tinted

CUE = re.compile(r"<([\w-]+)(\??)>\s*")
_COLOURED = re.compile(rf"\[({'|'.join(PALETTES['dark'])}):([^]]*)]")
GENDERS = re.compile(r"‹([^|‹›]*)\|([^‹›]*)›")
_LONGEST_TEXT = 1000
_PLACEHOLDER = re.compile(r"{{|}}|{(\w+)(?::([^{}|]*\|[^{}]*))?}")


def placeholders_in(template: str) -> set[str]:
    return {match[1] for match in _PLACEHOLDER.finditer(template) if match[1]}


def filled(template: str, values: Mapping[str, Phrase], form_of: Callable[[int], int]) -> Phrase:
    """Values go in after the template is split, so nothing in them is taken for markup.

    `form_of` gives the place of a count's plural form.
    """
    spans: list[Span] = []
    pieces = _COLOURED.split(template)  # Plain words, a role and its words take turns.
    for place, text in enumerate(pieces):
        if place % 3 == 1:
            continue
        role = pieces[place - 1] if place % 3 else ""
        done = 0
        for match in _PLACEHOLDER.finditer(text):
            spans += tinted([Span(text[done : match.start()]), *_value(match, values, form_of)], role)
            done = match.end()
        spans.append(Span(text[done:], role))
    return tuple(span for span in spans if span.text)


def _value(match: re.Match[str], values: Mapping[str, Phrase], form_of: Callable[[int], int]) -> Phrase:
    name, forms = match.groups()
    if name is None:
        return (Span(match[0][0]),)
    if name not in values:
        raise GdvizError(
            f"'{match.string[:50]}' quotes {{{name}}}, which it does not have. "
            f"{suggest(name, sorted(values))} For plain braces, write them twice."
        )
    if forms is None:
        return values[name]
    count = int(re.sub(r"[^0-9]", "", "".join(span.text for span in values[name])) or 0)
    return (Span(forms.split("|")[: form_of(count) + 1][-1]),)


def faults_of_markup(template: str) -> list[str]:
    """What looks like markup and is none would be shown as it stands."""
    rest = _PLACEHOLDER.sub("", GENDERS.sub("", _COLOURED.sub(r"\2", template)))
    if re.search(r"[\a\b\f\t\v]", rest):
        return [
            "has a backslash that Python took for a control character. Write the symbol itself, such as θ"
        ]
    stray = re.search(r"\[[^\W\d][\w-]*\s*:|{[^{}]{0,20}}?|}|‹[^›]{0,20}›?|<\w*\|\w*>", rest)
    return (
        [f"has '{stray[0]}', which is not a {{placeholder}}, a [colour:…] or a ‹gender|form›"]
        if stray
        else []
    )


def faults_of(name: str, translation: str, english: str) -> list[str]:
    """What keeps a translation from standing for its English."""
    wanted, found = placeholders_in(english), placeholders_in(translation)
    faults = [f"lacks the placeholder {{{each}}}" for each in sorted(wanted - found)]
    faults += [f"has {{{each}}}, which its English does not" for each in sorted(found - wanted)]
    faults += ["is too long"] if len(translation) > _LONGEST_TEXT else faults_of_markup(translation)
    cues = {cue for cue, _ in CUE.findall(translation)} - {cue for cue, _ in CUE.findall(english)}
    faults += [
        f"has the cue <{cue}>, which its English does not"
        for cue in sorted(cues)
        if name.endswith("(speech)")
    ]
    if name.startswith("play.") and any(match[2] for match in _PLACEHOLDER.finditer(translation)):
        faults.append("has plural forms, which the playground cannot choose among")
    if (
        name.startswith("voice.")
        and ";" in english
        and "=" not in english
        and translation.count(";") != english.count(";")
    ):
        faults.append(f"needs {english.count(';') + 1} items, with semicolons between")
    return faults
