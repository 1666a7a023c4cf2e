"""What is said aloud under a caption, with the numbers on screen rounded as a person would round them."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from gdviz.languages.aloud import aloud
from gdviz.languages.catalogue import SPEECH
from gdviz.languages.language import Language
from gdviz.languages.numbers import brief, count
from gdviz.languages.templates import CUE, placeholders_in
from gdviz.narration.notation import Notation, as_text
from gdviz.narration.quotes import caption_of, own_caption, quotable, quotes_of
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, Span, joined, plain, with_a_stop
from gdviz.storyboard.beats import Passage
from gdviz.storyboard.cueing import cues_in
from gdviz.storyboard.lines import Line
from gdviz.storyboard.speech import Sentence, Sentences

_BETWEEN_SENTENCES = re.compile(
    r"(?<=[.?!…])(?!(?:(?<=\b[A-Z]\w\.)|(?<=\b[A-Z]\w\w\.)|(?<=\bp\.))\s\d)\s+(?![a-zà-ÿ])"
)
"""A stop between an abbreviation and a number, as in "Sec. 3", ends no sentence."""
_DIGITS = 3
_MOST_SAID = 12
_ROUNDED_QUOTES = {
    "last_metric",
    "sum",
    "total",
    "held_value",
    "training_loss",
    "largest",
    "result",
    "before",
    "loss",
    "first_loss",
    "metric",
}
_EXPONENT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_NUMBER = re.compile(r"(?<![\d⁻])(−?)(?:(\d(?:[\d.,\u202f]*\d)?)(?![\d⁰-⁹⁻¹²³])×?)?(?:10([⁻⁰¹²³⁴-⁹]+))?")


def speech_of(passage: Passage, story: Story) -> Sentences:
    beat = passage.beat
    is_unchanged = bool(beat.say) and passage.phrase == caption_of(beat, story)
    teller = story.spoken.each[beat.run or 0]
    if beat.speech is not None and (is_unchanged or not beat.say):
        return own_speech(own_caption(beat.speech, teller), story.language)
    if not (is_unchanged and isinstance(line := beat.say, Line) and line.speech is not None):
        return own_speech(passage.phrase, story.language)
    is_of_one_run = beat.run is not None or not story.compares
    quotes = spoken_quotes(teller, quotes_of(line, line.speech, teller), is_of_one_run=is_of_one_run)
    cues = {cue for each, _ in passage.beats for cue in cues_in(each)}
    sentences = said(teller, line, quotes, cues)
    return sentences or own_speech(passage.phrase if line.speech else (), story.language)


def said(story: Story, line: Line, quotes: Mapping[str, Phrase], cues: Collection[str] = ()) -> Sentences:
    """A line's speech, in a `spoken` story. `cues` are the parts that appear under it."""
    sentences, language = [], story.language
    for text in _BETWEEN_SENTENCES.split(language.translated(line.name + SPEECH, line.speech or "")):
        cue, is_optional = match.groups() if (match := CUE.match(text)) else ("", "")
        lacks_a_quote = any(quotes.get(name) == () for name in placeholders_in(text))
        if text and not (lacks_a_quote or (is_optional and cue not in cues)):
            sentences.append(_sentence(story.notation.filled(CUE.sub("", text), **quotes), language, cue))
    return tuple(sentences)


def true_numbers(passage: Passage, story: Story) -> list[str]:
    """In words, all that a line under this caption could quote of its run."""
    teller, line = story.spoken.each[passage.beat.run or 0], passage.beat.say
    shown = quotes_of(line, "", teller) if isinstance(line, Line) else quotable(teller)
    quotes = [*shown.values(), *spoken_quotes(teller, shown, is_of_one_run=True).values()]
    rough = [rounded(quote, teller.language, _digits(teller.notation)) for quote in shown.values()]
    # Release 0.3.0 gave millions as powers of ten.
    values = [value for quote in quotes for value in _numbers(quote, teller.language) if abs(value) >= 10**6]
    powers = [plain(brief(float(value), teller.language.decimal_mark, _DIGITS)) for value in values]
    return [aloud(quote, teller.language) for quote in (*quotes, *rough, *powers)]


def own_speech(phrase: Phrase, words: Language) -> Sentences:
    """An author's words. Numbers that they quote from the run have a role, and are rounded."""
    quoted = tuple(
        each
        for span in phrase
        for each in (rounded((span,), words) if span.role not in ("", "eta") and not span.math else [span])
    )
    sentences = (_sentence(with_a_stop(each), words) for each in _sentences(quoted))
    return tuple(sentence for sentence in sentences if re.search(r"\w", sentence.spoken))


def _sentences(phrase: Phrase) -> Iterator[Phrase]:
    sentence: list[Span] = []
    for span in phrase:
        *ended, rest = [span.text] if span.math else _BETWEEN_SENTENCES.split(span.text)
        for text in ended:
            yield (*sentence, replace(span, text=text))
            sentence = []
        sentence.append(replace(span, text=rest))
    yield tuple(sentence)


def _sentence(phrase: Phrase, words: Language, cue: str = "") -> Sentence:
    def capitalized(text: str) -> str:
        return text[:1].upper() + text[1:]

    written = re.sub(r",(?=[.,])", "", as_text(phrase).strip())
    begins_with_a_word = bool(re.match(r"[a-z]+\b", written)) and not phrase[0].math
    return Sentence(
        capitalized(written) if begins_with_a_word else written,
        capitalized(aloud(phrase, words)),
        words.source,
        cue,
        words.own_decimal_mark,
    )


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
    mark = words.decimal_mark
    texts = (
        count(int(value), mark) if 1e6 <= abs(value) < 1e12 else brief(float(value), mark, digits)
        for value in rough
    )
    text = joined(map(plain, texts), "; ")
    return text if rough == values else words.phrase("number.about", {"value": text})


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
    after_a_step = _parameters(notation.point(run.trace.position[min(1, run.trace.steps)]), notation)
    has_moved = _numbers(after_a_step, words) != _numbers(quotes["at_start"], words)
    letter, stride = plain(run.letter), np.nan_to_num(run.trace.eta[:1]) @ run.trace.gradient[:1, 0]
    return quotes | {
        "at_next": after_a_step if is_of_one_run and has_moved else (),
        "slope": rounded(plain(notation.slope_format(run.slope(0)[0])), words, _digits(notation)),
        "stride": _roughly([Decimal(f"{stride:.6g}")], words, _digits(notation)),
        "limit": _limit(notation),
        "point": notation.word(
            "run.point" if run.letter else "run.point-at", letter=letter, at_start=quotes["at_start"]
        ),
        "setting": joined(map(notation.trait, run.known_by), ", "),
        "run": _name(notation.as_trained, quotes["at_start"]),
    }


def _limit(notation: Notation) -> Phrase:
    """It keeps its digits if η lies between it and its rounding."""
    rough, words = rounded(notation.limit, notation.language, _digits(notation)), notation.language
    eta = Decimal(repr(float(notation.run.eta)))
    limits = [*_numbers(rough, words), *_numbers(notation.limit, words)]
    return notation.limit if not eta.is_nan() and min(limits) <= eta <= max(limits) else rough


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
