// Decodes the messages that carry the frames of a wall's tiles. docs/internals/wire.md specifies them.

import { Receiver } from "./wire.js";

/** @import { WallStatus } from "../api-types.js" */

/**
 * Whether a binary message holds tiles, and not a frame of its own.
 * @param {Uint8Array} message
 */
export function holdsTiles(message) {
  return message[0] === 0;
}

/** Holds the list of tiles, and the current frame of each. */
export class TileReceiver {
  /** @type {WallStatus} */
  status = { tiles: [], left_out: 0 };
  /** @type {Receiver[]} */
  receivers = [];

  /**
   * @param {Uint8Array} message
   * @returns {number[] | null} The indexes of the tiles that changed, or null if a frame could not be applied.
   */
  apply(message) {
    const changed = [];
    for (let at = 1; at < message.length;) {
      const [index, end] = [message[at], at + 3 + message[at + 1] + 256 * message[at + 2]];
      if ((this.receivers[index] ??= new Receiver()).apply(message.subarray(at + 3, end)) !== "applied") return null;
      changed.push(index);
      at = end;
    }
    return changed;
  }
}
