"""Boards that derive, for one parameter, the derivative and the limit on η."""

from dataclasses import replace

from gdviz.narration import equations
from gdviz.narration.story import Story
from gdviz.panels.boards.board import Board, BoardLine
from gdviz.phrases import Phrase, formula, plain, tinted

_EQUALS = plain(" = ")


class Nudging(Board):
    """The loss before and after a nudge, their difference for each unit, and the derivative's formula."""

    parts = ("line-before", "line-after", "line-rate", "line-formula")
    parameters = (1,)
    least_size = (640, 420)
    minds_its_shape = False
    largest = 46

    @staticmethod
    def numbers(story: Story) -> dict[str, Phrase]:
        """For lines to quote: the {nudge}, the size of the {change} in the loss, and the {rate}."""
        nudge, number = story.facts.nudge, story.notation.rough
        return {
            "nudge": number(nudge.size, "parameter"),
            "change": number(abs(nudge.change), "loss", 3),
            "rate": number(nudge.rate, "gradient", 3),
        }

    def lines(self) -> list[BoardLine]:
        notation, story = self.notation, self.stage.story.each[self.stage.run_views[0].index]
        nudge, word = story.facts.nudge, notation.word
        show, name = (
            replace(notation.format_around(abs(nudge.change), 3), never_zero=True),
            notation.symbol_or_name(self.run.trace.loss_name),
        )

        def loss_at(theta: float, loss: float) -> Phrase:
            where = (*notation.theta(), *_EQUALS, *notation.number(theta, "parameter", 9))
            return (*where, *plain(":   "), *name, *_EQUALS, *plain(show(loss)))

        numbers = self.numbers(story)
        rate = (
            *plain(show(nudge.change), "loss"),
            *plain(" / "),
            *numbers["nudge"],
            *plain(" ≈ "),
            *numbers["rate"],
        )
        lines = [
            BoardLine("line-before", loss_at(nudge.start, nudge.losses[0])),
            BoardLine("line-after", loss_at(nudge.start + nudge.size, nudge.losses[1])),
            BoardLine("line-rate", rate, word("label.rate")),
        ]
        if story.has_data:
            factor = () if self.run.coordinates.held == "slope" else equations.feature_symbol(notation, "")
            exact = (*plain(" ≈ "), *notation.rough(float(self.run.slope(0)[0]), "gradient"))
            written = equations.derivative_of_the_loss(notation, factor)
            lines.append(BoardLine("line-formula", (*written, *exact), word("label.by-formula")))
        return lines


class StepFactor(Board):
    """Why η has a limit on a parabola: a step multiplies the distance to the minimum by one factor."""

    parts = ("line-derivative", "line-factor")
    parameters = (1,)
    least_size = (640, 380)
    minds_its_shape = False
    largest = 48

    @staticmethod
    def numbers(story: Story) -> dict[str, Phrase]:
        """For lines to quote: the sharpest {curvature}, and the {factor} at this η."""
        curvatures = story.run.objective.curvatures
        curvature = 0.0 if curvatures is None else float(curvatures[0])
        factor = round(1 - story.run.eta * curvature, 9)
        return {
            "curvature": story.notation.rough(curvature, digits=4),
            "factor": story.notation.number(factor, digits=3 if abs(factor + 1) > 0.01 else 7),
        }

    def lines(self) -> list[BoardLine]:
        notation, word = self.notation, self.notation.word
        numbers, distance = self.numbers(self.stage.story), formula("d")
        times, curvature = plain(" × "), numbers["curvature"]
        derivative = (*tinted(word("label.slope"), "gradient"), *_EQUALS, *curvature, *times, *distance)
        after = (*distance, *plain(" − "), *notation.rate, *times, *curvature, *times, *distance)
        factored = (*plain("(1 − "), *notation.eta, *times, *curvature, *plain(")"), *times, *distance)
        return [
            BoardLine("line-derivative", derivative, word("label.distance", d=distance)),
            BoardLine("line-factor", after, word("label.after-a-step")),
            BoardLine("line-factor", (*plain("= "), *factored)),
            BoardLine("line-factor", (*plain("= "), *numbers["factor"], *times, *distance)),
        ]
