// Stepping, playing and scrubbing, and the numbers of the step that is shown.
/** @import {Page} from "./controls.js" */
/** @import {Experiment} from "./experiment.js" */
import { average, dot } from "./arithmetic/algebra.js";
import { copiesIn, field, find, setText } from "./elements.js";
import { colorOfRun, MARKERS, sentenceOn } from "./experiment.js";
import { heldOutLoss } from "./problem.js";
import { setup } from "./setup.js";
import { brief, say, vector } from "./words.js";

const SECONDS_A_STEP = 0.45;
const MOST_SECONDS = 9;

/** The first steps take their time, and a long run speeds up. @param {number} seconds @param {number} steps */
function stepsAfter(seconds, steps) {
  const steady = MOST_SECONDS / SECONDS_A_STEP;
  return seconds / SECONDS_A_STEP + Math.max(0, steps - steady) * (seconds / MOST_SECONDS) ** 5;
}

/** @param {Experiment} experiment @param {number} index @param {number} step */
function numbersAt({ problem, start, traces }, index, step) {
  const position = traces[index].positions[step];
  if (!position) return "";
  const { fit, symbols, lossName } = problem;
  const parts = [];
  const name = symbols.length === 1 ? symbols[0] : fit ? setup.parameter : `(${symbols.join(", ")})`;
  // A parameter that has all but reached zero is shown as zero, and not as a power of ten.
  const shown = position.map((value, axis) => (Math.abs(value) < 1e-6 * Math.abs(start[axis]) && !fit ? 0 : value));
  if (position.length <= 3 && fit?.choices.scale !== "orthogonal") parts.push(`${name} = ${vector(shown)}`);
  if (fit && position.length <= 3 && (fit.choices.scale !== "none" || fit.choices.intercept === "center")) {
    parts.push(`${say("label.own-units")}: ${vector(problem.theta(position))}`);
  }
  parts.push(`${lossName} = ${brief(traces[index].losses[step])}`);
  const heldOut = fit && heldOutLoss(fit);
  if (heldOut) parts.push(`${say("label.held-out")}: ${brief(heldOut(position))}`);
  if (fit?.classifies) {
    const right = fit.model.design.map((inputs, row) =>
      Number(dot(inputs, position) >= -1e-6 === (fit.model.ys[row] === 1)),
    );
    parts.push(
      say("label.accuracy", {
        value: `${brief(Math.min(Math.round(1000 * average(right)), right.includes(0) ? 999 : 1000) / 10)}%`,
      }),
    );
  }
  return parts.map((part) => part.replaceAll(" = ", "\u00a0=\u00a0")).join(" · ");
}

/** @param {Page} page @param {() => void} redraw */
export function setUpPlayback({ current, attempt }, redraw) {
  const scrubber = field("#scrubber");
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  /** The moment at which a run that is playing was at step 0. @type {number | null} */
  let began = null;

  /** In steps. Between whole steps only positions glide. */
  function clock() {
    const { step, steps } = current().state;
    if (began === null) return Math.min(step ?? steps, steps);
    const seconds = (performance.now() - began) / 1000;
    if (!reducedMotion.matches) return Math.min(stepsAfter(seconds, steps), steps);
    return Math.min(Math.round(stepsAfter(seconds - (seconds % SECONDS_A_STEP), steps)), steps);
  }

  /** @param {number} step */
  function stopAt(step) {
    began = null;
    attempt(({ steps }) => ({ step: step >= steps ? null : Math.max(step, 0) }));
  }

  scrubber.addEventListener("input", () => stopAt(Number(scrubber.value)));
  find("#back").addEventListener("click", () => stopAt(Math.ceil(clock()) - 1));
  find("#forward").addEventListener("click", () =>
    stopAt(clock() < current().state.steps ? Math.floor(clock()) + 1 : 0),
  );
  find("#play").addEventListener("click", () => {
    if (began !== null) return stopAt(Math.floor(clock()));
    const { steps } = current().state;
    const from = clock() < steps ? clock() : 0;
    let seconds = 0;
    while (stepsAfter(seconds, steps) < from) seconds += 0.01;
    began = performance.now() - 1000 * seconds;
    redraw();
  });

  /** It gives the clock for this frame. @param {Experiment} experiment */
  return function show(experiment) {
    const { runs, steps } = experiment.state;
    const now = clock();
    const step = Math.floor(now);
    if (began !== null && now >= steps) stopAt(steps);
    if (began !== null) redraw();
    const count = say("step-of", { step: brief(step, 6), count: brief(steps, 6) });
    Object.assign(scrubber, { max: steps, value: step });
    scrubber.setAttribute("aria-valuetext", count);
    setText(find("#count"), count);
    setText(find("#play"), say(began === null ? "player.play" : "player.pause"));
    copiesIn(find("#results"), "#result", runs.length).forEach((item, index) => {
      item.style.setProperty("--run", colorOfRun(index));
      setText(find(".name", item), runs.length > 1 ? `${MARKERS[index]}\u00a0${setup.rules[runs[index].rule]}: ` : "");
      setText(find(".sentence", item), sentenceOn(experiment, index));
    });
    copiesIn(find("#numbers"), "#reading", runs.length).forEach((item, index) => {
      item.style.setProperty("--run", colorOfRun(index));
      setText(find(".name", item), MARKERS[index]);
      setText(find(".values", item), numbersAt(experiment, index, step) || "—");
    });
    return now;
  };
}
