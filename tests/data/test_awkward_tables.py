"""Tables as people really keep them are read as meant, or refused with the cause."""

import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import TINY, clips_of, study_of

import gdviz
from gdviz import GdvizError
from gdviz.narration.notation import as_text

SAMPLES = Path(__file__).parents[1] / "samples"
ROWS = "name,x,y\na,1,2\nb,2,4\nc,3,7\nd,5,8\n"
POINTS = [[1, 2], [2, 4], [3, 7], [5, 8]]


def read(path, **given):
    return study_of({"data": path, "steps": 0, **given}).problem.data


def points(data):
    return np.column_stack([data.x, data.y]).tolist()


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("CO₂ (ppm)", "utf-8"), ("y = βx", "utf-8-sig"), ("AÇÃO", "cp1252"), ("Δw", "utf-16"), ("€", "cp1252")],
)
def test_every_letter_of_a_name_is_kept(name, encoding, table):
    assert read(table(f"{name};PREÇO\n1;2\n2;4,5\n3;6\n", encoding)).x_names == (name,)


def test_every_letter_of_a_title_survives_its_recipe():
    title = "Δw = −η ∂L/∂w"
    again = gdviz.render(gdviz.render("parabola", title=title, **TINY).recipe, output="again.mp4")
    assert tomllib.loads(again.recipe.read_text(encoding="utf-8"))["settings"]["title"] == title


SUMMARIES = {
    "total, mean and deviation": ROWS + "Total,11,21\nAverage,2.75,5.25\nStd dev,1.71,2.75\n",
    "in Portuguese": ROWS + "Média,2.8,5.3\nDesvio padrão,1.5,2.4\nMáximo,5,8\nMínimo,1,2\n",
    "no label": ROWS + ",11,21\n",
    "a mean with no label": ROWS + ",2.75,5.25\n",
    "a sum beside a mean": ROWS + ",2.75,21\n",
    "no column of labels": re.sub(r"(?m)^\w+,", "", ROWS) + "11,21\n2.75,5.25\n",
    "first": ROWS.replace("y\n", "y\nTotal,11,21\n"),
    "subtotals": ROWS.replace("c,", "Subtotal,3,6\nc,") + "Subtotal,8,15\nTotal,11,21\n",
    "a pivot table": ROWS.replace("c,", "North Total,3,6\nc,") + "South Total,8,15\nGrand Total,11,21\n",
    "unlabelled subtotals": ROWS.replace("c,", ",3,6\nc,") + ",8,15\n",
    "means of groups": ROWS.replace("c,", "Mean,1.5,3\nc,") + "Mean,4,7.5\n",
    "full marks": ROWS.replace("y\n", "y\nPoints Possible,10,100\n"),
    "other statistics": ROWS + "Erro padrão,0.85,1.38\nCorrelação,0.94,1\nMaior nota,5,8\nMenor nota,1,2\n",
    "formulas that were filled down": ROWS + ",0,0\n,0,0\n",
    "in a column of numbers": "x,y\n1,2\n2,4\nSoma,6\n3,7\n5,8\nMedia,5.25\n",
}


@pytest.mark.parametrize("form", SUMMARIES)
def test_summaries_are_left_out_with_a_note(form, table):
    data = read(table(SUMMARIES[form]))
    assert points(data) == POINTS
    assert "a total or another summary" in " ".join(data.notes)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2\n2,4\n3,6\n",
        "x,y\n1,10\n2,20\n3,30\n6,60\n",
        "x,y\n-2,-4\n-1,-2\n1,2\n2,4\n0,0\n",
        "x,y\n1,1\n2,2\n4,4\n8,8\n16,16\n",
        "month,y\nJan-24,10\nFeb-24,20\nMar-24,30\nApr-24,60\n",
        "x,y\n" + "-1,-2\n1,2\n" * 4,
        ROWS + "Max,5,8\n",
        ROWS + "Total Recall,4,9\nMean Girls,2,3\n",
        ROWS + "Sumatra,4,9\n",
        "grade,x,y\nGood,1,2\nAverage,2,4\nPoor,3,6\nAverage,9,1\nAverage,4,3\n",
        "nivel,x,y\nAlta,9,20\nBaja,1,4\nMedia,3,7\n",
    ],
)
def test_honest_rows_are_kept(text, table):
    assert len(read(table(text)).y) == text.count("\n") - 1


def test_no_row_of_random_tables_is_taken_for_a_summary(table):
    random = np.random.default_rng(0)
    for rows in random.integers(5, 30, 150):
        x = random.integers(1, 12, rows)
        y = 3 * x + random.integers(0, 9, rows)
        assert len(read(table("x,y\n" + "".join(map("{},{}\n".format, x, y)))).y) == rows


def test_a_wrapped_record_is_read_whole(table):
    rows = np.random.default_rng(0).integers(1, 99, (200, 6))
    data = read(table("".join("{} {} {} {}\n{} {}\n".format(*row) for row in rows)))
    assert points(data) == rows.tolist()
    assert "wrapped over 2 lines" in " ".join(data.notes)


@pytest.mark.parametrize(
    "text",
    [
        "a  b\tc\n1\t2\t3.5\n2\t5\t4.1\n3\t4\t6.2\n4\t9\t7.7\n",
        "a\tb\tc\n1 2\t3.5\n2\t5\t4.1\n3\t4\t6.2\n4\t9\t7.7\n",
        '1.0  2  3.5\t"red van"\n2.0  5  4.1\t"car"\n3.0  4  6.2\t"a bus"\n4  9  7.7\t"a"\n9  ?  1\t"x"\n',
        "a,b,c,remark\n1,2,3.5\n2,5,4.1,late\n3,4,6.2\n4,9,7.7\n",
        "a,b,c\n1,2,3.5\n2,5,4.1\na,b,c\n3,4,6.2\n# a remark\n4,9,7.7\nSource: IBGE, 2020\n",
        "a,b,c\nNA,NA,NA\n1,2,3.5\n2,5,4.1\n3,4,6.2\n4,9,7.7\n",
        '"a","b","c"\n"3",1,2,3.5\n"7",2,5,4.1\n"8",3,4,6.2\n"20",4,9,7.7\n',
    ],
)
def test_every_column_is_read(text, table):
    data = read(table(text))
    assert points(data) == [[1, 2, 3.5], [2, 5, 4.1], [3, 4, 6.2], [4, 9, 7.7]]
    assert data.x_names in (("a", "b"), ("x1", "x2"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "area,price\n50,100,000\n60,130,500\n80,170,250\n",
            "2 names, but the rows have 3 fields.*thousands",
        ),
        ("x,y\n1,2,5\n2,4,1\n3,6,2\n", "decimal comma.*--header 1"),
        ("Notes\nv yield\n\n10 2 5\n20 7 4.1\n30 1 5.9\n", "2 names, but the rows have 3 fields"),
        ("a b c d\n" + "1 2\n3 4\n" * 3, "wrapped"),
        ("1 2 3\n4 5\n" * 4 + "1 2 3\n" * 2, "wrapped"),
        ("x,y\n1,2\n2,5\n3,\n4,\n5,\n", "3 of the 5 rows.*'y'.*--x and --y"),
        ('n,x,y\n"a,1,2\nb,2,4\nc",3,7\nd,4,8\ne,5,9\n', "line 2.*unclosed quote"),
        ("1,2\n2,4\n3,5\n\nsecond table\n" + "1,2,3\n4,5,7\n" * 3, "other rows of numbers"),
        ("x,y\n1,2\n2,5\n3,7\n4,1\n5,3\n9,4\n12,11\n", "subtotals"),
        ("x,y\n5%,2\n0.1,4\n15%,7\n", "line 3.*no percent sign"),
        ("day,y\n01/02/2024,2\n01/03/2024,4\n01/04/2024,7\n", "--date-order"),
        ("day,y\n13/02/2024,2\n02/14/2024,4\n15/02/2024,7\n", "line 3.*order"),
        ("day,y\n2024-02-28,2\n2024-02-30,4\n2024-03-01,7\n", "line 3.*not a date"),
        ("date,y\nMarch 15,1\nMarch 22,3\nMarch 29,4\nApril 12,9\n", "no year"),
        ("fecha;y\n15.03;1,5\n22.03;3,2\n05.04;7\n", "no year"),
        ("size,y\n1x30,1\n2x15,3\n2x45,4\n", "'1x30' in 'size' is not a number"),
        ("t,err\n1,0.2\n2,0.2\n3,0.2\n", "constant.*--y"),
    ],
)
def test_a_doubtful_table_gets_a_question(text, cause, table):
    with pytest.raises(GdvizError, match=cause):
        read(table(text))


def test_the_answers_to_those_questions_work(table):
    assert points(read(table("x,y\n1,2,5\n2,4,1\n3,6,2\n"), header=1)) == [[2, 5], [4, 1], [6, 2]]
    assert len(read(table("x,y\n1,2\n2,5\n3,\n4,\n5,\n"), x="x", y="y").y) == 2
    days = table("day,y\n01/02/2024,2\n01/03/2024,4\n01/04/2024,7\n")
    assert [read(days, date_order=order).dates["day"].unit for order in ("dmy", "mdy")] == ["months", "days"]


@pytest.mark.parametrize("name", ["No", "N", "pos", "Nº", "PassengerId", "aluno", ""])
def test_a_column_that_counts_the_rows_is_skipped_with_a_note(name, table):
    data = read(table(f"{name},size,price\n1,50,110\n2,80,150\n3,65,140\n4,90,185\n"))
    assert data.x_names == ("size",)
    assert "(counts the rows)" in " ".join(data.notes)


@pytest.mark.parametrize("names", ["Level,size,price", "x,size,price", "t,size,price"])
def test_a_feature_may_count_upward(names, table):
    assert len(read(table(f"{names}\n1,50,110\n2,80,150\n3,65,140\n4,90,185\n")).x_names) == 2


def test_a_counters_name_is_not_enough(table):
    assert read(table("N,P,y\n40,1,3\n80,5,4\n120,2,9\n160,3,8\n")).x_names == ("N", "P")
    assert read(table("n,seconds\n1,3\n2,4\n3,9\n")).x_names == ("n",)


def test_the_note_accounts_for_every_column(table):
    data = read(table("id,day,city,a,b,,y\n7,2024-01-01,Rio,1,5,2.5,3\n9,2024-01-02,Lima,2,4,1,5\n"), x="a")
    assert data.notes[2:] == (
        "ignored 'id' (an identifier).",
        "ignored 'day' (dates).",
        "ignored 'city' (words).",
        "ignored 'b' (not chosen).",
        "ignored column 6 (no name).",
    )


@pytest.mark.parametrize(
    "text",
    [
        "| x | y |\n|---|--:|\n| -1 | -2.5 |\n| 1 | 0 |\n| 2 | 1300 |\n",
        "+---+---+\n| x | y |\n+---+---+\n| -1 | -2.5 |\n| 1 | 0 |\n| 2 | 1300 |\n+---+---+\n",
        "x,y\n–1,–2.5\n1,0\n2,1300\n",
        'x,y\n(1),$ (2.50)\n1,$ -   \n2,"$ 1,300.00 "\n',
        "x;y\n−1;-R$ 2,50\n1; R$ -   \n2;R$ 1.300,00\n",
    ],
)
def test_numbers_as_they_are_typeset(text, table):
    data = read(table(text), x="1")
    assert (data.x_names, data.y_name, points(data)) == (("x",), "y", [[-1, -2.5], [1, 0], [2, 1300]])


@pytest.mark.parametrize(
    ("dates", "x", "unit"),
    [
        ("2024-01-01|2024-02-01|2024-04-01", [0, 1, 3], "months since 2024-01"),
        ("31/01/2024|29/02/2024|30/04/2024", [0, 1, 3], "months since 2024-01"),
        ("11.2023|12.2023|01.2024", [0, 1, 2], "months since 2023-11"),
        ("202311|202312|202401", [0, 1, 2], "months since 2023-11"),
        ("dez/23|jan/24|fev/24", [0, 1, 2], "months since 2023-12"),
        ("2023Q4|2024Q1|2024Q2", [0, 3, 6], "months since 2023-10"),
        ("2/28/24|3/1/24|2/27/24", [1, 3, 0], "days since 2024-02-27"),
        ("28 de febrero de 2024|1 de marzo de 2024|2 de marzo de 2024", [0, 2, 3], "days since 2024-02-28"),
        ("45350|45352|45353", [0, 2, 3], "days since 2024-02-28"),
        ("2010/11|2011/12|2013/14", [0, 1, 3], "years since 2010"),
        ("01.07.2020|01.07.2021|01.07.2024", [0, 1, 4], "years since 2020"),
        (
            "2024-01-01T11:30|2024-01-01 1:00 PM|2024-01-01T18:30+02:00",
            [0, 1.5, 5],
            "hours since 2024-01-01 11:30",
        ),
    ],
)
def test_a_date_is_x_when_there_is_no_other_feature(dates, x, unit, table):
    data = read(table("date;y\n" + "".join(map("{};{}\n".format, dates.split("|"), (2, 4, 7)))))
    assert data.x[:, 0].tolist() == x
    assert f"as {unit}" in " ".join(data.notes)


def test_a_date_is_x_when_it_is_named_and_the_axis_gives_its_unit(table):
    path = table("dia,t,y\n2024-01-01,5,\n2024-01-02,3,2\n2024-01-03,9,4\n2024-01-05,4,7\n")
    assert read(path).x_names == ("t",)
    notation = clips_of("plane", data=path, x="dia", lang="pt", **TINY)[0].scene.story.notation
    assert as_text(notation.column("dia")) == "dias desde 2024-01-01"
    assert read(pd.read_csv(path, parse_dates=["dia"]), x="dia").x[:, 0].tolist() == [1, 2, 4]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks_that_libreoffice_saved(kind):
    path = SAMPLES / "workbooks" / f"saved.{kind}"
    assert points(read(path)) == [[50.5, 100.25], [60, -131], [82.5, 1600.5]]
    assert read(path, x="day").x[:, 0].tolist() == [0, 1, 2]
    assert "'rate' is in percent, so 5% is 5" in " ".join(read(path, worksheet="percent").notes)
    assert points(read(path, worksheet="merged")) == [[1, 2], [1, 3], [2, 4], [2, 5]]
    with pytest.raises(GdvizError, match="line 4: '#DIV/0!' in 'y' is not a number"):
        read(path, worksheet="error")
    Path(f"cut.{kind}").write_bytes(path.read_bytes()[:3000])
    with pytest.raises(GdvizError, match="as a workbook"):
        read(f"cut.{kind}")


def test_formulas_that_were_never_calculated_are_named():
    book = openpyxl.Workbook()
    for row in (["a", "b", "y"], [1, 5, "=A2*2"], [2, 3, "=A3*2"], [3, 9, "=A4*2"]):
        book.active.append(row)
    book.save("data.xlsx")
    with pytest.raises(GdvizError, match="no saved values for the formulas in 'y'"):
        read("data.xlsx")
    assert read("data.xlsx", x="a", y="b").y.tolist() == [5, 3, 9]


def test_a_recipe_keeps_its_columns_when_the_table_gains_one(table):
    recipe = gdviz.render("plane", data=table("a,b\n1,2\n2,5\n3,6\n"), **TINY).recipe
    defaults = tomllib.loads(recipe.read_text(encoding="utf-8"))["defaults"]
    assert (defaults["x"], defaults["y"]) == ("a", "b")
    again = gdviz.render(recipe, data=table("new,a,b,more\n4,1,2,9\n1,2,5,1\n7,3,6,4\n"), output="a.png")
    assert again.trace.minimum == pytest.approx((1 / 3, 2))
    renamed = gdviz.render(recipe, data=table("u,v\n1,2\n2,5\n3,6\n"), output="a.png")
    assert "the recipe's columns are gone" in " ".join(renamed.notes)


def test_a_recipe_of_release_0_2_keeps_the_counter_that_it_took_for_a_feature():
    shutil.copytree(SAMPLES / "counter-0.2.0", "old")
    recipe = Path("old/clip.toml")
    recipe.write_text(re.sub(r"eta = \[.*?]", "eta = [0.125]", recipe.read_text("utf-8")), "utf-8")
    clip = gdviz.render("old/clip.toml", output="again.mp4")
    assert (clip.trace.parameters, clip.trace.eta[0]) == (("intercept", "No", "size"), 0.125)
    assert gdviz.render(clip.recipe, output="a.png").trace.theta.tolist() == clip.trace.theta.tolist()


def test_years_can_name_columns_and_a_merged_number_is_no_data_point(table):
    assert read(table("Aluno;2023;2024\nAna;2;5\nBia;3;6\nCaio;5;7\n")).x_names == ("2023",)
    book = openpyxl.Workbook()
    for row in ([2024], ["h", "n"], [2, 5], [3, 6], [2025], [5, 7]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A5:B5")
    book.save("data.xlsx")
    assert points(read("data.xlsx")) == [[2, 5], [3, 6], [5, 7]]


def test_a_time_with_spaces_in_it_does_not_split_its_row(table):
    data = read(table("Date,y\n3/15/2024 11:00 AM,1\n3/15/2024 1:00 PM,3\n3/15/2024 4:00 PM,4\n"))
    assert data.x[:, 0].tolist() == [0, 2, 5]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (ROWS + "\nz,5,2\n", "kept line 7, below an empty line"),
        ("x;y\n1;5'125\n2;6'250\n3;8\n", "apostrophes"),
    ],
)
def test_a_doubt_that_is_no_reason_to_stop_is_noted(text, remark, table):
    assert remark in " ".join(read(table(text)).notes)
