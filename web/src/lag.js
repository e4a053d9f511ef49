// Estimates how far the picture lags behind the daemon, from the daemon's clock in its heartbeats.

const HEARTBEAT_MS = 1000;
/**
 * The allowed drift between the two clocks, 200 ppm. Without it, a display that runs for a week would end up marked as
 * late.
 */
const DRIFT = 200e-6;

/** The two clocks have an unknown offset, so the fastest heartbeat so far is taken as zero delay. */
export class Lag {
  #minOffset = Infinity;
  #receivedAt = NaN;
  #delay = 0;

  /**
   * @param {number} clock The daemon's clock, in milliseconds.
   * @param {number} now The page's clock.
   */
  heartbeat(clock, now) {
    const drifted = this.#minOffset + (now - this.#receivedAt || 0) * DRIFT;
    this.#minOffset = Math.min(drifted, now - clock);
    this.#delay = now - clock - this.#minOffset;
    this.#receivedAt = now;
  }

  /** The page's clock minus the daemon's. */
  get offset() {
    return this.#minOffset;
  }

  /**
   * Returns the last heartbeat's delay in milliseconds, plus the time by which the next one is overdue.
   * @param {number} now
   */
  behind(now) {
    return this.#delay + Math.max(0, now - this.#receivedAt - HEARTBEAT_MS || 0);
  }
}
