// The gdviz command that makes the reader's run into a video, and the data that it reads.
/** @import {Experiment} from "./experiment.js" */
/** @import {Fit} from "./problem.js" */
/** @import {Scene} from "./setup.js" */
import { setup } from "./setup.js";

/** These mean something between double quotes to one shell or another. */
const NOT_QUOTABLE = /["$`\\!%“”„\p{Cc}]/gu;

/** @param {string} word */
function quoted(word) {
  if (/^[\w.,/=+:-]+$/.test(word)) return word;
  return word.search(NOT_QUOTABLE) < 0 ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The saved file has only numbers under these names, so a spreadsheet finds no formula in it. @param {Fit} fit */
function savedNames(fit) {
  return fit.names.length === 2 ? ["x", "y"] : ["x1", "x2", "y"];
}

/** Without the held-out rows: gdviz would hold out others. @param {Fit} fit */
export function savedData(fit) {
  const rows = fit.rows.filter((row) => !row.isHeldOut).map((row) => row.values);
  return `${[savedNames(fit), ...rows].join("\n")}\n`;
}

/** It changes with the rows, so that a command never names a file that was saved before an edit. @param {Fit} fit */
export function savedFile(fit) {
  const hash = [...savedData(fit)].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 0);
  return `${setup.savedStem}-${hash.toString(36)}.csv`;
}

/** @param {Fit} fit */
function flagsForSavedData(fit) {
  const columns = savedNames(fit).flatMap((column, index) => {
    // A name may come from a link that anyone wrote, and shells differ on what ends single quotes.
    const name = fit.names[index].trim();
    const label = name.search(NOT_QUOTABLE) < 0 ? name : name.replace(/["'‘-„`\\&|<>^\p{Cc}]/gu, "");
    const isUsual = !label || label.normalize("NFKC") === column;
    return [column === "y" ? "--y" : "--x", column, ...(isUsual ? [] : ["--label", `${column}=${label}`])];
  });
  return ["--data", savedFile(fit), "--decimal", "point", ...columns];
}

/** @param {Experiment} experiment @param {string[]} compared @returns {Scene} */
function sceneFor({ problem: { fit, symbols } }, compared) {
  const models = fit ? [fit.classifies ? "logistic" : "linear"] : [];
  if (fit && fit.choices.scale === "orthogonal") models.push("polynomial");
  if (fit && fit.choices.degree > 1) models.push("polynomial");
  if (fit?.choices.l2) models.push("penalized");
  /** @param {number[]} counts @param {number} count */
  const takes = (counts, count) => !counts.length || counts.includes(count);
  const suits = (/** @type {Scene} */ scene) =>
    takes(scene.parameters, symbols.length) &&
    (!fit || takes(scene.features, fit.names.length - 1)) &&
    models.every((model) => scene.models.includes(model)) &&
    compared.every((setting) => scene.compares.includes(setting));
  return setup.scenes.find(suits) ?? setup.scenes[setup.scenes.length - 1];
}

/** @param {Fit} fit @param {Scene} scene @param {boolean} readsSavedData */
function flagsForTheModel({ choices, classifies }, scene, readsSavedData) {
  const flags = classifies ? ["--model", "logistic"] : choices.loss === "mse" ? [] : ["--loss", choices.loss];
  if (choices.loss === "huber") flags.push("--huber-delta", String(choices.huberDelta));
  if (choices.degree > 1 || scene.defaults.includes("degree")) flags.push("--degree", String(choices.degree));
  if (choices.l2) flags.push("--l2", String(choices.l2));
  const holdsOut = setup.data?.heldOut && !readsSavedData;
  if (!holdsOut && scene.defaults.includes("validation")) flags.push("--validation", "0");
  return [...flags, "--intercept", choices.intercept, "--scale", choices.scale];
}

/** @param {Experiment} experiment @param {boolean} readsSavedData */
export function commandFor(experiment, readsSavedData) {
  const { state, problem } = experiment;
  const rules = [...new Set(state.runs.map((run) => run.rule))];
  const etas = state.runs.map((run) => String(run.eta));
  const hasOneEta = etas.every((eta) => eta === etas[0]);
  const scene = sceneFor(experiment, state.runs.length === 1 ? [] : [rules.length > 1 ? "optimizer" : "eta"]);
  /** @param {string} flag @param {string[]} values */
  const repeated = (flag, values) => values.flatMap((value) => [flag, value]);
  const everyRule = repeated(
    "--optimizer",
    state.runs.map((run) => run.rule),
  );
  const runs =
    rules.length === 1
      ? ["--optimizer", rules[0], ...repeated("--eta", etas)]
      : [...everyRule, ...(hasOneEta ? ["--eta", etas[0]] : ["--eta-each", etas.join()])];
  const ofRules = new Map(rules.flatMap((rule) => setup.flags.ofRules[rule].map(([flag, value]) => [flag, value])));
  const [low, high] = setup.formula?.domain ?? [[], []];
  // gdviz refuses a start outside --range.
  const isInRange = state.start.every((value, axis) => value >= low[axis] && value <= high[axis]);
  const words = [
    ...["gdviz", "render", scene.name],
    ...(problem.fit && readsSavedData ? flagsForSavedData(problem.fit) : setup.flags.source),
    ...(problem.fit ? flagsForTheModel(problem.fit, scene, readsSavedData) : []),
    ...[...runs, ...[...ofRules].flat()],
    ...["--start", state.start.join(), "--steps", String(state.steps)],
    ...(isInRange ? setup.flags.range : []),
    ...setup.flags.shared,
  ];
  return words.map(quoted);
}
