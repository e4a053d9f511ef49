// Formats a plotted channel's values for the legend and the panel.

import { number } from "../format.js";

/** @import { Point } from "./series.js" */
/** @import { ChannelPlot } from "../api-types.js" */

/**
 * @param {number | null} value
 * @param {ChannelPlot} channel
 */
export function formatValue(value, { scale, decimals }) {
  return value !== null && scale === "log" ? value.toExponential(decimals ?? 2) : number(value, decimals);
}

/**
 * Formats a sample, or a column's minimum and maximum, with the unit or as state names.
 * @param {Point | null} point
 * @param {ChannelPlot} channel
 */
export function formatPoint(point, channel) {
  if (!point) return "no data";
  if (Number.isNaN(point.low)) return "fault";
  const state = (/** @type {number} */ value) => channel.states?.find(([number]) => number === value)?.[1];
  const ends = new Set([point.low, point.high].map((value) => state(value) ?? formatValue(value, channel)));
  return [[...ends].join(" … "), state(point.high) ? null : channel.unit].filter(Boolean).join(" ");
}
