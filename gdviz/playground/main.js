// The page: it holds one experiment, and shows it again whenever the reader changes it.
/** @import {State} from "./state.js" */
import { fitItsFrame } from "../export/frame.js";
import { setUpControls } from "./controls.js";
import { field, fillInOptions, fillInWords, find, setText } from "./elements.js";
import { experimentOf, withAStart } from "./experiment.js";
import { setUpPlayback } from "./playback.js";
import { setup } from "./setup.js";
import { setUpSharing } from "./sharing.js";
import { addressOf, OPENING, stateAt } from "./state.js";
import { setUpUndo } from "./undo.js";
import { fitView } from "./views/fit.js";
import { historyView } from "./views/history.js";
import { landscapeView } from "./views/landscape.js";
import { surfaceView } from "./views/surface.js";
import { Refusal, say } from "./words.js";
import { showWhyTheLimit, showWorking } from "./working.js";

/** Safari allows a page only so many changes of address in a while. */
const ADDRESS_DELAY = 350;
/** After so many milliseconds with no change, all is drawn finely, and axes make room for what has left them. */
const PAUSE = 160;

let experiment = experimentOf(OPENING);
let [frame, pauseTimer, addressTimer] = [0, 0, 0];
let isPressed = false;
let pageWidth = find("main").clientWidth;
/** @type {Element | null} */
let touched = null;

function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => showAll(true));
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(showInAPause, PAUSE);
}

/** @param {string} text */
function tell(text) {
  const message = find("#message");
  (touched?.closest("figure, section, details") ?? find("header")).append(message);
  setText(message, text);
  if (touched instanceof HTMLButtonElement) message.scrollIntoView({ block: "nearest" });
}

/** @param {(state: State) => Partial<State>} make */
function attempt(make) {
  const before = experiment.state;
  redraw();
  try {
    experiment = experimentOf({ ...before, ...make(before) }, experiment);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell(error.message);
    return false;
  }
  setText(find("#message"), "");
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
const page = { current: () => experiment, attempt, tell };
const showControls = setUpControls(page);
const showPlayback = setUpPlayback(page, redraw);
const showSharing = setUpSharing(page, redraw);
const showUndo = setUpUndo(page);

/** The hints over the views, and what a tap on the fit can do. */
function showTools() {
  const { fit, objective } = experiment.problem;
  find("#cross").hidden = !objective.minima.length;
  const turns = fit?.names.length === 3 && !fit.classifies;
  const hints = [turns && say("drag-space"), fit?.rows.some((row) => row.isHeldOut) && say("hollow")];
  setText(find("#fit-hint"), hints.filter(Boolean).join(" "));
  const tool = field("#tool");
  const hasClasses = fit?.classifies && fit.names.length === 3;
  const adding = hasClasses
    ? fit.classes.map((name, kind) => say("adds-class", { name: `${"●▲"[kind]} ${fit.names[2]} = ${name}` }))
    : [say("adds")];
  if (tool.textContent !== adding.join("") + say("removes"))
    fillInOptions(tool, { ...Object.fromEntries(adding.entries()), remove: say("removes") });
}

/** @type {Set<Element>} */
const inSight = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
});
for (const element of document.querySelectorAll("figure, footer")) observer.observe(element);

/** @param {boolean} isHurried Then what is out of sight is left for the next pause. */
function showAll(isHurried) {
  const shown = experiment;
  const isDue = (/** @type {string} */ selector) => !isHurried || inSight.has(find(selector));
  if (isDue("footer")) showSharing(shown);
  const clock = showPlayback(shown);
  showControls(shown);
  showTools();
  showUndo(shown.state);
  showWhyTheLimit(shown);
  if (isDue("footer")) showWorking(shown, Math.floor(clock));
  const visible = views.filter(([name, view]) => {
    const title = view.title(shown);
    find(`#${name}`).hidden = !title;
    setText(find(`#${name} h2`), title ?? "");
    return title;
  });
  visible.forEach(([name], index) => {
    find(`#${name}`).dataset.place = `${index + 1} of ${visible.length}`;
  });
  // In a tab that is hidden, a canvas has no size to draw in.
  if (!pageWidth) return;
  for (const [name, view] of visible) if (isDue(`#${name}`)) view.draw(shown, clock, isHurried);
}

function showInAPause() {
  showAll(false);
  if (isPressed || !pageWidth) return;
  reframe(false);
  showAll(false);
}

function followTheAddress() {
  touched = null;
  if (attempt(() => withAStart(stateAt(location.hash.slice(1))))) reframe(true);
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
new ResizeObserver(() => {
  if (pageWidth === find("main").clientWidth) return;
  pageWidth = find("main").clientWidth;
  redraw();
}).observe(document.body);
addEventListener("resize", redraw);
// A finger on a canvas leaves the focus in a field, whose number would be taken again later, over the drag.
addEventListener(
  "pointerdown",
  ({ target }) =>
    target instanceof HTMLCanvasElement &&
    document.activeElement instanceof HTMLInputElement &&
    document.activeElement.blur(),
  true,
);
if (location.hash) followTheAddress();
showAll(false);
fitItsFrame();
