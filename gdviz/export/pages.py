"""What the pages that gdviz writes have in common: escaping, and their scripts."""

import json
import posixpath
import re
from html import escape
from importlib.resources import files

from gdviz.config.themes import Theme
from gdviz.graphics.colors import as_bytes

_IMPORT = re.compile(r'^import {[^}]*} from "(.*)";\n', re.MULTILINE)


def html_text(text: str) -> str:
    """In ASCII, whatever the page's encoding, and without the braces that site generators take for code."""
    return re.sub(r"[^ -~]|[{}$]", lambda match: f"&#{ord(match[0])};", escape(text))


def markdown_text(text: str) -> str:
    """References mean the same in every dialect of Markdown, which backslashes do not."""
    marks = r"""[\\`*_\[\]<>&{}$|~#!^@"']|^[-+=]|(?<=\d)[.)](?= )|(?<=-)-|(?<=\.)\.|:(?=\S)"""
    return re.sub(marks, lambda match: f"&#{ord(match[0])};", text)


def json_in_a_page(data: object) -> str:
    """Within strings, some characters could end the script or begin a site generator's tag."""
    return re.sub(
        r'"(?:[^"\\]|\\.)*"',
        lambda string: re.sub(r"[<>&{}]", lambda mark: f"\\u{ord(mark[0]):04x}", string[0]),
        json.dumps(data, separators=(",", ":")),
    )


def css_colors(theme: Theme) -> dict[str, str]:
    return {role: "#" + bytes(as_bytes(color)).hex() for role, color in theme.colors.items()}


def asset_text(name: str) -> str:
    """A template, style sheet or script that comes with gdviz, by its path in the package."""
    return files("gdviz").joinpath(name).read_text(encoding="utf-8")


def script_of(module: str) -> str:
    """A JavaScript module of this package, after all that it imports, as one script.

    So no two of those modules may declare the same name at their top level, and none may rename an import.
    """
    sources: dict[str, str] = {}

    def include(name: str) -> None:
        source = asset_text(name)
        for relative in _IMPORT.findall(source):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            if other not in sources:
                include(other)
        # The types go too: their double braces would be tags to a site generator.
        code = re.sub(r"(?s)/\*\*.*?\*/\s*", "", _IMPORT.sub("", source))
        sources[name] = re.sub(r"(?m)^export ", "", code)

    include(module)
    return "\n".join(sources.values())
