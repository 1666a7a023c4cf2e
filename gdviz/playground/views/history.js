// The loss by step.
/** @import {Experiment} from "../experiment.js" */
/** @import {Change, View} from "./canvas.js" */
import { colorOfRun } from "../experiment.js";
import { heldOutLoss } from "../problem.js";
import { setup } from "../setup.js";
import { brief, say } from "../words.js";
import { Axes, rangeOf, ticksIn } from "./axes.js";
import { drawRun, drawText, isInside, Picture, soFar, strokeLines } from "./canvas.js";
import { listen } from "./gestures.js";

/**
 * The lowest and the highest loss on the chart. One run of several may leave it, so that it does not flatten the rest.
 * @param {number[][]} series @param {Experiment} experiment
 */
function extentOf(series, { traces, problem }) {
  const first = traces[0].losses[0] ?? 1;
  const lows = series.map((losses) => losses.reduce((low, loss) => Math.min(low, loss), first));
  const highs = series.map((losses) => losses.reduce((high, loss) => Math.max(high, loss), first));
  const reach = 30 * Math.max(Math.abs(first), problem.objective.baseline);
  const least = Math.max(Math.min(...lows), Math.max(...lows) - reach);
  const most = Math.min(Math.max(...highs), Math.min(...highs) + reach, 1e300);
  // Eight powers of ten are enough to show that a loss has vanished.
  return [least >= 0 && first > 0 ? Math.max(least, 1e-8 * first) : least, most];
}

/** @param {HTMLCanvasElement} canvas @param {Change} change @returns {View} */
export function historyView(canvas, change) {
  const picture = new Picture(canvas);
  /** @type {Axes} */
  let axes;
  /** The points of each run, and then of the held-out rows. @type {number[][][][]} */
  let curves;
  let steps = 0;
  /** Most of a long run happens in its first steps, so they are spread out. */
  const isLong = () => steps > 300;
  /** @param {number} step */
  const placeOf = (step) => (isLong() ? Math.log1p(step) : step);
  listen(canvas, {
    hold: () => null,
    tap(place) {
      const [across] = axes.valuesAt(place);
      if (isInside(axes.box, place))
        change(() => ({ step: Math.min(Math.round(isLong() ? Math.expm1(across) : across), steps) }));
    },
  });

  return {
    title: ({ problem }) => say("label.by-step", { name: problem.lossName }),
    draw(experiment, clock, isHurried) {
      const { traces, problem, state } = experiment;
      steps = state.steps;
      const pen = picture.begin([problem, state.steps, traces.length, ...traces], isHurried, (backdrop) => {
        const heldOut = problem.fit && heldOutLoss(problem.fit);
        const series = [
          traces.map(({ losses }) => losses),
          heldOut ? traces.map(({ positions }) => positions.map(heldOut)) : [],
        ];
        const [least, most] = extentOf(series.flat(), experiment);
        const isLog = least > 0 && most > 30 * least;
        /** @param {number} loss */
        const heightOf = (loss) => (isLog ? Math.log10(Math.max(loss, 1e-30 * least)) : loss);
        axes = new Axes(picture, [0, placeOf(Math.max(steps, 1))], rangeOf([heightOf(least), heightOf(most)], 0.06));
        const decades = [1, 10, 100, 1000, 10000].filter((at) => at <= steps);
        const across = isLong()
          ? decades.map((at) => ({ value: placeOf(at), text: brief(at) }))
          : ticksIn(axes.ranges[0], Math.max(1, 56 * axes.pixel[0]));
        const stepName = isLong() ? say("label.log-scale", { name: say("label.step") }) : say("label.step");
        const powers = ticksIn(axes.ranges[1], Math.max(1, 30 * axes.pixel[1]));
        const up = isLog ? powers.map(({ value }) => ({ value, text: brief(10 ** value) })) : undefined;
        const name = isLog ? say("label.log-scale", { name: problem.lossName }) : problem.lossName;
        axes.draw(backdrop, [stepName, name], across, up);
        curves = series.map((runs) =>
          runs.map((losses) => losses.map((loss, at) => axes.place([placeOf(at), heightOf(loss)]))),
        );
        if (curves[1].length)
          drawText(backdrop, `- - ${say("label.held-out")}`, [axes.box.right, 9], "right", setup.colors["held-out"]);
      });
      const [training, heldOut] = curves;
      pen.setLineDash([4, 5]);
      heldOut.forEach((points, run) => {
        const color = heldOut.length > 1 ? colorOfRun(run) : setup.colors["held-out"];
        strokeLines(pen, axes.box, [soFar(points, clock)], color, 2);
      });
      pen.setLineDash([]);
      training.forEach((points, run) => {
        drawRun(pen, axes.box, soFar(points, clock), run, steps <= 40);
      });
    },
  };
}
