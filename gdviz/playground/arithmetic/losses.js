// Losses, as in gdviz/optim/losses.py. A row's output is its prediction, or for a classifier its score.

/**
 * @typedef {object} Loss
 * @property {(y: number, output: number) => number} ofRow
 * @property {(y: number, output: number) => number} slope Of that, with respect to the output.
 * @property {((y: number, output: number) => number) | null} bend About its second derivative; null at corners.
 * @property {(sum: number, rows: number) => number} total The loss, given the sum over the rows.
 * @property {(sum: number, rows: number) => number} totalSlope
 * @property {boolean} [isQuadratic]
 */

const lastDecay = Float64Array.of(0, 1);

/** e to the power −|score|. A row's loss and its slope both ask for it, so the last one is kept. @param {number} score */
function decay(score) {
  const size = Math.abs(score);
  if (size !== lastDecay[0]) {
    lastDecay[0] = size;
    lastDecay[1] = Math.exp(-size);
  }
  return lastDecay[1];
}

/** In a form that cannot overflow. @param {number} score */
export function sigmoid(score) {
  const small = decay(score);
  return (score < 0 ? small : 1) / (1 + small);
}

/** @param {string} name @param {number} delta Where Huber's loss turns linear. @returns {Loss} */
export function lossNamed(name, delta) {
  /** @type {Pick<Loss, "total" | "totalSlope">} */
  const mean = { total: (sum, rows) => sum / rows, totalSlope: (_sum, rows) => 1 / rows };
  /** @type {Pick<Loss, "ofRow" | "slope" | "bend">} */
  const squares = { ofRow: (y, output) => (y - output) ** 2, slope: (y, output) => 2 * (output - y), bend: () => 2 };
  /** @type {Record<string, Loss>} */
  const losses = {
    mse: { ...squares, ...mean, isQuadratic: true },
    "half-mse": {
      ...squares,
      total: (sum, rows) => (0.5 * sum) / rows,
      totalSlope: (_sum, rows) => 0.5 / rows,
      isQuadratic: true,
    },
    sse: { ...squares, total: (sum) => sum, totalSlope: () => 1, isQuadratic: true },
    "half-sse": { ...squares, total: (sum) => 0.5 * sum, totalSlope: () => 0.5, isQuadratic: true },
    rmse: {
      ...squares,
      total: (sum, rows) => Math.sqrt(sum / rows),
      totalSlope: (sum, rows) => (sum ? 0.5 / Math.sqrt(sum * rows) : 0),
    },
    mae: {
      ...mean,
      ofRow: (y, output) => Math.abs(y - output),
      slope: (y, output) => Math.sign(output - y),
      bend: null,
    },
    huber: {
      ...mean,
      ofRow(y, output) {
        const inner = Math.min(Math.abs(y - output), delta);
        return inner * (Math.abs(y - output) - inner / 2);
      },
      slope: (y, output) => Math.max(-delta, Math.min(output - y, delta)),
      bend: (y, output) => (Math.abs(y - output) > delta ? (0.01 * delta) / Math.abs(y - output) : 1),
    },
    "log-loss": {
      ...mean,
      ofRow: (y, score) => Math.max((1 - 2 * y) * score, 0) + Math.log1p(decay(score)),
      slope: (y, score) => (1 - 2 * y) * sigmoid((1 - 2 * y) * score),
      bend: (_y, score) => sigmoid(score) * sigmoid(-score),
    },
  };
  return losses[name];
}
