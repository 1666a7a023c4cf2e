"""The cards that a lesson file puts between its scenes: text, maths, an image, or a question."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdviz.config.documents import Reader
from gdviz.config.edits import LONGEST_CAPTION, LONGEST_SPEECH, MOST_EXTRA_SECONDS, own_text
from gdviz.config.parsers import LONGEST_TITLE
from gdviz.errors import suggest
from gdviz.files import home_expanded
from gdviz.storyboard.ids import slug

MOST_CARDS, MOST_PARAGRAPHS, LONGEST_PARAGRAPH = 60, 6, 400
QUESTION_NAMES = (
    "positive-slope",
    "growing-loss",
    "level-ground",
    "north-east",
    "zero-loss",
    "huge-lambda",
    "on-the-boundary",
    "no-activation",
    "equal-shift",
    "blank-pixel",
)
CARD_KEYS = ("card", "text", "formula", "image", "question", "answer")
_OTHER_KEYS = ("id", "math", "longer", "speech")


@dataclass(frozen=True)
class OwnCard:
    where: str
    after: int
    """How many scenes come before it."""
    id: str
    title: str
    text: tuple[str, ...]
    formula: str
    image: Path | None
    question: str
    """The author's words, or the name of one of gdviz's questions."""
    answer: str
    math: bool
    longer: float
    speech: str | None

    @property
    def has_built_in_question(self) -> bool:
        return self.question in QUESTION_NAMES and not self.answer


def read_card(reader: Reader, where: str, entry: dict[str, Any], after: int) -> OwnCard:
    for key in entry:
        if key not in (*CARD_KEYS, *_OTHER_KEYS):
            reader.complain(
                where, f"'{key}' is nothing that a card takes. {suggest(key, CARD_KEYS + _OTHER_KEYS)}"
            )
    if not isinstance(math := entry.get("math", False), bool):
        reader.complain(where, "math should be true or false.")
    if not (type(longer := entry.get("longer", 0)) in (int, float) and 0 <= longer <= MOST_EXTRA_SECONDS):
        reader.complain(where, f"longer should be a number of seconds, from 0 to {MOST_EXTRA_SECONDS}.")
    paragraphs = text if isinstance(text := entry.get("text", []), list) else [text]
    if len(paragraphs) > MOST_PARAGRAPHS:
        reader.complain(where, f"it has {len(paragraphs)} paragraphs, and the limit is {MOST_PARAGRAPHS}.")

    def words(key: str, value: Any, longest: int) -> str:
        return own_text(reader, where, key, value, longest, math=bool(math))

    def plain(key: str, longest: int) -> str:
        return reader.text(where, key, entry.get(key, ""), longest)

    image = plain("image", 4000)
    card = OwnCard(
        where,
        after,
        plain("id", 40).lower(),
        words("card", entry.get("card", ""), LONGEST_TITLE),
        tuple(
            filter(None, (words("text", each, LONGEST_PARAGRAPH) for each in paragraphs[:MOST_PARAGRAPHS]))
        ),
        plain("formula", LONGEST_CAPTION).strip("$ "),
        reader.folder / home_expanded(image) if image else None,
        words("question", entry.get("question", ""), LONGEST_CAPTION),
        words("answer", entry.get("answer", ""), LONGEST_CAPTION),
        bool(math),
        longer,
        words("speech", entry["speech"], LONGEST_SPEECH) if "speech" in entry else None,
    )
    if card.id != slug(card.id) or card.id[:1].isdigit():
        reader.complain(where, "an id should begin with a letter, and hold only letters, digits and hyphens.")
    if bool(entry.get("question")) != bool(entry.get("answer")) and not card.has_built_in_question:
        reader.complain(where, "a question needs an answer, and an answer a question. Give both.")
    if not any(entry.get(key) for key in CARD_KEYS):
        reader.complain(where, "the card is empty. Give it text, a formula, an image or a question.")
    return card
