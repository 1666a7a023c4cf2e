import pytest
from conftest import trace_of
from numpy.testing import assert_allclose

import gdviz
from gdviz import GdvizError

BILLS = """region,smoker,age,bill
South,no,20,10
north,Yes,30,31
East,NO,40,12
south,yes,50,40
North ,no,60,17
east.,yes,25,26
,no,33,99
"""
EXAMS = "horas;passou\n1;Não\n2;sim\n3;nao\n4;SIM\n5;Sim\n0,5;não\n"


def test_a_yes_or_no_column_is_zero_and_one_whatever_its_case(table):
    trace = gdviz.descend(data=table(BILLS), x="smoker", y="bill")
    assert trace.parameters == ("intercept", "smoker=Yes")
    assert_allclose(trace.minimum, [138 / 4, 97 / 3 - 138 / 4])
    assert "coded 'smoker' as 1 for 'Yes' and 0 for 'no'" in " ".join(trace.notes)


def test_categories_are_columns_against_the_first_in_sorted_order(table):
    trace = gdviz.descend(data=table(BILLS), x="region", y="bill")
    assert trace.parameters == ("intercept", "region=north", "region=South")
    assert_allclose(trace.minimum, [19, 5, 6])
    assert "each against 'East'" in " ".join(trace.notes)
    assert "left out 1 row with a missing value (line 8)" in " ".join(trace.notes)


def test_a_category_that_only_a_row_left_out_has_gets_no_column(table):
    rows = "kind,y\na,1\nb,2\na,3\nb,5\nc,\nTotal,11\n"
    assert gdviz.descend(data=table(rows), x="kind", y="y").parameters == ("intercept", "kind=b")


def test_a_class_named_as_a_summary_or_as_nothing_is_kept(table):
    rows = "renda,y\nbaixa,1\nmédia,2\nalta,9\nnone,0\nbaixa,2\nmédia,7\nalta,8\nnone,1\n"
    assert gdviz.descend(data=table(rows), x="renda", y="y").rows == 8


@pytest.mark.parametrize(("values", "rows"), [("NA EU AS", 6), ("NA east west", 4)])
def test_na_is_a_category_only_among_codes(values, rows, table):
    text = "".join(f"{index},{value},{index**2}\n" for index, value in enumerate(2 * values.split()[::-1]))
    assert gdviz.descend(data=table("n,place,y\n" + text), x="place", y="y").rows == rows


def test_words_are_not_features_unless_they_are_named(table):
    assert gdviz.descend(data=table(BILLS)).parameters == ("intercept", "age")


@pytest.mark.parametrize(
    "cells", [("1", "2", "3", "x"), ("5 kg", "7 g", "5 kg", "9 kg"), ("a", "b", "c", "d")]
)
def test_mistyped_numbers_quantities_and_names_are_not_taken_for_categories(cells, table):
    rows = "x,y\n" + "".join(f"{cell},{index}\n" for index, cell in enumerate(cells))
    with pytest.raises(GdvizError, match="is not a number"):
        gdviz.descend(data=table(rows), x="x", y="y")


def test_the_later_class_is_one_unless_the_other_is_named(table):
    usual, other = (
        gdviz.descend(data=table(EXAMS), y="passou", model="logistic", positive=each)
        for each in (None, "NAO")
    )
    assert (usual.classes, other.classes) == (("Não", "sim"), ("sim", "Não"))
    assert usual.minimum[1] > 0
    assert_allclose(usual.minimum, [-value for value in other.minimum])
    assert "coded 'passou' as 1 for 'sim' and 0 for 'Não'" in " ".join(usual.notes)


def test_two_numbers_are_classes_in_the_order_of_their_values():
    rows = ([1, 2, 3, 4], [9, 10, 9, 10])
    assert gdviz.descend(data=rows, model="logistic").classes == ("9", "10")
    assert gdviz.descend(data=rows, model="logistic", positive="9,0").classes == ("10", "9")


def test_the_linear_model_keeps_two_values_as_they_are_and_names_the_other_model():
    trace = gdviz.descend(data=([1, 2, 3, 4], [2, 2, 6, 6]))
    assert_allclose(trace.minimum, [0, 1.6], atol=1e-12)
    assert any("--model logistic" in note for note in trace.notes)


@pytest.mark.parametrize(
    ("given", "cure"), [({"y": "region"}, "3 classes \\(East, north, South"), ({}, "--y smoker")]
)
def test_more_than_two_classes_are_refused(given, cure, table):
    with pytest.raises(GdvizError, match=cure):
        trace_of("logistic", data=table(BILLS), **given)
