// How far the picture is behind the daemon, judged from the clock that its heartbeats carry.

const HEARTBEAT_MS = 1000;
/** Two clocks drift apart. Allowing 200 parts in a million keeps a week on a wall from adding up to "late". */
const DRIFT = 200e-6;

/** The two clocks are not set alike, so the quickest heartbeat so far stands for "no delay". */
export class Lag {
  #quickest = Infinity;
  #heardAt = NaN;
  #delay = 0;

  /**
   * @param {number} clock The daemon's clock, in milliseconds.
   * @param {number} now This page's.
   */
  heartbeat(clock, now) {
    const drifted = this.#quickest + (now - this.#heardAt || 0) * DRIFT;
    this.#quickest = Math.min(drifted, now - clock);
    this.#delay = now - clock - this.#quickest;
    this.#heardAt = now;
  }

  /**
   * The last heartbeat's delay, and more once the next one is overdue.
   * @param {number} now
   */
  behind(now) {
    return this.#delay + Math.max(0, now - this.#heardAt - HEARTBEAT_MS || 0);
  }
}
