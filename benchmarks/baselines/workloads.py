"""The numbers behind the three benchmark clips, shared by both baselines."""

from pathlib import Path

import numpy as np

STEPS = 30
MESH = 48

X1 = np.array([1.0, 2.0, 3.0])
Y1 = np.array([0.519, 5.577, 5.043])

_table = np.loadtxt(Path(__file__).parents[2] / "gdviz/data/plane.csv", delimiter=",", skiprows=1)
X2, Y2 = _table[:, :2], _table[:, 2]


def descend(x, y, start, eta):
    path = [np.array(start, float)]
    for _ in range(STEPS):
        path.append(path[-1] + eta * 2 * x.T @ (y - x @ path[-1]) / len(y))
    return np.array(path)


def mse(x, y, theta):
    return np.mean((y - np.asarray(theta) @ x.T) ** 2, axis=-1)


def at(path, step):
    return np.array([np.interp(step, np.arange(len(path)), column) for column in path.T])


PATH1 = descend(X1[:, None], Y1, [-20], 0.02)
PATH2 = descend(X2, Y2, [2, 1], 0.05)
B1_RANGE, B2_RANGE, LOSS_TOP = (-80, 140), (-15, 205), 27000
