// One edge of a band, for raster.js: a polyline that runs from left to right, stored as its top and bottom in each
// vertical slice. A slice is a fraction of a pixel wide, which gives horizontal anti-aliasing.

export class Edge {
  #tops;
  #bottoms;
  #x = 0;
  #y = 0;
  /** The result of the last call of `stroke`. */
  top = 0;
  bottom = 0;

  /** @param {number} slices */
  constructor(slices) {
    this.#tops = new Float32Array(slices);
    this.#bottoms = new Float32Array(slices);
  }

  clear() {
    this.#tops.fill(Infinity);
    this.#bottoms.fill(-Infinity);
  }

  /** @type {(x: number, y: number) => void} */
  moveTo(x, y) {
    this.#x = x;
    this.#y = y;
  }

  /**
   * @param {number} x In slices. It must not be less than the previous point's.
   * @param {number} y
   */
  lineTo(x, y) {
    const tops = this.#tops;
    const bottoms = this.#bottoms;
    const slope = (y - this.#y) / (x - this.#x);
    const last = Math.min(tops.length - 1, Math.floor(x));
    let enters = this.#x < 0 ? this.#y - slope * this.#x : this.#y;
    for (let slice = Math.max(0, Math.floor(this.#x)); slice <= last; slice++) {
      const leaves = slice + 1 > x ? y : this.#y + slope * (slice + 1 - this.#x);
      tops[slice] = Math.min(tops[slice], enters, leaves);
      bottoms[slice] = Math.max(bottoms[slice], enters, leaves);
      enters = leaves;
    }
    this.moveTo(x, y);
  }

  /**
   * Sets `top` and `bottom` to the vertical extent of the stroked line in one slice. Returns false if the line is
   * absent there.
   * @param {number} slice
   * @param {number} across The line's width in slices.
   * @param {number} radius Half of the line's width, in pixels.
   */
  stroke(slice, across, radius) {
    const tops = this.#tops;
    const bottoms = this.#bottoms;
    const first = slice - (across >> 1);
    const end = Math.min(tops.length, first + across);
    let top = Infinity;
    let bottom = -Infinity;
    for (let near = Math.max(0, first); near < end; near++) {
      if (tops[near] < top) top = tops[near];
      if (bottoms[near] > bottom) bottom = bottoms[near];
    }
    if (top > bottom) return false;
    // The hypotenuse keeps the line equally thick at every slope.
    const half = Math.sqrt(radius * radius + ((bottom - top) * (bottom - top)) / 4);
    this.top = (top + bottom) / 2 - half;
    this.bottom = (top + bottom) / 2 + half;
    return true;
  }
}
