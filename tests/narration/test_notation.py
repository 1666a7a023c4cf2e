"""The teacher's notation reaches everything that is written."""

import re
from pathlib import Path

import pytest
from conftest import TINY, clips_of, panels_at

import gdviz
from gdviz import GdvizError
from gdviz.config.catalog import SCENE_NAMES
from gdviz.graphics.marks import Label, Within
from gdviz.languages.catalogue import english_entries
from gdviz.languages.language import language_named
from gdviz.narration.notation import as_text

OWN = {"rate_symbol": "α", "loss_symbol": "J", "loss_name": "custo", "lang": "pt"}


def everything_written(frames):
    def labels(marks):
        for mark in marks:
            yield from (
                labels(mark.marks) if isinstance(mark, Within) else [mark] if isinstance(mark, Label) else []
            )

    shown = {
        as_text(label.text.phrase)
        for frame in frames.telling_frames(12)
        for panel in panels_at(frames, frame)
        for label in labels(panel.marks)
    }
    return " | ".join([*shown, *(as_text(words) for *_, words in frames.captions)])


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_no_scene_keeps_the_usual_symbols_or_name(name, thumbnail):
    written = everything_written(thumbnail(name, **OWN, **({"data": "plane"} if name == "batches" else {})))
    assert not re.search(r"η|(?<![A-Za-z])L(?![a-zA-Z12])|perda|[‹›{}]", written)
    assert re.search("α|custo", written) or name == "network"  # It speaks of neither.


@pytest.mark.parametrize(
    ("code", "name", "sentence"),
    [
        ("pt", None, "A curvatura da perda impõe"),
        ("pt", "custo", "A curvatura do custo impõe"),
        ("pt", "função de custo", "A curvatura da função de custo impõe"),
        ("pt", "o problema", "A curvatura do problema impõe"),
        ("es", "coste", "La curvatura del coste impone"),
        ("es", "función de coste", "La curvatura de la función de coste impone"),
        ("en", "[cost] {eta}", "The curvature of the [cost] {eta} sets"),
    ],
)
def test_articles_agree_with_the_name_and_it_stays_text(code, name, sentence):
    language = language_named(code, name)
    template = language.translated("limit", english_entries()["limit"])
    assert as_text(language.filled(template, {"eta": (), "limit": ()})).startswith(sentence)


@pytest.mark.parametrize(("code", "article"), [("pt", "a|da|na|uma|mesma|sua"), ("es", "la|una|misma")])
def test_no_feminine_article_is_left_before_a_masculine_name(code, article):
    entries = (entry for entry in english_entries().items() if not entry[0].startswith("loss-noun."))
    texts = [language_named(code, "erro").translated(*entry) for entry in entries]
    assert not [
        text for text in texts if re.search(rf"(?i)\b({article}) (menor )?(\[loss:)?{{loss_word", text)
    ]
    assert not [text for text in texts if re.search("perda|pérdida", text)]


def test_labels_and_digits_reach_frames_figures_pages_and_recipes(houses):
    given = {"data": houses, "label": {"AREA": "Área (m²)", "price": "R$ 5 $"}, "digits": 6, **OWN}
    written = everything_written(clips_of("plane", **given, size="640x360")[0])
    assert all(text in written for text in ("Área (m²)", "R$ 5 $", "204,000"))
    axes = gdviz.plot("plane", **given).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.lines[0].get_label()[-9:]) == (
        "Área (m²)",
        "R$ 5 $",
        "Área (m²)",
    )
    clip = gdviz.render("plane", output="a", web=True, **given, **TINY)
    assert re.search("(?s)Área .m².*α = .*custo", Path("a.description.txt").read_text(encoding="utf-8"))
    assert gdviz.render(clip.recipe, output="b").path.read_bytes() == clip.path.read_bytes()


def test_with_more_digits_than_have_settled_the_run_is_only_near_the_minimum(thumbnail):
    stories = [thumbnail("parabola", digits=digits).scene.story for digits in (2, 8)]
    assert [story.says(story.verdict) for story in stories] == [
        "at-minimum",
        "near-minimum",
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rate_symbol": r"\frac"}, "Greek letter"),
        ({"rate_symbol": "beta", "symbol": "beta"}, "are both beta"),
        ({"label": "area"}, "a column, '='"),
        ({"label": "size=Area"}, "columns in use are 'x', 'y'"),
        ({"label": "x=Area", "function": "x^2"}, "a function has none"),
        ({"digits": 0}, "from 1 to 8"),
    ],
)
def test_a_bad_notation_is_refused(given, message):
    with pytest.raises(GdvizError, match=message):
        gdviz.render("parabola", **given)


@pytest.mark.parametrize(("name", "usual"), [("parabola", "MSE = "), ("logistic", "log-loss = ")])
def test_an_own_letter_stands_before_the_value_of_the_loss(name, usual, thumbnail):
    written = everything_written(thumbnail(name, loss_symbol="J"))
    assert "J = " in written
    assert usual not in written


def test_another_metric_keeps_its_name_beside_an_own_letter(thumbnail):
    assert "RMSE = 1.35" in everything_written(thumbnail("parabola", loss_symbol="J", metric="rmse"))
