#!/bin/sh
# Builds the wheel, installs it in a new environment outside the checkout, and renders with it.
set -eu
python=${1:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -m build --outdir "$scratch/dist" . >"$scratch/build.log" 2>&1 || { cat "$scratch/build.log"; exit 1; }
for needed in tests/conftest.py tests/samples/recipe-v1.toml docs/extending.md; do
    tar -tzf "$scratch"/dist/*.tar.gz | grep -q "/$needed$" || { echo "The sdist lacks $needed."; exit 1; }
done
"$python" -m venv "$scratch/venv"
cd "$scratch"
venv/bin/python -m pip install --quiet --disable-pip-version-check dist/*.whl

printf 'área;preço\n50,5;100,25\n60;131\n82,5;160\n' >houses.csv
for scene in parabola overshoot bowl plane bowl-and-fit; do
    venv/bin/gdviz render "$scene" --data houses.csv --lang pt --draft --duration 2
done
venv/bin/gdviz render bowl-and-fit --data penguins --draft --duration 2
venv/bin/gdviz render race --function "x^2 + 10 sin(y)" --optimizer adam --optimizer gd --slider \
    --size 320x180 --duration 1 -o web/
venv/bin/gdviz slides slope --lang es --size 160x90 --fps 2 -o talk.html
venv/bin/gdviz play bowl --data houses.csv -o playground.html
venv/bin/gdviz homework bowl --variants 2 -o homework
venv/bin/gdviz plot renders/bowl.toml -o figure.svg
venv/bin/python - <<'PYTHON'
import importlib.util
import pathlib
import re
import subprocess
from urllib.request import urlopen

import av

assert importlib.util.find_spec("scenes") is None, "a top-level 'scenes' package was installed"
clips = list(pathlib.Path("renders").glob("*.mp4"))
assert [sum(1 for _ in av.open(clip).decode(video=0)) for clip in clips] == [30] * 5

with subprocess.Popen(["venv/bin/gdviz", "preview", "digits", "--no-open"], stdout=subprocess.PIPE) as server:
    try:
        address = server.stdout.readline().decode().strip()
        assets = re.findall(r'(?:src|href)="(\w+\.(?:js|css))"', urlopen(address).read().decode())
        assert assets and all(urlopen(address + name).read() for name in assets)
    finally:
        server.terminate()
print("The installed wheel renders.")
PYTHON
