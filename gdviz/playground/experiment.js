// A state with all that follows from it: its problem, its traces, and what is said of them.
/** @import {Trace} from "./arithmetic/descent.js" */
/** @import {Problem} from "./problem.js" */
/** @import {State} from "./state.js" */
import { distance, largest } from "./arithmetic/algebra.js";
import { descend } from "./arithmetic/descent.js";
import { suitableEta } from "./arithmetic/tuning.js";
import { verdictOn } from "./arithmetic/verdict.js";
import { problemOf } from "./problem.js";
import { setup } from "./setup.js";
import { brief, Refusal, say, toldApart } from "./words.js";

/**
 * @typedef {object} Experiment
 * @property {State} state
 * @property {Problem} problem
 * @property {number[]} start The position from which every run sets out.
 * @property {Trace[]} traces
 */

export const MARKERS = "●■◆▲▼★";

/** @param {number} index */
export function colorOfRun(index) {
  return setup.colors[index ? `run-${index}` : "parameter"];
}

/** @param {State} state @param {Experiment} [before] What has not changed is kept from it. @returns {Experiment} */
export function experimentOf(state, before) {
  /** @param {(keyof State)[]} names */
  const keeps = (...names) => names.every((name) => state[name] === before?.state[name]);
  const problem = before && keeps("loss", "degree", "pasted", "edits") ? before.problem : problemOf(state);
  if (state.start.length !== problem.symbols.length) throw new Refusal("bad-link", { name: "start" });
  if (state.steps > problem.mostSteps) throw new Refusal("too-many-steps", { most: brief(problem.mostSteps, 6) });
  const start = problem.position(state.start);
  const traces = state.runs.map((run, index) =>
    problem === before?.problem && keeps("start", "steps") && run === before.state.runs[index]
      ? before.traces[index]
      : descend(problem.objective, start, run, state.steps, setup.method),
  );
  return { state, problem, start, traces };
}

/** @param {Pick<Experiment, "state" | "problem" | "start">} experiment @param {string} rule */
export function etaFor({ state, problem, start }, rule) {
  const [low, high] = setup.formula?.domain ?? [start, problem.fit?.objective.centre ?? start];
  const reach = distance(low, high) || largest(start) || 1;
  return suitableEta(problem.objective, start, rule, reach, state.steps, setup.method);
}

/** A run keeps its η if that does about as well as one that is tried out for it. @param {State} state @param {number[]} indices Of the runs. */
export function withWorkingEtas(state, indices) {
  const experiment = experimentOf(state);
  const { problem, start, traces } = experiment;
  const runs = state.runs.map((run, index) => {
    if (!indices.includes(index)) return run;
    const tried = { ...run, eta: etaFor(experiment, run.rule) };
    const [own, best] = [
      traces[index].losses,
      descend(problem.objective, start, tried, state.steps, setup.method).losses,
    ];
    const ending = (/** @type {number[]} */ losses) => Math.max(...losses.slice(-2));
    const works = own.length > state.steps && ending(own) <= ending(best) + 0.1 * Math.abs(best[0] - ending(best));
    return works ? run : tried;
  });
  return { ...state, runs };
}

/** For another model or other data, which need a start and rates of their own. @param {State} state @returns {State} */
export function afresh(state) {
  const problem = problemOf(state);
  const start = problem.symbols.map(() => 0);
  const steps = Math.min(Math.max(state.steps, 30), problem.mostSteps);
  const etaOf = (/** @type {string} */ rule) => etaFor({ state, problem, start: problem.position(start) }, rule);
  const rules = [...new Set(state.runs.map((run) => run.rule))];
  return { ...state, start, steps, step: null, runs: rules.map((rule) => ({ rule, eta: etaOf(rule) })) };
}

/** A link that changes the model and gives no start of its own sets out from zero. @param {State} state @returns {State} */
export function withAStart(state) {
  const { symbols } = problemOf(state);
  const isTheOpenings = state.start.join() === setup.opening.start.join();
  return isTheOpenings && symbols.length !== state.start.length ? { ...state, start: symbols.map(() => 0) } : state;
}

/** The limit of a run's η, if it has one. @param {Experiment} experiment @param {number} index */
export function limitOf({ state, problem }, index) {
  return state.runs[index].rule === "gd" ? problem.objective.limit : null;
}

/** @param {Experiment} experiment @param {number} index */
export function verdictOf(experiment, index) {
  const { state, problem, traces } = experiment;
  const limit = limitOf(experiment, index) ?? Number.POSITIVE_INFINITY;
  const isConstant = setup.method.schedule === "constant" && setup.method.warmup <= 1;
  const isOverTheLimit = isConstant && state.runs[index].eta > limit * (1 + 1e-12);
  return verdictOn(problem.objective, traces[index], state.steps, isOverTheLimit);
}

/** One sentence on what a run does. @param {Experiment} experiment @param {number} index */
export function sentenceOn(experiment, index) {
  const { losses } = experiment.traces[index];
  const { eta } = experiment.state.runs[index];
  const limit = limitOf(experiment, index) ?? Number.POSITIVE_INFINITY;
  const { kind, step } = verdictOf(experiment, index);
  const [first, last] = toldApart(losses[0] ?? 0, losses[losses.length - 1] ?? 0);
  const [rate, most] = Number.isFinite(limit) ? toldApart(eta, limit) : [];
  return say(`verdict-${kind}`, { step: brief(step, 6), first, last, rate, most });
}
