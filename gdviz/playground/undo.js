// Changes to the data: a sign that there are some, and a way to take them back one by one.
/** @import {Page} from "./controls.js" */
/** @import {State} from "./state.js" */
import { find } from "./elements.js";
import { OPENING } from "./state.js";

/** @param {State} state */
export const hasOtherData = ({ pasted, edits }) => !!pasted || Object.keys(edits).length > 0;

/** @param {Page} page */
export function setUpUndo({ current, attempt }) {
  /** @type {State[]} */
  const earlier = [];
  /** As it was when the reader's latest press or key began. A whole drag is one change. */
  let before = current().state;

  function note() {
    const { state } = current();
    const differs = JSON.stringify([state.pasted, state.edits]) !== JSON.stringify([before.pasted, before.edits]);
    if (differs) earlier.push(before);
    before = state;
  }
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, note, true);

  find("#undo").addEventListener("click", () => {
    note();
    const last = earlier.pop();
    // Another table brought its own run, which goes with it.
    if (last) attempt(({ pasted }) => (pasted === last.pasted ? { edits: last.edits } : last));
    else attempt((state) => (Object.keys(state.edits).length ? { edits: {} } : OPENING));
    before = current().state;
  });

  /** @param {State} state */
  return function show(state) {
    find("#changed").hidden = !hasOtherData(state);
  };
}
