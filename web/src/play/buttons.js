// Joins keys, fingers and gamepads into the one set of held buttons that the daemon is told of.

/** @typedef {"left" | "right" | "up" | "fire" | "back"} Button */

export class Buttons {
  /** The button that each key, finger or gamepad control holds. @type {Map<string, Button>} */
  #holders = new Map();
  #sent = "";
  #send;

  /**
   * @param {(button: Button) => boolean} wants Whether a button means anything at the moment.
   * @param {(held: Button[]) => void} send Called at once for each change, so no press is too short.
   */
  constructor(wants, send) {
    this.wants = wants;
    this.#send = send;
  }

  /**
   * @param {string} holder
   * @param {Button} [button] What it holds now, if anything.
   */
  hold(holder, button) {
    if (button && this.wants(button)) this.#holders.set(holder, button);
    else if (!this.#holders.delete(holder)) return;
    this.#report();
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
