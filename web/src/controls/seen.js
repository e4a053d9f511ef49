// Tracks which alarm events the user can have seen. Actions send that event's number as `up_to`, so that they cannot
// acknowledge an alarm that tripped later.

/** Human reaction time. An event that has been visible for less than this does not count as noticed. */
const REACTION_MS = 300;

/** The event numbers that one part of the page has shown, with the time at which each appeared. */
export class SeenAlarmEvents {
  /** Oldest first. Of the entries older than `REACTION_MS`, only the last is kept. */
  #shown = [{ event: 0, at: -Infinity }];

  /** @param {number} event */
  show(event) {
    if (event !== this.newest) this.#shown.push({ event, at: performance.now() });
    this.#prune();
  }

  get newest() {
    return this.#shown[this.#shown.length - 1].event;
  }

  /** The number of the newest event that has been visible for at least `REACTION_MS`. */
  get noticed() {
    this.#prune();
    return this.#shown[0].event;
  }

  #prune() {
    while (this.#shown[1]?.at <= performance.now() - REACTION_MS) this.#shown.shift();
  }
}
