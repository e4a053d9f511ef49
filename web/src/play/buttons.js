// Joins keys, fingers and gamepads into the one set of held buttons that the daemon is told of.

/** @typedef {"left" | "right" | "up" | "fire" | "back" | "pause"} Button */

export class Buttons {
  /** The button that each key, finger or gamepad control holds. @type {Map<string, Button>} */
  #holders = new Map();
  #sent = "";
  #send;
  #otherwise;

  /**
   * @param {object} parts
   * @param {(button: Button) => boolean} parts.wants Whether a button means anything to the game at the moment.
   * @param {(held: Button[]) => void} parts.send Called at once for each change, so no press is too short.
   * @param {(button: Button) => void} parts.otherwise Takes the presses that the game does not want.
   */
  constructor({ wants, send, otherwise }) {
    this.wants = wants;
    this.#send = send;
    this.#otherwise = otherwise;
  }

  /** @param {Button} button */
  tap(button) {
    this.hold("tap", button);
    this.hold("tap");
  }

  /**
   * @param {string} holder
   * @param {Button} [button] What it holds now, if anything.
   */
  hold(holder, button) {
    const isWanted = button && this.wants(button);
    if (isWanted) this.#holders.set(holder, button);
    else this.#holders.delete(holder);
    this.#report();
    if (button && !isWanted) this.#otherwise(button);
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
