import re
from dataclasses import fields
from pathlib import Path

import pytest

from gdviz.settings import Settings, flag

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda p: p.name
)
def test_the_python_examples_run_and_render(page, tmp_path):
    for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(example, {})
    assert [path for path in tmp_path.rglob("*") if path.suffix in (".mp4", ".png")]


def test_every_flag_is_in_the_manual():
    manual = (ROOT / "docs/settings.md").read_text()
    names = [setting.name for setting in fields(Settings) if "only_in_python" not in setting.metadata]
    assert [name for name in names if f"`{flag(name)}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
