// A line from left to right, kept as its top and bottom in each of many narrow slices.

export class Edge {
  #tops;
  #bottoms;
  #x = 0;
  #y = 0;
  /** What `stroke` last found. */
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
   * @param {number} x In slices, and not left of the last.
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
   * Finds the `top` and `bottom` of what a pen covers in one slice, and says whether it covers anything.
   * @param {number} slice
   * @param {number} across The pen's width in slices.
   * @param {number} radius Half of its height.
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
