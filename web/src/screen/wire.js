// Decodes the WebSocket's binary messages, which are whole frames or differences. See docs/internals/wire.md.

import { emptyFrame } from "./frame.js";

/**
 * The fields that precede a frame's data in each message.
 * @typedef {object} Header
 * @property {number} number
 * @property {boolean} alarm
 * @property {boolean} neverIdle
 * @property {boolean} game
 * @property {boolean} playing
 * @property {number} lastEvent
 * @property {number} sounds
 */

const VERSION = 1;
const WHOLE = 0;
const DIFFERENCE = 1;
const EMPTY = emptyFrame();

/** Holds the current frame. A message is applied to a spare copy first, so a damaged one changes nothing. */
export class Receiver {
  frame = emptyFrame();
  /** @type {Header} */
  header = { number: NaN, alarm: false, neverIdle: false, game: false, playing: false, lastEvent: 0, sounds: 0 };
  #spare = emptyFrame();

  /**
   * @param {Uint8Array} message
   * @returns {"applied" | "other version" | "other base" | "damaged"}
   */
  apply(message) {
    const [version, kind, flags, sounds] = message;
    if (message.length > 0 && version !== VERSION) return "other version";
    const runsAt = kind === WHOLE ? 12 : 16;
    if ((kind !== WHOLE && kind !== DIFFERENCE) || message.length < runsAt) return "damaged";
    const fields = new DataView(message.buffer, message.byteOffset);
    if (kind === DIFFERENCE && fields.getUint32(12, true) !== this.header.number) return "other base";

    this.#spare.set(kind === WHOLE ? EMPTY : this.frame);
    if (!patch(this.#spare, message.subarray(runsAt))) return "damaged";
    [this.frame, this.#spare] = [this.#spare, this.frame];
    this.header = {
      number: fields.getUint32(4, true),
      alarm: Boolean(flags & 1),
      neverIdle: Boolean(flags & 2),
      game: Boolean(flags & 4),
      playing: Boolean(flags & 8),
      lastEvent: fields.getUint32(8, true),
      sounds,
    };
    return "applied";
  }
}

/**
 * Applies run-length-encoded changes to `frame`.
 * @param {Uint8Array} frame
 * @param {Uint8Array} runs
 * @returns {boolean} Whether every run was complete and inside the frame.
 */
function patch(frame, runs) {
  let position = 0;
  for (let at = 0; at < runs.length;) {
    const skip = runs[at++];
    position += skip < 128 ? skip : 256 * (skip - 128) + runs[at++];
    const control = runs[at++];
    const length = (control & 127) + 1;
    const dataEnd = at + (control < 128 ? length : 1);
    if (dataEnd > runs.length || position + length > frame.length) return false;
    if (control < 128) frame.set(runs.subarray(at, dataEnd), position);
    else frame.fill(runs[at], position, position + length);
    position += length;
    at = dataEnd;
  }
  return true;
}
