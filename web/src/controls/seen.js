// Which alarms a person can have seen. Acknowledging, shelving and forgetting reach no further.

/** Nobody answers what has been on show for less than this. */
const REACTION_MS = 300;

/** The number of the newest alarm event that something on the page has shown. */
export class Seen {
  /** Oldest first. Of those that there has been time for, only the last is kept. */
  #shown = [{ event: 0, at: -Infinity }];

  /** @param {number} event */
  show(event) {
    if (event !== this.newest) this.#shown.push({ event, at: performance.now() });
    this.#prune();
  }

  get newest() {
    return this.#shown[this.#shown.length - 1].event;
  }

  /** The newest that there has been time to notice. */
  get noticed() {
    this.#prune();
    return this.#shown[0].event;
  }

  #prune() {
    while (this.#shown[1]?.at <= performance.now() - REACTION_MS) this.#shown.shift();
  }
}
