"""From settings to the playground's one file: its markup, style, script and data."""

import io
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from gdviz.api.targets import Target, read_request
from gdviz.config.resolver import Request
from gdviz.config.settings import FigureSettings
from gdviz.config.themes import Theme, theme_named
from gdviz.errors import GdvizError
from gdviz.experiments.experiment import run_experiment
from gdviz.export.destination import Output, destination, outputs_at
from gdviz.export.pages import asset_text, css_colors, html_text, json_in_a_page, script_of
from gdviz.languages.language import language_named
from gdviz.narration import equations
from gdviz.narration.notation import as_text
from gdviz.narration.story import Story
from gdviz.playground import limits
from gdviz.playground.commands import command_parts
from gdviz.playground.contents import contents
from gdviz.reporting import Tell

_LOGO_PIXELS = 192, 80


def write_playground(
    target: Target,
    given: Mapping[str, Any],
    output: Output,
    tell: Tell,
    tasks: Sequence[str] = (),
) -> Path:
    request = read_request(target, given, FigureSettings).without_its_files()
    place, theme = destination(request, output, ("html",)), theme_named(request.settings.theme)
    if "eta" in request.info.ignores:
        raise GdvizError(
            f"{request.info.name} takes no steps, so there is nothing to play. Use parabola or bowl."
        )
    limits.check_settings(request.settings)
    request, study = run_experiment(request, tell=tell, check=limits.check_problem)
    limits.check_steps(study)
    settings = request.settings
    notes = [*request.notes, *study.notes, *theme.notes, *language_named(settings.lang).notes]
    if request.info.is_about("l2") and not any(settings.l2):
        notes.append("this page has no penalty. For one, add --l2 0.001 --scale orthogonal.")
    if settings.metric:
        notes.append("the playground shows the loss that is descended, and not --metric.")
    if rows := limits.row_count(study.problem):
        notes.append(
            f"the page holds all {rows} rows of the columns in use, and whoever has it can read them."
        )
    for note in notes:
        tell(note)
    path = place.named or place.folder / f"{place.stem}-playground.html"
    with outputs_at(place, request) as outputs:
        outputs.write_text(path, playground_page(request, Story.of(study, settings), path.stem, tasks))
    for note in outputs.notes:
        tell(note)
    return path


def playground_page(request: Request, story: Story, stem: str, tasks: Sequence[str]) -> str:
    settings, notation = request.settings, story.notation
    theme, script = theme_named(settings.theme), script_of("playground/main.js")
    colors = css_colors(theme)
    setup = contents(story) | command_parts(request) | {"colors": colors, "savedStem": f"{stem}-data"}
    setup["font"] = theme.font.stem if isinstance(theme.font, Path) else theme.font
    return Template(asset_text("playground/page.html")).substitute(
        language=story.language.code,
        title=html_text(settings.title or as_text(notation.word("play.title"))),
        about=html_text(_about(story)),
        tasks="".join(f"<li>{html_text(task)}</li>" for task in tasks),
        needs_script=html_text(as_text(notation.word("play.needs-script"))),
        logo=_logo(theme),
        variables=" ".join(f"--{role}: {color};" for role, color in colors.items()),
        style=asset_text("playground/page.css"),
        setup=json_in_a_page(setup),
        script=script,
        script_hash="sha256-" + b64encode(sha256(script.encode()).digest()).decode(),
    )


def _about(story: Story) -> str:
    """What the page's fields do not show: the formula, and what is fixed for every run."""
    notation, trace = story.notation, story.run.trace
    facts = [equations.function_definition(notation, as_typed=True)]
    if trace.l2:
        facts.append(notation.trait("l2"))
    if trace.schedule != "constant":
        facts.append(notation.word("play.schedule", name=notation.trait("schedule")))
    if trace.warmup:
        facts.append(notation.word("play.warmup", count=notation.count(trace.warmup)))
    return " · ".join(as_text(fact) for fact in facts if fact)


def _logo(theme: Theme) -> str:
    if theme.logo is None:
        return ""
    from gdviz.graphics.images import read_image

    content = io.BytesIO()
    read_image(theme.logo, _LOGO_PIXELS, f"cannot read the logo {theme.logo.name}").save(content, "WEBP")
    return f'<img alt="" src="data:image/webp;base64,{b64encode(content.getvalue()).decode()}">'
