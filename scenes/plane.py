from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    PlaneEdgeOn,
    Prediction,
    Story,
    cards,
    row,
)


class Plane(DescentScene):
    """A plane that tilts into the data, from two angles. With one feature, a line. Then a prediction."""

    defaults = {"data": "plane"}
    features = (1, 2)
    needs_data = True
    compares = ("optimizer", "eta", "batch_size", "schedule", "start")
    models = ("linear", "penalized")
    heading = "fit"
    predicts = True

    def layout(self, story: Story) -> Layout:
        if story.shape == "line":
            shots = {"fit": FittedLine, "both": FittedLine}
            return Layout(shots, below=[cards.legend])
        return Layout({"fit": FittedPlane, "both": row(FittedPlane, PlaneEdgeOn)}, below=[cards.legend])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say=f"question-{story.shape}", reveal={"data"}, camera=CameraMove(turn=-14), seconds=1.2)
        if story.shape == "plane":
            yield Beat(camera=CameraMove(turn=0), seconds=1.6)
            yield Beat(say="edge-on", shot="both")
            yield Beat(reveal={"edge-on"}, seconds=2.5)
        yield Beat(say=story.guess, reveal={"wide", "model", "equation"})
        yield Beat(reveal={"residuals", "loss", "score"})
        yield Beat(say=story.plainly("rule-fit") if story.steps else None, seconds=0.8)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(say=story.fitting, to_step=story.steps)
        yield from story.conclusion(hide={"wide"} if story.ends_near_the_data else set())
        yield from Prediction(story).beats(shot="fit")
