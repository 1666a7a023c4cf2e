// The columns that a linear model weighs, in the form that is descended, as in gdviz/optim/basis.py.
import { average, dot, multiplied, solveUpper, transposed, triangleOf } from "./algebra.js";

/**
 * @typedef {object} Basis
 * @property {(x: number[]) => number[]} columns Of one row.
 * @property {(weights: number[]) => number[]} slopes What the columns' weights come to in the data's units.
 * @property {(slopes: number[]) => number[]} weights The other way round.
 * @property {number[]} shift What is taken off each term.
 * @property {number[]} [spread] What each is then divided by, unless they are mixed.
 */

/** Each term's power of each of one or two features. @param {number} degree @param {number} features */
export function powersUpTo(degree, features) {
  const powers = [];
  for (let total = 1; total <= degree; total++) {
    if (features === 1) powers.push([total]);
    else for (let second = 0; second <= total; second++) powers.push([total - second, second]);
  }
  return powers;
}

/**
 * The terms as they are, or moved to a mean of zero, and perhaps divided by their spread.
 * @param {number[][]} xs @param {number[][]} powers @param {boolean} isCentred @param {boolean} isStandardized
 * @returns {Basis & {spread: number[]}}
 */
export function plainBasis(xs, powers, isCentred, isStandardized) {
  /** @param {number[]} x */
  const termsOf = (x) => powers.map((term) => term.reduce((product, power, axis) => product * x[axis] ** power, 1));
  const terms = transposed(xs.map(termsOf));
  const shift = terms.map((term) => (isCentred ? average(term) : 0));
  const spread = terms.map((term, index) =>
    isStandardized ? Math.sqrt(average(term.map((value) => (value - shift[index]) ** 2))) || 1 : 1,
  );
  return {
    shift,
    spread,
    columns: (x) => termsOf(x).map((value, index) => (value - shift[index]) / spread[index]),
    slopes: (weights) => weights.map((weight, index) => weight / spread[index]),
    weights: (slopes) => slopes.map((slope, index) => slope * spread[index]),
  };
}

/**
 * Powers of standardized features, which lose no digits even where x is a year.
 * @param {number[][]} xs @param {number[][]} powers @param {boolean} isCentred
 */
export function standardPowers(xs, powers, isCentred) {
  const features = plainBasis(xs, powersUpTo(1, xs[0].length), isCentred, true);
  const terms = plainBasis(xs.map(features.columns), powers, isCentred, false);
  /** @param {number[]} x */
  const columns = (x) => terms.columns(features.columns(x));
  return { features, columns };
}

/**
 * Mixtures of the terms that are uncorrelated on these rows.
 * @param {number[][]} xs @param {number[][]} powers @param {boolean} isCentred
 * @param {number} ridge The factor by which a penalty on each slope adds to the curvature, or 0.
 * @returns {Basis}
 */
export function orthogonalBasis(xs, powers, isCentred, ridge) {
  const { features, columns } = standardPowers(xs, powers, isCentred);
  // By the binomial theorem, how much of each term of x is in each term of the standardized features.
  const expansion = powers.map((inner) =>
    powers.map((outer) =>
      outer.reduce((product, power, axis) => {
        const rest = (-features.shift[axis]) ** Math.max(power - inner[axis], 0);
        return (product * binomial(power, inner[axis]) * rest) / features.spread[axis] ** power;
      }, 1),
    ),
  );
  const triangle = triangleOf([
    ...xs.map((x) => columns(x).map((value) => value / Math.sqrt(xs.length))),
    ...(ridge ? expansion.map((row) => row.map((value) => ridge * value)) : []),
  ]);
  const mixtures = powers.map((term, index) => {
    const size = ridge ? 1 : Math.max(1 / term.reduce((degree, power) => degree + power), 0.1);
    return solveUpper(
      triangle,
      powers.map((_, other) => (other === index ? size : 0)),
    );
  });
  const toSlopes = multiplied(expansion, transposed(mixtures));
  return {
    shift: plainBasis(xs, powers, isCentred, false).shift,
    columns(x) {
      const terms = columns(x);
      return mixtures.map((mixture) => dot(mixture, terms));
    },
    slopes: (weights) => toSlopes.map((row) => dot(row, weights)),
    weights: (slopes) => solveUpper(toSlopes, slopes),
  };
}

/** @param {number} total @param {number} chosen @returns {number} */
function binomial(total, chosen) {
  return chosen ? (binomial(total, chosen - 1) * (total - chosen + 1)) / chosen : 1;
}
