// Dragging, tapping and the arrow keys on a canvas. A finger that holds nothing still scrolls the page.

/**
 * @typedef {object} Gestures Places are in CSS pixels from the canvas's corner.
 * @property {(place: number[], reach: number) => ((place: number[]) => void) | null} hold What drags the thing
 *   within reach of a place, if there is one.
 * @property {(place: number[], reach: number) => void} [tap]
 * @property {(shift: number[]) => void} [turn] For a drag that holds nothing.
 * @property {(shift: number[]) => void} [nudge] For an arrow key.
 */

const REACH = { finger: 24, mouse: 12 };
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {HTMLCanvasElement} canvas @param {Gestures} gestures */
export function listen(canvas, { hold, tap, turn, nudge }) {
  /** @param {{clientX: number, clientY: number}} event */
  function placeOf({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }
  /** @param {PointerEvent} event */
  const reachOf = (event) => (event.pointerType === "touch" ? REACH.finger : REACH.mouse);
  /** @type {{first: number[], last: number[], hasMoved: boolean, drag: ReturnType<Gestures["hold"]>} | null} */
  let press = null;

  canvas.addEventListener(
    "touchstart",
    (event) => event.touches.length === 1 && hold(placeOf(event.touches[0]), REACH.finger) && event.preventDefault(),
    { passive: false },
  );
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    const place = placeOf(event);
    press = { first: place, last: place, hasMoved: false, drag: hold(place, reachOf(event)) };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const place = placeOf(event);
    if (!press) canvas.style.cursor = hold(place, REACH.mouse) ? "grab" : "";
    if (!press || !event.isPrimary) return;
    press.hasMoved ||= apart(place, press.first) > 3;
    if (!press.hasMoved) return;
    if (press.drag) press.drag(place);
    else turn?.([place[0] - press.last[0], place[1] - press.last[1]]);
    press.last = place;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press && !press.hasMoved) tap?.(press.first, reachOf(event));
    press = null;
  });
  canvas.addEventListener("pointercancel", () => {
    press = null;
  });
  canvas.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    nudge?.(ARROWS[event.key].map((way) => way * (event.shiftKey ? 24 : 6)));
  });
}

/** @param {number[]} first @param {number[]} second */
export function apart(first, second) {
  return Math.hypot(first[0] - second[0], first[1] - second[1]);
}
