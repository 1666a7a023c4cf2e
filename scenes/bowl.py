from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    Layout,
    Line,
    LossBowl,
    Prediction,
    Script,
    Story,
    Terrain,
    Working,
    cards,
    one_of,
    row,
)


class Bowl(DescentScene):
    """The path of two parameters down the loss surface, from the side and then from above."""

    defaults = {"data": "plane"}
    parameters = (2,)
    compares = ("optimizer", "eta", "batch_size", "schedule", "start")
    models = ("linear", "logistic", "penalized")
    heading = Line("Gradient descent on the loss surface", name="heading.bowl")

    def layout(self, story: Story) -> Layout:
        surface = LossBowl if story.framing.is_a_bowl else Terrain
        return Layout({"alone": surface, "rule": row(surface, Working, widths=(5, 3))}, below=[cards.legend])

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield one_of(
            Line(
                "This surface is the [loss:loss]: a height for each point {theta}.",
                speech="Our loss depends on two numbers. "
                "<landscape> It gives a height to each pair, and that makes this surface.",
                name="function-surface",
                when=lambda facts: not facts.has_data,
            ),
            Line(
                "Each pair of parameters has a [loss:loss]: its misfit, plus a [penalty:penalty] for size.",
                speech="Our model has two parameters. "
                "The loss of each pair says how badly it fits, and adds a penalty for large weights. "
                "<landscape> Draw the loss as a height, and you get this surface.",
                name="landscape-penalized",
                when=lambda facts: facts.is_penalized,
            ),
            Line(
                "Each pair of parameters has a [loss:loss]: how far its predictions miss.",
                speech="Our model has two parameters. Each pair of values has a loss, which says how far "
                "its predictions of {target} are from the truth. <landscape> Draw the loss as a "
                "height, and you get this surface.",
                name="landscape-bowl",
            ),
            topic="landscape",
        )
        yield Beat(page="", reveal={"loss-axes"}, camera=CameraMove(turn=-14), seconds=0.5)
        yield Beat(reveal={"landscape"}, seconds=1.6)
        yield Beat(camera=CameraMove(turn=0), seconds=1.8)
        if story.says(story.convex):
            yield Beat(story.convex, id="convex", numbered=False)
        yield one_of(
            Line(
                "Level curves on the floor join points of equal [loss:loss].",
                speech="On the floor we draw level curves, as on a map. "
                "Each one joins points that have the same loss.",
                name="contours",
                when=story.framing.is_a_bowl,
            ),
            Line(
                "From above, each level curve joins points of equal [loss:loss].",
                speech="Seen from above, the surface is a map. "
                "Each level curve joins points that have the same loss.",
                name="from-above",
            ),
        )
        yield Beat(reveal={"contours"}, seconds=1.5)
        yield Beat(story.start, reveal={"ball", "model", "loss", "loss-value"})
        yield Beat(reveal={"minimum"})
        yield Beat(story.downhill, reveal={"downhill", "slope"})
        if story.steps:
            yield Beat(story.rule, shot="rule", hide={"slope"})
            yield Beat(reveal={"rule"})
            yield Beat(reveal={"worked"}, seconds=1.4)
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.3)
        flickering = {"downhill"} if story.framing.any_jumps else set()
        yield Beat(story.habit, shot="alone", reveal={"step-count"}, hide={"worked", *flickering})
        yield Beat(to_step=story.framing.on_the_floor, seconds=3)
        yield Line(
            "Now from straight above, over the level curves.",
            speech="Now let's look from straight above, where the level curves make a map.",
            name="overhead",
        )
        yield Beat(camera=CameraMove(rise=1), seconds=2.6, numbered=False)
        yield Beat(reveal={"position"}, hide={"downhill"}, seconds=0.5)
        if story.framing.on_the_floor < (stretch := story.framing.home_stretch or story.steps):
            yield Beat(to_step=stretch, seconds=2.2)
        if story.framing.home_stretch:
            yield Line(
                "Close in, to see the last steps.",
                speech="Let's move closer, to see the last steps.",
                name="close-in",
            )
            yield Beat(camera=CameraMove(show="end"), seconds=1.4, numbered=False)
            yield Beat(to_step=story.steps, seconds=2.2)
        yield from story.conclusion()
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        yield Line(
            "Height is error. How does a model find the bottom?",
            speech="Each place here is one setting of a model, and its height is how wrong that setting is. "
            "How does the model find the bottom?",
            name="short-bowl",
        )
        yield Beat(reveal={"loss-axes", "landscape"}, seconds=1.6)
        yield Beat(reveal={"contours", "minimum", "ball", "model", "loss", "loss-value"})
        yield Beat(story.step_by_step, reveal={"downhill"})
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(story.habit, to_step=story.steps, hide={"downhill"}, seconds=4)
        yield from story.conclusion()
