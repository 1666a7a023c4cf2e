// A view of the cube from −1 to 1, without perspective. The third axis points up.
/** @import {Box, Pen, Picture} from "./canvas.js" */
import { setup } from "../setup.js";
import { ticksIn } from "./axes.js";
import { drawText, strokeLines } from "./canvas.js";

const HEIGHT = 0.72;

export class Camera {
  /** @param {Picture} picture @param {number} azimuth @param {number} elevation Both in radians. */
  constructor(picture, azimuth, elevation) {
    this.picture = picture;
    this.azimuth = azimuth;
    this.elevation = elevation;
    /** What the cube's sides stand for. */
    this.ranges = [
      [-1, 1],
      [-1, 1],
      [-1, 1],
    ];
    /** @type {Box} */
    this.box = { left: 0, top: 0, right: 0, bottom: 0 };
    this.unit = 1;
    /** Rightward, upward and toward the viewer. @type {number[][]} */
    this.directions = [];
  }

  /** @param {number[]} shift In pixels. */
  turn([right, down]) {
    this.azimuth -= right / 90;
    this.elevation = Math.max(0.05, Math.min(this.elevation + down / 90, 1.5));
  }

  /** Before each picture. @param {number[][]} ranges */
  frame(ranges) {
    const { width, height } = this.picture;
    const [sine, cosine] = [Math.sin(this.azimuth), Math.cos(this.azimuth)];
    const [rise, run] = [Math.sin(this.elevation), Math.cos(this.elevation)];
    this.ranges = ranges;
    this.box = { left: 0, top: 0, right: width, bottom: height };
    this.unit = Math.min((width - 64) / 2 / Math.SQRT2, (height - 44) / 2 / (Math.SQRT2 * rise + HEIGHT * run));
    this.directions = [
      [cosine, sine, 0],
      [-sine * rise, cosine * rise, HEIGHT * run],
      [sine * run, -cosine * run, HEIGHT * rise],
    ];
  }

  /** @param {number[]} values */
  inCube(values) {
    return values.map(
      (value, axis) => (2 * (value - this.ranges[axis][0])) / (this.ranges[axis][1] - this.ranges[axis][0]) - 1,
    );
  }

  /** Pixels across and down, and then the nearness. @param {number[]} point In the cube. */
  project([x, y, z]) {
    const [right, up, near] = this.directions.map((way) => way[0] * x + way[1] * y + way[2] * z);
    return [this.box.right / 2 + 10 + this.unit * right, this.box.bottom / 2 - 6 - this.unit * up, near];
  }

  /** @param {number[]} values */
  place = (values) => this.project(this.inCube(values));

  /**
   * The values at a place, in the upright plane that faces the viewer and holds `through`.
   * @param {number[]} place @param {number[]} through
   */
  valuesAt(place, through) {
    const [x, y] = this.place(through);
    const [right, up] = this.directions;
    const moves = [right[0] * (place[0] - x), right[1] * (place[0] - x), (y - place[1]) / up[2]];
    return this.inCube(through).map((value, axis) => {
      const [low, high] = this.ranges[axis];
      return low + ((Math.max(-1, Math.min(value + moves[axis] / this.unit, 1)) + 1) / 2) * (high - low);
    });
  }

  /** The floor, and the axes along its near edges and its left corner. @param {Pen} pen @param {string[]} names */
  drawAxes(pen, names, hasHeights = true) {
    const [right, , near] = this.directions;
    const corners = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
      [-1, -1],
    ];
    strokeLines(pen, this.box, [corners.map(([x, y]) => this.project([x, y, -1]))], setup.colors.axis);
    for (const axis of [0, 1]) {
      const side = Math.sign(near[1 - axis]) || 1;
      /** @param {number} along @param {number} out */
      const onFloor = (along, out) => this.project(axis ? [side * out, along, -1] : [along, side * out, -1]);
      const [low, high] = this.ranges[axis];
      const [from, to] = [onFloor(-1, 1), onFloor(1, 1)];
      const outward = Math.sign(right[1 - axis] * side) * Math.abs(right[1 - axis]);
      const room = Math.max(Math.abs(to[0] - from[0]) / 44, Math.abs(to[1] - from[1]) / 26, 1);
      for (const { value, text } of ticksIn(this.ranges[axis], (high - low) / Math.min(room, 4))) {
        const along = (2 * (value - low)) / (high - low) - 1;
        strokeLines(pen, this.box, [[onFloor(along, -1), onFloor(along, 1)]], setup.colors.grid);
        const [x, y] = onFloor(along, 1);
        if (Math.abs(along) < 0.85) drawText(pen, text, [x + outward * (6 + pen.measureText(text).width / 2), y + 11]);
      }
      const isLeft = outward < 0;
      const corner = [isLeft ? 2 : this.box.right - 2, this.box.bottom - 10];
      const [x, y] = onFloor(0, 1);
      const isShort = pen.measureText(names[axis]).width < 30 && Math.abs(outward) > 0.3;
      const at = isShort ? [x + outward * 52, Math.min(y + 30, corner[1])] : corner;
      drawText(
        pen,
        names[axis],
        at,
        isShort ? "center" : isLeft ? "left" : "right",
        setup.colors.text,
        this.box.right / 2 - 8,
      );
    }
    const [x, y] = [-Math.sign(right[0]) || 1, -Math.sign(right[1]) || 1];
    const [foot, top] = [-1, 1].map((z) => this.project([x, y, z]));
    strokeLines(pen, this.box, [[foot, top]], setup.colors.axis);
    const [low, high] = this.ranges[2];
    const ticks =
      hasHeights && foot[1] - top[1] > 50 ? ticksIn([low, high], ((high - low) * 30) / (foot[1] - top[1])) : [];
    for (const { value, text } of ticks) {
      const at = this.project([x, y, (2 * (value - low)) / (high - low) - 1]);
      drawText(pen, text, [at[0] - 4, at[1]], "right", undefined, at[0] - 5);
    }
    drawText(
      pen,
      names[2],
      [Math.max(2, top[0] - 30), Math.max(9, top[1] - 16)],
      "left",
      setup.colors.text,
      this.box.right - top[0],
    );
  }
}
