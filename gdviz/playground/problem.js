// From a state to what is descended: the page's formula, or a model of the rows as they now are.
/** @import {Objective} from "./arithmetic/descent.js" */
/** @import {Choices, Model} from "./arithmetic/model.js" */
/** @import {Data, Formula} from "./setup.js" */
/** @import {State} from "./state.js" */
import { dot, transposed } from "./arithmetic/algebra.js";
import { powersUpTo } from "./arithmetic/basis.js";
import { fitObjective } from "./arithmetic/fitting.js";
import { formulaFields } from "./arithmetic/formula.js";
import { lossNamed } from "./arithmetic/losses.js";
import { hasOneBestFit, linearModel } from "./arithmetic/model.js";
import { setup } from "./setup.js";
import { brief, Refusal, say, subscript } from "./words.js";

/**
 * @typedef {{number: number, values: number[], isHeldOut: boolean}} Row
 *
 * @typedef {object} Fit
 * @property {Row[]} rows
 * @property {string[]} names
 * @property {string[]} classes
 * @property {boolean} classifies
 * @property {Choices} choices
 * @property {Model} model
 * @property {ReturnType<typeof fitObjective>} objective
 *
 * @typedef {object} Problem
 * @property {Objective} objective
 * @property {Fit | null} fit
 * @property {string[]} symbols Of each descended parameter.
 * @property {string[]} axisNames
 * @property {string} lossName
 * @property {number} mostSteps
 * @property {(start: number[]) => number[]} position
 * @property {(position: number[]) => number[]} theta
 */

/** @param {State} state @returns {Problem} */
export function problemOf(state) {
  return setup.data ? dataProblem(setup.data, state) : formulaProblem(/** @type {Formula} */ (setup.formula), state);
}

/** @param {Formula} formula @param {State} state @returns {Problem} */
function formulaProblem(formula, state) {
  return {
    objective: { ...formula, ...formulaFields(formula.program) },
    fit: null,
    symbols: formula.variables,
    axisNames: formula.variables,
    lossName: setup.losses[state.loss],
    mostSteps: setup.limits.steps,
    position: (start) => start,
    theta: (position) => position,
  };
}

/** @param {Data} data @param {State} state @returns {Problem} */
function dataProblem(data, state) {
  const { names, classes, rows: given } = state.pasted ?? data.table;
  const firstHeld = given.length - (state.pasted ? 0 : data.heldOut);
  const rows = Object.entries({ ...Object.fromEntries(given.entries()), ...state.edits })
    .map(([key, values]) => ({ number: Number(key), values }))
    .filter((row) => row.values.length)
    .map((row) => ({ ...row, isHeldOut: row.number >= firstHeld && row.number < given.length }));
  const training = rows.filter((row) => !row.isHeldOut).map((row) => row.values);
  const choices = choicesFor(data, state);
  checkRows(training, rows.length, choices);
  const model = linearModel(training, choices);
  const objective = fitObjective(model, choices);
  const classifies = state.loss === "log-loss";
  const { intercept, scale, degree } = choices;
  const dimensions = model.design[0].length;
  const symbols = model.design[0].map((_, axis) => {
    const isAlone = dimensions === 1 && intercept === "none";
    return setup.parameter + (isAlone ? "" : subscript(axis + Number(intercept !== "learn")));
  });
  const level = say(scale === "none" ? "label.intercept" : `label.mean-${classifies ? "score" : "prediction"}`);
  const meanings = [...(intercept === "learn" ? [level] : []), ...(degree === 1 ? names : [])];
  return {
    objective,
    fit: { rows, names, classes, classifies, choices, model, objective },
    symbols,
    axisNames: symbols.map((symbol, axis) =>
      /^(x.?)?$/.test(meanings[axis] ?? "") ? symbol : `${symbol} (${meanings[axis]})`,
    ),
    lossName: setup.losses[state.loss],
    mostSteps: Math.min(setup.limits.steps, Math.floor(setup.limits.work / (rows.length * dimensions))),
    position: model.position,
    theta: model.theta,
  };
}

/** Pasted columns may be of any size, so they are rescaled. @param {Data} data @param {State} state @returns {Choices} */
function choicesFor({ intercept, scale, huberDelta, l2 }, { pasted, loss, degree }) {
  const own = { loss, degree, huberDelta, l2, intercept, scale };
  if (!pasted) return own;
  const isParabola = setup.opening.start.length === 1 && pasted.names.length === 2 && loss !== "log-loss";
  const isBowl = setup.opening.start.length === 2 && pasted.names.length === 3 && loss !== "log-loss";
  return {
    ...own,
    intercept: degree === 1 && (isParabola || isBowl) ? "center" : "learn",
    scale: setup.opening.degree > 1 || degree > 1 ? "orthogonal" : "standard",
  };
}

/** gdviz itself would refuse the same rows. @param {number[][]} training @param {number} count @param {Choices} choices */
function checkRows(training, count, choices) {
  if (count > setup.limits.rows) throw new Refusal("too-many-rows", { most: brief(setup.limits.rows) });
  const varies =
    training.length > 1 && transposed(training).every((column) => column.some((value) => value !== column[0]));
  if (!varies) throw new Refusal("constant");
  if (powersUpTo(choices.degree, training[0].length - 1).length > setup.limits.terms) {
    throw new Refusal("too-many-terms", { most: brief(setup.limits.terms) });
  }
  if (!choices.l2 && !hasOneBestFit(training, choices))
    throw new Refusal(choices.degree > 1 ? "degree-too-high" : "no-best-fit");
}

/** The loss on the held-out rows at any position, if there are such rows. @param {Fit} fit */
export function heldOutLoss({ rows, model, choices }) {
  const held = rows.filter((row) => row.isHeldOut).map((row) => row.values);
  if (!held.length) return null;
  const loss = lossNamed(choices.loss, choices.huberDelta);
  const inputs = held.map((row) => model.inputs(row.slice(0, -1)));
  const target = held.map((row) => row[row.length - 1] - model.level);
  return (/** @type {number[]} */ position) =>
    loss.total(
      inputs.reduce((sum, each, row) => sum + loss.ofRow(target[row], dot(each, position)), 0),
      held.length,
    );
}
