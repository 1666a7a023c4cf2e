// Keys, a clicker, the mouse and fingers.
/** @import {Command} from "./presenter.js" */
import { element, reveal, slides } from "./deck.js";

/** A clicker sends Page Down and Page Up, F5 to begin, and a full stop or B to blank the screen.
 * @type {[string[], Command | string][]} */
const KEYS = [
  [["arrowright", "arrowdown", "pagedown", " ", "enter"], "forward"],
  [["arrowleft", "arrowup", "pageup", "backspace"], "back"],
  [["home"], 0],
  [["end"], slides.length - 1],
  [["r"], "replay"],
  [["p"], "pause"],
  [["u"], "return"],
  [["b", "."], "blank"],
  [["o", "escape"], "overview"],
  [["n"], "show-notes"],
  [["s"], "speaker"],
  [["f", "f5"], "full-screen"],
];
/** In CSS pixels, and in milliseconds. */
const [LEAST_SWIPE, MOST_SLIP, LONGEST_TAP] = [40, 12, 450];

/** @param {(action: Command | string) => void} act @param {string[]} ignored Keys that are left to the browser. */
export function listenToKeys(act, ignored) {
  let typed = "";
  /** @param {string} text */
  function type(text) {
    typed = text.slice(0, 4);
    element("typed").hidden = !typed;
    element("typed").children[0].textContent = typed;
  }
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || ignored.includes(key)) return;
    if (event.target instanceof HTMLSelectElement) return;
    if (event.target instanceof HTMLButtonElement && [" ", "enter"].includes(key) && !typed) return;
    const action = KEYS.find(([names]) => names.includes(key))?.[1];
    const isOfANumber = /^\d$/.test(key) || (typed && ["enter", "backspace", "escape"].includes(key));
    if (!isOfANumber && (action === undefined || reveal.isOverview())) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return; // A held key would run past a question's answer.
    const number = Number(typed);
    type(/^\d$/.test(key) ? typed + key : key === "backspace" ? typed.slice(0, -1) : "");
    if (!isOfANumber) act(action ?? "");
    else if (key === "enter") act(number - 1);
  }
  addEventListener("keydown", onKey, true);
}

/** Only a tap or a sideways swipe counts: no pinch, scroll or long press. @param {(command: Command) => void} act */
export function listenToPointers(act) {
  /** @type {PointerEvent | null} */
  let press = null;
  element("stage").addEventListener("pointerdown", (event) => {
    press = event.isPrimary && !event.button && !reveal.isOverview() ? event : null;
  });
  element("stage").addEventListener("pointercancel", () => {
    press = null;
  });
  element("stage").addEventListener("pointerup", (event) => {
    if (!press) return;
    const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
    const isByFinger = event.pointerType === "touch";
    const isTap = Math.hypot(across, down) <= MOST_SLIP && event.timeStamp - press.timeStamp <= LONGEST_TAP;
    const isZoomedIn = (visualViewport?.scale ?? 1) > 1.05;
    press = null;
    if (isTap) act(isByFinger && event.clientX < innerWidth / 4 ? "back" : "forward");
    else if (Math.abs(across) > Math.max(LEAST_SWIPE, 2 * Math.abs(down)) && !isZoomedIn)
      act(across > 0 ? "back" : "forward");
  });
}
