"""What recipes and lessons share: TOML as people type it, with every mistake reported at once."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gdviz.config.settings import RunSettings, checked, named_files, with_files
from gdviz.errors import GdvizError


def edit_keys(table: dict[str, Any]) -> list[str]:
    """The entries that change a scene's script, and are not settings. `beats = "a..b"` is a setting."""
    keys = ("captions", "math", "hide_panels", *([] if isinstance(table.get("beats"), str) else ["beats"]))
    return [key for key in keys if key in table]


def plain_key(key: str) -> str:
    """Whatever its case, and with hyphens as in flags or underscores as in Python."""
    name = key.strip().lower().replace("-", "_")
    return "eta" if name == "lr" else name


def parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(re.split(r"\r\n?", text)))
    except (ValueError, RecursionError) as error:
        hint = "Text needs a straight quote at each end, numbers a decimal point, and paths forward slashes."
        raise GdvizError(f"{source} is not valid TOML: {error}. {hint}") from None


@dataclass
class Reader:
    folder: Path
    """The one to which the names of files are relative."""
    complaints: list[str] = field(default_factory=list)

    def complain(self, where: str, *messages: str) -> None:
        self.complaints += [f"{where}: {message}" for message in messages]

    def check_version(self, source: str, table: dict[str, Any], kind: str, latest: int) -> None:
        version = table.get("version")
        if type(version) is int and version > latest:
            raise GdvizError(f"{source} has {kind} format {version}. Upgrade gdviz to open it.")
        if version not in range(1, latest + 1):
            self.complain(source, f"its first line should be: version = {latest}")

    def plain_keys(self, where: str, table: dict[str, Any]) -> dict[str, Any]:
        plain: dict[str, Any] = {}
        for key, value in table.items():
            if (name := plain_key(key)) in plain:
                self.complain(where, f"'{key}' is set twice. Keep one.")
            plain[name] = value
        return plain

    def section(self, source: str, table: dict[str, Any], name: str) -> dict[str, Any]:
        if isinstance(found := table.get(name, {}), dict):
            return found
        self.complain(source, f"write [{name}] on a line of its own, with its entries under it.")
        return {}

    def settings(self, where: str, table: dict[str, Any], kind: type[RunSettings]) -> dict[str, Any]:
        plain = self.plain_keys(where, table)
        for name in edit_keys(plain):
            del plain[name]
            self.complain(
                where,
                f"'{name.replace('_', '-')}' is not a setting. In a recipe such lines go above [settings], "
                "and in a lesson under their own [[scenes]].",
            )
        values, complaints = checked(plain, kind, label=lambda name: name.replace("_", "-"))
        self.complain(where, *complaints)
        return with_files(
            values, {name: str(self.folder / path) for name, path in named_files(values).items()}
        )

    def text(self, where: str, what: str, value: Any, longest: int) -> str:
        if isinstance(value, str) and len(value) <= longest:
            return " ".join(value.split())
        self.complain(where, f"{what} should be text in quotes, of at most {longest} characters.")
        return ""
