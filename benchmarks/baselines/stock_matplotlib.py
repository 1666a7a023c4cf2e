"""The benchmark clips as a careful user writes them with FuncAnimation. Needs ffmpeg on PATH.

python stock_matplotlib.py parabola|bowl|bowl-and-fit SECONDS OUT.mp4      (1920x1080, 30 fps)
"""

import sys

import matplotlib

matplotlib.use("agg")
import matplotlib.pyplot as plt
import numpy as np
import workloads as w
from matplotlib.animation import FuncAnimation

NAME, SECONDS, OUT = sys.argv[1], float(sys.argv[2]), sys.argv[3]
FRAMES = round(30 * SECONDS)


def so_far(path, step):
    return np.vstack([path[: int(step) + 1], w.at(path, step)])


def parabola(ax):
    loss = lambda t: w.mse(w.X1[:, None], w.Y1, np.reshape(t, (-1, 1)))
    grid = np.linspace(-23, 25, 200)
    ax.plot(grid, loss(grid))
    (trail,), (tangent,) = ax.plot([], [], "o-"), ax.plot([], [], "r")
    text = ax.text(0.8, 0.8, "", transform=ax.transAxes, size=20)

    def draw(step, _):
        thetas = so_far(w.PATH1, step)[:, 0]
        t, here = thetas[-1], loss(thetas[-1])[0]
        slope = (loss(t + 1e-3) - loss(t - 1e-3))[0] / 2e-3
        trail.set_data(thetas, loss(thetas))
        tangent.set_data([t - 3, t + 3], [here - 3 * slope, here + 3 * slope])
        text.set_text(f"step {step:.2f}\nθ {t:.2f}\nloss {here:.2f}")

    return draw


def bowl(ax, degrees_a_second):
    b1, b2 = np.meshgrid(np.linspace(*w.B1_RANGE, w.MESH + 1), np.linspace(*w.B2_RANGE, w.MESH + 1))
    ax.plot_surface(b1, b2, w.mse(w.X2, w.Y2, np.dstack([b1, b2])), cmap="viridis", rstride=1, cstride=1)
    (trail,) = ax.plot([], [], [], "r.-", zorder=10)

    def draw(step, seconds):
        betas = so_far(w.PATH2, step)
        trail.set_data_3d(*betas.T, w.mse(w.X2, w.Y2, betas))
        ax.view_init(30, -60 + degrees_a_second * seconds)

    return draw


def plane(ax, azimuth):
    ax.scatter(*w.X2.T, w.Y2)
    ax.view_init(15, azimuth)
    ax.set_autoscale_on(False)
    x1, x2 = np.meshgrid(np.linspace(-3, 3, 9), np.linspace(-3, 3, 9))
    shown = []

    def draw(step, _):
        if shown:
            shown.pop().remove()
        b1, b2 = w.at(w.PATH2, step)
        shown.append(ax.plot_surface(x1, x2, b1 * x1 + b2 * x2, color="orange", alpha=0.5))

    return draw


figure = plt.figure(figsize=(19.2, 10.8), dpi=100)
space = lambda *place: figure.add_subplot(*place, projection="3d")
panels = {
    "parabola": lambda: [parabola(figure.add_subplot())],
    "bowl": lambda: [bowl(space(), 6)],
    "bowl-and-fit": lambda: [bowl(space(1, 3, 1), 0), plane(space(1, 3, 2), -60), plane(space(1, 3, 3), -15)],
}[NAME]()


def frame(index):
    for draw in panels:
        draw(w.STEPS * index / FRAMES, index / 30)


FuncAnimation(figure, frame, FRAMES).save(OUT, fps=30)
