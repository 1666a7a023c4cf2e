"""Time the recording of 15,625 mini-batch steps over 100,000 rows, beside a loop that records nothing."""

import statistics
import timeit

import click
import numpy as np

import gdviz
from gdviz.data.dataset import BUILT_IN

DATA = BUILT_IN["big-plane"]()


def bare() -> None:
    theta = np.array([3.0, 1.0])
    for _ in range(5):
        for first in range(0, len(DATA.y), 32):
            x, y = DATA.x[first : first + 32], DATA.y[first : first + 32]
            theta = theta + 0.001 * 2 * (y - x @ theta) @ x / 32


def recorded() -> None:
    gdviz.descend(data="big-plane", eta=0.001, batch_size=32, epochs=5, order="contiguous")


if __name__ == "__main__":
    turns = [[timeit.timeit(job, number=1) for job in (bare, recorded)] for _ in range(7)]
    loop, whole = (statistics.median(times) for times in zip(*turns, strict=True))
    click.echo(
        f"bare NumPy loop {loop:.2f} s; gdviz.descend {whole:.2f} s ({whole / loop:.1f} times as long)"
    )
