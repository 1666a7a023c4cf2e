// The loss over two parameters, as a surface that the reader can turn. The paths are seen through it.
/** @import {Experiment} from "../experiment.js" */
/** @import {Pen, View} from "./canvas.js" */
import { moved, solveUpper } from "../arithmetic/algebra.js";
import { setup } from "../setup.js";
import { say } from "../words.js";
import { rangeOf } from "./axes.js";
import { Camera } from "./camera.js";
import { channels, drawCross, drawRun, mixed, Picture, soFar, strokeLines } from "./canvas.js";
import { listen } from "./gestures.js";
import { rangesFor } from "./landscape.js";

const [RINGS, SPOKES, SQUARES] = [10, 48, 32];

/**
 * @typedef {object} Mesh
 * @property {number[][][]} points Rows of the two parameters and the height that is drawn.
 * @property {number[][]} ranges
 * @property {(loss: number) => number} heightOf
 * @property {boolean} isCompressed
 * @property {boolean} isBowl
 */

/** Rings about the minimum, up to the level curve a little above the start. @param {Experiment} experiment @param {number} top */
function bowlMesh({ problem: { objective, fit } }, top) {
  if (!fit || (fit.classifies && !objective.minima.length)) return null;
  const { centre, root } = fit.objective;
  const spokes = Array.from({ length: SPOKES + 1 }, (_, index) => {
    const angle = (2 * Math.PI * index) / SPOKES;
    const way = solveUpper(root, [Math.cos(angle), Math.sin(angle)]);
    const floor = objective.value(centre);
    // The loss is convex, so along a spoke it rises at a power between 1 and 2.
    let length = Math.sqrt(2 * (top - floor));
    for (let round = 0; round < (objective.limit ? 0 : 8); round++) {
      length *= Math.min(((top - floor) / Math.abs(objective.value(moved(centre, way, length)) - floor)) ** 0.7, 1e6);
    }
    return way.map((value) => value * length);
  });
  const points = Array.from({ length: RINGS + 1 }, (_, ring) =>
    spokes.map((spoke) => {
      const position = moved(centre, spoke, ring / RINGS);
      return [...position, objective.value(position)];
    }),
  );
  if (!points.flat(2).every(Number.isFinite)) return null;
  const ranges = [0, 1, 2].map((axis) =>
    rangeOf(
      points.flat().map((point) => point[axis]),
      0.03,
    ),
  );
  const half = Math.max(...ranges.slice(0, 2).map(([low, high]) => (high - low) / 2));
  // The floor has one scale, unless the valley would then be a sliver.
  const floor = ranges.slice(0, 2).map(([low, high]) => {
    const own = Math.min(half, 2 * (high - low));
    return [(low + high) / 2 - own, (low + high) / 2 + own];
  });
  return {
    points,
    ranges: [...floor, ranges[2]],
    heightOf: (/** @type {number} */ loss) => loss,
    isCompressed: false,
    isBowl: true,
  };
}

/** @param {Experiment} experiment @returns {Mesh} */
function squareMesh(experiment) {
  const ranges = rangesFor(experiment);
  const [xs, ys] = ranges.map(([low, high]) =>
    Array.from({ length: SQUARES + 1 }, (_, index) => low + ((high - low) * index) / SQUARES),
  );
  const losses = ys.map((y) => xs.map((x) => experiment.problem.objective.value([x, y])));
  const sorted = Float64Array.from(losses.flat().filter(Number.isFinite)).sort();
  const [least, low, middle, most] = [0, 0.1, 0.5, 1].map(
    (share) => sorted[Math.floor(share * (sorted.length - 1))] ?? share,
  );
  const isCompressed = most - least > 8 * (middle - least) && low > least;
  /** @param {number} loss */
  const heightOf = (loss) => (isCompressed ? Math.asinh((loss - least) / (low - least)) : loss);
  const points = losses.map((row, up) => row.map((loss, across) => [xs[across], ys[up], heightOf(loss)]));
  return {
    points,
    ranges: [...ranges, rangeOf([least, most].map(heightOf), 0.03)],
    heightOf,
    isCompressed,
    isBowl: false,
  };
}

/** Far faces first. @param {Pen} pen @param {Camera} camera @param {Mesh} mesh */
function paintMesh(pen, camera, { points, isBowl }) {
  const cube = points.map((row) => row.map((point) => camera.inCube(point)));
  const places = cube.map((row) => row.map((point) => camera.project(point)));
  const [valley, rim, wall, dark] = ["valley", "rim", "wall", "shade"].map((role) => channels(setup.colors[role]));
  const faces = [];
  for (let row = 1; row < points.length; row++) {
    for (let column = 1; column < points[0].length; column++) {
      /** @param {number[][][]} grid */
      const cornersIn = (grid) => [
        grid[row - 1][column - 1],
        grid[row - 1][column],
        grid[row][column],
        grid[row][column - 1],
      ];
      const corners = cornersIn(places);
      const nearness = corners.reduce((sum, corner) => sum + corner[2], 0);
      if (Number.isFinite(nearness)) faces.push({ corners, nearness, solid: cornersIn(cube), row, column });
    }
  }
  for (const { corners, solid, row, column } of faces.sort((one, other) => one.nearness - other.nearness)) {
    const [a, b] = [moved(solid[2], solid[0], -1), moved(solid[3], solid[1], -1)];
    const normal = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    const unit = Math.sign(normal[2]) / Math.hypot(...normal) || 0;
    const [across, , toward] = camera.directions.map(
      (way) => unit * (way[0] * normal[0] + way[1] * normal[1] + way[2] * normal[2]),
    );
    const height = (solid[0][2] + solid[2][2] + 2) / 4;
    const own = toward < 0 && isBowl ? mixed(wall, rim, 0.3 * height) : mixed(valley, rim, 0.15 + 0.85 * height);
    const color = `rgb(${mixed(own, dark, 0.16 + 0.16 * (toward < 0 ? -across : across))})`;
    pen.beginPath();
    for (const [x, y] of corners) pen.lineTo(x, y);
    pen.closePath();
    Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 0.7 });
    pen.fill();
    pen.stroke();
    const edges = [...(row % 2 ? [] : [corners.slice(2)]), ...(isBowl || column % 2 ? [] : [corners.slice(1, 3)])];
    if (edges.length) strokeLines(pen, camera.box, edges, setup.colors.mesh, 1.2, isBowl ? 0.55 : 0.3);
  }
}

/** @param {HTMLCanvasElement} canvas @param {() => void} redraw @returns {View} */
export function surfaceView(canvas, redraw) {
  const picture = new Picture(canvas);
  const camera = new Camera(picture, 0.6, 0.55);
  /** @type {{mesh: Mesh, problem: Experiment["problem"], start: number[], top: number} | null} */
  let built = null;
  let isOutgrown = false;
  /** @param {number[]} shift */
  function turn(shift) {
    camera.turn(shift);
    redraw();
  }
  listen(canvas, { hold: () => null, turn, nudge: (shift) => turn(shift.map((pixels) => 2 * pixels)) });

  return {
    title: ({ start }) => (start.length === 2 ? say("surface") : null),
    reframe(afresh) {
      if (afresh || isOutgrown) built = null;
    },
    draw(experiment, clock) {
      const { problem, start, traces } = experiment;
      const { objective } = problem;
      const floor = objective.value(problem.fit?.objective.centre ?? start);
      const top = floor + 1.25 * Math.max(objective.value(start) - floor, 0.1 * objective.baseline);
      if (built?.problem !== problem || (built.mesh.isBowl && objective.value(start) > built.top)) {
        built = { mesh: bowlMesh(experiment, top) ?? squareMesh(experiment), problem, start, top };
      }
      const { mesh } = built;
      camera.frame(mesh.ranges);
      isOutgrown = camera.inCube(start).some((value) => Math.abs(value) > 1);
      const pen = picture.begin([mesh, camera.azimuth, camera.elevation], (backdrop) => {
        const name = mesh.isCompressed ? say("label.log-scale", { name: problem.lossName }) : problem.lossName;
        camera.drawAxes(backdrop, [...problem.axisNames, name], !mesh.isCompressed);
        paintMesh(backdrop, camera, mesh);
        for (const { position } of objective.minima) {
          drawCross(backdrop, camera.box, camera.place([...position, mesh.heightOf(objective.value(position))]));
        }
      });
      traces.forEach(({ positions, losses }, run) => {
        const points = positions.map((position, step) => [...position, mesh.heightOf(losses[step])]);
        drawRun(pen, camera.box, soFar(points, clock).map(camera.place), run);
      });
    },
  };
}
