// A formula and its derivatives arrive as a list of operations, each of which names earlier results by their
// places in the list. Nothing in it is run as code.
/** @import {Objective} from "./descent.js" */

/**
 * @typedef {object} Program
 * @property {[string, ...number[]][]} operations A number has its value, and a variable its axis.
 * @property {number[]} results The places of the height, and then of the slope along each axis.
 */

/** @type {Record<string, (first: number, second: number) => number>} */
export const OPERATIONS = {
  "+": (first, second) => first + second,
  "-": (first, second) => first - second,
  "*": (first, second) => first * second,
  "/": (first, second) => first / second,
  "^": (first, second) => first ** second,
  negative: (first) => -first,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  arcsin: Math.asin,
  arccos: Math.acos,
  arctan: Math.atan,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  exp: Math.exp,
  ln: Math.log,
  log10: Math.log10,
  log2: Math.log2,
  sqrt: Math.sqrt,
  abs: Math.abs,
  sign: Math.sign,
  max: Math.max,
  min: Math.min,
};

/** @param {Program} program @returns {Pick<Objective, "value" | "measure">} */
export function formulaFields({ operations, results: [height, ...slopes] }) {
  const found = new Float64Array(operations.length);
  const functions = operations.map(([name]) => OPERATIONS[name]);

  /** It gives the height. @param {number[]} position @param {number} last */
  function workOut(position, last) {
    for (let place = 0; place <= last; place++) {
      const [name, first, second = first] = operations[place];
      if (name === "number") found[place] = first;
      else if (name === "variable") found[place] = position[first];
      else found[place] = functions[place](found[first], found[second]);
    }
    return Math.abs(found[height]) < 1e300 ? found[height] : Number.NaN;
  }

  return {
    value: (position) => workOut(position, height),
    measure: (position) => ({
      loss: workOut(position, operations.length - 1),
      gradient: slopes.map((place) => found[place]),
    }),
  };
}
