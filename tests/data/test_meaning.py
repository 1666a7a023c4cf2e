"""A table is read as it was meant, with the columns that a teacher would choose; or gdviz asks."""

import json
import os
import shlex
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from conftest import TINY, clips_of, study_of, trace_of, words

import gdviz
from gdviz import GdvizError
from gdviz.data.cells import Overrides
from gdviz.data.meaning import columns_of
from gdviz.data.names import name_and_unit
from gdviz.data.table import read_table
from gdviz.narration.notation import as_text

SAMPLES = Path(__file__).parents[1] / "samples"
HOURS, MARKS = (2, 4, 5, 7, 9, 3, 8, 6), (5.1, 6.0, 7.2, 8.1, 9.4, 5.2, 8.8, 6.9)
PASSED = ("no", "no", "yes", "yes", "yes", "no", "no", "yes")


def read(path, **given):
    return study_of({"data": path, "steps": 0, **given}).problem.data


def csv(columns, separator=","):
    rows = [list(columns), *zip(*columns.values(), strict=False)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def answers(gdviz_command):
    """Runs a command that has to ask, and then again with each answer that it offers."""

    def ask(*command):
        status, _, errors = gdviz_command(*command)
        assert status == 2
        offered = [
            line.removeprefix("error:   ") for line in errors.splitlines() if line.startswith("error:   -")
        ]
        results = [gdviz_command(*command, *shlex.split(line.split("    ")[0]), "--json") for line in offered]
        return errors, [json.loads(output) for _, output, _ in results]

    return ask


@pytest.mark.parametrize(
    ("separator", "x", "cells", "y"),
    [
        ("\t", "40 48 60 75", "850 960 1.200 1.550", [850, 960, 1200, 1550]),
        (";", "40.5 48 60 75", "850 960 1.200 1.550", [850, 960, 1200, 1550]),
        (";", "40 48 60 75", "850 960 1,200 1,550", [850, 960, 1200, 1550]),
        (",", "40 48 60", "1.125 2.250 3.375", [1.125, 2.25, 3.375]),
        (";", "40 48 60", "1.125 2.250 3.375", [1.125, 2.25, 3.375]),
        (";", "40 48 60", "2 2.125 4", [2, 2.125, 4]),
        (",", "40 48 60", "R$250.000 R$290.000 R$365.000", [250_000, 290_000, 365_000]),
        (",", "40 48 60", '"$250,000" "$290,000" "$365,000"', [250_000, 290_000, 365_000]),
        (",", "1.000 2.000 3.000", "2.500 4.100 7.000", [2.5, 4.1, 7]),
        (";", "40 48 60", "1,253 2,417 3,081", [1.253, 2.417, 3.081]),
    ],
)
def test_the_file_settles_what_a_point_or_a_comma_means(separator, x, cells, y, table):
    assert read(table(csv({"area": x.split(), "rent": cells.split()}, separator))).y.tolist() == y


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (",", "250.000 310.000 365.000"),
        (";", "253.417 310.902 365.118"),
        (";", "45 1.200 1.550"),
        (";", "€1.253 €2.417 €3.081"),
    ],
)
def test_where_it_does_not_gdviz_asks_and_each_answer_works(separator, cells, table, answers):
    errors, (thousands, decimals) = answers(
        "trace", "--data", table(csv({"a": (4, 5, 7), "b": cells.split()}, separator))
    )
    assert "in 'b' could have a decimal point or a thousands mark" in errors
    assert abs(thousands["minimum"][1]) > 30 * abs(decimals["minimum"][1])


@pytest.mark.parametrize(
    ("text", "lines", "count"),
    [
        (
            "shop,ads,sales\nA,2,18\nB,3,24\nC,5,39\nNorth total,10,95\nD,1,11\nE,4,30\nSouth total,5,49\n",
            "lines 5, 8",
            2,
        ),
        ("x,y\n1,3\n2,5\n4,9\n7,17\n", "line 5", 1),
        ("company,staff,sales\nNorte,90,38\nDelta,70,25\nAtlas,33,13\nTotal,100,28\n", "line 5", 1),
        ("name,x,y\nEspaña,11,21\na,1,2\nb,2,4\nc,3,7\nd,5,8\n", "line 2", 1),
        ("name,x,y\na,1,2\nb,2,4\nc,3,7\nd,5,8\nAverage,2.9,5.9\n", "line 6", 1),
    ],
)
def test_a_row_that_may_be_a_total_is_asked_about(text, lines, count, table, answers):
    errors, (skipped, kept) = answers("trace", "--data", table(text))
    assert (lines in errors, kept["rows"], skipped["rows"]) == (
        True,
        text.count("\n") - 1,
        kept["rows"] - count,
    )


def test_the_recipe_keeps_the_answer_and_one_of_an_earlier_release_is_asked_nothing(table):
    path = table("x,y\n1,3\n2,5\n4,9\n7,17\n")
    assert trace_of(gdviz.render("plane", data=path, totals="keep", **TINY).recipe).rows == 4
    assert trace_of(saved_by_release_0_3("data.csv")).rows == 3


def saved_by_release_0_3(data):
    settings = f'[settings]\ndata = "{data}"\n[defaults]\nx = "1"\ny = "2"\n'
    Path("old.toml").write_text(f'version = 2\ngdviz = "0.3.0"\nscene = "plane"\n{settings}', "utf-8")
    return "old.toml"


def test_a_line_that_has_all_its_values_is_data(table):
    assert len(read(table("name,hours,mark\nAna,2,5.1\nBia,4,6\n*Gil,9,9.4\n* repeating the year\n")).y) == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,1,2,3\nAna,5.5,6,7\nBia,7,7.5,8\nCaio,4,5,5.5\nDavi,8,8,9.5\nEva,6,7.5,7\n", ("1", "2")),
        ("country,2010,2020\nA,3100,4200\nB,5200,6900\nC,8100,9800\n", ("2010",)),
        (
            "  peso    alto\t\tedad\n 61\t 170\t 34\n 72\t 181\t 29\n 55\t 158\t 41\n 80\t 176\t 52\n",
            ("peso", "alto"),
        ),
        (
            "Plants.\nColumns:\n HEAT degrees\n YIELD kilos\n\n21 3 4.2\n23 3.5 4.9\n19 4 3.1\n25 6 5\n",
            ("x1", "x2"),
        ),
        ("# of rooms,price\n1,50\n3,90\n2,75\n", ("# of rooms",)),
        ('"Floor\narea",price\n1,50\n3,90\n2,75\n', ("Floor area",)),
    ],
)
def test_the_header_is_found_and_its_names_are_whole(text, names, table):
    assert read(table(text)).x_names == names


def test_a_first_row_that_may_be_the_header_is_asked_about(table, answers):
    rows = "".join(f"p{n},{n * n % 7},{n % 3 + 4},{n + 9}\n" for n in range(6))
    assert [each["rows"] for each in answers("trace", "--data", table(f"plant,10,20,30\n{rows}"))[1]] == [
        6,
        7,
    ]


@pytest.mark.parametrize(
    ("years", "elapsed"),
    [
        ("15 20 25 30 35 40", [0, 5, 10, 15, 20, 25]),
        ("31 28 35", [3, 0, 7]),
        ("85 99 05 20", [0, 14, 20, 35]),
    ],
)
def test_years_of_two_digits_stay_together(years, elapsed, table):
    dates = [f"15/03/{year}" for year in years.split()]
    assert read(table(csv({"date": dates, "y": MARKS}))).x[:, 0].tolist() == elapsed


def workbook(prepare):
    book = openpyxl.Workbook()
    for row in [
        ("hours", "mark", "weighted"),
        *((hours / 100, mark, mark * mark) for hours, mark in zip(HOURS, MARKS, strict=True)),
    ]:
        book.active.append(row)
    prepare(book.active)
    book.save("data.xlsx")
    return "data.xlsx"


def test_hidden_rows_are_asked_about_and_a_hidden_column_is_passed_over(answers):
    def hide(sheet):
        sheet.column_dimensions["C"].hidden = sheet.row_dimensions[3].hidden = sheet.row_dimensions[
            4
        ].hidden = True

    errors, results = answers("trace", "--data", path := workbook(hide))
    assert ("hides lines 3, 4" in errors, [each["rows"] for each in results]) == (True, [6, 8])
    data = read(path, hidden_rows="keep")
    assert (data.y_name, data.notes[-1]) == ("mark", "ignored 'weighted' (hidden).")
    assert read(path, hidden_rows="keep", y="weighted").y_name == "weighted"


def test_a_filter_in_an_ods_file_is_asked_about(answers):
    with zipfile.ZipFile(SAMPLES / "workbooks/saved.ods") as old, zipfile.ZipFile("a.ods", "w") as new:
        for name in old.namelist():
            before, value, after = old.read(name).partition(b'office:value="60"')
            start = b"<table:table-row "
            new.writestr(
                name,
                (start + b'table:visibility="filter" ').join(before.rsplit(start, 1)) + value + after
                if value
                else before,
            )
    assert [each["rows"] for each in answers("trace", "--data", "a.ods")[1]] == [2, 3]


def test_a_percentage_is_the_same_in_a_workbook_and_in_text_and_its_axis_says_so(table):
    def as_percent(sheet):
        for cell in sheet["A"][1:]:
            cell.number_format = "0%"

    for path in (workbook(as_percent), table(csv({"hours": [f"{each}%" for each in HOURS], "mark": MARKS}))):
        frames = clips_of("plane", data=path, x="hours", y="mark", **TINY)[0]
        assert (frames.study.problem.data.x[:, 0].tolist(), "hours (%)" in words(frames)) == (
            list(HOURS),
            True,
        )
    assert (
        clips_of(saved_by_release_0_3("data.xlsx"), x="hours", y="mark")[0].study.problem.data.x.max() == 0.09
    )


@pytest.mark.parametrize(("code_page", "name"), [("cp1250", "wartość"), ("cp1251", "цена")])
def test_a_file_is_read_in_the_computers_code_page_and_a_recipe_keeps_that(
    code_page, name, table, monkeypatch
):
    path = table(f"{name};y\n40;850\n48;960\n60;1200\n", code_page)
    monkeypatch.setattr("locale.getencoding", lambda: code_page)
    clip = gdviz.render("plane", data=path, **TINY)
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    assert clip.trace.parameters == trace_of(clip.recipe).parameters == ("intercept", name)
    assert tomllib.loads(clip.recipe.read_text("utf-8"))["defaults"]["code-page"] == code_page


def test_each_column_has_a_kind(table):
    columns = {
        "student": "Ana Bia Caio Davi Eva Fabi Gil Hugo".split(),  # noqa: SIM905
        "matricula": range(20231187, 20239999, 311),
        "ano": (2020, 2021) * 4,
        "when": [f"2024-03-{day}" for day in range(11, 19)],
        "hours": HOURS,
        "mark": MARKS,
        "passed": PASSED,
    }
    kinds = [column.kind for column in columns_of(read_table(Path(table(csv(columns))), Overrides()))]
    assert kinds == ["identifier", "identifier", "date", "date", "whole number", "quantity", "category"]


CODES = (20231187, 20230412, 20232950, 20230077, 20231803, 20232216, 20230931, 20231555)


@pytest.mark.parametrize("is_last", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("student_id", CODES),
        ("Matrícula", CODES),
        ("anything", CODES),
        ("Nº do aluno", [code % 10_000 + 1000 for code in CODES]),
        ("clientid", range(1, 9)),
        ("kunde", range(101, 109)),
        ("CEP", ["01310", "04538"] * 4),
        ("seat", ["B 12", 104, 221, "C/7", 305, 118, "A 2", 412]),
        ("place", ["B 12", 104, 221, "C/7", 305, 118, "A 2", 412]),
    ],
)
def test_an_identifier_is_never_chosen(name, values, is_last, table):
    columns = {"hours": HOURS, "mark": MARKS}
    data = read(table(csv(columns | {name: values} if is_last else {name: values} | columns)))
    assert (data.x_names, data.y_name, f"ignored '{name}'" in data.notes[-1]) == (("hours",), "mark", True)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("week", range(1, 9)),
        ("Nível", range(1, 9)),
        ("number of rooms", (3, 1, 2, 5, 4, 6, 8, 7)),
        ("paid", (120, 340, 95, 410, 233, 180, 77, 301)),
        ("ticket price", (12, 34, 9, 41, 23, 18, 7, 30)),
        ("population", CODES),
        ("year", range(2011, 2019)),
        ("height", [f"{150 + 7 * each % 40} cm" for each in range(8)]),
    ],
)
def test_what_only_resembles_one_is_a_feature(name, values, table):
    assert read(table(csv({name: values, "hours": HOURS, "mark": MARKS}))).x_names == (name, "hours")


def test_a_year_is_never_y(table):
    data = read(table(csv({"hours": HOURS, "mark": MARKS, "Year": (2020, 2021, 2023, 2024) * 2})))
    assert (data.x_names, data.y_name) == (("hours", "Year"), "mark")


def test_a_classifier_predicts_the_last_column_that_can_be_classes(table, answers):
    repeater = (0, 1, 0, 1, 1, 0, 0, 0)
    form = {
        "Timestamp": [f"0{day}/03/2025 10:10:05" for day in range(1, 9)],
        "Score": [f"{each} / 10" for each in HOURS],
    }
    path = table(csv(form | {"hours": HOURS, "repeater": repeater, "passed": PASSED, "id": CODES}))
    data = read(path, model="logistic")
    assert (data.x_names, data.y_name) == (("hours", "repeater"), "passed")
    assert read(path, x="repeater", y="Score").y.tolist() == list(HOURS)
    path = table(csv({"Survived": repeater, "Sex": ["male", "female"] * 4, "Age": HOURS, "Fare": MARKS}))
    errors, results = answers("trace", "logistic", "--data", path)
    assert errors.index("--y Survived") < errors.index("--y Sex")
    assert results[0]["parameters"] == ["intercept", "Age", "Fare"]


def test_a_table_of_only_words_is_coded(table):
    path = table(csv({"sky": ["sun", "rain"] * 4, "wind": ["calm"] * 3 + ["gale"] * 5, "picnic": PASSED}))
    assert read(path, model="logistic", x=["sky", "wind"], y="picnic").x_names == ("sky=sun", "wind=gale")


@pytest.mark.parametrize(
    ("cells", "positive", "y"),
    [
        ("+ - - +", "+", [1, 0, 0, 1]),
        ("Yes n No Y", None, [1, 0, 0, 1]),
        ("Sim N não s", "no", [0, 1, 1, 0]),
        ("TRUE FALSE FALSE TRUE", "1", [1, 0, 0, 1]),
        ("M female F male", "f", [0, 1, 1, 0]),
    ],
)
def test_two_classes_may_be_spelled_in_several_ways(cells, positive, y, table):
    assert (
        read(table(csv({"hours": HOURS, "c": cells.split()})), model="logistic", positive=positive).y.tolist()
        == y
    )


def test_a_refusal_gives_the_real_cause(table):
    districts = [f"D{letter}{other}" for letter in "abcd" for other in "abcdefgh"][:31] * 3
    with pytest.raises(
        GdvizError, match="31 different values, and the limit for a column of categories is 30"
    ):
        read(table(csv({"district": districts, "y": range(99)})), x="district", y="y")
    with pytest.raises(GdvizError, match="the 7 rows that are left, once 3 are held out for validation"):
        trace_of("curve", data=table(csv({"x": range(10), "y": np.sin(range(10))})), degree=9)


def test_penalty_gives_its_lesson_on_a_table_too_wide_for_a_plain_fit(table, gdviz_command):
    columns = dict(zip("abcdy", np.random.default_rng(0).normal(size=(5, 6)).round(2), strict=True))
    status, output, notes = gdviz_command("script", "penalty", "--data", table(csv(columns)))
    assert (status, "penalty" in output, "three strengths of --l2" in notes) == (0, True, True)


def test_a_table_with_too_many_features_gets_a_command_that_runs(table, gdviz_command):
    noise = np.random.default_rng(0).normal(size=(3, 8)).round(2)
    path = table(csv({"Price": MARKS, "a": noise[0], "Floor area": HOURS, "b": noise[1], "c": noise[2]}))
    status, _, errors = gdviz_command("script", "bowl-and-fit", "--data", Path(path).name)
    command = shlex.split(errors.partition("as in: gdviz ")[2])
    assert (status, command[-4:]) == (2, ["--x", "Floor area", "--y", "Price"])
    assert gdviz_command(*command)[0] == 0


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Área (m²)", "Área", "m²"),
        ("body_mass_g", "body mass", "g"),
        ("area_m2", "area", "m²"),
        ("Height, cm", "Height", "cm"),
        ("peso em kg", "peso", "kg"),
        ("temp [°C]", "temp", "°C"),
        ("sepal_length", "sepal length", ""),
        ("temp_min", "temp min", ""),
        ("Vitamin C", "Vitamin C", ""),
        ("x_1", "x_1", ""),
    ],
)
def test_a_header_gives_a_name_and_a_unit(header, name, unit):
    assert name_and_unit(header) == (name, unit)


def test_the_teachers_words_win(table, gdviz_command):
    path = table(csv({"body_mass_g": HOURS, "smoker": PASSED, "rent": MARKS}))

    def shown(**given):
        story = clips_of("plane", data=path, x=["body mass", "smoker"], **given, **TINY)[0].scene.story
        return [as_text(story.notation.column(name)) for name in ("body_mass_g", "smoker=yes", "rent")]

    assert shown() == ["body mass (g)", "smoker=yes", "rent"]
    assert shown(label=["smoker=Fuma", "body_mass_g=Peso"], unit="rent=euros") == [
        "Peso (g)",
        "Fuma=yes",
        "rent (euros)",
    ]
    assert shown(label="smoker=yes=Fuma", unit="body mass=kg")[:2] == ["body mass (kg)", "Fuma"]
    assert "read 8 flats" in gdviz_command("trace", "--data", path, "--row-name", "flat,flats")[2]
    for flags, message in (("--unit size=m", "names 'size'"), ("--row-name flat", "singular and the plural")):
        assert message in gdviz_command("trace", "--data", path, *flags.split())[2]


@pytest.mark.skipif("GDVIZ_PUBLIC_DATA" not in os.environ, reason="GDVIZ_PUBLIC_DATA names no folder")
def test_the_first_command_works_on_other_peoples_files(gdviz_command):
    for path in Path(os.environ["GDVIZ_PUBLIC_DATA"]).iterdir():
        scene = "logistic" if path.stem in ("titanic", "ex2data1", "ex2data2") else "bowl-and-fit"
        status, _, errors = gdviz_command(*(command := ["script", scene, "--data", path]))
        if status:
            answer = errors.partition(str(path))[2]
            assert gdviz_command(*command, *shlex.split(answer))[0] == 0, errors


NAMES = ("Ana Lima", "Bia Reis", "Caio Melo", "Davi Luz", "Eva Dias", "Gil Paz", "Ivo Sá", "Lia Cruz")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("UV index", (3, 5, 7, 7, 9, 2, 8, 6)),
        ("Lines of code", (120, 855, 2301, 410, 97, 1533, 640, 78)),
        ("Número de habitantes", (123457, 855121, 230199, 410875, 975312, 153388, 640127, 781143)),
    ],
)
def test_a_word_of_its_name_does_not_make_a_measure_an_identifier(name, values, table):
    assert read(table(csv({"name": NAMES, name: values, "mark": MARKS}))).x[:, 0].tolist() == list(values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("No. de control", (21170345, 20170112, 19175873, 21171209, 22170431, 20176654, 21170018, 19170927)),
        ("Boleta", (203451, 201127, 158733, 112096, 204318, 266542, 200189, 109275)),
        ("Trial", range(1, 9)),
        ("Residual", (0.3, -0.2, 0.1, -0.4, 0.2, 0.0, 0.5, -0.5)),
        ("Turma", (301, 301, 302, 302, 301, 303, 303, 302)),
        ("Period", (1, 1, 2, 2, 3, 3, 1, 2)),
        ("Incerteza (cm)", (0.1, 0.2, 0.1, 0.3, 0.2, 0.2, 0.1, 0.4)),
        ("Last downloaded", [1718031234] * 8),
    ],
)
@pytest.mark.parametrize("is_last", [False, True])
def test_what_only_labels_a_row_or_a_measurement_is_not_fitted(name, values, is_last, table):
    fit = {"name": NAMES, "hours": HOURS, "length": MARKS}
    data = read(table(csv(fit | {name: values} if is_last else {name: values} | fit)))
    assert (data.x.tolist(), data.y.tolist()) == ([[hours] for hours in HOURS], list(MARKS))
    assert any(note.startswith("ignored") and name in note for note in data.notes)


@pytest.mark.parametrize(
    ("columns", "likelier"),
    [
        ({"Aluno": NAMES, "Nota": MARKS, "Horas de estudo": HOURS}, (["Horas de estudo"], "Nota")),
        (
            {"Mass": HOURS, "Trial 1": MARKS, "Trial 2": MARKS[::-1], "Mean": np.sqrt(MARKS)},
            (["Mass"], "Mean"),
        ),
        ({"L": HOURS, "t1": MARKS, "t2": MARKS[::-1], "t medio": np.sqrt(MARKS)}, (["L"], "t medio")),
        (
            {"Age": MARKS, "Gym": HOURS, "Mile": [f"6:{n}5" for n in (1, 2, 3, 4) * 2]},
            (["Age", "Gym"], "Mile"),
        ),
        ({"U": HOURS, "i": MARKS, "R": (1000 * np.divide(HOURS, MARKS)).round(1)}, (["U"], "i")),
        ({"Mock": MARKS, "Exam": HOURS, "Exam %": np.multiply(HOURS, 10)}, (["Mock"], "Exam %")),
        (
            {"t": HOURS, "Position": np.multiply(HOURS, 30) + MARKS, "Noise": (1, -1, 1, 1, -1, -1, 0, 0)},
            (["t"], "Position"),
        ),
        ({"Seat": (12, 45, 7, 130, 88, 3, 61, 29), "horas": HOURS, "nota": MARKS}, (["horas"], "nota")),
    ],
)
def test_it_asks_where_the_names_speak_against_the_order_of_the_columns(columns, likelier, table, answers):
    path = table(csv(columns))
    assert len(answers("trace", "--data", path, "--steps", 0)[1]) == 2
    with pytest.raises(GdvizError) as asked:
        read(path)
    x, y = likelier
    assert list(asked.value.answer) == [*(word for name in x for word in ("--x", name)), "--y", y]


@pytest.mark.parametrize(
    ("row", "place"),
    [
        (("Peso", "a", 3, 7), 0),
        (("Aprovados", "b", 6, 5), 8),
        (("Target", "c", 6, 7), 8),
        (("Bar", "", 6, 7), 8),
        (("", "", 0.4, 0.6), 0),
        (("Class average", "d", 5.9, 7.4), 8),
        (("South America", "—", 6, 7), 8),
    ],
)
def test_it_asks_about_a_first_or_last_row_that_may_be_no_student(row, place, table):
    rows = [(name, f"{name[:3]}@school.org", *each) for name, *each in zip(NAMES, HOURS, MARKS, strict=True)]
    rows.insert(place, row)
    path = table(csv(dict(zip(("name", "mail", "hours", "mark"), zip(*rows, strict=True), strict=True))))
    with pytest.raises(GdvizError, match=f"line {place + 2}"):
        read(path)
    assert read(path, totals="skip").y.tolist() == list(MARKS)


@pytest.mark.parametrize(
    "text",
    [
        "Sexo;Edad;Peso\nTotal;1;699\nTotal;2;735\nTotal;4;960\n",
        "Edad,Peso\n1,699[3]\n2,735\n4,960[a]\n",
        "Edad,Peso\n1,699 000\n2,735 000\n4,960 000\n",
        "Edad    Peso\n1   699 000\n2   735 000\n4   960 000\n",
        "Lugar;Edad;\na;1;699\nb;2;735\nc;4;960\n",
    ],
)
def test_tables_of_statistics_offices_and_encyclopedias(text, table):
    data = read(table(text))
    assert (data.x[:, 0].tolist(), (data.y / data.y[0] * 699).round().tolist()) == (
        [1, 2, 4],
        [699, 735, 960],
    )


@pytest.mark.parametrize(
    "text",
    [
        "Nombre,Número de lista,Horas,Nota\nAna,16,1,5\nBia,2,2,6\nEva,9,4,9\n",
        "Cód.;Horas;Nota\n310;1;5\n27;2;6\n455;3;NP\n98;4;9\n",
        "Aluno;Horas;Nota;;;\nAna;1;5;;Média;6,67\nBia;2;6;;Desvio padrão;2,1\nEva;4;9;;Correlação;0,99\n",
        "Ref.;Horas;Nota\n310;1;5\n27;2;6\n98;4;9\n",
        "V;I;R = V/I\n1;5;0,2\n2;6;0,33\n4;9;0,44\n",
        "Name,Midterm,Final\n,Manual Posting,Manual Posting\nAna,1,5\nBia,2,6\nEva,4,9\n",
        "Time (mm:ss),Temp\n1:00,5\n2:00,6\n4:00,9\n",
        'Age,Height (cm)\n"1,0",5\n2.0,6 cm\n4,9\n',
        "Ano;Horas;Nota\n;1;5\n;2;6\n;4;9\nFonte: IBGE\nLegenda\n;0;Zero de um cálculo\n",
        'Horas,Nota,Comentarios\n"1,0","5,0","Muy difícil,\nme faltó tiempo"\n2,6,\n4,9,\n',
        "Angle,Sales\n1°,5\n2°,6\n4°,9\n",
        "Age,Weight\n1,5\n2,6 kg\n4,9\n",
        "V;I\n1;5\n2;6\n4;9\n\nPendiente;1,357\nOrdenada;3,5\n",
    ],
)
def test_what_teachers_put_beside_and_under_a_table(text, table):
    data = read(table(text))
    assert (data.x.tolist(), data.y.tolist()) == ([[1], [2], [4]], [5, 6, 9])


def test_the_mean_of_each_group_is_left_out(table):
    rows = "A,1,50\nMax Green,2,61\nC,5,90\nGroup 1 average,2.667,67\n"
    rows += "D,3,70\nE,4,85\nF,9,99\nGroup 2 average,5.333,84.67\n"
    assert read(table("name,hours,mark\n" + rows)).y.tolist() == [50, 61, 90, 70, 85, 99]


def test_a_result_in_both_genders_is_two_classes(table):
    results = ("Reprovada", "Reprovado", "Aprovada", "Aprovado") * 2
    assert (
        read(table(csv({"horas": HOURS, "situação": results})), model="logistic").y.tolist()
        == [1, 1, 0, 0] * 2
    )


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        (csv({"hours": HOURS, "Passed?": PASSED, "Share?": PASSED[::-1]}), {"model": "logistic"}, "which"),
        (csv({"Região": ("Brasil", *"ABCDEFG"), "anos": HOURS, "renda": MARKS}), {}, "line 2"),
        (
            csv({"Regiões e estados": ("Norte", *"ABC", "Sul", *"EFG"), "a": HOURS, "b": MARKS}),
            {},
            "lines 2, 6",
        ),
        ("School;;;\nClass 1B;;;\n", {}, "data.csv"),
        (
            "Title,Pay\nCDID,KAB9\nUnit,£\nNext release,May\n2010,440\n2011,452\n2012,459\n",
            {},
            "--header none",
        ),
    ],
)
def test_it_names_the_doubt(text, given, message, table):
    with pytest.raises(GdvizError, match=message):
        read(table(text), **given)


def test_a_few_remarks_are_no_classes_and_a_column_under_a_merged_name_is_a_feature(table):
    columns = {"tests": HOURS, "": MARKS, "passed": PASSED, "notes": ("wet", "dry", *[""] * 6)}
    data = read(table(csv(columns)), model="logistic")
    assert (data.x.T.tolist(), data.y_name) == ([list(HOURS), list(MARKS)], "passed")


@pytest.mark.parametrize("of_deviations", [False, True])
def test_the_working_of_a_textbooks_table_is_not_fitted(of_deviations, table):
    x, y = (np.array(each) - of_deviations * np.mean(each) for each in (HOURS, MARKS))
    working = {"dx": x, "dy": y} if of_deviations else {}
    working = {name: each.round(2) for name, each in (working | {"XiYi": x * y, "Xi2": x * x}).items()}
    data = read(table(csv({"Xi": HOURS, "Yi": MARKS} | working)))
    assert (data.x_names, data.y_name) == (("Xi",), "Yi")


def test_a_population_is_no_identifier_and_another_unit_is_not_dropped(table):
    people = {"Ano": range(2012, 2017), "Brasil": (198293729, 199992457, 201717541, 203475683, 205156587)}
    assert read(table(csv(people))).y_name == "Brasil"
    with pytest.raises(GdvizError, match="'165 cm' in 'height' is not a number"):
        read(table("age,height\n14,1.6\n15,165 cm\n16,1.74\n"))


def test_a_table_that_runs_sideways_is_turned(table):
    data = read(table("Movimento\nTempo (s)\t0\t2\t4\t6\nPosição (m)\t4,9\t11,1\t17,6\t23,8\n"))
    assert (data.x[:, 0].tolist(), data.y.tolist()) == ([0, 2, 4, 6], [4.9, 11.1, 17.6, 23.8])


def test_a_row_of_points_with_no_address_is_no_student(table):
    columns = {
        "name": ("Points", *NAMES),
        "mail": ("", *"abcdefgh"),
        "quiz": (20, *HOURS),
        "test": (10, *MARKS),
    }
    assert read(table(csv(columns))).y.tolist() == list(MARKS)


def test_a_header_of_two_rows_and_a_pass_rate_at_the_foot(table):
    text = "Hours,Term,\n,Mark,Result\n1,5,Fail\n2,6,Pass\n4,9,Pass\n3,4,Fail\n"
    data = read(table(text), model="logistic")
    assert (data.x_names, data.y_name) == (("Hours", "Mark"), "Result")
    text = "Name,Sex,Hours,Result\nA,F,1,Fail\nB,M,2,Pass\nC,F,4,Pass\nD,M,3,Fail\n,,,\nPass rate,,,50%\n"
    assert read(table(text), model="logistic").y.tolist() == [0, 1, 1, 0]


def test_a_row_of_uncertainties_is_no_header_and_a_consent_is_no_class(table):
    assert read(table("L\tT\n± 0,001\t± 0,01\n1\t5\n2\t6\n4\t9\n")).y_name == "T"
    columns = {"hours": HOURS, "Did it go well?": PASSED, "May we share?": ["yes"] * 8}
    assert read(table(csv(columns)), model="logistic").y_name == "Did it go well?"


def test_an_absent_pupil_is_no_third_class_and_a_groups_number_no_row(table):
    results = ("Absent", *("Pass" if each == "yes" else "Fail" for each in PASSED[1:]))
    data = read(
        table("Group:,3,\n" + csv({"Name": NAMES, "Hours": HOURS, "Result": results})), model="logistic"
    )
    assert (data.x_names, data.classes, len(data.y)) == (("Hours",), ("Fail", "Pass"), 7)


@pytest.mark.parametrize("name", ["Max", '"Evans, Max"'])
def test_a_student_called_max_stays_though_his_marks_are_the_lowest(name, table):
    rows = f"A,5,6\n{name},1,2\nB,1,9\nC,7,2\nD,4,5\nE,6,6\nLowest,1,2\nHighest,7,9\n"
    assert read(table("name,quiz,exam\n" + rows)).y.tolist() == [6, 2, 9, 2, 5, 6]


def test_one_percentage_does_not_scale_its_column():
    def first_as_percent(sheet):
        sheet["A2"].number_format = "0%"

    assert read(workbook(first_as_percent), x="hours", y="mark").x[1, 0] == HOURS[1] / 100


def test_it_asks_about_what_follows_a_closing_summary(table):
    text = csv({"name": NAMES, "hours": HOURS, "mark": MARKS}) + "Mean,5.5,7.09\nHigh,9,9.4\nLast year,5,7\n"
    with pytest.raises(GdvizError, match="line 12:"):
        read(table(text))
    assert read(table(text), totals="skip").y.tolist() == list(MARKS)


def test_a_group_is_passed_over_beside_one_measure_and_the_classes(table):
    columns = {"Set": (1, 2, 3, 1, 2, 3, 1, 2), "Mock": MARKS, "Result": PASSED}
    assert read(table(csv(columns)), model="logistic").x_names == ("Mock",)


def test_a_unit_after_a_slash_a_rank_and_a_pasted_caption(table):
    data = read(table(csv({"Force / N": range(1, 9), "Extension / cm": MARKS, "Rank": HOURS})))
    assert [(each.name, each.unit) for each in data.meanings.values()] == [
        ("Force", "N"),
        ("Extension", "cm"),
    ]
    pasted = "Table 2. Rate of growth\nLight intensity (%) Bubbles\n10 5\n20 11\n40 19\n"
    assert read(table(pasted), header="none").y.tolist() == [5, 11, 19]
