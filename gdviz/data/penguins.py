"""The Palmer penguins, the built-in table that is about something real."""

from dataclasses import replace
from pathlib import Path

from gdviz.data.cells import Overrides
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import Columns, Dataset
from gdviz.data.table import read_table
from gdviz.data.values import ColumnReader

CREDIT = (
    "the Palmer penguins (CC0) were measured by Kristen Gorman and Palmer Station LTER, "
    "and published by Allison Horst, Alison Hill and Kristen Gorman."
)
FILE = Path(__file__).with_name("penguins.csv")
_BILL, _FLIPPER, _MASS = "bill_length_mm", "flipper_length_mm", "body_mass_g"


def penguins(given: Columns, model: str) -> Dataset:
    """By default, body mass from flipper length; for classes, the species from bill and flipper lengths."""
    table = read_table(FILE, Overrides())
    y = given.y or (_MASS if model == "linear" else "species")
    usual = [name for name in (_FLIPPER, _BILL, _MASS) if name != y.lower()]
    x = given.x or tuple(usual[:1] if model == "linear" else usual[1::-1])
    data = dataset_from(ColumnReader(table, Overrides()), Columns(x, y), model=model)
    return replace(
        data,
        notes=(data.notes[0], CREDIT),
        columns=None,
        subject="penguins",
        usual_positive="Chinstrap" if data.y_name == "species" else None,
    )
