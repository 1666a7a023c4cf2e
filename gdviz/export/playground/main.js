// The page: it holds one experiment, and shows it again whenever the reader changes it.
/** @import {State} from "./state.js" */
import { fitItsFrame } from "../frame.js";
import { setUpControls } from "./controls.js";
import { field, fillInOptions, fillInWords, find, setText } from "./elements.js";
import { experimentOf } from "./experiment.js";
import { setUpPlayback } from "./playback.js";
import { setup } from "./setup.js";
import { setUpSharing } from "./sharing.js";
import { addressOf, OPENING, stateAt } from "./state.js";
import { fitView } from "./views/fit.js";
import { historyView } from "./views/history.js";
import { landscapeView } from "./views/landscape.js";
import { surfaceView } from "./views/surface.js";
import { Refusal, say } from "./words.js";

/** Safari allows a page only so many changes of address in a while. */
const ADDRESS_DELAY = 350;

let experiment = experimentOf(OPENING);
let [frame, addressTimer] = [0, 0];
let isPressed = false;
/** @type {Element | null} */
let touched = null;

function redraw() {
  frame ||= requestAnimationFrame(showAll);
}

/** @param {(state: State) => Partial<State>} make */
function attempt(make) {
  const before = experiment.state;
  const message = find("#message");
  redraw();
  try {
    experiment = experimentOf({ ...before, ...make(before) }, experiment);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    (touched?.closest("figure, section, details") ?? find("header")).append(message);
    setText(message, error.message);
    return false;
  }
  setText(message, "");
  const { state } = experiment;
  const isBack = state.start === OPENING.start && state.edits === OPENING.edits && state.runs === OPENING.runs;
  if (state.pasted !== before.pasted || state.degree !== before.degree || (isBack && state.step === before.step))
    reframe(true);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${addressOf(experiment.state)}`), ADDRESS_DELAY);
  return true;
}

/** @param {string} name */
const canvasOf = (name) => /** @type {HTMLCanvasElement} */ (find(`#${name} canvas`));
const views = Object.entries({
  landscape: landscapeView(canvasOf("landscape"), attempt),
  fit: fitView(canvasOf("fit"), attempt, redraw, () => field("#tool").value),
  surface: surfaceView(canvasOf("surface"), redraw),
  history: historyView(canvasOf("history"), attempt),
});

/** @param {boolean} afresh */
function reframe(afresh) {
  for (const [name, view] of views) if (afresh || !find(`#${name}`).hidden) view.reframe?.(afresh);
}

fillInWords(document);
if (setup.font) document.body.style.fontFamily = `${CSS.escape(setup.font)}, system-ui, sans-serif`;
const page = { current: () => experiment, attempt };
const showControls = setUpControls(page);
const showPlayback = setUpPlayback(page, redraw);
const showSharing = setUpSharing(page, redraw);

/** What a tap on the fit can do. */
function showTools() {
  const { fit } = experiment.problem;
  const tool = field("#tool");
  const hasClasses = fit?.classifies && fit.names.length === 3;
  const adding = hasClasses
    ? fit.classes.map((name, kind) => say("adds-class", { name: `${"●▲"[kind]} ${fit.names[2]} = ${name}` }))
    : [say("adds")];
  if (tool.textContent !== adding.join("") + say("removes"))
    fillInOptions(tool, { ...Object.fromEntries(adding.entries()), remove: say("removes") });
}

/** @type {typeof experiment | null} */
let drawn = null;

function showAll() {
  frame = 0;
  const shown = experiment;
  const clock = showPlayback(shown);
  showControls(shown);
  showSharing(shown);
  showTools();
  const visible = views.filter(([name, view]) => {
    const title = view.title(shown);
    find(`#${name}`).hidden = !title;
    setText(find(`#${name} h2`), title ?? "");
    return title;
  });
  visible.forEach(([name], index) => {
    find(`#${name}`).dataset.place = `${index + 1} of ${visible.length}`;
  });
  for (const [, view] of visible) view.draw(shown, clock);
  if (drawn !== shown && !isPressed) {
    drawn = shown;
    reframe(false);
    redraw();
  }
}

function followTheAddress() {
  touched = null;
  if (attempt(() => stateAt(location.hash.slice(1)))) reframe(true);
}

for (const name of ["pointerdown", "keydown", "input", "click"]) {
  addEventListener(
    name,
    (event) => {
      touched = /** @type {Element} */ (event.target);
    },
    true,
  );
}
for (const name of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(name, () => {
    isPressed = name === "pointerdown";
    redraw();
  });
}
addEventListener("hashchange", followTheAddress);
addEventListener("resize", redraw);
if (location.hash) followTheAddress();
cancelAnimationFrame(frame);
showAll();
fitItsFrame();
