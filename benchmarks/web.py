"""Weigh the bundle for a blog, and time the playground on a processor that is slowed to a phone's speed."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import av
import click
import numpy as np
from selenium import webdriver
from timing import heading, row

import gdviz
from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.settings import Settings
from gdviz.experiments.experiment import run_experiment
from gdviz.export.yuv import Converter
from gdviz.playground.page import write_playground

_SLOWDOWN = 4
"""Lighthouse's factor from a desktop to a mid-range phone."""
_KEYS = {
    "η": (".slider", ""),
    "start": ("#landscape canvas", ""),
    "point": ("#fit canvas", "PageDown"),
    "turn": ("#surface canvas", ""),
}
_PRESS_AND_TIME = """
const [selector, firstKey, done] = arguments, target = document.querySelector(selector), times = [];
if (!target.offsetParent) return done([]);
target.scrollIntoView({ block: "center" });
const press = (key) => target.dispatchEvent(new KeyboardEvent("keydown", { key }));
if (firstKey) press(firstKey);
function once() {
  // The page's own callback draws the change between these two of the next frame.
  let began;
  requestAnimationFrame(() => (began = performance.now()));
  const before = performance.now(), isUp = times.length % 2;
  if (target.type === "range") {
    target.stepUp(isUp ? 1 : -1);
    target.dispatchEvent(new Event("input"));
  } else press(isUp ? "ArrowUp" : "ArrowDown");
  const computing = performance.now() - before;
  requestAnimationFrame(() => {
    times.push(computing + performance.now() - began);
    times.length < 60 ? setTimeout(once, 40) : done(times);
  });
}
setTimeout(once, 300);
"""


def bundle(folder: Path) -> None:
    began = time.perf_counter()
    clip = gdviz.render("bowl", web=True, output=folder)
    click.echo(f"\n`bowl --web` lasts {clip.seconds:.0f} s, and takes {time.perf_counter() - began:.0f} s.")
    wide = stage_request(*run_experiment(read_request("bowl", {}, Settings))).clips[0]
    phone = Settings(web=True).phone_pixels
    assert phone
    heading("File", "Size", "A second", "Luma PSNR (worst frame)")
    for name, frames in (("mp4", wide), ("phone.mp4", wide.at_size(phone))):
        errors, path = [], folder / f"bowl.{name}"
        converter, height = Converter(*frames.settings.pixels), frames.settings.pixels[1]
        with av.open(path) as container:
            for index, frame in enumerate(container.decode(video=0)):
                if index % 10 == 9:
                    drawn = converter.update([(0, 0, frames.draw(index)[0])]).to_ndarray()[:height]
                    errors.append(np.mean((frame.to_ndarray()[:height].astype(float) - drawn) ** 2))
        mean, worst = 10 * np.log10(255**2 / np.array([np.mean(errors), max(errors)]))
        size = path.stat().st_size / 1e3
        row(
            f"`{path.name}`",
            f"{size:.0f} kB",
            f"{size / clip.seconds:.0f} kB",
            f"{mean:.1f} ({worst:.1f}) dB",
        )
    row("`bowl.poster.jpg`", f"{(folder / 'bowl.poster.jpg').stat().st_size / 1e3:.0f} kB", "", "")


def playground(folder: Path) -> None:
    options = webdriver.ChromeOptions()
    for name in ("headless", "disable-background-networking", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{name}")
    heading("Page", "Size", *_KEYS)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        screen = {"width": 360, "height": 740, "deviceScaleFactor": 3, "mobile": True}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        for name in ("parabola", "bowl", "hiker", "race", "curve", "logistic"):
            page = write_playground(name, {}, folder / f"{name}.html", lambda note: None)
            browser.get(page.as_uri())
            browser.execute_cdp_cmd("Emulation.setCPUThrottlingRate", {"rate": _SLOWDOWN})
            found = [browser.execute_async_script(_PRESS_AND_TIME, *keys) for keys in _KEYS.values()]
            medians = [f"{statistics.median(times):.0f} ms" if times else "" for times in found]
            row(f"`{name}`", f"{page.stat().st_size / 1e3:.0f} kB", *medians)


PARTS = {part.__name__: part for part in (bundle, playground)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in parts or PARTS:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
