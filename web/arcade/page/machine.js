// Wraps the WebAssembly module in the daemon's interface: it accepts a viewer's messages, and produces frames and a
// status.

import { Receiver } from "../../src/screen/wire.js";

/** @import { Message } from "../../src/play/index.js" */
/** @import { GameStatus } from "../../src/api-types.js" */

/** The order of these three lists matches the module's indices and button bits. */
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

  /** @param {string} name The game to show. Any other name shows the gauges. */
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
   * Advances the simulation to `now`, and applies the new frame to the receiver.
   * @param {number} now
   */
  advance(now) {
    this.receiver.apply(this.#bytes(this.#exports.advance(now)));
  }

  /** Returns the JSON of a {@link GameStatus}, or of null. */
  status() {
    return this.#decoder.decode(this.#bytes(this.#exports.status(performance.now())));
  }

  /**
   * Merges a stored high score into the module, and returns the higher of that and the module's own.
   * @param {string} name
   * @param {number} stored
   */
  best(name, stored) {
    return this.#exports.best(GAMES.indexOf(name), stored) >>> 0;
  }

  /** @param {bigint} slice An address in the module's memory in the high 32 bits, and a length in the low 32. */
  #bytes(slice) {
    return new Uint8Array(this.#exports.memory.buffer, Number(slice >> 32n), Number(slice & 0xffffffffn));
  }
}

/** @param {string[]} held */
function bitsOf(held) {
  return held.reduce((bits, button) => bits | (1 << BUTTONS.indexOf(button)), 0);
}
