"""The kinds of figure, and which one shows a scene's idea."""

from gdviz.config.catalog import SceneInfo
from gdviz.export.figures import classes, fits, histories, landscapes, models, passes, slices
from gdviz.export.figures.sheet import Sheet
from gdviz.narration.story import Story


def _weights(sheet: Sheet) -> None:
    data = sheet.story.run.problem.data
    (classes.weight_images if data and data.image_side else models.weights)(sheet)


KINDS = {
    "loss": histories.loss_by_step,
    "batch-loss": histories.batch_losses,
    "parabola": landscapes.parabola,
    "tangents": landscapes.tangents,
    "path": landscapes.path,
    "gradient": landscapes.gradient,
    "fit": fits.fit,
    "candidates": fits.candidates,
    "path-and-fit": fits.path_and_fit,
    "weights": _weights,
    "passes": passes.passes,
    "confusion": classes.confusion,
    "slice": slices.path_over_a_slice,
}
STILL_KINDS = ("candidates", "tangents", "gradient", "passes")
"""They show no descent."""


def usual_kind(story: Story, scene: SceneInfo) -> str:
    if story.facts.losses_differ and scene.figure != "candidates":
        return "fit" if story.facts.features == 1 else "loss"
    if scene.figure:
        return (
            "weights" if scene.is_about("l2") and not story.framing.has_a_picture_of_the_fit else scene.figure
        )
    if not story.facts.has_one_loss or story.run.trace.degree > 1:
        return "loss"
    return landscapes.BY_DIMENSIONS.get(story.run.coordinates.dimensions, "loss")
