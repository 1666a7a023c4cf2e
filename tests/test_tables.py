from pathlib import Path

import pytest

from gdviz import GdvizError
from gdviz.inputs.columns import read_dataset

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
    "footnote": CLEAN + "Fonte: cartório\n",
}


def read(path, x=(), y=None):
    return read_dataset(Path(path), x, y)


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


@pytest.mark.parametrize(("x", "y"), [("50,5", 250000), ("50.5", 250), ("50", 250)])
def test_a_doubtful_column_follows_the_others_and_says_so(x, y, table):
    data = read(table(f"a;b\n{x};250.000\n60;310.000\n"))
    assert data.y[0] == y
    assert any(f"'250.000' in 'b' as {y}," in note for note in data.notes)


def test_rows_left_out_are_counted(table):
    assert "left out 2 rows with a missing value (lines 5, 6)." in read(table(CLEAN + "70,\nNA,3\n")).notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows of numbers"),
        ("a,b\n1,2\n", "one complete row"),
        ("a\n1\n2\n3\n", "two columns of numbers"),
        ("a,b\n1,2\n2,oops\n3,4\n", "line 3: 'oops' in 'b' is not a number"),
        ("a,b\n1,oops\n2,3\n3,4\n", "line 2: 'oops'"),
        ("1,oops\n2,3\n3,4\n", "line 1 mixes numbers and text"),
        ("a,b\n1,2\n2,inf\n3,4\n", "line 3: 'inf'"),
        ("a,b\n1,2\n2,1e999\n3,4\n", "line 3: '1e999' in 'b' is beyond"),
        ("a;b\n1;2.5\n2;3,5\n3;4\n", "line 3: '3,5' in 'b' does not have the decimal mark"),
        ("a,b\n1,2\n2,3,5\n3,4\n4,6\n", "line 3 has 3 fields"),
        ("a,b\n1,5,2,5\n2,5,3,5\n3,1,4,2\n", "has 2 names, but the rows have 4 fields"),
        ('a,b\n1,"1,234"\n2,"2,345"\n', "decimal comma or a thousands mark"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(text, message, table):
    with pytest.raises(GdvizError, match=message):
        read(table(text))
