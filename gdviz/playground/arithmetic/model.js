// A linear or logistic model of some rows, as in gdviz/optim/model.py. A position is the point that descent
// moves; θ is the same model in the data's own units, the intercept first.
import { average, dot, transposed, triangleOf } from "./algebra.js";
import { orthogonalBasis, plainBasis, powersUpTo, standardPowers } from "./basis.js";

/**
 * @typedef {object} Choices
 * @property {string} intercept "learn", "center" or "none".
 * @property {string} scale "none", "standard" or "orthogonal".
 * @property {number} degree
 * @property {string} loss
 * @property {number} huberDelta
 * @property {number} l2
 * @typedef {ReturnType<typeof linearModel>} Model
 */

/** @param {number[][]} rows Each has its features, and then y. @param {Choices} choices */
export function linearModel(rows, { intercept, scale, degree, loss, l2 }) {
  const xs = rows.map((row) => row.slice(0, -1));
  const ys = rows.map((row) => row[row.length - 1]);
  const powers = powersUpTo(degree, xs[0].length);
  const learns = intercept === "learn";
  const isCentred = intercept === "center" || (learns && scale !== "none");
  const bend = { sse: rows.length, "log-loss": 0.06, "half-mse": 0.5 }[loss] ?? 1;
  const basis =
    scale === "orthogonal"
      ? orthogonalBasis(xs, powers, isCentred, Math.sqrt(l2 / bend))
      : plainBasis(xs, powers, isCentred, scale === "standard");
  const level = intercept === "center" ? average(ys) : 0;
  const first = learns ? 1 : 0;
  /** @param {number[]} x */
  const inputs = (x) => (learns ? [1, ...basis.columns(x)] : basis.columns(x));
  const design = xs.map(inputs);
  const axes = design[0].map((_, axis) => design[0].map((_, other) => Number(axis === other)).slice(first));
  return {
    ys,
    level,
    basis,
    design,
    inputs,
    target: ys.map((y) => y - level),
    /** It turns a position into the weights that a penalty counts. */
    weighing: transposed(scale === "orthogonal" ? axes.map(basis.slopes) : axes),
    /** @param {number[]} position */
    theta(position) {
      const slopes = basis.slopes(position.slice(first));
      return intercept === "none" ? slopes : [(learns ? position[0] : level) - dot(slopes, basis.shift), ...slopes];
    },
    /** @param {number[]} start The descended parameters, in the data's own units. */
    position(start) {
      const slopes = start.slice(first);
      return [...(learns ? [start[0] + dot(slopes, basis.shift)] : []), ...basis.weights(slopes)];
    },
  };
}

/** Whether no term repeats the others. @param {number[][]} rows @param {Choices} choices */
export function hasOneBestFit(rows, { degree, intercept }) {
  const xs = rows.map((row) => row.slice(0, -1));
  const terms = xs.map(standardPowers(xs, powersUpTo(degree, xs[0].length), intercept !== "none").columns);
  const triangle = triangleOf(terms);
  return transposed(terms).every((term, index) => triangle[index][index] > 1e-9 * Math.sqrt(dot(term, term)));
}
