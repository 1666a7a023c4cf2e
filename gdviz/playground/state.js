// All that the reader has chosen, and its form in the page's address. A state is never changed, only replaced.
/** @import {Run} from "./arithmetic/descent.js" */
/** @import {Table} from "./setup.js" */
import { setup } from "./setup.js";
import { Refusal, typedNumber } from "./words.js";

/**
 * @typedef {object} State
 * @property {Run[]} runs
 * @property {number[]} start In the data's own units, as --start takes it.
 * @property {number} steps
 * @property {string} loss
 * @property {number} degree
 * @property {Table | null} pasted It replaces the page's own data.
 * @property {Record<string, number[]>} edits Rows by their number: moved, added, or empty if removed.
 * @property {number | null} step The one that is shown; null is the last.
 */

/** @type {State} */
export const OPENING = { ...setup.opening, pasted: null, edits: {}, step: null };

/** @param {State} state @returns {Record<string, string>} */
function asFields(state) {
  return {
    optimizer: state.runs.map((run) => run.rule).join(),
    eta: state.runs.map((run) => run.eta).join(),
    start: state.start.join(),
    steps: String(state.steps),
    loss: state.loss,
    degree: String(state.degree),
    step: String(state.step ?? ""),
    names: state.pasted?.names.join("\t") ?? "",
    classes: state.pasted?.classes.join("\t") ?? "",
    rows: state.pasted?.rows.join(";") ?? "",
    edits: Object.entries(state.edits)
      .map(([number, row]) => `${number}:${row}`)
      .join(";"),
  };
}

/** What follows the # in the address. It holds only what differs from the opening. @param {State} state */
export function addressOf(state) {
  const opening = asFields(OPENING);
  const changed = Object.entries(asFields(state)).filter(([name, text]) => text !== opening[name]);
  return String(new URLSearchParams(changed)).replace(/%(2C|3A|3B)/g, decodeURIComponent);
}

/** Anyone can write an address, so all of it is checked. @param {string} address @returns {State} */
export function stateAt(address) {
  const fields = { ...asFields(OPENING), ...Object.fromEntries(new URLSearchParams(address)) };
  /** @param {string} name @param {boolean} isValid */
  function check(name, isValid) {
    if (!isValid) throw new Refusal("bad-link", { name });
  }
  /** @param {string} name */
  function numbers(name, text = fields[name]) {
    const values = text ? text.split(",").map((part) => typedNumber(part.replace(".", setup.decimalMark))) : [];
    check(
      name,
      values.every((value) => Math.abs(value) <= 1e50),
    );
    return values;
  }
  /** @param {string} name @param {number} least @param {number} most */
  function whole(name, least, most, text = fields[name]) {
    check(name, /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most);
    return Number(text);
  }
  /** @param {string} name @param {string} separator */
  const parts = (name, separator) => (fields[name] ? fields[name].split(separator) : []);

  const rules = parts("optimizer", ",");
  const etas = numbers("eta");
  const count = Math.max(rules.length, etas.length);
  check("optimizer", count <= setup.limits.runs && rules.every((rule) => Object.hasOwn(setup.rules, rule)));
  check("optimizer", rules.length === 1 || rules.length === count);
  check("eta", etas.every((eta) => eta > 0) && etas.length > 0 && (etas.length === 1 || etas.length === count));
  check("loss", Object.hasOwn(setup.losses, fields.loss));

  const rows = parts("rows", ";").map((row) => numbers("rows", row));
  const pasted = rows.length ? { names: parts("names", "\t"), classes: parts("classes", "\t"), rows } : null;
  const width = (pasted ?? setup.data?.table)?.names.length ?? 0;
  const edits = parts("edits", ";").map((edit) => {
    const [number, row = ""] = edit.split(":");
    return /** @type {const} */ ([whole("edits", 0, 1e6, number), numbers("edits", row)]);
  });
  const classifies = fields.loss === "log-loss";
  /** @param {number[]} row */
  const isRow = (row) => row.length === width && (!classifies || [0, 1].includes(row[width - 1]));
  check("rows", !pasted || (!!setup.data && [2, 3].includes(width) && rows.every(isRow)));
  check("classes", !pasted || pasted.classes.length === (classifies ? 2 : 0));
  check(
    "edits",
    edits.every(([, row]) => width && (!row.length || isRow(row))),
  );
  return {
    runs: Array.from({ length: count }, (_, index) => ({
      rule: rules[index] ?? rules[0],
      eta: etas[index] ?? etas[0],
    })),
    start: numbers("start"),
    steps: whole("steps", 0, setup.limits.steps),
    loss: fields.loss,
    degree: whole("degree", 1, setup.data ? setup.limits.degree : 1),
    step: fields.step ? whole("step", 0, setup.limits.steps) : null,
    pasted,
    edits: Object.fromEntries(edits),
  };
}
