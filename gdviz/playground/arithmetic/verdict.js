// What a run does. A test holds it to the clips' verdict, in gdviz/facts/endings.py.
// The tolerances for "at the minimum" are those of gdviz/optim/verdict.py.
/** @import {Objective, Trace} from "./descent.js" */
import { distance, dot, largest } from "./algebra.js";

/**
 * @param {Objective} objective @param {Trace} trace
 * @param {number} steps Those that were asked for.
 * @param {boolean} isOverTheLimit
 * @returns {{kind: string, step: number}} The step is the one that the sentence names.
 */
export function verdictOn(objective, trace, steps, isOverTheLimit) {
  const { positions, gradients, losses } = trace;
  const last = losses.length - 1;
  /** @param {string} kind */
  const verdict = (kind, step = last) => ({ kind, step });
  /** @param {number} step */
  const turnsBack = (step) => dot(gradients[step - 1], gradients[step]) < 0;
  if (last < 0) return verdict("undefined");
  if (last < steps) return verdict(isOverTheLimit ? "blows-up" : "breaks");
  if (!steps) return verdict("no-steps");
  if (positions.every((position) => !distance(position, positions[0])) && !largest(gradients[0])) {
    return verdict("level");
  }
  if (isOverTheLimit) return verdict(losses[last] > losses[0] ? "over-the-limit" : "will-blow-up");
  for (const { position: floor, isLowest } of objective.minima) {
    const arrival = arrivalAt(objective, floor, trace);
    if (arrival > last) continue;
    if (!isLowest) return verdict("local-minimum", arrival);
    // At a corner, a run can land on the minimum at every other step, and leave it again.
    if (arrival === last && turnsBack(last) && objective.limit === null) return verdict("near");
    if (!arrival) return verdict("stays");
    const turns = losses.slice(0, arrival).filter((_, step) => turnsBack(step + 1)).length;
    return verdict(arrival > 2 && turns > arrival / 2 ? "zigzags-in" : "arrives", arrival);
  }
  const rounding = 1e-12 * Math.max(Math.abs(losses[last]), objective.baseline);
  if (losses[last] > losses[0] + 1000 * rounding) return verdict("higher");
  const changes = losses.slice(-11).flatMap((loss, index, recent) => (index ? [loss - recent[index - 1]] : []));
  const isMoving = distance(positions[last], positions[last - 1]) > 1e-9 * distance(positions[last], positions[0]);
  const isLevel = losses.every((loss) => Math.abs(loss - losses[0]) <= 1000 * rounding);
  if (turnsBack(last) && isMoving) return verdict(isLevel ? "bounces" : "overshoots");
  if (changes.some((change) => change > rounding)) return verdict("uneven");
  return verdict(losses[last] < losses[last - 1] - rounding ? "falling" : "rests");
}

/**
 * The step from which a run stays at a minimum; past its end, if it does not.
 * @param {Objective} objective @param {number[]} floor @param {Trace} trace
 */
function arrivalAt(objective, floor, { positions, losses }) {
  const least = objective.value(floor);
  const height = 1e-3 * Math.abs(least - objective.reference) + 1e-7 * objective.baseline;
  const away = (/** @type {number[]} */ position) => largest(position.map((value, axis) => value - floor[axis]));
  const reach = 5e-3 * Math.max(away(positions[0]), largest(floor));
  let step = losses.length;
  while (step && Math.abs(losses[step - 1] - least) <= height && away(positions[step - 1]) <= reach) step--;
  return step;
}
