"""A phrase, turned into the words that a person says for it: signs, formulas, numbers, dates and amounts."""

import re
import unicodedata
from collections import deque
from contextlib import suppress
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from num2words import CONVERTER_CLASSES, num2words

from gdviz.languages.catalogue import english_words
from gdviz.languages.grammar import is_feminine, pairs_in
from gdviz.languages.language import Language
from gdviz.languages.number_words import spelled_out
from gdviz.phrases import Phrase

_RAISED, _LOWERED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_DIGITS = str.maketrans(_RAISED + _LOWERED, "−" + 2 * "0123456789")
_AS_TYPED = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "Σ": "∑", "**": "^", "*": "×"}
_LETTER = r"[A-Za-zŷȳΑ-Ωα-ω]"
_VARIABLE = rf"(?<!{_LETTER})(?<![À-ÿ]){_LETTER}(?![A-Za-zÀ-ÿ])"
_SIGNS = {
    **dict.fromkeys(("cdot", "times", "ast"), "×"),
    **dict.fromkeys(("sum", "Sigma"), "∑"),
    **dict.fromkeys(("le", "leq"), "≤"),
    **dict.fromkeys(("ge", "geq"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    **dict.fromkeys(("leftarrow", "gets"), "←"),
    **dict.fromkeys(("rightarrow", "to"), "→"),
    **{"approx": "≈", "nabla": "∇", "partial": "∂", "infty": "∞", "pm": "±", "div": "÷", "%": "%"},
    **{"propto": "∝", "in": "∈", "int": "∫", "prod": "∏", "sim": "~", "ll": "≪", "gg": "≫", "equiv": "="},
    **dict.fromkeys(("Rightarrow", "implies"), "⇒"),
    **dict.fromkeys(("left", "right", "quad", "qquad", "dots", "ldots", "cdots", "mathbf", "mathcal"), ""),
}
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_FIGURE = rf"\d+(?:[.,]\d+|[{_SPACES}]\d{{3}}(?!\d))*"
_ONE_GROUP = r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)"
"""A number whose mark may stand before decimals, or before thousands."""


class Pronunciation(NamedTuple):
    """A language's entries on speech, parsed. english.toml explains them."""

    num2words: str
    decimal_mark: str
    decimals_as_a_number: int
    ordinal: str
    date: str
    months: list[str]
    letters: dict[str, str]
    words: dict[str, str]
    scales: dict[str, str]
    units: dict[str, list[str]]
    signs: dict[str, str]
    formulas: dict[str, str]
    references: dict[str, str]
    per: list[str]
    not_nouns: list[str]


@lru_cache(maxsize=16)
def pronunciation(language: Language) -> Pronunciation:
    voice = language.section("voice")

    def items(text: str) -> list[str]:
        return [item.strip() for item in text.split(";")]

    locales = (code for each in language.catalogues for code in (each.locale, each.locale.partition("_")[0]))
    names = [*ascii_lowercase, *items(english_words()["voice.greek"])]
    return Pronunciation(
        next(code for code in locales if code in CONVERTER_CLASSES),
        voice["decimal-mark" if language.has_its_usual_decimal_mark else "other-decimal-mark"],
        int(voice["decimals-as-a-number"]) if voice["decimals-as-a-number"].isdecimal() else 0,
        "|".join(map(re.escape, voice["ordinals"].split())),
        voice["date"],
        items(voice["months"]),
        dict(zip(names, items(voice["alphabet"]) + items(voice["greek"]), strict=True))
        | {"ell": voice["ell"]},
        pairs_in(voice["abbreviations"]),
        pairs_in(voice["scales"]),
        {
            sign: [form.strip() for form in forms.split(",")]
            for sign, forms in pairs_in(voice["units"]).items()
        },
        language.section("signs"),
        language.section("formulas"),
        pairs_in(voice["references"]),
        voice["per"].split(),
        language.word("grammar.not-nouns").split(),
    )


def _fill(template: str, *values: str, **named: object) -> str:
    """As `str.format`, which would let a catalogue read a value's attributes."""
    known = {str(place): value for place, value in enumerate(values)} | named
    return re.sub(r"{(\w+)}", lambda name: str(known[name[1]]), template)


@lru_cache(maxsize=1024)  # The preview reads a whole lesson out again after each change.
def aloud(phrase: Phrase, language: Language) -> str:
    """It holds only words and punctuation."""
    table, mark = pronunciation(language), language.decimal_mark
    text = "".join(
        f" {_read_formula(span.text, mark, table)} " if span.math else _with_true_signs(span.text, table)
        for span in phrase
    )
    text = _read_numbers(_with_names(_name_units(text, table), table), language)
    signs = "|".join(map(re.escape, sorted(table.signs, key=len, reverse=True)))
    text = re.sub(signs, lambda sign: f" {table.signs[sign[0]]} ", text)
    # What no table names, such as a marker or a bracket, is at most a pause.
    text = re.sub(r"[()\[\]—–|]|(?<!\w)-(?!\w)", ", ", text)
    text = re.sub(r"[^\w\s.,;:?!¿¡'’-]|_|(?<!\w)-|-(?!\w)", " ", text)
    text = re.sub(r"\s+(?=[.,;:?!])|(?<=[¿¡])\s+", "", " ".join(text.split()))
    return re.sub(r",+(?=[.,;:?!])|(?<=[.;:?!¿¡]),+", "", text).strip(", ")


def for_a_voice(spoken: str, language: Language) -> str:
    """With the names of letters spelt so that eSpeak takes none for an article or a Roman numeral."""
    signs = "|".join(map(re.escape, pronunciation(language).signs.values()))
    for name, spelling in pairs_in(language.word("voice.respellings")).items():
        pattern = rf"(?i)\b{re.escape(name)}\b"
        if len(name) == 1:  # A capital that begins a sentence is a letter only if a sign follows it.
            pattern = rf"(?:(?<=[^.?!] )|(?=\w(?:[,.]| (?:{signs})\b)))\b{re.escape(name)}\b"
        spoken = re.sub(pattern, spelling.replace("\\", ""), spoken)
    return spoken


def doubtful_numbers(written: str, language: Language) -> list[str]:
    """The numbers in a text that a reader could take either for decimals or for thousands."""
    own = re.escape(language.decimal_mark)
    is_foreign = r"(?=\d+\.)" if language.decimal_mark == "," else "(?!)"
    return re.findall(
        rf"(?:(?<=[$€£])|(?<=[$€£] ))(?=\d+{own}){_ONE_GROUP}|{is_foreign}{_ONE_GROUP}", written
    )


def _with_true_signs(text: str, table: Pronunciation) -> str:
    """A keyboard's hyphen may be a minus sign, a range or a hyphen, and its slash "over" or "per"."""
    words = table.formulas
    for typed, sign in _AS_TYPED.items():
        text = text.replace(typed, sign)
    text = re.sub(
        r"(?<![\w.)])\.(?=\d)", "0.", _read_lists(_read_references(_read_dates(text, table), table), table)
    )
    text = re.sub(
        r"(?<![\w'’])a(?= ?[=+×·/^²³<>≤≥≈∝]|[,.;:?!](?: |$))|(?<=[=+×·/∝] )a\b(?! [^\W\d_]{3})",
        _letter_name("a", table),
        text,
    )
    text = re.sub(r"(?<=\d)[eE]\+?([-−]?)0*(\d+)\b", r"×10^\1\2", text)
    text = re.sub(r" [-–] (?=[aeoAIO] [^\W\d_]{2})", " — ", text)  # That letter is a word.
    operand = rf"(?:[\d($€£]|R\$|US\$|{_VARIABLE})"
    text = re.sub(rf"(?<![\w)²³])[-–](?={operand})", "−", text)
    text = re.sub(rf"({_VARIABLE}|[)²³]) ?[-–] ?(?={operand})", r"\1 − ", text)
    text = re.sub(rf"(?<=\d) ?[-–] ?(?=\(|{_VARIABLE})|(?<=\d) - (?=\d)", " − ", text)

    def range_or_difference(pair: re.Match[str]) -> str:
        before, after = text[: pair.start()].rstrip()[-1:], text[pair.end() :].lstrip()[:1]
        first, second = (
            float(re.sub(r"[.,](?=.*[.,])", "", side).replace(",", ".")) for side in pair.groups()
        )
        subtracts = set("+×·^/−") & {before, after} or after == "=" or (before == "=" and first >= second)
        return f"{pair[1]} {'−' if subtracts else words['range']} {pair[2]}"

    text = re.sub(r"(\d+(?:[.,]\d+)*)[-–](\d+(?:[.,]\d+)*)", range_or_difference, text)
    text = re.sub(r"\|([^|\s][^|]*)\|", rf" {words['absolute']} \1,", text)
    return re.sub(r"/(?=[^\W\d_]{3})", f" {words['per']} ", text)


def _read_references(text: str, table: Pronunciation) -> str:
    """In "Sec. 3.10" and in "1.2.3", each part is a whole number."""
    names = {name.lower(): said for pair in table.references.items() for name, said in (pair, pair[1:] * 2)}

    def parts(number: str) -> str:
        return number.replace(".", f"\N{WORD JOINER} {table.formulas['dot']} ") + "\N{WORD JOINER}"

    text = re.sub(
        rf"(?i)(?<!\w)({'|'.join(map(re.escape, names)) or '(?!)'}) ?(\d+(?:\.\d+)*)",
        lambda found: f"{names.get(found[1].lower(), found[1])} {parts(found[2])}",
        text,
    )
    return re.sub(r"\b\d+\.\d\d?\.\d+(?:\.\d+)*\b", lambda found: parts(found[0]), text)


def _read_lists(text: str, table: Pronunciation) -> str:
    """[0,1] is an interval, and (0,1) a pair where the decimal mark is a point."""
    end = r"[-−]?(?:\d+(?:\.\d+)?|∞)"
    with_commas = end.replace(r"\.", "[.,]")
    text = re.sub(
        rf"\[(?:({with_commas})(?:; ?|, )({with_commas})|({end}),({end}))[\])]",
        lambda ends: f" {_fill(table.formulas['interval'], *filter(None, ends.groups()))} ",
        text,
    )
    if table.num2words == "en":
        text = re.sub(
            rf"[({{]{end}(?:,(?!\d{{3}}){end})+[)}}]", lambda items: items[0].replace(",", ", "), text
        )
    return text


def _with_names(text: str, table: Pronunciation) -> str:
    """For abbreviations, Greek letters, powers and indices."""

    def greek(letter: re.Match[str]) -> str:
        # Unicode spells it LAMDA.
        name = unicodedata.name(letter[0], "").split(" ")[-1].lower().replace("lamda", "lambda")
        return f" {_letter_name(name, table)} "

    for letter, base, accent in (("ŷ", "y", "hat"), ("ȳ", "y", "bar"), ("x̄", "x", "bar")):
        text = text.replace(letter, f" {_fill(table.formulas[accent], _letter_name(base, table))} ")
    text = re.sub(r"[^\W\d_]+", lambda word: table.words.get(word[0], word[0]), text)
    text = re.sub(r"[Α-Ωα-ω]", greek, text)
    text = re.sub(
        rf"[{_RAISED}]+|\^(?:−?\d+)?",
        lambda power: f" {_power_name(power[0].lstrip('^').translate(_DIGITS), table)} ",
        text,
    )
    # The word joiner keeps an index apart from a number that follows it.
    return re.sub(rf"[{_LOWERED}]+", lambda index: f" {index[0].translate(_DIGITS)}\N{WORD JOINER}", text)


def _letter_name(name: str, table: Pronunciation) -> str:
    return table.letters.get(name.lower(), name.upper() if len(name) == 1 else name)


def _read_formula(source: str, mark: str, table: Pronunciation) -> str:
    """Mathtext as plain text, in which signs and numbers are still to be read."""
    words = table.formulas
    tokens = deque(
        re.findall(
            r"\\(?:mathrm|text|operatorname){[^{}]*}|\\[A-Za-z]+|\\.|\d+(?:(?:\.|\{,})\d+)?|\S", source
        )
    )
    bars = 0

    def group() -> str:
        said = []
        while tokens and tokens[0] != "}":
            is_function = bool(re.fullmatch(r"[fghA-Z]|\\(sin|cos|tan|log|ln|exp|sigma)", tokens[0]))
            said.append(atom())
            if is_function and tokens and tokens[0] == "(":
                tokens.popleft()
                said.append(words["of"])
        if tokens:
            tokens.popleft()
        return " ".join(said)

    def atom() -> str:
        nonlocal bars
        token = tokens.popleft() if tokens else ""
        name = token.removeprefix("\\")
        if token == "{":
            return group()
        if token == "^" and tokens and tokens[0] in ("T", r"\top"):
            tokens.popleft()
            return words["transpose"]
        if token == "^" and [*tokens][:2] == ["{", "("]:  # An index, as in x⁽ⁱ⁾.
            return re.sub("[()]", "", atom())
        if name in ("sum", "Sigma", "prod", "int") and tokens and tokens[0] in "_^":
            limits = {}
            while tokens and tokens[0] in "_^":
                side = tokens.popleft()
                limits[side] = atom()
            operation = table.signs[_SIGNS[name]].removesuffix(f" {words['of']}")
            return _fill(
                words["from-to" if len(limits) == 2 else "over"],
                operation,
                *(limits[side] for side in "_^" if side in limits),
            )
        if token == "^":
            return _power_name(atom(), table)
        if token in ("|", r"\|"):
            bars += 1
            return str(words["absolute" if token == "|" else "norm"]) if bars % 2 else ","
        if token in ("'", r"\prime"):
            return words["prime"]
        if token[:1].isdigit():
            return re.sub(r"\.|\{,}", mark, token)
        if name == token:
            return _letter_name(token, table) if token.isalpha() else {"-": "−", "_": ""}.get(token, token)
        if name in ("frac", "dfrac", "tfrac"):
            above, below = atom(), atom()
            is_long = re.search("[-+−=×/,]", re.sub(r"\d,\d", "", above + " " + below))
            return f"{_fill(words['long-fraction' if is_long else 'fraction'], above, below)},"
        if shape := {"sqrt": "root", "hat": "hat", "bar": "bar", "overline": "bar"}.get(name):
            return _fill(words[shape], atom())
        if name.endswith("}"):
            return name[name.index("{") + 1 : -1]
        if name in _SIGNS or not name.isalpha():
            return _SIGNS.get(name, "")
        return words.get(name) or _letter_name(name.removeprefix("var"), table)

    return group()


def _power_name(exponent: str, table: Pronunciation) -> str:
    words, exponent = table.formulas, exponent.strip()
    if exponent == words["prime"]:
        return exponent
    return _fill(words[{"2": "square", "3": "cube"}.get(exponent, "power")], exponent)


def _read_dates(text: str, table: Pronunciation) -> str:
    """With slashes, they are in the language's own order unless that makes no date."""
    is_english, months = table.num2words == "en", table.months

    def read(date: re.Match[str]) -> str:
        first, second, third = map(int, re.split("[-/]", date[0]))
        if first > 31:
            year, month, day = first, second, third
        elif second > 12 or (is_english and first <= 12):
            month, day, year = first, second, third
        else:
            day, month, year = first, second, third
        if not (1 <= month <= 12 and 1 <= day <= 31):
            return date[0]
        if is_english:
            day, year = num2words(day, to="ordinal"), num2words(year, to="year")
        return _fill(table.date, day=day, month=months[month - 1], year=year)

    return re.sub(r"\b(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})\b", read, text)


def _name_units(text: str, table: Pronunciation) -> str:
    """A currency goes after its amount, and a unit gets its name. The figures are left to be read."""
    units, scales = table.units, table.scales

    def any_of(names: list[str]) -> str:
        return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"

    def read(amount: re.Match[str]) -> str:
        figure, scale = amount["figure"] or "", scales.get(amount["scale"], "")
        one, many = (forms := units[amount["unit"]])[0], forms[-1]
        if amount["unit"] in currencies and not scale:
            is_a_rate = text[amount.end() :].replace("/", " / ").split()[:1] in [
                [word] for word in ("/", *table.per)
            ]
            # Where $ is the peso, thousands are mostly marked as in English.
            if not is_a_rate and (amount["unit"], table.num2words[:2]) == ("$", "es"):
                figure = re.sub(_ONE_GROUP, lambda number: re.sub("[.,]", "", number[0]), figure)
            if cents := re.fullmatch(r"(.*[1-9].*)[.,](\d\d)", figure):
                whole = f"{re.sub('[.,]', '', cents[1])} {one if cents[1] == '1' else many}"
                small = units.get("¢", [""])[-(cents[2] != "01")]
                both = _fill(table.formulas["with-cents"], whole, f"{int(cents[2])} {small}")
                return f" {both if int(cents[2]) else whole} "
        is_one = re.fullmatch(r"1(?:[.,]0{1,2})?", figure) and not scale
        return f"{figure} {scale} {one if is_one else many} "

    currencies = [name for name in units if re.search("[$€£¢]", name)]
    figure, scale = rf"(?P<figure>{_FIGURE})", rf"(?:\s?(?P<scale>{any_of(list(scales))})\b)?"
    text = re.sub(rf"(?P<unit>{any_of(currencies)})\s?{figure}{scale}", read, text)
    text = re.sub(rf"{figure}{scale}\s?(?P<unit>{any_of(list(units))})(?![\w=])", read, text)
    return re.sub(any_of(currencies), lambda sign: f" {units[sign[0]][-1]} ", text)


def _read_numbers(text: str, language: Language) -> str:
    """A mark separates thousands if it is not the language's decimal mark, or if another mark follows it."""
    table, mark = pronunciation(language), language.decimal_mark
    code, own, other = table.num2words, re.escape(mark), re.escape("," if mark == "." else ".")
    if mark == ",":  # A symbol's value may have been copied from a program.
        names = "|".join(map(re.escape, table.letters.values()))
        text = re.sub(
            rf"(\b(?:{names}|\w)\s*[=≈]\s*−?\d)\.(\d{{3}})(?![.,]?\d|\s*[^\W\d]{{4}})", r"\1,\2", text
        )

    def noun_after(number: re.Match[str], digits: str) -> str:
        """The word that it counts, if it seems to count one."""
        before = re.findall(r"\w+|=", text[max(number.start() - 20, 0) : number.start()].lower())[-1:]
        word = following[1] if (following := re.match(r"\s+([^\W\d]{3,})", text[number.end() :])) else ""
        if word.lower() in table.not_nouns or re.search("(?<!gr)[aei]mos$", word):  # That ends a verb.
            return ""
        is_a_label = before and before[0] in language.word("grammar.numbered").split()
        return word if not is_a_label and word.endswith("s") != (digits == "1") else ""

    def read(number: re.Match[str]) -> str:
        digits, decimals = re.sub(r"\D", "", number["whole"]), (number["decimals"] or "").rstrip("0")
        if number["ordinal"] and len(digits) < 4:
            with suppress(NotImplementedError):  # num2words lacks the ordinals of some languages.
                words = num2words(int(digits), lang=code, to="ordinal")
                return " " + re.sub(r"o\b", {"ª": "a", "r": ""}.get(number["ordinal"][-1], "o"), words) + " "
        noun = "" if decimals else noun_after(number, digits)
        words = spelled_out(digits, code, before_feminine=is_feminine(noun, language) if noun else None)
        if decimals:
            rest = decimals.lstrip("0")
            parts = (
                [*decimals.removesuffix(rest), rest] if len(rest) <= table.decimals_as_a_number else decimals
            )
            words = " ".join([words, table.decimal_mark, *(spelled_out(part, code) for part in parts)])
        return f" {words} "

    groups = rf"(?:[{other}{_SPACES}]\d{{3}})+|(?:{own}\d{{3}}){{2,}}|{own}\d{{3}}(?={other}\d)"
    ending = rf"(?:[.,](?P<decimals>\d+)|(?P<ordinal>{table.ordinal})\b)?"
    return re.sub(rf"(?P<whole>[1-9]\d{{0,2}}(?:{groups})(?!\d)|\d+){ending}", read, text)
