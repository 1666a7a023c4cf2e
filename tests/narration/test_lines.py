"""The spoken script, as text."""

import json
import re
from dataclasses import replace

import pytest
from conftest import clips_of

from gdviz.config.names import LANGUAGE_CODES
from gdviz.languages.aloud import aloud, for_a_voice
from gdviz.languages.catalogue import SPEECH, english_entries, english_words
from gdviz.languages.language import language_named
from gdviz.languages.templates import placeholders_in
from gdviz.narration.quotes import caption_of, quotable
from gdviz.narration.speaking import rounded, speech_of, spoken_quotes
from gdviz.phrases import formula, plain
from gdviz.storyboard.beats import Beat, Passage
from gdviz.storyboard.lines import Line
from gdviz.storyboard.speech import spoken, written

ONLY_WORDS = re.compile(r"[A-Za-zÀ-ÿ .,;:?!¿¡'-]+")


def lines(scene, **given):
    return clips_of(scene, size="160x90", **given)[0].lines


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("en", "θ₁ = −20.000", "theta one equals minus twenty"),
        (
            "en",
            "MSE ≤ 1,234.50",
            "mean squared error at most one thousand two hundred and thirty-four point five",
        ),
        ("en", "2.9×10⁻⁷", "two point nine times ten to the power minus seven"),
        (
            "en",
            "From -5, in 10-20 steps, for $3 (the 2nd try).",
            "From minus five, in ten to twenty steps, for three dollars, the second try.",
        ),
        ("en", "● λ is 1%", "lambda is one percent"),
        ("en", "in [0,1]", "in the interval from zero to one"),
        ("pt", "[0,5; 1] e [0,1]", "o intervalo de zero vírgula cinco a um e o intervalo de zero a um"),
        ("en", "at (0,1)", "at, zero, one"),
        ("en", "Sec. 3.10 of 1.2.3", "section three point ten of one point two point three"),
        ("es", "la figura 2.10", "la figura dos punto diez"),
        (
            "en",
            "η = 1e-3, then 0.01-0.1",
            "eta equals one times ten to the power minus three, then zero point zero one to zero point one",
        ),
        ("en", "x = 5-3", "x equals five minus three"),
        ("en", "p ∝ x", "p is proportional to x"),
        ("en", "$1.299 per litre", "one point two nine nine dollars per litre"),
        ("pt", "R$ 5,799 o litro", "cinco vírgula sete nove nove reais o litro"),
        ("pt", "η = 1.125", "éta igual a um vírgula um dois cinco"),
        (
            "en",
            "$2.5bn, $1.00, $1.50",
            "two point five billion dollars, one dollar, one dollar and fifty cents",
        ),
        (
            "pt",
            "1 °C, 2 variáveis, 2 graus, 1 camada",
            "um grau Celsius, duas variáveis, dois graus, uma camada",
        ),
        ("es", "1.000.000 € y 21 parámetros", "un millón de euros y veintiún parámetros"),
        (
            "es",
            "200 neuronas, 21 días, 1 capa; el paso 1 termina",
            "doscientas neuronas, veintiún días, una capa; el paso uno termina",
        ),
        ("en", "y = a + b for a line", "y equals A plus b for a line"),
        ("en", "5-3=2", "five minus three equals two"),
        (
            "en",
            "y=2x-1, η=1e-3",
            "y equals two x minus one, eta equals one times ten to the power minus three",
        ),
        ("en", "-.5, -$5, -x, ~5", "minus zero point five, minus five dollars, minus x, about five"),
        ("en", "|y-ŷ| on the x-axis", "the absolute value of y minus Y hat, on the x-axis"),
        ("en", "COVID-19 - a mini-batch", "COVID nineteen, a mini-batch"),
        (
            "en",
            "$1, $2.5M, €900/month",
            "one dollar, two point five million dollars, nine hundred euros per month",
        ),
        ("en", "60 km/h on 2024-03-15", "sixty kilometres an hour on March fifteenth, twenty twenty-four"),
        ("pt", "R$ 2,5 milhões na 2ª aula", "dois vírgula cinco milhões de reais na segunda aula"),
        ("pt", "15/03/2024", "quinze de março de dois mil e vinte e quatro"),
        ("pt", "0,214 < 0,24", "zero vírgula dois um quatro menor que zero vírgula vinte e quatro"),
        (
            "es",
            "$1,250.50 o $1,250",
            "mil doscientos cincuenta pesos con cincuenta centavos o mil doscientos cincuenta pesos",
        ),
        ("es", "12 500 € y 1 € el 3er día", "doce mil quinientos euros y un euro el tercer día"),
        (
            "pt",
            "η = 0,027; EQM = 1,83",
            "éta igual a zero vírgula zero vinte e sete; "
            "erro quadrático médio igual a um vírgula oitenta e três",
        ),
        (
            "pt",
            "232 linhas e 232 passos",
            "duzentas e trinta e duas linhas e duzentos e trinta e dois passos",
        ),
        ("pt", "2\u202f000\u202f000 linhas", "dois milhões de linhas"),
        ("pt", "R$ 1.500 por 0.5 m²", "mil e quinhentos reais por zero vírgula cinco metros quadrados"),
        ("es", "21 pasos, 21 filas y 21\u202f000", "veintiún pasos, veintiuna filas y veintiún mil"),
        ("es", "¿θ = −0,12345?", "¿theta igual a menos cero coma uno dos tres cuatro cinco?"),
    ],
)
def test_signs_and_numbers_become_words(code, text, words):
    assert aloud(plain(text), language_named(code)) == words


@pytest.mark.parametrize(
    ("code", "source", "words"),
    [
        (
            "en",
            r"\theta \leftarrow \theta - \eta \nabla L",
            "theta becomes theta minus eta the gradient of L",
        ),
        ("en", r"\frac{1}{n}\sum (y-\hat{y})^2", "one over N, the sum of, Y minus Y hat, squared"),
        ("pt", r"f(x) = \sqrt{x} + w_2", "éfe de xis, igual a a raiz quadrada de xis mais dáblio dois"),
        ("en", r"\sum_{i=1}^{m} x^{(i)}", "the sum from I equals one to M of X I"),
        ("es", r"\prod_j p_j", "el producto, sobre jota, de pe jota"),
        ("en", r"\frac{a+b}{2}", "the fraction with numerator A plus B, and denominator two"),
        ("en", r"X^T \|w\| + L^\prime", "X transpose the norm of W, plus L prime"),
        ("es", r"|y| \leq 0.5", "el valor absoluto de ye, menor o igual que cero coma cinco"),
    ],
)
def test_formulas_become_words(code, source, words):
    assert aloud(formula(source), language_named(code)) == words


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        ("−20.000", "−20"),
        ("10,203", "about 10,200"),
        ("0.2143", "about 0.214"),
        ("100", "100"),
        ("10⁻⁷", "10⁻⁷"),
        ("−2.963×10⁻⁷", "about −2.96×10⁻⁷"),
        ("1.00×10³⁰⁰", "10³⁰⁰"),
    ],
)
def test_numbers_are_rounded_as_a_person_would(shown, said):
    assert "".join(span.text for span in rounded(plain(shown), language_named("en").spoken)) == said


@pytest.mark.exhaustive
@pytest.mark.parametrize("code", LANGUAGE_CODES)
def test_every_line_can_be_said_in_words(code):
    story = clips_of("bowl", size="160x90", lang=code, eta=(0.1, 0.3), loss_name="custo")[0].scene.story
    english, symbols = english_entries(), story.notation.letters.keys()
    shared = spoken_quotes(story, quotable(story), is_of_one_run=True).keys() | {"at_chosen", *symbols}
    own = {name: plain("2") for text in english.values() for name in placeholders_in(text) - shared}
    own["chosen"] = story.notation.point(story.run.goal)
    for key in (name for name in english if name + SPEECH in english and name not in english_words()):
        said = Line(english[key], speech=english[key + SPEECH], name=key, numbers=own)
        beat = Beat(said, id="a", run=1)
        line = speech_of(Passage(caption_of(beat, story), "", [(beat, 1.0)]), story)
        assert ONLY_WORDS.fullmatch(spoken(line)), (key, line)
        assert not re.search(
            r"(?<!-)\b(loss|perda|pérdida)\b|\b(da|la|una|uma|mesma|misma) custo", spoken(line), re.IGNORECASE
        ), key


def test_a_limit_keeps_the_digits_that_tell_it_from_eta():
    assert "0.214." in written(lines("overshoot")["conclusion"])
    said = written(lines("overshoot", eta=0.2141)["limit"])
    assert said.endswith("limit is 0.2143.")


def test_the_teachers_notation_is_spoken():
    said = " ".join(
        map(spoken, lines("parabola", lang="pt", rate_symbol="alpha", symbol="w", loss_name="custo").values())
    )
    assert "taxa de aprendizado, alfa," in said
    assert "dáblio igual a aproximadamente menos catorze vírgula cinco" in said
    assert "quadrados formam o custo" in said


def test_own_captions_are_spoken_and_a_beat_can_have_a_spoken_form(table, gdviz_command):
    recipe = """version = 1
        scene = "parabola"
        math = true
        [beats]
        question = 'Is $x^2$ small? Yes.'
        guess = { speech = "We begin with a loss of {first_loss}." }
        rule = { speech = "" }
        landscape = { skip = true }
    """
    beats = {
        each["id"]: each
        for each in json.loads(gdviz_command("script", table(recipe, name="r.toml"), "--json")[1])["beats"]
    }
    assert beats["question"]["speech"] == "Is X squared small? Yes."
    assert beats["guess"]["speech"] == "We begin with a loss of about two thousand two hundred and forty."
    assert beats["guess"]["caption"].startswith("Start with a guess")
    assert beats["rule"]["speech"] == ""
    assert beats["downhill"]["speech"].startswith("Which way is down")


def test_a_scenes_own_beat_can_have_a_spoken_form():
    story = clips_of("parabola", size="160x90")[0].scene.story
    beat = Beat(say="Short.", speech="After {steps} steps.", id="a")
    assert spoken(speech_of(Passage(plain("Short."), "", [(beat, 1.0)]), story)) == "After forty-three steps."
    assert (
        spoken(speech_of(Passage(plain("Short."), "", [(replace(beat, speech=None), 1.0)]), story))
        == "Short."
    )


@pytest.mark.parametrize(
    ("code", "said", "spelt"),
    [
        ("en", "A plus xi times A. A line at point A.", "eigh plus zigh times eigh. A line at point eigh."),
        ("es", "Xi igual a uno.", "csi igual a uno."),
    ],
)
def test_a_voice_takes_no_letter_for_an_article_or_a_numeral(code, said, spelt):
    assert for_a_voice(said, language_named(code)) == spelt


def test_a_number_that_can_be_read_two_ways_gets_a_note(table, gdviz_command):
    recipe = (
        'version = 1\nscene = "parabola"\nlang = "pt"\n[beats]\nrule = "Veja a Sec. 3.10: R$ 5,799 o litro."'
    )
    _, output, errors = gdviz_command("script", table(recipe, name="r.toml"))
    assert "“Veja a seção três ponto dez: cinco vírgula sete nove nove reais o litro.”" in output
    assert errors.count("could have decimals or thousands") == 1
    assert "the line rule has 5,799" in errors
