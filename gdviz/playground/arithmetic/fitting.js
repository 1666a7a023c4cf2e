// A loss on a model, as a landscape to descend, as in gdviz/optim/fitting.py and minima.py.
/** @import {Objective} from "./descent.js" */
/** @import {Choices, Model} from "./model.js" */
import { average, dot, largest, largestEigenvalue, moved, solveSquared, triangleOf } from "./algebra.js";
import { lossNamed } from "./losses.js";

const NEWTON_ROUNDS = 60;

/**
 * @param {Model} model @param {Choices} choices
 * @returns {Objective & {centre: number[], root: number[][]}} The centre is the minimum, or stands in for it.
 *   From there the loss rises about as |root · offset|² does.
 */
export function fitObjective(model, choices) {
  const { loss: name, huberDelta, l2 } = choices;
  const { design, target, weighing } = model;
  const loss = lossNamed(name, huberDelta);
  const rows = target.length;
  const classifies = name === "log-loss";

  /** @param {number[]} position */
  function sumOverRows(position) {
    let sum = 0;
    for (let row = 0; row < rows; row++) sum += loss.ofRow(target[row], dot(design[row], position));
    return sum;
  }

  /** @param {number[]} position */
  const penalty = (position) => l2 && l2 * weighing.reduce((sum, weight) => sum + dot(weight, position) ** 2, 0);

  /** @param {number[]} position */
  const value = (position) => loss.total(sumOverRows(position), rows) + penalty(position);

  /** In one pass over the rows. @param {number[]} position */
  function measure(position) {
    const slopes = position.map(() => 0);
    let sum = 0;
    for (let row = 0; row < rows; row++) {
      const inputs = design[row];
      const output = dot(inputs, position);
      const slope = loss.slope(target[row], output);
      sum += loss.ofRow(target[row], output);
      for (let axis = 0; axis < slopes.length; axis++) slopes[axis] += slope * inputs[axis];
    }
    const factor = loss.totalSlope(sum, rows);
    let gradient = position.map((_, axis) => factor * slopes[axis]);
    if (l2) for (const weight of weighing) gradient = moved(gradient, weight, 2 * l2 * dot(weight, position));
    return { loss: loss.total(sum, rows) + penalty(position), gradient };
  }

  /** A triangle R, of which RᵀR is the Hessian or near it. @param {number[]} position */
  function hessianRoot(position) {
    const factor = loss.totalSlope(sumOverRows(position), rows);
    const bends = design.map((inputs, row) => factor * (loss.bend?.(target[row], dot(inputs, position)) ?? 1));
    return triangleOf([
      ...design.map((inputs, row) => inputs.map((input) => input * Math.sqrt(bends[row]))),
      ...(l2 ? weighing.map((weight) => weight.map((each) => each * Math.sqrt(2 * l2))) : []),
    ]);
  }

  /** By Newton's method. It finds none if a boundary can part the classes. @param {number[]} start */
  function minimumFrom(start) {
    let position = start;
    for (let round = 0; round < NEWTON_ROUNDS; round++) {
      const outputs = design.map((inputs) => dot(inputs, position));
      if (classifies && !l2 && outputs.every((score, row) => score * (2 * target[row] - 1) > 0)) return null;
      const move = solveSquared(hessianRoot(position), measure(position).gradient);
      if (!move.every(Number.isFinite)) return null;
      const change = largest(design.map((inputs) => dot(inputs, move)));
      if (change <= 1e-10 * Math.max(largest(outputs), largest(target))) return moved(position, move, -1);
      const ceiling = value(position) * (1 + 1e-13);
      let share = 1;
      while (share > 1e-15 && !(value(moved(position, move, -share)) <= ceiling)) share /= 2;
      position = moved(position, move, -share);
    }
    return null;
  }

  const origin = design[0].map(() => 0);
  const squared = loss.isQuadratic || classifies ? null : fitObjective(model, { ...choices, loss: "mse" });
  const minimum = loss.bend && minimumFrom(squared?.centre ?? origin);
  const centre = minimum ?? squared?.centre ?? origin;
  const root = squared?.root ?? hessianRoot(centre);
  const mean = average(model.ys);
  const guess = classifies ? Math.log(mean / (1 - mean)) : mean;
  return {
    value,
    measure,
    centre,
    root,
    minima: minimum ? [{ position: minimum, isLowest: true }] : [],
    limit: loss.isQuadratic ? 2 / largestEigenvalue(root) : null,
    baseline: loss.total(rows * average(model.ys.map((y) => loss.ofRow(y, guess))), rows),
    reference: 0,
  };
}
