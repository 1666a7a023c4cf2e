// A canvas that is sharp on any screen, and the marks that all views share. Lengths are in CSS pixels.
/** @import {Experiment} from "../experiment.js" */
/** @import {State} from "../state.js" */
import { colorOfRun } from "../experiment.js";
import { setup } from "../setup.js";

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {object} View
 * @property {(experiment: Experiment) => string | null} title null if it has nothing to show.
 * @property {(experiment: Experiment, clock: number, isHurried: boolean) => void} draw The clock counts steps.
 *   While the reader keeps changing things it is hurried, and may draw roughly.
 * @property {(afresh: boolean) => void} [reframe] Called between gestures, so that axes never move under a finger.
 * @typedef {(make: (state: State) => Partial<State>) => unknown} Change
 */

export const FONT_SIZE = 13;

export class Picture {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    /** It lies behind the canvas, and holds what does not move. */
    this.backdrop = Object.assign(document.createElement("canvas"), { className: "backdrop", ariaHidden: "true" });
    canvas.after(this.backdrop);
    this.isRough = false;
    this.width = 0;
    this.height = 0;
    this.font = "";
    /** @type {unknown[]} */
    this.backdropKey = [];
  }

  /**
   * Begins a picture. Its backdrop is painted again only if something in `key` has changed, or to
   * replace one that was painted in a hurry.
   * @param {unknown[]} key @param {boolean} isHurried @param {(pen: Pen) => void} paintBackdrop
   */
  begin(key, isHurried, paintBackdrop) {
    // Asking for these makes the browser lay the page out, which can wait for a pause.
    if (!isHurried || !this.width) {
      [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
      this.font = `${FONT_SIZE}px ${getComputedStyle(this.canvas).fontFamily}`;
    }
    const ratio = Math.min(devicePixelRatio, 2);
    const whole = [...key, this.width, this.height, ratio];
    if (whole.some((part, index) => part !== this.backdropKey[index]) || (this.isRough && !isHurried)) {
      this.isRough = isHurried;
      this.backdropKey = whole;
      paintBackdrop(this.cleared(this.backdrop, ratio));
    }
    return this.cleared(this.canvas, ratio);
  }

  /** @param {HTMLCanvasElement} canvas @param {number} ratio */
  cleared(canvas, ratio) {
    const [width, height] = [this.width, this.height].map((side) => Math.max(1, Math.round(side * ratio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = this.font;
    pen.lineJoin = "round";
    pen.lineCap = "round";
    return pen;
  }
}

/** @param {ImageData} image */
export function canvasWith(image) {
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** @param {string} color As #rrggbb. */
export function channels(color) {
  return [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
}

/** @param {number[]} first @param {number[]} second @param {number} share Of the second. */
export function mixed(first, second, share) {
  return first.map((value, index) => value + share * (second[index] - value));
}

/** @param {Box} box @param {number[]} point */
export function isInside(box, [x, y]) {
  return x >= box.left - 0.5 && x <= box.right + 0.5 && y >= box.top - 0.5 && y <= box.bottom + 0.5;
}

/** The part of a segment that is in a box (Liang and Barsky). @param {Box} box @param {number[]} from @param {number[]} to */
export function clipped(box, from, to) {
  let [enters, leaves] = [0, 1];
  const sides = [
    [box.left, box.right],
    [box.top, box.bottom],
  ];
  for (const [axis, [low, high]] of sides.entries()) {
    const shares = [low, high].map((side) => (side - from[axis]) / (to[axis] - from[axis]));
    if (from[axis] === to[axis]) {
      if (from[axis] < low || from[axis] > high) return null;
    } else {
      enters = Math.max(enters, Math.min(...shares));
      leaves = Math.min(leaves, Math.max(...shares));
    }
  }
  const ends = [mixed(from, to, enters), mixed(from, to, leaves)];
  // Between points that are very far out, rounding loses the place where the box is met.
  return enters <= leaves && ends.every((end) => isInside(box, end)) ? ends : null;
}

/** Lines through points, cut off at a box. @param {Pen} pen @param {Box} box @param {number[][][]} lines */
export function strokeLines(pen, box, lines, color = setup.colors.text, width = 1, opacity = 1) {
  pen.beginPath();
  for (const points of lines) {
    let isJoined = false;
    for (let index = 1; index < points.length; index++) {
      const [from, to] = [points[index - 1], points[index]];
      const isWhole = isInside(box, from) && isInside(box, to);
      const ends = isWhole ? [from, to] : clipped(box, from, to);
      if (ends && !(isJoined && isWhole)) pen.moveTo(ends[0][0], ends[0][1]);
      if (ends) pen.lineTo(ends[1][0], ends[1][1]);
      isJoined = isWhole;
    }
  }
  Object.assign(pen, { strokeStyle: color, lineWidth: width, globalAlpha: opacity });
  pen.stroke();
  pen.globalAlpha = 1;
}

/** The sides and the turn of each of ●■◆▲▼★ after the disc. A star's corners are alternately short. */
const POLYGONS = [
  [4, 0.5],
  [4, 0],
  [3, 0],
  [3, 0.5],
  [10, 0],
];

/** @param {Pen} pen @param {number[]} point @param {number} radius @param {number} shape */
function outline(pen, [x, y], radius, shape) {
  if (!shape) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    return;
  }
  const [sides, turn] = POLYGONS[shape - 1];
  for (let corner = 0; corner <= sides; corner++) {
    const angle = (2 * Math.PI * (corner + turn)) / sides;
    const reach = radius * (sides === 10 && corner % 2 ? 0.65 : 1.3);
    pen[corner ? "lineTo" : "moveTo"](x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
}

/** @param {Pen} pen @param {number[][]} points @param {number} radius @param {string} fill */
export function drawDots(pen, points, radius, fill, shape = 0, edge = setup.colors.background) {
  pen.beginPath();
  for (const point of points) outline(pen, point, radius, shape);
  Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: 3 });
  if (edge) pen.stroke();
  pen.fill();
}

/** The mark of a minimum. @param {Pen} pen @param {Box} box @param {number[]} point */
export function drawCross(pen, box, [x, y]) {
  strokeLines(
    pen,
    box,
    [
      [
        [x - 5, y - 5],
        [x + 5, y + 5],
      ],
      [
        [x - 5, y + 5],
        [x + 5, y - 5],
      ],
    ],
    setup.colors.text,
    2,
  );
}

/** @param {Pen} pen @param {string} text @param {number[]} point @param {CanvasTextAlign} align */
export function drawText(pen, text, [x, y], align = "center", color = setup.colors.muted, room = 1e4) {
  Object.assign(pen, { textAlign: align, textBaseline: "middle", fillStyle: color });
  Object.assign(pen, { strokeStyle: setup.colors.background, lineWidth: 3 });
  let fitting = text;
  const isANumber = !/\p{L}/u.test(text); // It is squeezed, and never cut.
  while (!isANumber && fitting.length > 2 && pen.measureText(fitting).width > 1.15 * room)
    fitting = `${fitting.slice(0, -2)}…`;
  pen.strokeText(fitting, x, y, room);
  pen.fillText(fitting, x, y, room);
}

/** The recorded values as far as the clock, and the one that it has glided to. @param {number[][]} values @param {number} clock */
export function soFar(values, clock) {
  const step = Math.floor(clock);
  const past = values.slice(0, step + 1);
  return clock > step && values[step + 1] ? [...past, mixed(values[step], values[step + 1], clock - step)] : past;
}

/**
 * A run's path and its marker. Outside the box, an arrowhead marks where it last left.
 * @param {Pen} pen @param {Box} box @param {number[][]} path @param {number} run
 */
export function drawRun(pen, box, path, run, showsSteps = true) {
  if (!path.length) return;
  const color = colorOfRun(run);
  const here = path[path.length - 1];
  // Steps that fall within a pixel of each other would cost time and show nothing.
  let kept = path[0];
  const line = path.filter((point, step) => {
    if (step && point !== here && Math.abs(point[0] - kept[0]) + Math.abs(point[1] - kept[1]) < 1.5) return false;
    kept = point;
    return true;
  });
  strokeLines(pen, box, [line], color, 2);
  if (showsSteps && line.length < 300)
    drawDots(
      pen,
      line.filter((point) => isInside(box, point)),
      2.5,
      color,
      0,
      "",
    );
  if (isInside(box, here)) return drawDots(pen, [here], 6, color, run);
  let step = path.length - 1;
  while (step > 0 && !clipped(box, path[step - 1], path[step])) step--;
  const [from, edge] = (step && clipped(box, path[step - 1], path[step])) || [];
  if (!edge) return;
  const angle = Math.atan2(edge[1] - from[1], edge[0] - from[0]);
  pen.beginPath();
  pen.moveTo(edge[0], edge[1]);
  for (const side of [-0.45, 0.45])
    pen.lineTo(edge[0] - 16 * Math.cos(angle + side), edge[1] - 16 * Math.sin(angle + side));
  pen.fillStyle = color;
  pen.fill();
}
