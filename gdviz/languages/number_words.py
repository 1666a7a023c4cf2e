"""Numbers in words: spelling one out so that it agrees with its noun, and finding those in a text."""

import re
from functools import cache
from itertools import groupby

from num2words import num2words

_LONGEST_NUMBER = 15
_FORMS = {
    ("pt", True): [
        (r"\bum\b(?!.* [mb]ilh)", "uma"),
        (r"\bdois\b(?!.* [mb]ilh)", "duas"),
        (r"entos\b(?!.* [mb]ilh)", "entas"),
    ],
    ("es", True): [("uno$", "una"), (r"ientos\b(?!.* mill)", "ientas")],
    ("es", False): [("veintiuno$", "veintiún"), ("uno$", "un")],
}
"""Changes to num2words' words before a noun, by the language and by whether the noun is feminine."""
_PLAIN_FORMS = {
    "uma": "um",
    "duas": "dois",
    "una": "uno",
    "un": "uno",
    "veintiún": "veintiuno",
    "veintiuna": "veintiuno",
}
_JOINERS = {"and", "e", "y"}


def spelled_out(digits: str, code: str, *, before_feminine: bool | None = None) -> str:
    """`code` is num2words' name for the language. `before_feminine` is None if no noun follows."""
    if len(digits) > _LONGEST_NUMBER or digits.startswith("0"):
        return " ".join(num2words(int(digit), lang=code) for digit in digits)
    words = str(num2words(int(digits), lang=code)).replace(",", "")
    if code.startswith("es"):
        words = re.sub("uno(?= mil)", "un", re.sub("veintiuno(?= mil)", "veintiún", words))
    if before_feminine is None:
        return words
    for pattern, replacement in _FORMS.get((code[:2], before_feminine), ()):
        words = re.sub(pattern, replacement, words)
    return re.sub("(?:ilhão|ilhões|illón|illones)$", r"\g<0> de", words)


@cache
def _vocabulary(code: str) -> frozenset[str]:
    values = [
        *range(102),
        *range(200, 1001, 100),
        *(digit * 10**power for digit in (1, 2) for power in (6, 9)),
    ]
    return frozenset(word for value in values for word in re.findall(r"\w+", num2words(value, lang=code)))


def numbers_among(words: str, code: str, minus: str, decimal_mark: str) -> set[str]:
    """Each number in a text. A word such as "and" or "point" may be part of one, or not."""
    found, known = set(), _vocabulary(code) | {minus, decimal_mark}
    tokens = (
        _PLAIN_FORMS.get(token) or re.sub("entas$", "entos", token)
        for token in re.findall(r"\w+|[.,;:?!]", words.lower())
    )
    digits = "|".join(num2words(digit, lang=code) for digit in range(10))
    # "Twenty and one" is one number in Portuguese, and "zero and one" is two in any language.
    between_numbers = rf"\b({digits}) (?:{'|'.join(_JOINERS)})\b"
    for is_a_number, stretch in groupby(tokens, known.__contains__):
        for number in re.sub(between_numbers, r"\1;", " ".join(stretch)).split(";") if is_a_number else ():
            parts = [token for token in number.split() if token not in _JOINERS]
            if set(parts) - {minus, decimal_mark}:
                found.add(" ".join(parts).removesuffix(f" {decimal_mark}"))
    return found
