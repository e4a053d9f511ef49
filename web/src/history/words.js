// A channel's values as words.

import { number } from "../format.js";

/** @import { Point } from "./series.js" */
/** @import { Columns } from "./types.js" */

/**
 * @param {number | null} value
 * @param {Columns} channel
 */
export function amount(value, { scale, decimals }) {
  return value !== null && scale === "log" ? value.toExponential(decimals ?? 2) : number(value, decimals);
}

/**
 * A sample, or the lowest and highest of a column.
 * @param {Point | null} point
 * @param {Columns} channel
 */
export function describe(point, channel) {
  if (!point) return "no data";
  if (Number.isNaN(point.low)) return "fault";
  const state = (/** @type {number} */ value) => channel.states?.find(([number]) => number === value)?.[1];
  const ends = new Set([point.low, point.high].map((value) => state(value) ?? amount(value, channel)));
  return [[...ends].join(" … "), state(point.high) ? null : channel.unit].filter(Boolean).join(" ");
}
