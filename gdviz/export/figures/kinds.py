"""The kinds of figure, and which one shows a scene's idea."""

from gdviz.config.catalog import SceneInfo
from gdviz.export.figures import fits, histories, landscapes, models, passes
from gdviz.narration.story import Story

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
    "weights": models.weights,
    "passes": passes.passes,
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
