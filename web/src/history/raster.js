// A software rasteriser that draws min/max bands as anti-aliased pixels, one column at a time.
//
// Without a GPU, a canvas takes 17 ms to fill and stroke eight paths with a point for each pixel. A band always runs
// from
// left to right, which allows this much cheaper method.

import { Edge } from "./edge.js";

/** The opacity of a band between its two edges. */
const INSIDE = 0.38;

export class Raster {
  /** RGBA, as in an `ImageData`. */
  bytes;
  /** The edges of the next band to paint. Their x is in slices, and their y in pixels. */
  upper;
  lower;
  /** `bytes` viewed as one word for each pixel, with red in the low byte. */
  #words;
  /** The current column's coverage as differences: each entry is a row's coverage minus that of the row above. */
  #steps;

  /**
   * @param {number} width
   * @param {number} height
   * @param {number} slices For each column of pixels.
   */
  constructor(width, height, slices) {
    this.width = width;
    this.height = height;
    this.slices = slices;
    this.bytes = new Uint8ClampedArray(4 * width * height);
    this.upper = new Edge(width * slices);
    this.lower = new Edge(width * slices);
    this.#words = new Int32Array(this.bytes.buffer);
    this.#steps = new Float64Array(height + 2);
    this.clear();
  }

  clear() {
    this.#words.fill(0);
    this.upper.clear();
    this.lower.clear();
  }

  /**
   * Composites the band between the two edges over the image, and clears the edges. With only `upper` set it draws a
   * line.
   * @param {string} color As `#rrggbb`.
   * @param {number} lineWidth In pixels.
   */
  paint(color, lineWidth) {
    const { width, height, slices, upper, lower } = this;
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
    const rgb = red | (green << 8) | (blue << 16);
    const [across, radius, weight] = [Math.max(1, Math.round(lineWidth * slices)), lineWidth / 2, 255 / slices];
    for (let column = 0; column < width; column++) {
      let first = height;
      let last = 0;
      for (let slice = column * slices; slice < (column + 1) * slices; slice++) {
        if (!upper.stroke(slice, across, radius)) continue;
        const isBand = lower.stroke(slice, across, radius);
        const bottom = isBand ? Math.max(upper.bottom, lower.bottom) : upper.bottom;
        this.#cover(upper.top, bottom, weight);
        if (isBand && lower.top > upper.bottom) this.#cover(upper.bottom, lower.top, (INSIDE - 1) * weight);
        if (upper.top < first) first = Math.max(0, Math.floor(upper.top));
        if (bottom > last) last = Math.min(height, Math.ceil(bottom));
      }
      this.#fill(column, first, last, rgb);
    }
    upper.clear();
    lower.clear();
  }

  /** @type {(top: number, bottom: number, weight: number) => void} */
  #cover(top, bottom, weight) {
    this.#step(top, weight);
    this.#step(bottom, -weight);
  }

  /** @type {(y: number, weight: number) => void} */
  #step(y, weight) {
    const within = y > 0 ? (y < this.height ? y : this.height) : 0;
    const row = within | 0;
    this.#steps[row] += weight * (row + 1 - within);
    this.#steps[row + 1] += weight * (within - row);
  }

  /** @type {(column: number, first: number, end: number, rgb: number) => void} */
  #fill(column, first, end, rgb) {
    const words = this.#words;
    const steps = this.#steps;
    const { width } = this;
    let covered = 0.5;
    let under = 0;
    let mixed = 0;
    for (let row = first, at = first * width + column; row < end; row++, at += width) {
      // Inside a band, most pixels are the same as the one above.
      if (steps[row] !== 0 || words[at] !== under) {
        covered += steps[row];
        steps[row] = 0;
        under = words[at];
        mixed = over(rgb, covered | 0, under);
      }
      words[at] = mixed;
    }
    steps[end] = steps[end + 1] = 0;
  }
}

/**
 * Alpha-composites a colour over a pixel that may itself be translucent (the Porter-Duff "over" operator).
 * @type {(rgb: number, alpha: number, under: number) => number}
 */
function over(rgb, alpha, under) {
  if (alpha === 0) return under;
  if (under === 0) return rgb | (alpha << 24);
  const total = alpha + ((under >>> 24) * (255 - alpha)) / 255;
  const fraction = ((256 * alpha) / total) | 0;
  const redAndBlue = (((rgb & 0xff00ff) * fraction + (under & 0xff00ff) * (256 - fraction)) >>> 8) & 0xff00ff;
  const green = (((rgb & 0xff00) * fraction + (under & 0xff00) * (256 - fraction)) >>> 8) & 0xff00;
  return redAndBlue | green | (total << 24);
}
