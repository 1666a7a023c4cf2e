// The fields for the runs, the start, the steps and the model.
/** @import {Experiment} from "./experiment.js" */
/** @import {Run} from "./arithmetic/descent.js" */
/** @import {State} from "./state.js" */
import { ADAPTIVE_RULES } from "./arithmetic/rules.js";
import { copiesIn, field, fillInOptions, find, setText, setTyped } from "./elements.js";
import { afresh, colorOfRun, etaFor, limitOf, MARKERS, withWorkingEtas } from "./experiment.js";
import { setup } from "./setup.js";
import { asTyped, brief, Refusal, say, typedNumber, withoutNoise } from "./words.js";

/**
 * @typedef {object} Page
 * @property {() => Experiment} current
 * @property {(make: (state: State) => Partial<State>) => boolean} attempt If it is refused, the page says why.
 * @property {(text: string) => void} tell It is shown beside what the reader last used.
 */

/** @param {Page} page */
export function setUpControls({ current, attempt, tell }) {
  /**
   * A number takes effect as it is typed, and is complained of only when the reader has finished.
   * @param {HTMLInputElement} input @param {(value: number) => boolean} isValid @param {string} complaint
   * @param {(value: number, state: State) => Partial<State>} changes
   */
  function onNumber(input, isValid, complaint, changes, read = typedNumber) {
    /** As it was before the first key, so that no part of a refused number stays in force. @type {State | null} */
    let before = null;
    /** @param {boolean} isFinished */
    function take(isFinished) {
      const earlier = before ?? current().state;
      before = isFinished ? null : earlier;
      const value = read(input.value);
      attempt(() => earlier);
      if (!isFinished && !isValid(value)) return;
      const isTaken = attempt((state) => {
        if (!isValid(value)) throw new Refusal(complaint, { cell: input.value.slice(0, 40) });
        return changes(value, state);
      });
      input.setAttribute("aria-invalid", String(!isTaken));
    }
    input.addEventListener("input", () => take(false));
    input.addEventListener("change", () => take(true));
    input.addEventListener("blur", () => {
      before = null;
    });
  }

  /** Another rule or loss may need another η. @param {(state: State) => State} make */
  function choose(make) {
    const before = current().state.runs;
    if (!attempt(make)) return;
    const changed = current().state.runs.filter((run, index) => run.eta !== before[index]?.eta);
    if (changed.length) tell(say("retuned", { rate: changed.map((run) => brief(run.eta)).join("; ") }));
  }

  /** @param {HTMLElement} row @param {number} index */
  function setUpRun(row, index) {
    /** @param {State} state @param {Partial<Run>} changes */
    const withRun = ({ runs }, changes) => ({
      runs: runs.map((run, at) => (at === index ? { ...run, ...changes } : run)),
    });
    const [rule, slider] = [field(".rule", row), field(".slider", row)];
    row.style.setProperty("--run", colorOfRun(index));
    find(".marker", row).textContent = MARKERS[index];
    fillInOptions(rule, setup.rules);
    rule.addEventListener("change", () =>
      choose((state) => withWorkingEtas({ ...state, ...withRun(state, { rule: rule.value }) }, [index])),
    );
    slider.addEventListener("input", () =>
      attempt((state) => withRun(state, { eta: Number((10 ** Number(slider.value)).toPrecision(3)) })),
    );
    onNumber(
      field(".eta", row),
      (eta) => eta > 0 && eta <= 1e50,
      "not-positive",
      (eta, state) => withRun(state, { eta }),
    );
    find(".remove", row).addEventListener("click", () => {
      attempt(({ runs }) => ({ runs: runs.filter((_, at) => at !== index) }));
      find("#add-run").focus();
    });
  }

  /** @param {HTMLElement} label @param {number} axis */
  function setUpStart(label, axis) {
    onNumber(
      field("input", label),
      (value) => Math.abs(value) <= 1e50,
      "not-typed",
      (value) => {
        // The fields are in the coordinates of the axes, and the state in the data's own units.
        const { problem, start } = current();
        return { start: problem.theta(start.map((each, at) => (at === axis ? value : each))).slice(-start.length) };
      },
    );
  }

  find("#add-run").addEventListener("click", () => {
    const isAdded = attempt(({ runs }) => {
      const order = ["gd", "momentum", "adam", "rmsprop", ...Object.keys(setup.rules)];
      const rule = order.find((name) => runs.every((run) => run.rule !== name)) ?? "gd";
      return { runs: [...runs, { rule, eta: etaFor(current(), rule) }] };
    });
    if (isAdded) tell(say("tried"));
  });
  onNumber(
    field("#steps"),
    (steps) => Number.isInteger(steps) && steps >= 0,
    "not-whole",
    (steps) => ({ steps, step: null }),
    (text) => typedNumber(text.replace(/(?<=^\s*\d{1,3})[.,\s](?=\d{3}\s*$)/, "")),
  );
  const [loss, degree] = [field("#loss"), field("#degree")];
  fillInOptions(loss, setup.losses);
  fillInOptions(
    degree,
    Object.fromEntries(Array.from({ length: setup.limits.degree }, (_, at) => [at + 1, String(at + 1)])),
  );
  // In orthogonal coordinates the same η suits any degree.
  const isOrthogonal = () => current().problem.fit?.choices.scale === "orthogonal";
  loss.addEventListener("change", () =>
    choose((state) => withWorkingEtas({ ...state, loss: loss.value }, [...state.runs.keys()])),
  );
  degree.addEventListener("change", () =>
    choose((state) => ({
      ...afresh({ ...state, degree: Number(degree.value) }),
      ...(isOrthogonal() ? { runs: state.runs } : {}),
    })),
  );
  find("#loss-field").hidden = Object.keys(setup.losses).length < 2;
  find("#degree-field").hidden = setup.opening.degree < 2;

  /** What each slider's ends were worked out for. @type {WeakMap<HTMLElement, string>} */
  const framedFor = new WeakMap();

  /** @param {HTMLElement} row @param {Experiment} experiment @param {number} index */
  function showRun(row, experiment, index) {
    const { rule, eta } = experiment.state.runs[index];
    const slider = field(".slider", row);
    const power = Math.log10(eta);
    const yardstick = ADAPTIVE_RULES.includes(rule) ? null : experiment.problem.objective.limit;
    const key = `${rule} ${yardstick && Math.round(Math.log10(yardstick))}`;
    if (framedFor.get(slider) !== key || power < Number(slider.min) - 0.01 || power > Number(slider.max) + 0.01) {
      const top = Math.log10(yardstick ? 2.5 * yardstick : 12 * eta);
      Object.assign(slider, {
        min: Math.min(top - 2.6, power - 0.3).toFixed(2),
        max: Math.max(top, power + 0.2).toFixed(2),
      });
      framedFor.set(slider, key);
    }
    slider.value = String(power);
    slider.setAttribute("aria-valuetext", brief(eta, 6));
    field(".rule", row).value = rule;
    setTyped(field(".eta", row), asTyped(Number(eta.toPrecision(6))));
    const limit = limitOf(experiment, index);
    const share = (Math.log10(limit ?? 0) - Number(slider.min)) / (Number(slider.max) - Number(slider.min));
    const mark = find(".limit", row);
    mark.hidden = !limit;
    mark.style.setProperty("--share", String(Math.max(0, Math.min(share, 1))));
    setText(mark, say("limit", { most: brief(limit ?? 0) }));
    find(".remove", row).hidden = experiment.state.runs.length < 2;
    row.setAttribute("aria-label", say("run", { count: String(index + 1) }));
  }

  /** @param {Experiment} experiment */
  return function show(experiment) {
    const { state, problem } = experiment;
    copiesIn(find("#runs"), "#run", state.runs.length, setUpRun).forEach((row, index) => {
      showRun(row, experiment, index);
    });
    find("#add-run").hidden = state.runs.length >= setup.limits.runs;
    const count = state.start.length > 3 || problem.fit?.choices.scale === "orthogonal" ? 0 : state.start.length;
    find("#start-field").hidden = !count;
    copiesIn(find("#starts"), "#start", count, setUpStart).forEach((label, axis) => {
      setText(find("span", label), problem.symbols[axis]);
      setTyped(field("input", label), asTyped(Number(withoutNoise(experiment.start)[axis].toPrecision(5))));
    });
    const { scale, intercept } = problem.fit?.choices ?? {};
    const notes = [
      scale === "standard" && "standardized",
      scale === "orthogonal" && "orthogonal",
      intercept === "center" && "centred",
    ];
    setText(find("#notes"), notes.flatMap((key) => (key ? [say(`note.${key}`)] : [])).join(" · "));
    setTyped(field("#steps"), String(state.steps));
    loss.value = state.loss;
    degree.value = String(state.degree);
  };
}
