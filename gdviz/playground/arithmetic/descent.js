// The loop, as in gdviz/optim/loop.py.
import { sumOf } from "./algebra.js";
import { RULES, SCHEDULES } from "./rules.js";

/**
 * @typedef {object} Objective The landscape that is descended.
 * @property {(position: number[]) => number} value
 * @property {(position: number[]) => {loss: number, gradient: number[]}} measure
 * @property {{position: number[], isLowest: boolean}[]} minima Those that are known, the lowest first.
 * @property {number | null} limit The η above which plain descent diverges, if the curvature is constant.
 * @property {number} baseline A yardstick for what counts as a small difference in height.
 * @property {number} reference The height from which tolerances are measured.
 *
 * @typedef {object} Method What all the runs of a page share.
 * @property {import("./rules.js").RuleSettings} settings
 * @property {string} schedule
 * @property {number} warmup
 *
 * @typedef {{rule: string, eta: number}} Run
 *
 * @typedef {object} Trace It ends before the first value that is not finite, and so may be empty.
 * @property {number[][]} positions
 * @property {number[][]} gradients
 * @property {number[]} losses
 */

/**
 * @param {Objective} objective
 * @param {number[]} start
 * @param {Run} run
 * @param {number} steps
 * @param {Method} method
 */
export function descend(objective, start, run, steps, method) {
  /** @type {Trace} */
  const trace = { positions: [], gradients: [], losses: [] };
  const moves = start.map(() => RULES[run.rule](method.settings));
  let position = start;
  for (let step = 0; step <= steps; step++) {
    const { loss, gradient } = objective.measure(position);
    if (!Number.isFinite(2 * loss + sumOf(gradient) + sumOf(position))) break;
    trace.positions.push(position);
    trace.gradients.push(gradient);
    trace.losses.push(loss);
    const eta = etaAt(run, step, steps, method);
    position = position.map((theta, axis) => theta + moves[axis](gradient[axis], eta, theta, step + 1));
  }
  return trace;
}

/** @param {Run} run @param {number} step @param {number} steps @param {Method} method */
export function etaAt(run, step, steps, method) {
  const warmth = Math.min(1, (step + 1) / Math.max(method.warmup, 1));
  return run.eta * SCHEDULES[method.schedule](step / Math.max(steps, 1)) * warmth;
}
