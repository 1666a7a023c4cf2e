import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gdviz
from gdviz import GdvizError
from gdviz.config.settings import Settings, checked
from gdviz.experiments.inputs import read_dataset

CLEAN = "área,preço\n50.5,100.25\n60,-131\n82.5,1600.5\n"
X, Y = [50.5, 60, 82.5], [100.25, -131, 1600.5]
BRAZILIAN = "área;preço\n50,5;100,25\n60;-131\n82,5;1.600,5\n"

SAME_TABLE = {
    "clean": CLEAN,
    "no header": CLEAN.split("\n", 1)[1],
    "no header, decimal commas": BRAZILIAN.split("\n", 1)[1],
    "decimal commas": BRAZILIAN,
    "quoted decimal commas": 'área,preço\n"50,5","100,25"\n60,-131\n"82,5","1600,5"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "tabs, decimal commas": BRAZILIAN.replace(";", "\t"),
    "aligned": "área    preço\n 50.5   100.25\n 60    -131\n 82.5  1600.5\n",
    "aligned, decimal commas": "área preço\n50,5 100,25\n60,0 -131,0\n82,5 1600,5\n",
    "spaces after commas": CLEAN.replace(",", ", "),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,\n\n"),
    "title": "Casas de São Paulo, 2024\n\n" + BRAZILIAN,
    "padded title": "Casas;\n;\n" + BRAZILIAN,
    "title with a comma": "Casas, 2024\n" + CLEAN,
    "units": CLEAN.replace("preço\n", "preço\nm²,R$\n"),
    "sep line": "sep=;\n" + BRAZILIAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "pandas index": ",área,preço\n0,50.5,100.25\n1,60,-131\n2,82.5,1600.5\n",
    "R index": "área,preço\n1,50.5,100.25\n2,60,-131\n3,82.5,1600.5\n",
    "id column": "área,preço,ID\n50.5,100.25,7\n60,-131,8\n82.5,1600.5,9\n",
    "dates": "dia,área,preço\n01/02/2024,50.5,100.25\n02/02/2024,60,-131\n03/02/2024,82.5,1600.5\n",
    "currency": "área;preço\n50,5;R$ 100,25\n60;-R$ 131,00\n82,5;R$ 1.600,50\n",
    "missing cells": CLEAN + "70,\nNA,3\n",
    "total": "casa,área,preço\na,50.5,100.25\nb,60,-131\nc,82.5,1600.5\nTotal,193,1569.75\n",
    "numpy comment": "# área preço\n50.5 100.25\n60 -131\n82.5 1600.5\n",
    "R print": "  área   preço\n1 50.5  100.25\n2 60.0 -131.00\n3 82.5 1600.50\n",
    "R write.csv2": '"";"área";"preço"\n"1";50,5;100,25\n"2";60;-131\n"3";82,5;1600,5\n',
    "underlined": "área  preço\n----  -----\n50.5  100.25\n60    -131\n82.5  1600.5\n",
    "footnote": CLEAN + "Fonte: cartório\n",
}


def read(path, x=(), y=None, **overrides):
    return read_dataset(Settings(**checked({"data": path, "x": x, "y": y, **overrides}, Settings)[0]))


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(form, table):
    data = read(table(SAME_TABLE[form]))
    assert (data.x.T.tolist(), data.y.tolist()) == ([X], Y)
    assert data.x_names == (("x",) if form.startswith("no header") else ("área",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, table):
    data = read(table("Preços\n" + BRAZILIAN, encoding))
    assert (data.x_names, data.y_name, data.y.tolist()) == (("área",), "preço", Y)


def test_columns_are_found_by_loose_name_or_by_number(table):
    path = table("TV,Rádio ,Sales\n1,5,2\n2,3,4\n3,9,7\n")
    assert read(path).x_names == ("TV", "Rádio")
    data = read(path, (" radio", "3"), "tv")
    assert (data.x_names, data.y.tolist()) == (("Rádio", "Sales"), [1, 2, 3])


def test_counting_upward_does_not_make_an_index(table):
    assert read(table("day,y\n1,5\n2,3\n3,9\n")).x_names == ("day",)


def test_a_columns_own_values_settle_its_format_first(table):
    data = read(table('t,litros\n"27,3",25.461\n"24,5",28.9\n22,30.814\n'))
    assert (data.x[:, 0].tolist(), data.y.tolist()) == ([27.3, 24.5, 22], [25.461, 28.9, 30.814])


def test_rows_left_out_are_counted(table):
    assert "left out 2 rows with a missing value (lines 5, 6)." in " ".join(
        read(table(CLEAN + "70,\nNA,3\n")).notes
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n2,3\0\n3,4\n", "does not look like text"),
        ("a,b\n", "no rows of numbers"),
        ("a,b\n1,2\n", "one complete row"),
        ("a\n1\n2\n3\n", "two columns of numbers"),
        ("a,b\n1,2\n2,oops\n3,4\n", "line 3: 'oops' in 'b' is not a number"),
        ("a,b\n1,oops\n2,3\n3,4\n", "line 2: 'oops'"),
        ("1,oops\n2,3\n3,4\n", "line 1 mixes numbers and text"),
        ("a,b\n1,2\n2,inf\n3,4\n", "line 3: 'inf'"),
        ("a,b\n1,2\n2,1e999\n3,4\n", "line 3: '1e999' in 'b' is beyond"),
        ("a;b\n1;2.5\n2;3,5\n3;4.100\n", "line 3: '3,5' in 'b' does not have the decimal mark"),
        ("a,b\n1,2\n2,3,5\n3,4\n4,6\n", "line 3 has 3 fields"),
        ("a,b\n1,5,2,5\n2,5,3,5\n3,1,4,2\n", "has 2 names, but the rows have 4 fields"),
        ('a,b\n1,"1,234"\n2,"2,345"\n', "decimal comma or a thousands mark"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(text, message, table):
    with pytest.raises(GdvizError, match=message):
        read(table(text))


def test_a_few_short_lines_say_what_was_read_the_columns_first(table):
    assert read(table("Casas\n\nárea;preço\n50,5;250.000\n60;310.000\n70;\n")).notes == (
        "x is 'área'; y is 'preço'.",
        "read 2 rows of data.csv (separated by ';', header on line 3, decimal commas).",
        "read '250.000' in 'preço' as 250000, as the other columns suggest.",
        "left out 1 row with a missing value (line 6).",
        "skipped line 1, taken for a title or units.",
    )


def test_aligned_names_may_hold_single_spaces(table):
    assert read(table("living area   sale price\n50.5          100\n60            131\n")).x_names == (
        "living area",
    )


@pytest.mark.parametrize(
    ("text", "overrides", "names", "y"),
    [
        ("a;b\n50;250.000\n60;310.000\n", {"decimal": "comma"}, ("a",), [250000, 310000]),
        ('a,b\n1,"1,234"\n2,"2,345"\n', {"decimal": "point"}, ("a",), [1234, 2345]),
        ("2019,2020\n1,2\n2,5\n", {"header": 1}, ("2019",), [2, 5]),
        ("0,1\n1,2\n", {"header": "none"}, ("x",), [1, 2]),
        ("a:b\n1:2\n2:5\n", {"separator": ":"}, ("a",), [2, 5]),
    ],
)
def test_overrides_settle_what_the_file_leaves_open(text, overrides, names, y, table):
    data = read(table(text), **overrides)
    assert (data.x_names, data.y.tolist()) == (names, y)


def test_another_encoding_can_be_named(table):
    assert read(table(CLEAN, "mac_roman"), encoding="Mac-Roman").x_names == ("área",)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save("data.xlsx")
    return "data.xlsx"


def test_a_workbook_is_read_like_its_text():
    day = datetime.date(2024, 1, 2)
    houses = [
        ["Casas"],
        [],
        [None, "dia", "área", "preço"],
        [None, day, 50.5, 100.25],
        [None, day, "60,0", -131],
    ]
    houses += [[None, day, 70, None], [None, day, 82.5, 1600.5], [None, "Total", 193, "=SUM(D4:D7)"]]
    path = workbook(Capa=[["Leia-me"]], Casas=houses, Outra=[["a", "b"], [1, 1.234], [2, 2.345]])
    data = read(path)
    assert (data.x_names, data.x.T.tolist(), data.y.tolist()) == (("área",), [X], Y)
    assert "worksheet 'Casas' of 3, header on line 3" in " ".join(data.notes)
    assert read(path, worksheet="outra ", decimal="comma").y.tolist() == [1.234, 2.345]
    with pytest.raises(GdvizError, match="'Capa', 'Casas', 'Outra'"):
        read(path, worksheet="Nada")


def test_a_bad_workbook_is_refused(table):
    with pytest.raises(GdvizError, match="line 3: 'oops'"):
        read(workbook(One=[["a", "b"], [1, 2], [2, "oops"], [3, 4]]))
    book = openpyxl.load_workbook("data.xlsx")
    book.active["XFD1048576"] = 1
    book.save("data.xlsx")
    with pytest.raises(GdvizError, match="reaches XFD1048576"):
        read("data.xlsx")
    with pytest.raises(GdvizError, match="as a workbook"):
        read(table(CLEAN, name="data.xlsx"))


@pytest.mark.parametrize(
    "given",
    [
        {
            "data": pd.DataFrame(
                {"id": [1, 2, 3, 4], "área": [*X, None], "rua": list("abcd"), "preço": [*Y, 1]}
            )
        },
        {"data": pd.DataFrame({"preço": ["100,25", "-131", "1.600,5"], "área": X}), "y": "PREÇO"},
        {"data": pd.DataFrame({"área": pd.array([*X, None], "Float64"), "preço": [*Y, 1]})},
        {"data": {"área": X, "preço": Y}},
        {"data": np.column_stack([X, Y])},
        {"data": list(zip(X, Y, strict=True))},
        {"data": (np.array(X)[:, None], np.array(Y))},
        {"x": pd.Series(X, name="área"), "y": Y},
    ],
)
def test_python_takes_arrays_and_frames(given, table):
    assert gdviz.descend(**given).theta.tolist() == gdviz.descend(data=table(CLEAN)).theta.tolist()


@pytest.mark.parametrize(
    "data", [([1, 2, 3], [1, 2]), [[1, 2], [3]], 7, np.zeros((2, 2, 2)), {"a": [1, np.inf], "b": [1, 2]}]
)
def test_bad_arrays_are_refused(data):
    with pytest.raises(GdvizError):
        gdviz.descend(data=data)


@pytest.mark.slow
def test_a_million_rows_are_read_whole_and_too_many_are_refused(table):
    rows = "".join(f"{k % 977},5;{3 * (k % 977) + k % 2}\n" for k in range(1_000_000))
    trace = gdviz.descend(data=table("a;b\n" + rows))
    assert (trace.rows, trace.minimum) == (1_000_000, pytest.approx((-1, 3), abs=1e-3))
    with pytest.raises(GdvizError, match="over 10000000 rows"):
        read(table("1,2\n" * 10_000_002))


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(
    cents=st.lists(st.tuples(*[st.integers(-(10**9), 10**9)] * 2), min_size=2, max_size=8),
    form=st.sampled_from([",.", ";,", ";.", "\t,", "\t.", " .", " ,", "|,"]),
    thousands=st.booleans(),
    top=st.sampled_from(["", "a{0}b\n", "Uma tabela\n\nárea{0}preço\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_that_was_saved_in_one_way_is_read_exactly(
    tmp_path_factory, cents, form, thousands, top, encoding
):
    separator, mark = form
    marks = str.maketrans({".": mark, ",": {".": ",", ",": "."}[mark] * (thousands and separator != ",")})
    text = top.format(separator) + "".join(
        separator.join(f"{c / 100:,.2f}".translate(marks) for c in row) + "\n" for row in cents
    )
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_bytes(text.encode(encoding))
    data = read(path)
    assert np.column_stack([data.x, data.y]).tolist() == (np.array(cents) / 100).tolist()


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(
            [*'0123456789,,;;..\t "\n\n\n-e#a', "sep=", "NA", "Total", "\0", "é", "1,2\n", "3;4\n"]
        ),
        max_size=40,
    )
)
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "odd.csv").write_text("".join(pieces), "utf-8")
    try:
        data = read(path)
    except GdvizError as error:
        assert "odd.csv" in str(error)
    else:
        assert len(data.y) >= 2
        assert np.isfinite(np.column_stack([data.x, data.y])).all()
