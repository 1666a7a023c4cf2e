// Flat axes, with their ticks and names.
/** @import {Box, Pen, Picture} from "./canvas.js" */
import { setup } from "../setup.js";
import { brief } from "../words.js";
import { drawText, FONT_SIZE, strokeLines } from "./canvas.js";

/** With a margin on both sides. @param {number[]} values @param {number} margin */
export function rangeOf(values, margin) {
  const low = values.reduce((least, value) => Math.min(least, value));
  const high = values.reduce((most, value) => Math.max(most, value));
  const span = high - low > 1e-12 * Math.abs(high) ? high - low : Math.abs(high) || 1;
  return [low - margin * span, high + margin * span];
}

/** Round values in a range, at least `apart` from each other. @param {number[]} range @param {number} apart */
export function ticksIn([low, high], apart) {
  const unit = 10 ** Math.floor(Math.log10(apart));
  const spacing = unit * ([1, 2, 5].find((factor) => factor * unit >= apart) ?? 10);
  const first = Math.ceil(low / spacing);
  const count = Math.min(Math.floor(high / spacing) - first + 1, 30) || 0;
  const digits = Math.min(Math.max(Math.ceil(Math.log10(Math.max(-low, high) / spacing)) + 1, 1), 15);
  const mayBeYears = low >= 1000 && high < 2500;
  return Array.from({ length: count }, (_, index) => {
    const value = (first + index) * spacing;
    return { value, text: brief(value, digits, !mayBeYears) };
  });
}

export class Axes {
  /** @param {Picture} picture @param {number[]} across @param {number[]} up Each is a low and a high end. */
  constructor(picture, across, up) {
    this.ranges = [across, up];
    // The left margin holds the longest tick. A digit is about 0.58 of the font size wide.
    const letters = Math.max(0, ...ticksIn(up, (up[1] - up[0]) / 8).map(({ text }) => text.length));
    const left = Math.max(52, Math.round(6 + 0.58 * FONT_SIZE * letters));
    /** @type {Box} */
    this.box = { left, top: 24, right: picture.width - 14, bottom: picture.height - 40 };
    this.sizes = [this.box.right - this.box.left, this.box.bottom - this.box.top];
    this.width = picture.width;
  }

  /** Widens one range, so that a unit is as long on both axes. */
  withOneScale() {
    const unit = Math.max(...this.ranges.map(([low, high], axis) => (high - low) / this.sizes[axis]));
    this.ranges = this.ranges.map(([low, high], axis) =>
      [-1, 1].map((side) => (low + high + side * unit * this.sizes[axis]) / 2),
    );
    return this;
  }

  /** @param {number[]} values */
  place = ([x, y]) => {
    const [[left, right], [bottom, top]] = this.ranges;
    return [
      this.box.left + ((x - left) / (right - left)) * this.sizes[0],
      this.box.bottom - ((y - bottom) / (top - bottom)) * this.sizes[1],
    ];
  };

  /** The values at a place, or at the nearest one in the box. @param {number[]} place */
  valuesAt([x, y]) {
    const shares = [(x - this.box.left) / this.sizes[0], (this.box.bottom - y) / this.sizes[1]];
    return this.ranges.map(([low, high], axis) => low + Math.max(0, Math.min(shares[axis], 1)) * (high - low));
  }

  /** What a pixel stands for on each axis. */
  get pixel() {
    return this.ranges.map(([low, high], axis) => (high - low) / this.sizes[axis]);
  }

  /** @param {Pen} pen @param {string[]} names */
  draw(pen, names, across = this.ticks(0, 62), up = this.ticks(1, 34), hasGrid = true) {
    const { left, top, right, bottom } = this.box;
    const xs = across.map(({ value }) => this.place([value, 0])[0]);
    const ys = up.map(({ value }) => this.place([0, value])[1]);
    const grid = [
      ...xs.map((x) => [
        [x, top],
        [x, bottom],
      ]),
      ...ys.map((y) => [
        [left, y],
        [right, y],
      ]),
    ];
    if (hasGrid) strokeLines(pen, this.box, grid, setup.colors.grid);
    strokeLines(
      pen,
      this.box,
      [
        [
          [left, top],
          [left, bottom],
          [right, bottom],
        ],
      ],
      setup.colors.axis,
    );
    across.forEach(({ text }, index) => {
      if (xs[index] + pen.measureText(text).width / 2 <= this.width) drawText(pen, text, [xs[index], bottom + 12]);
    });
    up.forEach(({ text }, index) => {
      drawText(pen, text, [left - 5, ys[index]], "right", undefined, left - 6);
    });
    drawText(pen, names[0], [(left + right) / 2, bottom + 18 + FONT_SIZE], "center", setup.colors.text, right - left);
    drawText(pen, names[1], [2, 9], "left", setup.colors.text, right);
  }

  /** @param {number} axis @param {number} pixelsApart */
  ticks(axis, pixelsApart) {
    return ticksIn(this.ranges[axis], this.pixel[axis] * pixelsApart);
  }
}

/** The roundest number within about a pixel. @param {number} value @param {number} pixel */
export function rounded(value, pixel) {
  const exponent = Math.floor(Math.log10(pixel));
  return Number(`${Math.round(value / 10 ** exponent)}e${exponent}`);
}
