// An η to begin with, for a rule that joins the race or for new data.
/** @import {Method, Objective} from "./descent.js" */
import { average, largest } from "./algebra.js";
import { descend } from "./descent.js";
import { ADAPTIVE_RULES } from "./rules.js";

/**
 * Of a ladder of values, the one whose trial run is lowest over its second half.
 * @param {Objective} objective @param {number[]} start @param {string} rule
 * @param {number} reach About how far the run has to go.
 * @param {number} steps @param {Method} method
 */
export function suitableEta(objective, start, rule, reach, steps, method) {
  // A model of many terms has flat directions, which need the longest step that does not zigzag.
  if (rule === "gd" && objective.limit)
    return Number((objective.limit * (start.length > 3 ? 0.45 : 0.125)).toPrecision(2));
  const unit = ADAPTIVE_RULES.includes(rule) ? reach : reach / (largest(objective.measure(start).gradient) || reach);
  const length = Math.min(Math.max(steps, 10), 100);
  let best = { eta: 0.01, loss: Number.POSITIVE_INFINITY };
  for (let power = -4; power <= 0; power += 0.25) {
    const eta = Number((unit * 10 ** power).toPrecision(2));
    const { losses } = descend(objective, start, { rule, eta }, length, method);
    const loss = average(losses.slice(length / 2));
    if (eta > 0 && losses.length > length && loss < best.loss) best = { eta, loss };
  }
  return best.eta;
}
