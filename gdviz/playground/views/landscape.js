// The loss over its parameters: a curve for one, and level curves for two. The reader drags the start here.
/** @import {Experiment} from "../experiment.js" */
/** @import {Change, Pen, View} from "./canvas.js" */
import { distance, largest } from "../arithmetic/algebra.js";
import { colorOfRun } from "../experiment.js";
import { setup } from "../setup.js";
import { say } from "../words.js";
import { Axes, rangeOf, rounded } from "./axes.js";
import { channels, drawCross, drawRun, drawText, isInside, mixed, Picture, soFar, strokeLines } from "./canvas.js";
import { gridOver, levelCurves, shade } from "./contours.js";
import { apart, listen } from "./gestures.js";

const LEVELS = 11;
const CURVE_POINTS = 200;

/** A low and a high end for each parameter, around the start and the minimum. @param {Experiment} experiment */
export function rangesFor({ problem, start }) {
  if (setup.formula) {
    const [low, high] = setup.formula.domain;
    return start.map((value, axis) => {
      const margin = 0.08 * (high[axis] - low[axis]);
      return [value < low[axis] ? value - margin : low[axis], value > high[axis] ? value + margin : high[axis]];
    });
  }
  const centre = problem.fit?.objective.centre ?? start;
  const reach = distance(start, centre) > 1e-3 * largest(centre) ? distance(start, centre) : largest(centre) || 4;
  return centre.map((value) => [value - 1.3 * reach, value + 1.3 * reach]);
}

/**
 * How far the view draws back, to show the first jumps of a run that escapes from a bowl.
 * @param {Experiment} experiment @param {number[][]} ranges
 */
function zoomFor({ problem, traces }, ranges) {
  const reaches = traces.flatMap(({ positions }) =>
    positions
      .slice(0, 4)
      .flatMap((position) =>
        ranges.map(([low, high], axis) => Math.abs(2 * position[axis] - low - high) / (high - low)),
      ),
  );
  const furthest = largest(reaches);
  return problem.objective.limit && furthest > 1 ? Math.min(Math.ceil(2.2 * furthest) / 2, 3) : 1;
}

/** @param {HTMLCanvasElement} canvas @param {Change} change @returns {View} */
export function landscapeView(canvas, change) {
  const picture = new Picture(canvas);
  /** @type {Experiment} */
  let shown;
  /** @type {Axes} */
  let axes;
  /** @type {number[][] | null} */
  let ranges = null;
  let zoom = 0;
  /** The start on the axes, which for one parameter have its loss too. @type {number[]} */
  let start;

  /** @param {number[]} place */
  function moveStart(place) {
    const { problem } = shown;
    const count = problem.symbols.length;
    const position = axes.valuesAt(place).slice(0, count);
    if (!Number.isFinite(problem.objective.value(position))) return;
    // Rounded in the data's own units, to keep the command short, but by no more than a pixel on the axes.
    const exact = problem.theta(position).slice(-count);
    for (let finer = 1; finer < 1e12; finer *= 10) {
      const round = exact.map((value) => rounded(value, (Math.abs(value) || 1) / finer));
      const isNear = problem
        .position(round)
        .every((value, axis) => Math.abs(value - position[axis]) < axes.pixel[axis]);
      if (isNear) return change(() => ({ start: round }));
    }
  }
  listen(canvas, {
    hold: (place, reach) => (apart(place, axes.place(start)) <= reach + 8 ? moveStart : null),
    tap: (place) => isInside(axes.box, place) && moveStart(place),
    nudge: ([right, down]) => moveStart(axes.place(start).map((value, axis) => value + (axis ? down : right))),
  });

  /** @param {Pen} pen */
  function paintCurve(pen) {
    const { objective, axisNames, lossName } = shown.problem;
    const [low, high] = axes.ranges[0];
    const xs = Array.from({ length: CURVE_POINTS + 1 }, (_, index) => low + ((high - low) * index) / CURVE_POINTS);
    const points = xs.map((x) => [x, objective.value([x])]);
    const heights = points.map(([, height]) => height).filter(Number.isFinite);
    // A pole would flatten all the rest.
    const sorted = heights.sort((one, other) => one - other);
    const usual = rangeOf([sorted[3] ?? 0, sorted[sorted.length - 4] ?? 1], 1);
    axes.ranges[1] = rangeOf(
      [start[1], ...sorted.filter((y) => y >= usual[0] && y <= usual[1])].filter(Number.isFinite),
      0.06,
    );
    axes.draw(pen, [axisNames[0], lossName]);
    strokeLines(pen, axes.box, [points.map(axes.place)], setup.colors.loss, 2.5);
    for (const { position } of objective.minima)
      drawCross(pen, axes.box, axes.place([position[0], objective.value(position)]));
  }

  /** @param {Pen} pen */
  function paintMap(pen) {
    const { objective, axisNames, fit } = shown.problem;
    const heights = gridOver(axes, picture.isRough ? 32 : fit ? 80 : 160).map(objective.value);
    const sorted = Float64Array.from(heights.filter(Number.isFinite)).sort();
    // The area within a ring grows with the square of its radius, so these rings are about evenly spaced.
    const levels = Array.from(
      { length: LEVELS },
      (_, index) => sorted[Math.floor(((index + 1) / (LEVELS + 0.4)) ** 2 * sorted.length)],
    );
    const ends = [sorted[0], ...levels, sorted[sorted.length - 1]];
    const [valley, rim] = [setup.colors.valley, setup.colors.rim].map((color) => [...channels(color), 255]);
    shade(pen, axes, heights, (height) => {
      const above = Math.max(
        1,
        ends.findIndex((end) => end >= height),
      );
      const within = (height - ends[above - 1]) / (ends[above] - ends[above - 1] || 1);
      return mixed(valley, rim, (0.75 * (above - 1 + within)) / (LEVELS + 1));
    });
    strokeLines(pen, axes.box, levelCurves(axes, heights, levels), setup.colors.mesh, 1, 0.45);
    axes.draw(pen, axisNames, undefined, undefined, false);
    if (Math.abs(axes.pixel[0] / axes.pixel[1] - 1) > 0.02)
      drawText(pen, say("note.two-scales"), [axes.box.right, 9], "right");
    for (const { position } of objective.minima) drawCross(pen, axes.box, axes.place(position));
  }

  return {
    title: ({ start: { length } }) => (length > 2 ? null : say(length === 1 ? "curve" : "map")),
    reframe(afresh) {
      if (!ranges) return;
      const wanted = [shown.start, shown.problem.fit?.objective.centre ?? shown.start];
      const margin = setup.formula ? 0 : 0.02;
      const holds = (/** @type {number[]} */ point) =>
        point.every((value, axis) => {
          const [low, high] = rangeOf(axes.ranges[axis], -margin);
          return value >= low && value <= high;
        });
      if (afresh || !wanted.every(holds)) ranges = null;
      zoom = afresh ? 0 : zoomFor(shown, ranges ?? rangesFor(shown));
    },
    draw(experiment, clock, isHurried) {
      shown = experiment;
      const { problem, traces } = experiment;
      const isCurve = experiment.start.length === 1;
      ranges ??= rangesFor(experiment);
      zoom ||= zoomFor(experiment, ranges);
      const [across, up = [0, 1]] = ranges.map((range) => rangeOf(range, (zoom - 1) / 2));
      start = isCurve ? [experiment.start[0], problem.objective.value(experiment.start)] : experiment.start;
      const pen = picture.begin([problem, ranges, zoom], isHurried, (backdrop) => {
        axes = new Axes(picture, across, up);
        const ratio = (across[1] - across[0]) / (up[1] - up[0]);
        if (!isCurve && ratio < 5 && ratio > 1 / 5) axes.withOneScale();
        (isCurve ? paintCurve : paintMap)(backdrop);
      });
      traces.forEach(({ positions, losses }, run) => {
        const points = isCurve ? positions.map(([x], step) => [x, losses[step]]) : positions;
        drawRun(pen, axes.box, soFar(points, clock).map(axes.place), run);
      });
      const [x, y] = axes.place(start);
      if (!isInside(axes.box, [x, y])) return;
      pen.beginPath();
      pen.arc(x, y, 12, 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: traces.length > 1 ? setup.colors.text : colorOfRun(0), lineWidth: 2 });
      pen.stroke();
      // The name stands away from the first step, where there is room.
      const isLeft = x < (axes.box.left + axes.box.right) / 2;
      const goesUp = !isCurve && (traces[0].positions[1]?.[1] ?? 0) > start[1] && y < axes.box.bottom - 26;
      const below = goesUp || y < axes.box.top + 30 ? 16 : -16;
      drawText(
        pen,
        say("label.start"),
        [x + (isLeft ? 11 : -11), y + below],
        isLeft ? "left" : "right",
        setup.colors.text,
      );
    },
  };
}
