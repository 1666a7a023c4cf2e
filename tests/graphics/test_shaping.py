"""Scripts whose letters join or run from right to left."""

import pytest

from gdviz.graphics.fonts import USUAL_FONT, font_with
from gdviz.graphics.text import typeset
from gdviz.phrases import Span, formula, plain

MARK = "\N{LEFT-TO-RIGHT MARK}"


def outline(phrase):
    """Each piece of the line that has ink, from left to right, as its points."""
    return [points for glyph, _, _ in typeset(phrase, 40).pieces if (points := list(glyph.path))]


def roles(*spans):
    found = [role for glyph, _, role in typeset(spans, 40).pieces if role and list(glyph.path)]
    return list(dict.fromkeys(found))


def test_hebrew_runs_from_right_to_left_and_its_digits_do_not():
    assert roles(Span("מחיר ", "a"), Span("12", "b"), Span("5", "c"), Span(" שטח", "d")) == [
        "d",
        "b",
        "c",
        "a",
    ]
    # The first letter is drawn last, at the right. Its outline differs only by where it stands.
    (word,), (first,) = outline(plain("שטח")), outline(plain("ש"))
    assert [kind for kind, _ in word[-len(first) :]] == [kind for kind, _ in first]


def test_an_equation_keeps_its_order_round_names_from_right_to_left():
    terms = Span(" = 3·", "a"), Span(f"שטח{MARK}", "b"), Span(" + 20·", "c"), Span(f"مساحة{MARK}", "d")
    assert roles(*formula(r"\hat{y}", "y"), *terms) == ["y", "a", "b", "c", "d"]


def test_a_formula_stands_in_its_place_in_an_arabic_sentence():
    spans = Span("معدل التعلم ", "a"), *formula(r"\eta", "b"), Span(" = 0.1", "c"), Span(" كبير", "d")
    assert roles(*spans) == ["d", "b", "c", "a"]


def test_arabic_letters_join():
    apart = sum(typeset(plain(letter), 40).width for letter in "سسس")
    assert typeset(plain("سسس"), 40).width < 0.9 * apart


def test_a_devanagari_vowel_sign_goes_before_its_letter():
    if not font_with("क", USUAL_FONT):
        pytest.skip("no installed font has Devanagari")
    (syllable,), (letter,) = outline(plain("कि")), outline(plain("क"))
    assert [kind for kind, _ in syllable[-len(letter) :]] == [kind for kind, _ in letter]


def test_brackets_stay_round_a_latin_unit_after_a_hebrew_name():
    spans = Span("שטח ", "name"), Span("(", "opens"), Span("m²", "unit"), Span(f"){MARK}", "closes")
    assert roles(*spans) == ["closes", "unit", "opens", "name"]
