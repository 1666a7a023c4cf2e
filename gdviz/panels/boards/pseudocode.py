"""The loop of gradient descent as pseudocode."""

from gdviz.graphics.geometry import ramp
from gdviz.narration import equations
from gdviz.panels.boards.board import Board, BoardLine
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class Pseudocode(Board):
    """The loop. While the steps are slow, the line that is running is lit."""

    parts = ("code",)
    largest = 48
    least_size = (560, 300)

    def lines(self) -> list[BoardLine]:
        notation, trace = self.notation, self.run.trace
        eta = (
            self.notation.rate
            if not trace.has_constant_eta or not self.run.is_plain
            else (*notation.eta, *plain(" ×"))
        )
        updates = equations.rule_lines(notation, eta, as_code=True) or [notation.trait("optimizer")]
        return [
            BoardLine("code", (*notation.theta(), *plain(" ← "), *notation.point(trace.position[0]))),
            BoardLine("code", notation.word("label.repeat", steps=notation.count(trace.steps))),
            BoardLine("code", notation.word("label.gradient-at", g=self.notation.gradient()), indent=1),
            *(BoardLine("code", update, indent=1) for update in updates),
            BoardLine("code", notation.word("label.return")),
        ]

    def lit(self, state: TrackedState) -> float:
        view, last = self.stage.run_views[0], len(self._lines) - 1
        step, steps = view.step(state), self.run.trace.steps
        # It goes to the gradient as the arrow appears, and to the update while the ball moves.
        line = 2 * (1.0 if step else view.shown(state, "downhill"))
        line += (last - 3) * state.ask(lambda frame_state: frame_state.flight)
        line += (1 - line) * ramp(step, 3, 3.5)
        return line + (last - line) * ramp(step, steps - min(steps / 8, 12), steps) if steps else 0.0
