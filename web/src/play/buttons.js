// Merges keyboard, touch and gamepad input into one set of held buttons, and reports each change to the daemon.

/** @typedef {"left" | "right" | "up" | "fire" | "back" | "pause"} Button */

export class Buttons {
  /** The button that each key, finger or gamepad control holds. @type {Map<string, Button>} */
  #holders = new Map();
  #sent = "";
  #send;
  #onUnused;

  /**
   * @param {object} parts
   * @param {(button: Button) => boolean} parts.wants Whether a button means anything to the game at the moment.
   * @param {(held: Button[]) => void} parts.send Called immediately for each change, so that even a short press is
   * reported.
   * @param {(button: Button) => void} parts.onUnused Handles the presses that the game does not use.
   */
  constructor({ wants, send, onUnused }) {
    this.wants = wants;
    this.#send = send;
    this.#onUnused = onUnused;
  }

  /** @param {Button} button */
  tap(button) {
    this.hold("tap", button);
    this.hold("tap");
  }

  /**
   * @param {string} holder The key, finger or gamepad control.
   * @param {Button} [button] The button that it holds now. Omit it for a release.
   */
  hold(holder, button) {
    const isWanted = button && this.wants(button);
    if (isWanted) this.#holders.set(holder, button);
    else this.#holders.delete(holder);
    this.#report();
    if (button && !isWanted) this.#onUnused(button);
  }

  /** @param {string} prefix Releases only the holders whose names begin with this. */
  releaseAll(prefix = "") {
    this.#release((holder) => holder.startsWith(prefix));
  }

  releaseUnwanted() {
    this.#release((_, button) => !this.wants(button));
  }

  /** @param {(holder: string, button: Button) => boolean} isReleased */
  #release(isReleased) {
    for (const [holder, button] of this.#holders) if (isReleased(holder, button)) this.#holders.delete(holder);
    this.#report();
  }

  #report() {
    const held = [...new Set(this.#holders.values())].sort();
    if (held.join() === this.#sent) return;
    this.#sent = held.join();
    this.#send(held);
  }
}
