// The data and the model: a curve for one feature; for two, a plane or a field of probability.
/** @import {Experiment} from "../experiment.js" */
/** @import {Fit, Row} from "../problem.js" */
/** @import {Box, Change, Pen, View} from "./canvas.js" */
import { dot, transposed } from "../arithmetic/algebra.js";
import { sigmoid } from "../arithmetic/losses.js";
import { colorOfRun } from "../experiment.js";
import { setup } from "../setup.js";
import { say } from "../words.js";
import { Axes, rangeOf, rounded } from "./axes.js";
import { Camera } from "./camera.js";
import { channels, drawDots, isInside, Picture, soFar, strokeLines } from "./canvas.js";
import { gridOver, levelCurves, shade } from "./contours.js";
import { apart, listen } from "./gestures.js";

const [FIT_POINTS, FIELD_SIDE, SHEET_LINES, MOST_RESIDUALS] = [160, 56, 8, 300];

/** @param {Pen} pen @param {Box} box @param {Fit} fit @param {(values: number[]) => number[]} place */
function drawRows(pen, box, { rows, classifies }, place) {
  const radius = rows.length > 300 ? 2 : rows.length > 40 ? 3 : 5;
  for (const isHeldOut of [false, true]) {
    for (const kind of classifies ? [0, 1] : [0]) {
      const own = rows.filter((row) => row.isHeldOut === isHeldOut && (!classifies || row.values.at(-1) === kind));
      const points = own.map((row) => place(row.values)).filter((point) => isInside(box, point));
      const color = setup.colors[kind ? "positive" : isHeldOut && !classifies ? "held-out" : "data"];
      const shape = kind ? 3 : 0;
      if (isHeldOut) drawDots(pen, points, radius - 0.5, setup.colors.background, shape, color);
      else drawDots(pen, points, radius, color, shape);
    }
  }
}

/**
 * @param {HTMLCanvasElement} canvas @param {Change} change @param {() => void} redraw
 * @param {() => string} tool What a tap does: "remove", or the class of the point that it adds.
 * @returns {View}
 */
export function fitView(canvas, change, redraw, tool) {
  const picture = new Picture(canvas);
  const camera = new Camera(picture, 0.5, 0.35);
  /** @type {Experiment} */
  let shown;
  /** @type {Fit} */
  let fit;
  /** @type {Axes} */
  let axes;
  /** @type {number[][] | null} */
  let ranges = null;
  /** Where the model is drawn, and its inputs there. @type {{xs: number[][], inputs: number[][]}} */
  let samples;
  /** The number of the row that the keyboard moves. @type {number | null} */
  let chosen = null;

  const isSolid = () => fit.names.length === 3 && !fit.classifies;
  /** @param {number[]} values */
  const place = (values) => (isSolid() ? camera.place(values) : axes.place(values));

  /** @param {number[]} at @param {number} reach */
  function rowNear(at, reach) {
    const gaps = fit.rows.map((row) => apart(at, place(row.values)));
    const nearest = gaps.indexOf(Math.min(...gaps));
    return gaps[nearest] <= reach ? fit.rows[nearest] : null;
  }

  /** @param {number | null} number None adds a row. @param {number[]} values None removes it. */
  function edit(number, values) {
    change(({ pasted, edits }) => {
      const count = (pasted ?? setup.data?.table)?.rows.length ?? 0;
      chosen = number ?? Math.max(count - 1, ...Object.keys(edits).map(Number)) + 1;
      return { edits: { ...edits, [chosen]: values } };
    });
  }

  /** A row keeps its class, and in space its depth. @param {number | null} number @param {number[]} before @param {number[]} at */
  function put(number, before, at) {
    const values = isSolid() ? camera.valuesAt(at, before) : axes.valuesAt(at);
    const round = values.map((value, axis) =>
      rounded(value, ((ranges?.[axis][1] ?? 1) - (ranges?.[axis][0] ?? 0)) / 300),
    );
    edit(number, fit.classifies ? [...round.slice(0, before.length - 1), before[before.length - 1]] : round);
  }

  /** @param {number[]} at */
  function add(at) {
    const middle = (ranges ?? []).map(([low, high]) => (low + high) / 2);
    const kind = fit.names.length === 2 ? Number(axes.valuesAt(at)[1] > 0.5) : Number(tool());
    put(null, fit.classifies ? [...middle.slice(0, -1), kind] : middle, at);
  }

  /** @param {number[]} shift */
  function turn(shift) {
    if (!isSolid()) return;
    camera.turn(shift);
    redraw();
  }

  const chosenRow = () => fit.rows.find((row) => row.number === chosen);
  listen(canvas, {
    hold(at, reach) {
      const row = rowNear(at, reach);
      return row && ((to) => put(row.number, row.values, to));
    },
    tap(at, reach) {
      const row = rowNear(at, tool() === "remove" ? reach : 6);
      if (tool() === "remove") return row && edit(row.number, []);
      if (!row && (isSolid() || isInside(axes.box, at))) add(at);
    },
    turn,
    nudge(shift) {
      const row = chosenRow();
      if (row)
        put(
          row.number,
          row.values,
          shift.map((pixels, axis) => pixels + place(row.values)[axis]),
        );
      else turn(shift);
    },
  });
  canvas.addEventListener("keydown", (event) => {
    const row = chosenRow();
    const index = row ? fit.rows.indexOf(row) : -1;
    if (event.key === "PageDown") chosen = fit.rows[(index + 1) % fit.rows.length].number;
    else if (event.key === "PageUp") chosen = /** @type {Row} */ (fit.rows.at(Math.max(index, 0) - 1)).number;
    else if (event.key === "Escape") chosen = null;
    else if (event.key === "Enter") add([picture.width / 2, picture.height / 2]);
    else if (row && ["Delete", "Backspace"].includes(event.key)) edit(row.number, []);
    else return;
    event.preventDefault();
    redraw();
  });
  canvas.addEventListener("blur", redraw);

  /** @param {Pen} pen @param {number[][]} sides */
  function paintAxes(pen, sides) {
    /** @param {number} axis @param {number} count */
    const along = (axis, count) =>
      Array.from(
        { length: count + 1 },
        (_, index) => sides[axis][0] + ((sides[axis][1] - sides[axis][0]) * index) / count,
      );
    axes = new Axes(picture, sides[0], sides[1]);
    let xs = along(0, FIT_POINTS).map((x) => [x]);
    if (isSolid()) {
      camera.frame(sides);
      camera.drawAxes(pen, fit.names);
      xs = along(1, SHEET_LINES).flatMap((y) => along(0, SHEET_LINES).map((x) => [x, y]));
    } else {
      axes.draw(pen, fit.names);
      if (fit.names.length === 3) xs = gridOver(axes, picture.isRough ? FIELD_SIDE / 2 : FIELD_SIDE);
    }
    samples = { xs, inputs: xs.map(fit.model.inputs) };
  }

  /** @param {Pen} pen @param {Box} box @param {number[]} position @param {number} run */
  function drawModel(pen, box, position, run) {
    const color = colorOfRun(run);
    const isAlone = shown.traces.length === 1;
    const outputs = samples.inputs.map((inputs) => fit.model.level + dot(inputs, position));
    if (fit.classifies && fit.names.length === 3) {
      const [no, yes] = [setup.colors.data, setup.colors.positive].map(channels);
      if (isAlone)
        shade(pen, axes, outputs, (score) => [...(score > 0 ? yes : no), 150 * Math.abs(sigmoid(score) - 0.5)]);
      return strokeLines(pen, box, levelCurves(axes, outputs, [0]), color, 2.5);
    }
    if (isAlone && !fit.classifies && fit.rows.length <= MOST_RESIDUALS) {
      const ends = fit.rows
        .filter((row) => !row.isHeldOut)
        .map(({ values }, row) => {
          const predicted = fit.model.level + dot(fit.model.design[row], position);
          return [values, [...values.slice(0, -1), predicted]].map(place);
        });
      strokeLines(pen, box, ends, setup.colors.residual, fit.rows.length > 40 ? 1 : 1.5, 0.8);
    }
    const points = samples.xs.map((x, index) =>
      place([...x, fit.classifies ? sigmoid(outputs[index]) : outputs[index]]),
    );
    if (!isSolid()) return strokeLines(pen, box, [points], color, 2.5);
    const side = SHEET_LINES + 1;
    const rows = Array.from({ length: side }, (_, row) => points.slice(row * side, (row + 1) * side));
    const columns = rows.map((_, column) => rows.map((row) => row[column]));
    if (isAlone) strokeLines(pen, box, [...rows, ...columns], color, 1, 0.5);
    strokeLines(pen, box, [rows[0], rows[SHEET_LINES], columns[0], columns[SHEET_LINES]], color, 2);
  }

  return {
    title: ({ problem }) => problem.fit && say("fit"),
    reframe(afresh) {
      const isAtTheEdge = (/** @type {number} */ value, /** @type {number} */ axis) => {
        const [low, high] = rangeOf(ranges?.[axis] ?? [0], -0.02);
        return value < low || value > high;
      };
      if (afresh || fit?.rows.some((row) => row.values.some(isAtTheEdge))) ranges = null;
    },
    draw(experiment, clock, isHurried) {
      shown = experiment;
      fit = /** @type {Fit} */ (experiment.problem.fit);
      // A fit with no intercept passes through the origin, which is then worth seeing.
      const origin = fit.choices.intercept === "none" && !isSolid() && !fit.classifies ? [0] : [];
      const margin = fit.rows.length < 10 ? 0.25 : 0.1;
      ranges ??= transposed(fit.rows.map((row) => row.values)).map((column) => rangeOf([...column, ...origin], margin));
      const sides = ranges;
      const pen = picture.begin([fit, sides, camera.azimuth, camera.elevation], isHurried, (backdrop) =>
        paintAxes(backdrop, sides),
      );
      const box = isSolid() ? camera.box : axes.box;
      experiment.traces.forEach(({ positions }, run) => {
        const position = soFar(positions, clock).at(-1);
        if (position) drawModel(pen, box, position, run);
      });
      drawRows(pen, box, fit, place);
      const edited = fit.rows.filter((row) => row.number in experiment.state.edits).map((row) => place(row.values));
      drawDots(
        pen,
        edited.filter((point) => isInside(box, point)),
        9,
        "#0000",
        0,
        setup.colors.muted,
      );
      const row = chosenRow();
      if (row && canvas.matches(":focus-visible")) drawDots(pen, [place(row.values)], 7, "#0000", 0, setup.colors.text);
    },
  };
}
