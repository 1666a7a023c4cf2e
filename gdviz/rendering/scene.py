"""The Manim scene that every gdviz scene extends, and its staging: comparisons, layouts, script, picture."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, ClassVar, cast

from manim import Animation, Camera, ManimColor, Mobject, Scene, config, logger

from gdviz.config.catalog import DECLARED, SceneInfo
from gdviz.config.edits import Edits
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import Settings
from gdviz.config.themes import Theme, theme_named
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.study import Study
from gdviz.files import home_expanded
from gdviz.graphics.canvas import canvas_size
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.mathtext import check_formulas
from gdviz.narration.chosen import chosen_settings, true_of_page
from gdviz.narration.own_lines import is_built_in, notes_on_own_lines
from gdviz.narration.prediction import ANSWER, Prediction
from gdviz.narration.quotes import caption_of, own_caption
from gdviz.narration.shared.opening import INTRODUCTION
from gdviz.narration.story import Story
from gdviz.panels.hiding import shows_numbers, without_panels
from gdviz.panels.introduction import answer_layout, introduction_layout
from gdviz.panels.layout import Layout
from gdviz.panels.picture import Picture, known_parts
from gdviz.panels.stage import Stage
from gdviz.phrases import Phrase
from gdviz.rendering.camera import PanelCamera
from gdviz.rendering.mobjects import PictureMobject
from gdviz.rendering.playback import play_storyboard
from gdviz.rendering.writing import ManimWriter
from gdviz.storyboard.beats import Beat, true_beats
from gdviz.storyboard.compiling import Script, Storyboard, alike, compile_storyboard, write_script
from gdviz.storyboard.editing import edited, excerpt, with_a_passage_a_step
from gdviz.storyboard.ids import with_ids
from gdviz.storyboard.lines import Line
from gdviz.storyboard.speech import Speech

_DEGREE_PIXELS_A_TURN = 80
"""At 1080 pixels a view turns 0.07° at a time or more, which moves the rim of a bowl half a pixel."""


class DescentScene(Scene):
    """Comparisons, layouts of panels, and a script of beats, which are asked for in that order.

    Under `manim render` it has its own defaults, and Manim's size and rate. `SceneInfo` explains the
    fields before `heading`.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    parameters: ClassVar[tuple[int, ...]] = ()
    features: ClassVar[tuple[int, ...]] = ()
    compares: ClassVar[bool | tuple[str, ...]] = True
    needs_data: ClassVar[bool] = False
    ignores: ClassVar[tuple[str, ...]] = ()
    shows_more_by_loss: ClassVar[bool] = False
    predicts: ClassVar[bool] = False
    models: ClassVar[tuple[str, ...]] = ("linear",)
    starts_askew: ClassVar[bool] = False
    shows_arithmetic: ClassVar[bool] = False
    figure: ClassVar[str] = ""
    varies: ClassVar[str] = ""
    reads: ClassVar[str] = "table"
    heading: ClassVar[Line | str] = Line("Gradient descent, step by step", name="heading.descent")
    """What stands at the top when there is no time for captions."""

    # `stage` fills these in, from the top down.
    story: Story
    page_stories: dict[str, Story]
    layouts: dict[str, Layout]
    storyboard: Storyboard
    picture: PictureMobject

    def comparisons(self, story: Story) -> Story | Mapping[str, Story | None]:
        """The runs that the scene shows, given those that were asked for.

        They can be given by page. The first are then the scene's own, and a page with None is left out.
        """
        return story

    def layout(self, story: Story) -> Layout | dict[str, Layout]:
        """One layout, or one for each page that the script turns to."""
        raise NotImplementedError

    def script(self, story: Story) -> Iterator[Beat | Line]:
        raise NotImplementedError

    def short(self, story: Story) -> Iterator[Beat | Line]:
        """The script of a Short, which has under a minute. By default it is the same one, cut to fit."""
        return self.script(story)

    def story_of(self, page: str) -> Story:
        return self.page_stories.get(page, self.story)

    def construct(self) -> None:
        play_storyboard(self, self.storyboard.timeline, self.picture)

    def __init__(self, *manim_arguments: Any, settings: Settings | None = None, **options: Any) -> None:
        """gdviz passes `settings`, and stages the scene afterwards. Manim passes none."""
        if settings is not None:
            self.settings = settings
            super().__init__(*manim_arguments, **options)
            return
        info = SceneInfo(type(self).__name__, **{name: getattr(self, name) for name in DECLARED})
        request, study = run_experiment(Request(info, Recipe(), {}))
        self.settings = request.settings
        background = ManimColor.from_rgb(theme_named(self.settings.theme)["background"])
        super().__init__(
            *manim_arguments, **{"camera_class": partial(PanelCamera, background_color=background), **options}
        )
        stage([self], [study])
        for note in self.storyboard.script.notes:
            logger.warning(note)

    def play(self, *animations: Any, **options: Any) -> None:
        # Manim's cache cannot see the run, so it would return a stale video after a change of settings.
        caching, config.disable_caching = config.disable_caching, True
        try:
            super().play(*animations, **options)
        finally:
            config.disable_caching = caching

    def get_moving_mobjects(self, *animations: Animation) -> list[Mobject]:
        return self.get_mobject_family_members()


def stage(
    scenes: Sequence[DescentScene],
    studies: Sequence[Study],
    edits: Edits | None = None,
    speech: Mapping[str, Speech] | None = None,
    theme: Theme | None = None,
    given: Collection[str] = (),
) -> None:
    """Give each scene its storyboard and picture. Several are the clips of a slider, and are kept alike.

    `given` names the settings that the user chose, which the picture shows.
    """
    edits = edits or Edits()
    for scene, study in zip(scenes, studies, strict=True):
        _lay_out(scene, study)
    scripts = alike([_script(scene, edits) for scene in scenes])
    if beats := scenes[0].settings.beats:
        scripts = [excerpt(script, beats) for script in scripts]
    if scenes[0].settings.waits_at_steps:
        scripts = list(map(with_a_passage_a_step, scripts))
    for passage in scripts[0].passages if speech else ():
        passage.speech = (speech or {}).get(passage.id)
    for scene, script in zip(scenes, scripts, strict=True):
        camera = cast(Camera, scene.camera)
        scene.storyboard = compile_storyboard(
            script,
            scripts,
            fps=camera.frame_rate,
            duration=scene.settings.duration,
            heading=caption_of(Beat(scene.heading), scene.story),
            short=scene.settings.short,
            most_turns=abs(orbit_of(scene) or 0)
            * min(camera.pixel_width, camera.pixel_height)
            / _DEGREE_PIXELS_A_TURN,
        )
    for scene, study in zip(scenes, studies, strict=True):
        chosen = chosen_settings(Story.of(study, scene.settings), given)
        scene.picture = _picture(scene, scenes, edits, theme or theme_named(scene.settings.theme), chosen)


def orbit_of(scene: DescentScene) -> float | None:
    """The orbit in use, or None if no panel can turn."""
    turns = any(panel.turns for page in scene.layouts.values() for panel in page.panel_classes)
    return float(scene.settings.orbit or 0) if turns else None


def compare(scene: DescentScene, study: Study) -> set[str]:
    """Give a scene its stories, and return the pages that it leaves out."""
    asked = Story.of(study, scene.settings)
    found = scene.comparisons(asked)
    by_page = {"": found} if isinstance(found, Story) else found
    scene.page_stories = {page: story for page, story in by_page.items() if story}
    scene.story = next(iter(scene.page_stories.values()), asked)
    return by_page.keys() - scene.page_stories.keys()


def _lay_out(scene: DescentScene, study: Study) -> None:
    left_out = compare(scene, study)
    layouts = scene.layout(scene.story)
    layouts = {"": layouts} if isinstance(layouts, Layout) else layouts
    scene.layouts = {page: layout for page, layout in layouts.items() if page not in left_out}


def _written(scene: DescentScene, edits: Edits) -> list[Beat | Line]:
    """A Short has the full script if that is the one which an author has written, edited or recorded."""
    full, settings = list(scene.script(scene.story)), scene.settings
    author = next(kind for kind in type(scene).__mro__ if {"script", "short"} & vars(kind).keys())
    if not settings.short or "short" not in vars(author) or edits.captions:
        return full
    short = list(scene.short(scene.story))
    long_ids, short_ids = (
        {beat.id for beat in with_ids(true_beats(each, lambda page: scene.story_of(page).facts)) if beat.say}
        for each in (full, short)
    )
    files = home_expanded(settings.recordings).glob("*") if settings.recordings else ()
    touched = {*edits.beats, *(file.stem.lower() for file in files)}
    return full if touched & (long_ids - short_ids) and not touched & (short_ids - long_ids) else short


def _script(scene: DescentScene, edits: Edits) -> Script:
    def own_words(text: str, page: str | None = None, run: int | None = None) -> Phrase:
        story = scene.story if page is None else scene.story_of(page).each[run or 0]
        return check_formulas(own_caption(text, story, math=edits.math))

    written, is_own = _written(scene, edits), not type(scene).__module__.startswith("gdviz.scenes.")
    turns_to = {beat.page for beat in written if isinstance(beat, Beat)} - scene.layouts.keys()
    if INTRODUCTION in turns_to:
        scene.layouts[INTRODUCTION] = introduction_layout(scene.story)
    if ANSWER in turns_to:
        scene.page_stories[ANSWER] = Prediction(scene.story).story_alone
        scene.layouts[ANSWER] = answer_layout(scene.page_stories[ANSWER])
    parts = known_parts(scene.layouts.values())
    scene.layouts, notes = without_panels(scene.layouts, edits.hide_panels)
    shots = {page: layout.shots.keys() for page, layout in scene.layouts.items()}
    if is_own:
        notes = [*notes, *notes_on_own_lines(written, {*parts, *chain(*shots.values())})]
    script = write_script(
        true_beats(written, lambda page: scene.story_of(page).facts, scene.story.taught),
        {page: scene.story_of(page).study for page in scene.layouts},
        lambda beat, page: caption_of(beat, scene.story_of(page)),
        parts=parts,
        is_built_in=lambda line: not is_own or is_built_in(line),
        shots=shots,
        captions=list(map(own_words, edits.captions)),
        edited_ids=[name for name, edit in edits.beats.items() if edit.shown or edit.speech],
    )
    return edited(replace(script, notes=(*script.notes, *notes)), edits.beats, own_words)


def _picture(
    scene: DescentScene,
    scenes: Sequence[DescentScene],
    edits: Edits,
    theme: Theme,
    chosen: Mapping[str, Phrase],
) -> PictureMobject:
    settings, camera = scene.settings, cast(Camera, scene.camera)
    orbit, pages = orbit_of(scene) or 0.0, {}
    descends_on = {each.page for each in scene.storyboard.script.passages if each.takes_steps}
    descends_on |= {
        each.page
        for each in scene.storyboard.script.passages
        if any(beat.to_step for beat in each.already_played)
    }
    for page, layout in scene.layouts.items():
        peers = [other.story_of(page) for other in scenes if other is not scene and page in other.layouts]
        name = scene.story_of(page).run.trace.metric_name.partition("+")[0]
        peers = [peer for peer in peers if peer.run.trace.metric_name.partition("+")[0] == name]
        pages[page] = (
            layout,
            Stage(
                scene.story_of(page),
                theme,
                orbit,
                layout.tour,
                peers,
                settings.heights,
                shows_numbers=shows_numbers(edits.hide_panels),
                writer=ManimWriter(),
                chosen=true_of_page(chosen, scene.story_of(page)) if page in descends_on else (),
            ),
        )
    canvas = Box(0, 0, *canvas_size(camera.pixel_width, camera.pixel_height))
    usual = {each.phrase: each.usual_phrase for each in scene.storyboard.script.passages}
    shown = (cue.phrase for each in scenes for cue in each.storyboard.timeline.cues)
    captions = {phrase: usual.get(phrase) or phrase for phrase in shown}
    with using_font_of(theme):
        picture = Picture(canvas, pages, Stage(scene.story, theme), settings, captions)
    return PictureMobject(picture, scene.storyboard.timeline, canvas, camera.frame_width)
