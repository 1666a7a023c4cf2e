"""The commands. Each imports what it needs, to keep `--help` quick."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from typing import Any

import click

from gdviz.cli import process
from gdviz.cli.printing import json_report, print_error, progress_bar, result_line, tell
from gdviz.config.catalog import SCENE_NAMES, scene_info
from gdviz.config.groups import GROUPS
from gdviz.config.names import THEME_NAMES
from gdviz.config.settings import FIGURES, FigureSettings, LookSettings, RunSettings, Settings, flag
from gdviz.errors import GdvizError, as_typed
from gdviz.files import home_expanded
from gdviz.formulas.named import FUNCTION_NAMES
from gdviz.rendering import quick_start

Command = Callable[..., None]

_ALIASES = {"eta": ["--lr"]}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        rows = {each.name: row for each in options if (row := each.get_help_record(ctx))}
        grouped = {name for group in GROUPS for name in group.settings}
        sections = {"Options": [name for name in rows if name not in grouped]}
        sections |= {group.title: [name for name in group.settings if name in rows] for group in GROUPS}
        for title, names in sections.items():
            if names:
                with formatter.section(title):
                    formatter.write_dl([rows[name] for name in names])


def _options(kind: type[RunSettings], without: str = "") -> Callable[[Command], Command]:
    """A decorator that gives a command a flag for each setting of `kind`."""

    def decorate(command: Command) -> Command:
        for setting in reversed(fields(kind)):
            if "only_in_python" in setting.metadata or setting.name == without:
                continue
            about, names = setting.metadata, [flag(setting.name), *_ALIASES.get(setting.name, [])]
            style = {"multiple": True, "metavar": about["metavar"]}
            if about.get("switch"):
                names, style = [f"{names[0]}/--no-{names[0][2:]}"], {"default": None}
            command = click.option(*names, setting.name, help=about["help"], **style)(command)
        return command

    return decorate


_workers_option = click.option(
    "--workers", metavar="N", help="Processes that draw. Default: the cores available, within memory."
)
_allow_code_option = click.option(
    "--allow-code", is_flag=True, help="Run the lesson's own scenes, which are Python files."
)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The settings that were typed. A repeated flag is refused here, because click would keep the last."""
    given = {}
    for setting in fields(Settings):
        if (value := options.get(setting.name)) not in (None, ()):
            single = isinstance(value, tuple) and not setting.metadata.get("repeats")
            if single and len(value) > 1:
                raise GdvizError(f"{flag(setting.name)} is given {len(value)} times. Give it once.")
            given[setting.name] = value[0] if single else value
    return given


class _Commands(click.Group):
    command_class = GroupedCommand


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="gdviz")
def cli() -> None:
    """Turn gradient descent into lesson videos. Try: gdviz render parabola"""


@cli.command()
@click.argument("target")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="A .mp4, .webm, .mov, .gif or .png file, or a folder. Default: renders/.",
)
@_workers_option
@_options(Settings)
def render(target: str, output: str | None, workers: str | None, **options: Any) -> None:
    """Make a video or a picture. TARGET is a scene, a recipe, a clip, or your own scene's .py file.

    \b
    Examples:
      gdviz render parabola
      gdviz render bowl-and-fit --data houses.csv --x area --y price --lang pt
      gdviz render overshoot --eta 0.25 --draft
      gdviz render race --function "x^2 + 10 sin(y)" -o race.gif
      gdviz render bowl --narrate --web

    `gdviz list` names the scenes.
    """
    from gdviz.api.clips import make_clip
    from gdviz.api.targets import is_own_scene

    if not is_own_scene(target):
        quick_start.defer_slow_imports()
    with progress_bar() as advance:
        clip = make_clip(target, _given(options), output, workers, tell, advance)
    for path in (*clip.paths, *filter(None, [clip.recipe])):
        click.echo(path)
    if any(trace.steps for trace in clip.traces) or options["steps"]:  # A scene may have no descent.
        click.echo("\n".join(map(result_line, clip.traces, clip.endings, clip.diagnoses)))


@cli.command()
@click.argument("target", required=False)
@click.option("-o", "--output", metavar="FILE", help="Save every step, as .npz or .csv.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@_options(FigureSettings)
def trace(target: str | None, output: str | None, as_json: bool, **options: Any) -> None:
    """Run the descent and print its result. TARGET, a scene or a recipe, gives the defaults.

    It takes the flags of language and notation too, which change no number, so that a command can be reused.
    """
    from gdviz.api.advice import advice_on
    from gdviz.api.targets import read_request
    from gdviz.experiments.experiment import run_experiment
    from gdviz.facts.comparing import Facts
    from gdviz.ledger import own_files, short_hash
    from gdviz.outputs import Outputs

    request = read_request(target, _given(options), FigureSettings).without_its_files()
    request, study = run_experiment(request, tell=tell)
    traces = [run.trace for run in study.runs]
    for note in (*request.notes, *study.notes, *advice_on(request, study)):
        tell(note)
    if output is not None:
        named = home_expanded(output)
        numbered = [named.parent / f"{named.stem}-{n}{named.suffix}" for n in range(1, len(traces) + 1)]
        paths = numbered if len(traces) > 1 else [named]
        purpose = short_hash(f"traces {named.name}") if len(traces) > 1 else ""
        with Outputs(named.parent, request.input_files, purpose) as outputs:
            outputs.remove_unused(own_files(named.parent, purpose) if purpose else ())
            for path, run in zip(paths, traces, strict=True):
                run.stage(path, outputs)
        for note in outputs.notes:
            tell(note)
        click.echo("\n".join(map(str, paths)), err=as_json)
    each = Facts.of(study, None).each
    endings, diagnoses = [facts.ending for facts in each], [facts.report() for facts in each]
    if as_json:
        click.echo(json.dumps(json_report(traces, endings, diagnoses)))
    else:
        click.echo("\n".join(map(result_line, traces, endings, diagnoses)))


@cli.command()
@click.argument("target")
@click.option("-o", "--output", metavar="FILE", help="A .png, .svg or .pdf file. Default: in renders/.")
@click.option("--figure", metavar="KIND", help=f"{', '.join(FIGURES)}. Default: the scene's own idea.")
@_options(FigureSettings)
def plot(target: str, output: str | None, figure: str | None, **options: Any) -> None:
    """Draw a still figure of the run of TARGET: a scene, a recipe or a clip."""
    from gdviz.api.figures import write_figure
    from gdviz.api.targets import is_own_scene

    if not is_own_scene(target):
        quick_start.defer_slow_imports()
    click.echo(write_figure(target, figure, _given(options), output, tell))


@cli.command()
@click.argument("lesson")
@click.option("-o", "--output", metavar="FOLDER", help="Default: renders/LESSON/.")
@click.option("--watch", is_flag=True, help="Build again whenever the lesson or its data is saved.")
@_allow_code_option
@_workers_option
@_options(Settings, without="slider")
def build(
    lesson: str, output: str | None, watch: bool, allow_code: bool, workers: str | None, **options: Any
) -> None:
    """Join scenes into one video. LESSON is a built-in lesson's name, or a .toml file."""
    from gdviz.lessons.building import build_lesson, changes_to

    given = _given(options)
    if not allow_code:
        quick_start.defer_slow_imports()

    def build_once() -> None:
        with progress_bar() as advance:
            paths, seconds = build_lesson(
                lesson, given, output, tell, advance, workers=workers, allow_code=allow_code
            )
        click.echo("\n".join(map(str, paths)))
        click.echo(f"the lesson lasts {round(seconds) // 60}:{round(seconds) % 60:02}")

    if not watch:
        build_once()
        return
    with suppress(KeyboardInterrupt):
        for _ in changes_to(lesson, given):
            try:
                build_once()
            except GdvizError as error:
                print_error(str(error))
            tell("watching for changes. Ctrl-C stops.")


@cli.command()
@click.argument("target")
@click.option("--json", "as_json", is_flag=True, help="Print the beats as one JSON object.")
@_allow_code_option
@_options(LookSettings)
def script(target: str, as_json: bool, allow_code: bool, **options: Any) -> None:
    """List the beats of TARGET, a scene, a recipe or a lesson: ids, times, captions and speech.

    With --recordings, the script is also saved in that folder, for you to record.
    """
    from gdviz.lessons.scripts import script_of

    sections = script_of(target, _given(options), tell, allow_code=allow_code)
    if as_json:
        click.echo(json.dumps({"beats": [entry._asdict() for each in sections for entry in each.entries]}))
        return
    for section in sections:
        width = max(len(entry.id) for entry in section.entries) + 2
        lines = [f"[{section.name}]"] if section.name else []
        for name, caption, speech, start in section.entries:
            head = f"{name:<{width}}" + ("" if start is None else f"{start:5.1f} s  ")
            lines += [head + caption, *([f"{'':<{len(head)}}“{speech}”"] if speech else [])]
        lines += [f"Panels: {', '.join(section.panels)}"] if section.panels else []
        click.echo("\n".join([*lines, ""]))


@cli.command()
@click.argument("target")
@click.option(
    "-o", "--output", metavar="FILE", help="A .html, .pptx or .pdf file. Default: a page in renders/."
)
@click.option("--single-file", is_flag=True, help="One page that holds its clips, with no folder beside it.")
@_allow_code_option
@_workers_option
@_options(LookSettings)
def slides(
    target: str, output: str | None, single_file: bool, allow_code: bool, workers: str | None, **options: Any
) -> None:
    """Make a talk that plays one beat and waits. TARGET is a scene, a recipe or a lesson."""
    from gdviz.api.targets import is_own_scene
    from gdviz.lessons.talks import write_talk

    if not (allow_code or is_own_scene(target)):
        quick_start.defer_slow_imports()
    with progress_bar() as advance:
        paths, count = write_talk(
            target,
            _given(options),
            output,
            tell,
            advance,
            workers=workers,
            allow_code=allow_code,
            single_file=single_file,
        )
    click.echo("\n".join([*map(str, paths), f"the talk has {count} slides"]))


@cli.command()
@click.argument("target")
@click.option("-o", "--output", metavar="FILE", help="A .html file. Default: in renders/.")
@click.option("--task", "tasks", multiple=True, metavar="TEXT", help="A question for readers. It repeats.")
@_options(FigureSettings, without="size")
def play(target: str, output: str | None, tasks: tuple[str, ...], **options: Any) -> None:
    """Write a page on which readers change the run themselves. TARGET is a scene, a recipe or a clip."""
    from gdviz.lessons.reading import is_a_lesson
    from gdviz.playground.page import write_playground

    if is_a_lesson(target):
        raise GdvizError(f"a playground has one problem, and {target} is a lesson. Name one of its scenes.")
    click.echo(write_playground(target, _given(options), output, tell, tasks))


@cli.command()
@click.argument("target")
@click.option("--variants", metavar="N", default="30", help="How many students get a page. Default: 30.")
@click.option("-o", "--output", metavar="FOLDER", help="Default: renders/TARGET-homework/.")
@_options(FigureSettings, without="size")
def homework(target: str, variants: str, output: str | None, **options: Any) -> None:
    """Write an exercise for each student, and a worked key. TARGET is a scene, a recipe or a clip."""
    from gdviz.homework.writing import write_homework
    from gdviz.lessons.reading import is_a_lesson

    if is_a_lesson(target):
        raise GdvizError(f"homework has one problem, and {target} is a lesson. Name one of its scenes.")
    click.echo("\n".join(map(str, write_homework(target, _given(options), variants, output, tell))))


@cli.command()
@click.argument("target")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any that is free."
)
@click.option("--no-open", is_flag=True, help="Only print the page's address.")
@_allow_code_option
@_options(LookSettings)
def preview(target: str, port: int, no_open: bool, allow_code: bool, **options: Any) -> None:
    """See and change a lesson or a recipe on a local page. A built-in one first gets a file."""
    import webbrowser
    from threading import Thread

    from gdviz.preview.starting import file_to_preview
    from gdviz.rendering.isolation import import_manim

    notes: list[str] = []
    path = file_to_preview(target, _given(options), notes.append)
    if not allow_code:
        quick_start.defer_slow_imports()
    import_manim()
    from gdviz.preview.draft import Draft
    from gdviz.preview.server import serve

    def announce(address: str) -> None:
        click.echo(address)
        for note in (*notes, f"previewing {path}. Ctrl-C stops."):
            tell(note)
        if not no_open:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()  # A text browser would wait.

    serve(Draft(path, allow_code), port, announce)


@cli.command()
@click.argument("name")
@click.option(
    "--from", "source", required=True, metavar="SCENE|LESSON|THEME|LANGUAGE", help="See gdviz list."
)
def new(name: str, source: str) -> None:
    """Copy a scene to NAME.py, a lesson or a theme to NAME.toml, or a language to NAME.po, to edit."""
    from gdviz.lessons.starters import write_starter

    click.echo(write_starter(name, source))


@cli.command("list")
def list_scenes() -> None:
    """List the scenes and the lessons."""
    from gdviz.lessons.reading import LESSON_NAMES, read_lesson

    for name in SCENE_NAMES:
        click.echo(f"{name:<16}{scene_info(name).summary}")
    click.echo(f"\nFunctions: {', '.join(FUNCTION_NAMES)}.\nThemes: {', '.join(THEME_NAMES)}.\n")
    for name in LESSON_NAMES:
        click.echo(
            f"{name:<16}A lesson: {', '.join(chapter.scene for chapter in read_lesson(name).chapters)}."
        )


def main() -> None:
    process.set_up()
    try:
        # On Windows click would take a formula such as x*y for a pattern of file names.
        cli.main(prog_name="gdviz", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()} See 'gdviz --help'.", 2)
    except GdvizError as error:
        command = f"\nas in: {as_typed(['gdviz', *sys.argv[1:], *error.answer])}" if error.answer else ""
        _fail(f"{error}{command}", 2)
    except click.Abort:
        _fail("interrupted; nothing was left half written.", 1)
    except OSError as error:
        if error.filename:
            _fail(f"cannot use {error.filename}: {error.strerror}. Check its name and its folder.", 2)
        _fail(str(error.strerror or error), 1)


def _fail(message: str, status: int) -> None:
    print_error(message)
    sys.exit(status)
