"""Colours by meaning, and the sizes of text.

Lengths everywhere in the views are canvas units: the frame's shorter side is 1080 of them.
"""

from collections.abc import Mapping

Color = tuple[float, float, float]
Theme = Mapping[str, Color]

SHORT_SIDE = 1080
SMALL, NORMAL, LARGE, HEADLINE = 29, 34, 40, 46


def canvas_size(width: int, height: int) -> tuple[float, float]:
    unit = SHORT_SIDE / min(width, height)
    return width * unit, height * unit


def as_bytes(color: Color) -> tuple[int, int, int]:
    red, green, blue = (round(255 * part) for part in color)
    return red, green, blue


def _theme(**colors: str) -> Theme:
    def parse(code: str) -> Color:
        red, green, blue = bytes.fromhex(code[1:])
        return red / 255, green / 255, blue / 255

    return {role.replace("_", "-"): parse(code) for role, code in colors.items()}


THEMES = {
    "dark": _theme(
        background="#0f121a",
        text="#f0f2f7",
        muted="#a6afc4",
        axis="#6d7690",
        grid="#272d3d",
        parameter="#ffc53d",
        gradient="#52e8b0",
        eta="#ff9de0",
        data="#5cc0ff",
        residual="#ff8163",
        loss="#b3a9ff",
        sheet="#ffc53d",
        valley="#1d1a55",
        rim="#6f63e0",
        wall="#2c2670",
        mesh="#d6d0ff",
        shade="#07081a",
        run_1="#f4f6fb",
        run_2="#35d6de",
        run_3="#ff7b98",
        run_4="#b9e24e",
        run_5="#dcab82",
    ),
    "light": _theme(
        background="#ffffff",
        text="#171b26",
        muted="#535c70",
        axis="#8790a5",
        grid="#e2e5ed",
        parameter="#a65a00",
        gradient="#00775a",
        eta="#b5198c",
        data="#0a68be",
        residual="#d02f2a",
        loss="#5a44cf",
        sheet="#ffb81f",
        valley="#c2b9fa",
        rim="#f1eeff",
        wall="#8f80e6",
        mesh="#4a36b8",
        shade="#7565d6",
        run_1="#171b26",
        run_2="#00707a",
        run_3="#c2185b",
        run_4="#4c6d00",
        run_5="#6d4c41",
    ),
}
