// A field of values over some axes: sampled, shaded, and with its level curves.
/** @import {Axes} from "./axes.js" */
/** @import {Pen} from "./canvas.js" */
import { canvasWith } from "./canvas.js";

/** The values at the corners of a square grid, row by row from the top left. @param {Axes} axes @param {number} side */
export function gridOver({ ranges: [[left, right], [bottom, top]] }, side) {
  return Array.from({ length: side * side }, (_, index) => [
    left + ((index % side) / (side - 1)) * (right - left),
    top - (Math.floor(index / side) / (side - 1)) * (top - bottom),
  ]);
}

/** @param {Pen} pen @param {Axes} axes @param {number[]} values @param {(value: number) => number[]} colorOf RGBA. */
export function shade(pen, { box, sizes }, values, colorOf) {
  const side = Math.sqrt(values.length);
  const image = new ImageData(side, side);
  values.forEach((value, index) => {
    if (Number.isFinite(value)) image.data.set(colorOf(value), 4 * index);
  });
  pen.drawImage(canvasWith(image), 0.5, 0.5, side - 1, side - 1, box.left, box.top, sizes[0], sizes[1]);
}

/** By marching squares, as short segments in pixels. @param {Axes} axes @param {number[]} values @param {number[]} levels */
export function levelCurves({ box, sizes }, values, levels) {
  const side = Math.sqrt(values.length);
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  const segments = [];
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      const at = row * side + column;
      const heights = [values[at], values[at + 1], values[at + side + 1], values[at + side]];
      const low = Math.min(heights[0], heights[1], heights[2], heights[3]);
      const high = Math.max(heights[0], heights[1], heights[2], heights[3]);
      for (const level of levels) {
        if (!(low < level && level <= high)) continue;
        const crossings = [];
        for (let from = 0; from < 4; from++) {
          const to = (from + 1) % 4;
          if (heights[from] < level === heights[to] < level) continue;
          const share = (level - heights[from]) / (heights[to] - heights[from]);
          const x = column + corners[from][0] + share * (corners[to][0] - corners[from][0]);
          const y = row + corners[from][1] + share * (corners[to][1] - corners[from][1]);
          crossings.push([box.left + (x * sizes[0]) / (side - 1), box.top + (y * sizes[1]) / (side - 1)]);
        }
        while (crossings.length) segments.push(crossings.splice(0, 2));
      }
    }
  }
  return segments;
}
