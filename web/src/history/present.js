// The daemon's clock, as well as this page can tell it between two answers.

/** The plot's edge stays this far behind, so that the samples there have arrived. */
const BEHIND_MS = 120;

export class Present {
  /** The daemon's time less the page's. */
  #offset = Date.now() - performance.now();
  #heardAt = -Infinity;

  /** @param {number} now The daemon's time in an answer. */
  hear(now) {
    const offset = now - performance.now();
    // Answers are late by varying amounts, and the plot must not jerk with them.
    const isJump = Math.abs(offset - this.#offset) > 1000 || this.#heardAt < 0;
    this.#offset = isJump ? offset : this.#offset + (offset - this.#offset) / 50;
    this.#heardAt = performance.now();
  }

  /** Whether answers keep coming. */
  get isHeard() {
    return performance.now() - this.#heardAt < 3000;
  }

  get now() {
    return performance.now() + this.#offset - BEHIND_MS;
  }
}
