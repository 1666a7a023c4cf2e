"""Convert and encode a clip's finished frames with nothing drawn, and measure what the encoder lost.

It takes a scene and its settings as JSON, holds every frame in memory (2.5 GB for 10 s), and prints JSON.
"""

import json
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import av
import numpy as np

from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.settings import Settings
from gdviz.experiments.experiment import run_experiment
from gdviz.export.encoding import write_film
from gdviz.export.publishing import film_of
from gdviz.rendering.workers import Workers

_LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32) * 219 / 255


def main() -> None:
    request = read_request(sys.argv[1], json.loads(sys.argv[2]), Settings)
    film = film_of(stage_request(*run_experiment(request)).clips[0], "")
    frames = [(pixels.copy(), changed) for pixels, changed in map(film.draw, range(film.frame_count))]
    with tempfile.TemporaryDirectory() as folder:
        times, clip = [], Path(folder, "clip.mp4")
        for _ in range(3):
            start = time.perf_counter()
            write_film(replace(film, draw=frames.__getitem__, shows=lambda _: None), [clip], Workers())
            times.append(time.perf_counter() - start)
        with av.open(clip) as container:
            errors = [
                float(np.mean((frame.to_ndarray()[: len(drawn)] - (16 + drawn[..., :3] @ _LUMA)) ** 2))
                for frame, (drawn, _) in zip(container.decode(video=0), frames, strict=True)
            ]
    mean, worst = (float(10 * np.log10(255**2 / error)) for error in (np.mean(errors), max(errors)))
    moving = np.mean([not np.array_equal(before, after) for (before, _), (after, _) in pairwise(frames)])
    print(json.dumps({"seconds": sorted(times)[1], "psnr": mean, "worst_psnr": worst, "moving": moving}))


if __name__ == "__main__":
    main()
