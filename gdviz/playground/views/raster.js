// Smoothly shaded triangles, painted pixel by pixel with a depth buffer. A canvas's own fills are flat, and
// thousands of them are too slow to turn on a phone.

/**
 * A corner's place in pixels, its nearness, its height from 0 to 1, and how dark it is from 0 to 1.
 * @typedef {[number, number, number, number, number]} Corner
 * @typedef {{low: number[], high: number[]}} Tint The colours at the heights 0 and 1.
 */

export class Raster {
  /**
   * @param {number} width @param {number} height
   * @param {number[]} shadow
   * @param {{color: number[], count: number, width: number}} lines The level curves, which are evenly spaced.
   */
  constructor(width, height, shadow, lines) {
    this.image = new ImageData(width, height);
    this.nearness = new Float32Array(width * height).fill(Number.NEGATIVE_INFINITY);
    this.shadow = shadow;
    this.lines = lines;
  }

  /** @param {Corner} a @param {Corner} b @param {Corner} c @param {Tint} tint */
  fill(a, b, c, { low, high }) {
    const { width, height, data } = this.image;
    const { nearness, shadow, lines } = this;
    const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    if (!area || Number.isNaN(a[3] + b[3] + c[3])) return;
    // How the shares of b and of c in a point change with each pixel across and down.
    const bAcross = (c[1] - a[1]) / area;
    const bDown = (a[0] - c[0]) / area;
    const cAcross = (a[1] - b[1]) / area;
    const cDown = (b[0] - a[0]) / area;
    const riseAcross = bAcross * (b[3] - a[3]) + cAcross * (c[3] - a[3]);
    const riseDown = bDown * (b[3] - a[3]) + cDown * (c[3] - a[3]);
    const pixelsALevel = 1 / (lines.count * Math.sqrt(riseAcross ** 2 + riseDown ** 2));
    const left = Math.max(0, Math.ceil(Math.min(a[0], b[0], c[0])));
    const right = Math.min(width - 1, Math.max(a[0], b[0], c[0]));
    const bottom = Math.min(height - 1, Math.max(a[1], b[1], c[1]));
    for (let y = Math.max(0, Math.ceil(Math.min(a[1], b[1], c[1]))); y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const ofB = bAcross * (x - a[0]) + bDown * (y - a[1]);
        const ofC = cAcross * (x - a[0]) + cDown * (y - a[1]);
        const ofA = 1 - ofB - ofC;
        if (ofA < -1e-9 || ofB < -1e-9 || ofC < -1e-9) continue;
        const pixel = y * width + x;
        const near = ofA * a[2] + ofB * b[2] + ofC * c[2];
        if (near < nearness[pixel]) continue;
        nearness[pixel] = near;
        const up = ofA * a[3] + ofB * b[3] + ofC * c[3];
        const dark = ofA * a[4] + ofB * b[4] + ofC * c[4];
        const level = up * lines.count;
        const toLine = Math.abs(level - Math.round(level)) * pixelsALevel;
        const ink = toLine < lines.width ? 0.5 * (1 - toLine / lines.width) : 0;
        for (let channel = 0; channel < 3; channel++) {
          const own = low[channel] + up * (high[channel] - low[channel]);
          const shaded = own + dark * (shadow[channel] - own);
          data[4 * pixel + channel] = shaded + ink * (lines.color[channel] - shaded);
        }
        data[4 * pixel + 3] = 255;
      }
    }
  }
}
