// The whole working of one step, for a student to check their own against.
/** @import {Experiment} from "./experiment.js" */
/** @import {Fit} from "./problem.js" */
import { dot, sumOf } from "./arithmetic/algebra.js";
import { etaAt } from "./arithmetic/descent.js";
import { lossNamed, sigmoid } from "./arithmetic/losses.js";
import { find, setText } from "./elements.js";
import { limitOf, MARKERS } from "./experiment.js";
import { setup } from "./setup.js";
import { brief, say, subscript } from "./words.js";

const [MOST_ROWS_WORKED, MOST_PARAMETERS_WORKED] = [20, 3];
const { loss: L, rate: ETA, prediction: GUESS, count: N } = setup.symbols;
const RESIDUAL = `(y − ${GUESS})`;
/** For each loss: how it sums a row's term, that term, how a derivative sums, and what it sums, times x.
 * @type {Record<string, string[]>} */
const LOSS_FORMULAS = {
  mse: [`(1/${N}) Σ`, `${RESIDUAL}²`, `−(2/${N}) Σ`, RESIDUAL],
  "half-mse": [`(1/(2${N})) Σ`, `${RESIDUAL}²`, `−(1/${N}) Σ`, RESIDUAL],
  sse: ["Σ", `${RESIDUAL}²`, "−2 Σ", RESIDUAL],
  "half-sse": ["(1/2) Σ", `${RESIDUAL}²`, "−Σ", RESIDUAL],
  rmse: [`√ (1/${N}) Σ`, `${RESIDUAL}²`, `−(1/(${N} ${L})) Σ`, RESIDUAL],
  mae: [`(1/${N}) Σ`, `|y − ${GUESS}|`, `−(1/${N}) Σ`, `sign${RESIDUAL}`],
  huber: [`(1/${N}) Σ`, `Huber${RESIDUAL}`, `−(1/${N}) Σ`, `clip${RESIDUAL}`],
  "log-loss": [`(1/${N}) Σ`, `−(y ln ${GUESS} + (1 − y) ln(1 − ${GUESS}))`, `−(1/${N}) Σ`, RESIDUAL],
};

/** @param {number} value */
const worked = (value) => brief(value, Math.max(setup.digits ?? 0, 5));
/** @param {number} value */
const asFactor = (value) => (value < 0 || worked(value).includes("×") ? `(${worked(value)})` : worked(value));
/** @param {string} tag @param {string} textContent */
const withText = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
/** @param {string} text */
const paragraph = (text) => withText("p", text);

/** @param {string[][]} rows The first has the headings. */
function tableOf(rows) {
  const table = document.createElement("table");
  rows.forEach((cells, index) => {
    table.insertRow().append(...cells.map((text) => withText(index ? "td" : "th", text)));
  });
  return table;
}

/** The model, its inputs, and the loss and its derivatives row by row. @param {Experiment} experiment @param {Fit} fit @param {number} step */
function workingOnRows({ problem: { symbols }, traces: [trace] }, { model, choices, names, classifies }, step) {
  const [position, learns] = [trace.positions[step], Number(choices.intercept === "learn")];
  const features = symbols.slice(learns).map((_, axis) => {
    if (choices.degree > 1) return `x${axis ? "²³"[axis - 1] : ""}`;
    return names.length > 2 ? `x${subscript(axis + 1)}` : "x";
  });
  const inputs = [...(learns ? [""] : []), ...features];
  const terms = [
    ...(model.level ? [worked(model.level)] : []),
    ...symbols.map((symbol, axis) => symbol + inputs[axis]),
  ];
  const equation = classifies
    ? `z = ${terms.join(" + ")},  ${GUESS} = 1 / (1 + exp(−z))`
    : `${GUESS} = ${terms.join(" + ")}`;
  const scaled = features.map((feature, axis) => {
    const [mean, spread] = [model.basis.shift[axis], model.basis.spread?.[axis] ?? 1];
    const name = choices.degree > 1 ? feature : names[axis];
    const centred = mean ? `(${name} − ${asFactor(mean)})` : name;
    return `${feature}${centred === name && spread === 1 ? " = " : " ← "}${centred}${spread === 1 ? "" : ` / ${worked(spread)}`}`;
  });
  const heading =
    choices.scale === "standard" ? `${say("scaled")}: ` : choices.intercept === "center" ? `${say("centred")}: ` : "";

  const loss = lossNamed(choices.loss, choices.huberDelta);
  const [sum, term, slopeSum, pull] = LOSS_FORMULAS[choices.loss];
  const pulls = inputs.map((input) => `${pull} ${input}`.trim());
  const rows = model.design.map((row, index) => {
    const [output, target] = [dot(row, position), model.target[index]];
    const own = -loss.slope(target, output) / (term.endsWith("²") ? 2 : 1);
    const prediction = classifies ? sigmoid(output) : model.level + output;
    return {
      given: [...row.slice(learns), model.ys[index], prediction],
      summed: [loss.ofRow(target, output), ...row.map((input) => own * input)],
    };
  });
  const sums = rows[0].summed.map((_, column) => sumOf(rows.map((row) => row.summed[column])));
  const penalty = trace.losses[step] - loss.total(sums[0], rows.length);
  return [
    paragraph(`${say("model")}: ${equation}`),
    ...(scaled.some((text) => !/^(\S+) = \1$/.test(text)) ? [paragraph(heading + scaled.join(";  "))] : []),
    paragraph(symbols.map((symbol, axis) => `${symbol} = ${worked(position[axis])}`).join(";  ")),
    tableOf([
      [say("label.row"), ...features, "y", GUESS, classifies ? say("own-loss") : term, ...pulls],
      ...rows
        .slice(0, MOST_ROWS_WORKED)
        .map((row, index) => [String(index + 1), ...[...row.given, ...row.summed].map(worked)]),
      ...(rows.length > MOST_ROWS_WORKED ? [["⋮"]] : []),
      [say("sum", { count: brief(rows.length) }), ...rows[0].given.map(() => ""), ...sums.map(worked)],
    ]),
    ...(choices.l2 ? [paragraph(say("with-penalty", { value: worked(penalty) }))] : []),
    paragraph(`${L} = ${sum} ${term}${choices.l2 ? " + …" : ""} = ${worked(trace.losses[step])}`),
    ...symbols.map((symbol, axis) =>
      paragraph(
        `∂${L}/∂${symbol} = ${slopeSum} ${pulls[axis]}${choices.l2 ? " + …" : ""} = ${worked(trace.gradients[step][axis])}`,
      ),
    ),
  ];
}

/** @param {Experiment} experiment @param {number} step */
function workingOnAFormula({ problem: { symbols }, traces: [trace] }, step) {
  const values = [trace.losses[step], ...trace.gradients[step]];
  return [
    paragraph(symbols.map((symbol, axis) => `${symbol} = ${worked(trace.positions[step][axis])}`).join(";  ")),
    ...[L, ...symbols.map((symbol) => `∂${L}/∂${symbol}`)].map((name, index) =>
      paragraph([name, setup.formula?.texts[index], worked(values[index])].filter(Boolean).join(" = ")),
    ),
  ];
}

/** @param {Experiment} experiment @param {number} step */
function workingOfTheUpdate({ state, problem: { symbols }, traces: [trace] }, step) {
  const [run, old, gradient, next] = [
    state.runs[0],
    trace.positions[step],
    trace.gradients[step],
    trace.positions[step + 1],
  ];
  const eta = worked(etaAt(run, step, state.steps, setup.method));
  const rule = paragraph(`${setup.ruleLines[run.rule].join(";  ")};  ${ETA} = ${eta}`);
  if (run.rule === "gd" && symbols.length <= MOST_PARAMETERS_WORKED) {
    const lines = symbols.map(
      (symbol, axis) =>
        `${symbol} = ${worked(old[axis])} − ${eta} × ${asFactor(gradient[axis])} = ${worked(next[axis])}`,
    );
    return [rule, ...lines.map(paragraph)];
  }
  const rows = symbols.map((symbol, axis) => [
    symbol,
    ...[old[axis], gradient[axis], next[axis] - old[axis], next[axis]].map(worked),
  ]);
  return [rule, tableOf([["parameter", "old", "derivative", "move", "new"].map((key) => say(key)), ...rows])];
}

/** Of the first run's step that ends on the one shown; at the start, of its first. @param {Experiment} experiment @param {number} shown */
export function showWorking(experiment, shown) {
  const { state, problem, traces } = experiment;
  const step = Math.min(Math.max(shown, 1), traces[0].positions.length - 1) - 1;
  find("#working").hidden = step < 0;
  if (step < 0) return;
  const whose = state.runs.length > 1 ? ` (${MARKERS[0]} ${setup.rules[state.runs[0].rule]})` : "";
  setText(find("#working summary"), say("working", { step: brief(step + 1, 6) }) + whose);
  const { fit, symbols } = problem;
  const parts = fit ? [] : workingOnAFormula(experiment, step);
  const isSmall = symbols.length <= MOST_PARAMETERS_WORKED && fit?.choices.scale !== "orthogonal";
  if (fit && isSmall) parts.push(...workingOnRows(experiment, fit, step));
  find("#working div").replaceChildren(...parts, ...workingOfTheUpdate(experiment, step));
}

/** @param {Experiment} experiment */
export function showWhyTheLimit(experiment) {
  const index = experiment.state.runs.findIndex((_, each) => limitOf(experiment, each));
  const limit = index < 0 ? 0 : (limitOf(experiment, index) ?? 0);
  const factor = limit && Number((1 - (2 * experiment.state.runs[index].eta) / limit).toFixed(9));
  setText(
    find("#why-limit"),
    limit ? say("why-limit", { most: brief(limit), value: brief(2 / limit), rate: brief(factor) }) : "",
  );
}
