// The loss over two parameters, as a surface that the reader can turn. The paths are seen through it.
/** @import {Experiment} from "../experiment.js" */
/** @import {Corner} from "./raster.js" */
/** @import {Pen, View} from "./canvas.js" */
import { dot, moved, solveUpper } from "../arithmetic/algebra.js";
import { setup } from "../setup.js";
import { say } from "../words.js";
import { rangeOf } from "./axes.js";
import { Camera } from "./camera.js";
import { canvasWith, channels, drawCross, drawRun, mixed, Picture, soFar, strokeLines } from "./canvas.js";
import { listen } from "./gestures.js";
import { rangesFor } from "./landscape.js";
import { Raster } from "./raster.js";

const [RINGS, SPOKES, SQUARES] = [12, 48, 64];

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

/** The points in the camera's cube, each with its upward normal. @param {Camera} camera @param {Mesh} mesh */
function solidOf(camera, { points, isBowl }) {
  const cube = points.map((row) => row.map((point) => camera.inCube(point)));
  return cube.map((row, up) =>
    row.map((point, across) => {
      /** @param {number[] | undefined} other */
      const known = (other) => (other && Number.isFinite(other[2]) ? other : point);
      // A bowl's last spoke is its first again.
      const [before, after] = isBowl
        ? [row[across - 1] ?? row.at(-2), row[across + 1] ?? row[1]]
        : [row[across - 1], row[across + 1]];
      const a = moved(known(after), known(before), -1);
      const b = moved(known(cube[up + 1]?.[across]), known(cube[up - 1]?.[across]), -1);
      const normal = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
      const unit = Math.sign(normal[2]) / Math.hypot(...normal) || 0;
      return { point, normal: normal.map((value) => value * unit) };
    }),
  );
}

/**
 * @param {Pen} pen @param {Camera} camera @param {ReturnType<typeof solidOf>} solid @param {boolean} isBowl
 * @param {boolean} isRough With fewer pixels, and every other point of a square mesh.
 */
function paintSolid(pen, camera, solid, isBowl, isRough) {
  const [valley, rim, wall, shadow, color] = ["valley", "rim", "wall", "shade", "mesh"].map((role) =>
    channels(setup.colors[role]),
  );
  const scale = isRough ? 0.8 : 2;
  const [width, height] = [camera.box.right, camera.box.bottom].map((side) => Math.ceil(side * scale));
  const raster = new Raster(width, height, shadow, { color, count: 7, width: Math.max(0.9 * scale, 1) });
  const inside = { low: mixed(valley, rim, 0.2), high: rim };
  const outside = { low: wall, high: mixed(wall, rim, 0.35) };
  const [right, , toward] = camera.directions;
  /** @param {unknown} _ @param {number} index */
  const isKept = (_, index) => isBowl || !isRough || index % 2 === 0;
  const corners = solid.filter(isKept).map((row) =>
    row.filter(isKept).map(({ point, normal }) => {
      const [x, y, nearness] = camera.project(point);
      // The light comes from the viewer's left, so the inside of a bowl is bright where its outside is dark.
      const dark = 0.22 + 0.22 * dot(right, normal) * (isBowl && dot(toward, normal) < 0 ? -1 : 1);
      return /** @type {Corner} */ ([x * scale, y * scale, nearness, (point[2] + 1) / 2, dark]);
    }),
  );
  for (let row = 1; row < corners.length; row++) {
    for (let column = 1; column < corners[0].length; column++) {
      const first = corners[row - 1][column - 1];
      const third = corners[row][column];
      const tint = isBowl && dot(toward, solid[row][column].normal) < 0 ? outside : inside;
      raster.fill(first, corners[row - 1][column], third, tint);
      raster.fill(first, corners[row][column - 1], third, tint);
    }
  }
  pen.drawImage(canvasWith(raster.image), 0, 0, width / scale, height / scale);
  const edge = corners[corners.length - 1].map(([x, y]) => [x / scale, y / scale]);
  if (isBowl) strokeLines(pen, camera.box, [edge], setup.colors.mesh, 1.5, 0.8);
}

/** @param {HTMLCanvasElement} canvas @param {() => void} redraw @returns {View} */
export function surfaceView(canvas, redraw) {
  const picture = new Picture(canvas);
  const camera = new Camera(picture, 0.6, 0.55);
  /** @type {{mesh: Mesh, solid: ReturnType<typeof solidOf>, problem: Experiment["problem"], top: number} | null} */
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
    draw(experiment, clock, isHurried) {
      const { problem, start, traces } = experiment;
      const { objective } = problem;
      const floor = objective.value(problem.fit?.objective.centre ?? start);
      const top = floor + 1.25 * Math.max(objective.value(start) - floor, 0.1 * objective.baseline);
      if (built?.problem !== problem || (built.mesh.isBowl && objective.value(start) > built.top)) {
        const mesh = bowlMesh(experiment, top) ?? squareMesh(experiment);
        camera.frame(mesh.ranges);
        built = { mesh, solid: solidOf(camera, mesh), problem, top };
      }
      const { mesh, solid } = built;
      isOutgrown = camera.inCube(start).some((value) => Math.abs(value) > 1);
      const pen = picture.begin([mesh, camera.azimuth, camera.elevation], isHurried, (backdrop) => {
        camera.frame(mesh.ranges);
        const name = mesh.isCompressed ? say("label.log-scale", { name: problem.lossName }) : problem.lossName;
        camera.drawAxes(backdrop, [...problem.symbols, name], !mesh.isCompressed);
        paintSolid(backdrop, camera, solid, mesh.isBowl, isHurried);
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
