// The WebAssembly module, speaking as a daemon would: it takes a viewer's messages, and gives frames and a status.

import { Receiver } from "../../src/screen/wire.js";

/** @import { Message } from "../../src/play/index.js" */
/** @import { Game } from "../../src/types.js" */

/** These three are in the order of the module's numbers and bits. */
export const GAMES = ["invaders", "lander", "space94"];
const KEYS = ["buttons", "keyboard", "fullscreen", "gamepad"];
const BUTTONS = ["left", "right", "up", "fire", "back"];

/** @typedef {Record<"start" | "show" | "press" | "pause" | "keys" | "best", (...numbers: number[]) => number>} Calls */
/** @typedef {Calls & Record<"advance" | "status", (now: number) => bigint> & { memory: WebAssembly.Memory }} Exports */

export class Machine {
  receiver = new Receiver();
  #exports;
  #decoder = new TextDecoder();

  /**
   * @param {string} base64 The module.
   * @param {number} seed
   */
  static async start(base64, seed) {
    const { instance } = await WebAssembly.instantiate(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
    const exports = /** @type {Exports} */ (instance.exports);
    exports.start(seed);
    return new Machine(exports);
  }

  /** @param {Exports} exports */
  constructor(exports) {
    this.#exports = exports;
  }

  /** @param {string} name A game. Anything else shows the gauges. */
  show(name) {
    this.#exports.show(GAMES.indexOf(name), performance.now());
  }

  /** @param {Message} message */
  send(message) {
    const now = performance.now();
    if (message.type === "keys") this.#exports.keys(KEYS.indexOf(message.keys));
    else if (message.type === "buttons") this.#exports.press(bitsOf(message.held), now);
    else this.#exports.pause(Number(message.type === "pause"), now);
  }

  /**
   * Brings the receiver's frame up to `now`.
   * @param {number} now
   */
  advance(now) {
    this.receiver.apply(this.#bytes(this.#exports.advance(now)));
  }

  /** The JSON of a {@link Game}, or of null. */
  status() {
    return this.#decoder.decode(this.#bytes(this.#exports.status(performance.now())));
  }

  /**
   * Takes a score that was kept, and gives the best that there is.
   * @param {string} name
   * @param {number} kept
   */
  best(name, kept) {
    return this.#exports.best(GAMES.indexOf(name), kept) >>> 0;
  }

  /** @param {bigint} place */
  #bytes(place) {
    return new Uint8Array(this.#exports.memory.buffer, Number(place >> 32n), Number(place & 0xffffffffn));
  }
}

/** @param {string[]} held */
function bitsOf(held) {
  return held.reduce((bits, button) => bits | (1 << BUTTONS.indexOf(button)), 0);
}
