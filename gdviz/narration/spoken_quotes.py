"""The numbers and names that a spoken line can quote. They are those on screen, with fewer digits."""

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Context, Decimal

from gdviz.narration.languages import Language, language
from gdviz.narration.notation import Notation
from gdviz.narration.numbers import brief
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, joined, plain

_DIGITS = 3
_MOST_SAID = 12
_ROUNDED_QUOTES = {"last_metric", "sum", "total", "answer", "training_loss", "largest", "result", "before"}
_EXPONENT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_NUMBER = re.compile(r"(?<![\d⁻])(−?)(?:(\d(?:[\d.,\u202f]*\d)?)(?![\d⁰-⁹⁻¹²³])×?)?(?:10([⁻⁰¹²³⁴-⁹]+))?")


def _numbers(phrase: Phrase, words: Language) -> list[Decimal]:
    """Those that gdviz has written in a phrase."""
    thousands = "," if words.decimal_mark == "." else "\N{NARROW NO-BREAK SPACE}"
    return [
        Decimal(
            f"{'-' if sign else ''}{(digits or '1').replace(thousands, '').replace(',', '.')}"
            f"e{exponent.translate(_EXPONENT) or 0}"
        )
        for span in phrase
        for sign, digits, exponent in ([] if span.math else _NUMBER.findall(span.text))
        if digits or exponent
    ]


def _roughly(values: list[Decimal], words: Language, digits: int) -> Phrase:
    rough = list(map(Context(prec=digits, rounding=ROUND_HALF_UP).plus, values))
    text = joined((plain(brief(float(value), words.decimal_mark, digits)) for value in rough), "; ")
    return (
        text if rough == values else language(words.code, spoken=True).phrase("number.about", {"value": text})
    )


def rounded(phrase: Phrase, words: Language, digits: int = _DIGITS) -> Phrase:
    """The phrase's numbers alone, with "about" if they lose anything."""
    return _roughly(values, words, digits) if (values := _numbers(phrase, words)) else phrase


def _digits(notation: Notation) -> int:
    return notation.symbols.digits or _DIGITS


def _parameters(point: Phrase, notation: Notation) -> Phrase:
    """Each by its name, because in Portuguese "vinte e um" would be one number."""
    words, digits = notation.language, _digits(notation)
    *others, last = [
        notation.word("number.equal", name=notation.theta(axis), value=_roughly([value], words, digits))
        for axis, value in enumerate(_numbers(point, words)[:_MOST_SAID])
    ]
    return notation.word("number.and", first=joined(others, ", "), second=last) if others else last


def spoken_quotes(story: Story, shown: Mapping[str, Phrase], *, is_of_one_run: bool) -> dict[str, Phrase]:
    """`shown` has those of the caption. A quote that the run does not have is empty."""
    notation, run, words = story.notation, story.run, story.language
    quotes = dict(shown)
    for name in shown.keys() & _ROUNDED_QUOTES:
        quotes[name] = rounded(shown[name], words, _digits(notation))
    for name in shown.keys() & {"start", "best", "chosen"}:
        quotes[f"at_{name}"] = _parameters(shown[name], notation)
    if shown.get("other_inputs"):
        quotes["inputs"] = notation.word(
            "number.and", first=shown["first_input"], second=shown["other_inputs"]
        )
    after_a_step = _parameters(notation.point(run.trace.position[min(1, run.trace.steps)]), notation)
    has_moved = _numbers(after_a_step, words) != _numbers(quotes["at_start"], words)
    letter = plain(run.letter)
    return quotes | {
        "at_next": after_a_step if is_of_one_run and has_moved else (),
        "slope": rounded(plain(notation.slope_format(run.slope(0)[0])), words, _digits(notation)),
        "limit": _limit(notation),
        "point": notation.word(
            "run.point" if run.letter else "run.point-at", letter=letter, at_start=quotes["at_start"]
        ),
        "setting": joined(map(notation.trait, run.known_by), ", "),
        "run": _name(notation, quotes["at_start"]),
    }


def _limit(notation: Notation) -> Phrase:
    """It keeps its digits if η lies between it and its rounding."""
    rough, words = rounded(notation.limit, notation.language, _digits(notation)), notation.language
    eta = Decimal(repr(float(notation.run.eta)))
    limits = [*_numbers(rough, words), *_numbers(notation.limit, words)]
    return notation.limit if min(limits) <= eta <= max(limits) else rough


def _name(notation: Notation, at_start: Phrase) -> Phrase:
    """The run as the subject of a sentence."""
    run, word = notation.run, notation.word

    def trait(setting: str) -> Phrase:
        if setting == "batch_size":
            return word(f"run.batch-{run.batching.kind}", size=notation.count(run.batching.size))
        own = {
            "start": "start",
            "eta": "eta",
            "scale": "standardized" if run.coordinates.standardized else "raw",
            "optimizer": "gd" if run.is_plain else "with",
            "schedule": "constant" if run.trace.has_constant_eta else "with",
        }
        return word(
            f"run.{own.get(setting, 'with')}",
            setting=notation.trait(setting),
            at_start=at_start,
            eta_value=notation.eta,
        )

    traits = [word("run.letter", letter=plain(run.letter))] if run.letter else list(map(trait, run.known_by))
    return word("run.named", traits=joined(traits, ", ")) if traits else word("run.alone")
