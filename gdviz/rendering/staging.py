"""Taking a scene through its steps: comparisons, layouts, the storyboard, and the picture."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from manim import Camera

from gdviz.config.edits import Edits
from gdviz.config.themes import Theme, theme_named
from gdviz.experiments.study import Study
from gdviz.graphics.canvas import canvas_size
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.mathtext import check_formulas
from gdviz.narration.quotes import caption_of, own_caption
from gdviz.narration.story import Story
from gdviz.narration.topics import TOPICS
from gdviz.panels.hiding import shows_numbers, without_panels
from gdviz.panels.layout import Layout
from gdviz.panels.picture import Picture, known_parts
from gdviz.panels.stage import Stage
from gdviz.phrases import Phrase
from gdviz.rendering.mobjects import PictureMobject
from gdviz.rendering.writing import ManimWriter
from gdviz.storyboard.compiling import Script, compile_storyboard, write_script
from gdviz.storyboard.editing import edited
from gdviz.storyboard.speech import Speech

if TYPE_CHECKING:
    from gdviz.rendering.scene import DescentScene

_DEGREE_PIXELS_A_TURN = 80
"""At 1080 pixels a view turns 0.07° at a time or more, which moves the rim of a bowl half a pixel."""


def stage(
    scenes: Sequence["DescentScene"],
    studies: Sequence[Study],
    edits: Edits | None = None,
    speech: Mapping[str, Speech] | None = None,
    theme: Theme | None = None,
) -> None:
    """Give each scene its storyboard and picture. Several are the clips of a slider, and are kept alike."""
    edits = edits or Edits()
    for scene, study in zip(scenes, studies, strict=True):
        _lay_out(scene, study)
    scripts = [_script(scene, edits) for scene in scenes]
    for passage in scripts[0].passages if speech else ():
        passage.speech = (speech or {}).get(passage.id)
    for scene, script in zip(scenes, scripts, strict=True):
        camera = cast(Camera, scene.camera)
        scene.storyboard = compile_storyboard(
            script,
            scripts,
            fps=camera.frame_rate,
            duration=scene.settings.duration,
            heading=scene.story.notation.word(f"heading.{scene.heading}"),
            short=scene.settings.short,
            most_turns=abs(orbit_of(scene) or 0)
            * min(camera.pixel_width, camera.pixel_height)
            / _DEGREE_PIXELS_A_TURN,
        )
    for scene in scenes:
        scene.picture = _picture(scene, scenes, edits, theme or theme_named(scene.settings.theme))


def orbit_of(scene: "DescentScene") -> float | None:
    """The orbit in use, or None if no panel can turn."""
    turns = any(panel.turns for page in scene.layouts.values() for panel in page.panel_classes)
    return float(scene.settings.orbit or 0) if turns else None


def _lay_out(scene: "DescentScene", study: Study) -> None:
    asked = Story.of(study, scene.settings)
    found = scene.comparisons(asked)
    by_page = {"": found} if isinstance(found, Story) else found
    scene.page_stories = {page: story for page, story in by_page.items() if story}
    scene.story = next(iter(scene.page_stories.values()), asked)
    layouts = scene.layout(scene.story)
    layouts = {"": layouts} if isinstance(layouts, Layout) else layouts
    scene.layouts = {page: layout for page, layout in layouts.items() if by_page.get(page, asked)}


def _script(scene: "DescentScene", edits: Edits) -> Script:
    def own_words(text: str, page: str | None = None, run: int | None = None) -> Phrase:
        story = scene.story if page is None else scene.story_of(page).each[run or 0]
        return check_formulas(own_caption(text, story, math=edits.math))

    parts = known_parts(scene.layouts.values())
    scene.layouts, notes = without_panels(scene.layouts, edits.hide_panels)
    script = write_script(
        scene.script(scene.story),
        {page: scene.story_of(page).study for page in scene.layouts},
        lambda beat, page: caption_of(beat, scene.story_of(page)),
        parts=parts,
        caption_keys=scene.story.language.caption_keys,
        shots={page: layout.shots.keys() for page, layout in scene.layouts.items()},
        topics=TOPICS,
        captions=list(map(own_words, edits.captions)),
        edited_ids=[name for name, edit in edits.beats.items() if edit.say or edit.speech],
    )
    return edited(replace(script, notes=(*script.notes, *notes)), edits.beats, own_words)


def _picture(
    scene: "DescentScene", scenes: Sequence["DescentScene"], edits: Edits, theme: Theme
) -> PictureMobject:
    settings, camera = scene.settings, cast(Camera, scene.camera)
    orbit, pages = orbit_of(scene) or 0.0, {}
    for page, layout in scene.layouts.items():
        peers = [other.story_of(page) for other in scenes if other is not scene and page in other.layouts]
        pages[page] = (
            layout,
            Stage(
                scene.story_of(page),
                theme,
                orbit,
                layout.tour,
                peers,
                settings.heights,
                is_tall=camera.pixel_height > 1.2 * camera.pixel_width,
                shows_numbers=shows_numbers(edits.hide_panels),
                writer=ManimWriter(),
            ),
        )
    canvas = Box(0, 0, *canvas_size(camera.pixel_width, camera.pixel_height))
    captions = [cue.phrase for each in scenes for cue in each.storyboard.timeline.cues]
    with using_font_of(theme):
        picture = Picture(canvas, pages, Stage(scene.story, theme), settings, captions)
    return PictureMobject(picture, scene.storyboard.timeline, canvas, camera.frame_width)
