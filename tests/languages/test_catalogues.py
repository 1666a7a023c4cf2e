"""The built-in catalogues, and a user's own."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest
from conftest import TINY, clips_of, run_gdviz, words

import gdviz
from gdviz import GdvizError
from gdviz.languages.catalogue import built_in
from gdviz.languages.templates import CUE, faults_of
from gdviz.lessons.starters import write_starter
from gdviz.narration.notation import as_text
from gdviz.storyboard.speech import spoken

ROOT = Path(__file__).parents[2]


def edited(*changes, source="es", name="galego.po"):
    """A copy of a built-in language, with the texts of some entries replaced."""
    text = write_starter(name, source).read_text("utf-8")
    for entry, translation in changes:
        pattern = rf'(msgctxt "{re.escape(entry)}"\nmsgid .*\nmsgstr ).*'
        quoted = json.dumps(translation, ensure_ascii=False)
        text, count = re.subn(pattern, lambda match, quoted=quoted: match[1] + quoted, text)
        assert count == 1
    Path(name).write_text(text, "utf-8")
    return Path(name)


def replace_in(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def script(lang, scene="bowl", **given):
    frames = clips_of(scene, lang=lang, size="160x90", **given)[0]
    passages = frames.scene.storyboard.script.passages
    return {each.id: (as_text(each.phrase), spoken(frames.lines[each.id])) for each in passages}


@pytest.mark.slow
@pytest.mark.parametrize("code", ["es", "pt"])
def test_a_built_in_language_has_every_line_as_its_english_now_stands(code):
    english = runpy.run_path(ROOT / "scripts/update_catalogues.py")["english"]()
    wanted, texts = {(name, text) for name, (text, _) in english.items()}, built_in(code).texts
    assert wanted ^ texts.keys() == set(), "run make translations, and translate what is empty or fuzzy"
    for (name, source), text in texts.items():
        assert (faults_of(name, text, source), CUE.findall(text)) == ([], CUE.findall(source)), name


@pytest.mark.parametrize("code", ["en", "es", "pt"])
def test_an_unedited_copy_says_what_its_language_says(code, gdviz_command):
    assert gdviz_command("new", "mine", "--from", code)[:2] == (0, "mine.po\n")
    assert script("mine.po", loss_name="coste") == script(code, loss_name="coste")
    assert gdviz_command("new", "mine", "--from", code)[0] == 2


@pytest.mark.slow
def test_a_language_of_ones_own_reaches_clips_slides_and_pages_on_several_workers(gdviz_command):
    path = edited(
        ("contours", "No chan, as curvas unen puntos de igual [loss:perda]."),
        ("label.minimum", "o máis baixo"),
        ("slides.forward", "Adiante <b>"),
        ("play.reset", "De novo </script>"),
    )
    replace_in(path, "Language: es", "Language: gl")
    made = run_gdviz(
        "render", "bowl", "--lang", path, "--size", "160x90", "--fps", 2, "--web", "--workers", 2
    )
    assert made.returncode == 0, made.stderr
    assert "No chan, as curvas" in Path("renders/bowl.vtt").read_text("utf-8")
    assert 'lang="gl"' in Path("renders/bowl.snippet.html").read_text("utf-8")
    assert "o máis baixo" in words(clips_of("renders/bowl.toml", size="640x360")[0])
    assert (
        gdviz_command("slides", "slope", "--lang", path, "--size", "160x90", "--fps", 1, "-o", "s.html")[0]
        == 0
    )
    assert "Adiante &lt;b&gt;" in Path("s.html").read_text("utf-8")
    assert gdviz_command("play", "bowl", "--lang", path, "-o", "p.html")[0] == 0
    assert r"De novo \u003c/script" in Path("p.html").read_text("utf-8")


def test_the_sample_of_format_1_opens_and_what_it_lacks_comes_from_its_base():
    own, base = script(ROOT / "tests/samples/language-v1.po"), script("es")
    assert own["contours"] == ("No chan, as curvas de nivel unen puntos de igual perda.", base["contours"][1])
    assert own["landscape"] == base["landscape"]


@pytest.mark.slow
def test_the_marks_and_the_plurals_are_the_languages():
    path = edited(
        ("not-there", "{steps} {steps:krok|kroki|kroków}: {metric_name} = {last_metric}"), source="en"
    )
    replace_in(path, "Language: en", "Language: pl")
    said = [script(path, "network", steps=steps, eta=0.1)["conclusion"][0] for steps in (1, 3, 25)]
    assert [re.sub(r":.* = 0,\d+", "", each) for each in said] == ["1 krok", "3 kroki", "25 kroków"]


def test_a_line_whose_english_has_changed_keeps_its_translation_while_it_fits():
    path = edited(("contours", "Curvas."), ("overhead", "Desde arriba, {steps}."))
    replace_in(path, 'msgid "Level curves on the floor', 'msgid "Contours on the floor')
    replace_in(path, 'msgid "Now from straight above, over', 'msgid "Now from above, after {steps}, over')
    assert (script(path)["contours"][0], script(path)["overhead"]) == ("Curvas.", script("es")["overhead"])
    notes = " ".join(gdviz.render("bowl", lang=path, **TINY).notes)
    assert re.search("has changed: contours.*stands in: overhead", notes)


@pytest.mark.parametrize(
    ("entry", "text", "message"),
    [
        ("start", "Empezamos.", "lacks the placeholder {start}"),
        ("contours", "Curvas en {steps}.", "has {steps}"),
        ("contours", "[perda:Curvas].", "has '[perda:'"),
        ("contours", "[loss : perte].", "has '[loss :'"),
        ("contours", "‹a/o› perda.", "has '‹a/o›'"),
        ("contours (speech)", "<chan> Curvas.", "has the cue <chan>"),
        ("formulas.hat", "{0} {0.__class__}", "has '{0.__class__}'"),
        ("voice.months", "xaneiro; febreiro", "needs 12 items"),
        ("language.base", "gl", "has to be one of"),
        ("language.format", "2", "is not 1"),
    ],
)
def test_a_wrong_entry_is_named(entry, text, message, gdviz_command):
    status, _, errors = gdviz_command("script", "bowl", "--lang", edited((entry, text)))
    assert (status, f"galego.po: the entry '{entry}' {message}" in errors) == (2, True), errors


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Curvas."', '"Curvas.', r"line \d+, in the entry 'contours',"),
        ('"Curvas."', '"As "curvas"."', "in the entry 'contours'"),
        ('msgstr "Curvas."', "", "in the entry 'contours', is out of place"),
        ('msgctxt "overhead"', 'msgctxt "contours"', "'contours' is there twice"),
        ("Language: es", "Language: galego", "Give a code such as gl"),
    ],
)
def test_a_broken_file_is_refused(old, new, message):
    replace_in(path := edited(("contours", "Curvas.")), old, new)
    with pytest.raises(GdvizError, match=message):
        script(path)


def test_nothing_in_it_is_run_and_it_may_be_saved_on_windows():
    path = edited(("loss-noun.word", "(a+)+$"), ("voice.ordinals", "(("), ("voice.units", "(* = x"))
    path.write_text(
        re.sub("plural=.*", r'plural=open(1);\\n"', path.read_text("utf-8"), count=1),
        "utf-8-sig",
        newline="\r\n",
    )
    assert script(path)["overhead"] == script("es")["overhead"]


@pytest.mark.slow
def test_a_lesson_is_built_again_when_its_language_is_edited(gdviz_command, table):
    path, lesson = edited(), table('version = 1\n[[scenes]]\nscene = "bowl"\n', name="l.toml")
    build = ("build", lesson, "--lang", path, "--size", "160x90", "--fps", 1)
    assert gdviz_command(*build)[0] == 0
    before = shutil.copy("renders/l/01-bowl.mp4", "before.mp4")
    path.unlink()
    edited(("contours", "Outra frase."))
    assert gdviz_command(*build)[0] == 0
    assert Path("renders/l/01-bowl.mp4").read_bytes() != Path(before).read_bytes()


def test_a_file_of_a_few_entries_keeps_its_base_or_asks_for_it_and_a_stray_name_is_noted():
    entries = (
        'msgctxt "overhead"\nmsgid "Now from straight above, over the level curves."\nmsgstr "Arriba."\n'
    )
    entries += '\nmsgctxt "contuors"\nmsgid "Level curves."\nmsgstr "Curvas."\n'
    (path := Path("few.po")).write_text(
        f'msgid ""\nmsgstr "Language: es_ES\\n"\n\n{entries}', "utf-8", newline="\r"
    )
    assert script(path) == script("es") | {"overhead": ("Arriba.", script("es")["overhead"][1])}
    assert any(note.endswith("contuors.") for note in gdviz.render("bowl", lang=path, **TINY).notes)
    replace_in(path, "es_ES", "gl")
    with pytest.raises(GdvizError, match="to fill the gaps"):
        script(path)
