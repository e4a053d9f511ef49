// Estimates the daemon's clock between responses, so that a live plot scrolls smoothly.

/** The plot's right edge lags by this much, so that the samples there have already arrived. */
const BEHIND_MS = 120;

export class DaemonClock {
  /** The daemon's time minus `performance.now()`. */
  #offset = Date.now() - performance.now();
  #receivedAt = -Infinity;

  /** @param {number} now The daemon's time, from a response. */
  synchronize(now) {
    const offset = now - performance.now();
    // Response latency varies, so the offset is smoothed with a moving average unless it has jumped.
    const isJump = Math.abs(offset - this.#offset) > 1000 || this.#receivedAt < 0;
    this.#offset = isJump ? offset : this.#offset + (offset - this.#offset) / 50;
    this.#receivedAt = performance.now();
  }

  /** Whether a response has arrived recently. */
  get isSynchronized() {
    return performance.now() - this.#receivedAt < 3000;
  }

  get now() {
    return performance.now() + this.#offset - BEHIND_MS;
  }
}
