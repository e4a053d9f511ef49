// What the plot shows (channels, time range and selection), and its conversion to and from a URL query.

import { DAY, MINUTE, parseAgo, parseTime, rfc3339, spanText } from "./times.js";

/** @import { TimeRange } from "./types.js" */

/**
 * @typedef {object} PlotView
 * @property {string[] | null} channels Null until some have been chosen.
 * @property {number | null} span Null until the history's own length is known.
 * @property {number | null} end Null while the plot follows the present.
 * @property {number | null} at A moment to mark.
 * @property {TimeRange | null} selection
 * @property {string} lanes `unit`, `apart` or `together`.
 * @property {string | null} x The channel that the figure plots the others against.
 * @property {string | null} spectrum `linear` or `log`, if the figure is a spectrum.
 */

export const MAX_CHANNELS = 64;
export const DEFAULT_SPAN = 10 * MINUTE;
const [SHORTEST, LONGEST] = [0.1, 3660 * DAY];

/** @param {number} span */
export function clampSpan(span) {
  return Math.min(LONGEST, Math.max(SHORTEST, span));
}

/**
 * @param {string} search
 * @returns {PlotView}
 */
export function parsePlotQuery(search) {
  const query = new URLSearchParams(search);
  const [from, to, at] = ["from", "to", "at"].map((key) => parseTime(query.get(key)));
  const [start, stop] = (query.get("select") ?? "").split("/").map(parseTime);
  const span = from !== null ? (to ?? Date.now()) - from : parseAgo(query.get("from"));
  const channels = [...new Set(query.getAll("channel"))].filter(Boolean).slice(0, MAX_CHANNELS);
  const lanes = query.get("lanes") ?? "";
  return {
    channels: query.has("channel") ? channels : null,
    span: span === null ? null : clampSpan(span),
    end: to,
    at,
    selection: start && stop && start < stop ? { from: start, to: stop } : null,
    lanes: ["apart", "together"].includes(lanes) ? lanes : "unit",
    x: query.get("x") || null,
    spectrum: query.has("spectrum") && !query.get("x") ? (query.get("spectrum") === "log" ? "log" : "linear") : null,
  };
}

/**
 * Returns the URL query for a view, without the `?`.
 * @param {Partial<PlotView>} view
 */
export function plotQuery(view) {
  const { channels = null, span = null, end = null, at = null, selection, lanes = "unit", x, spectrum } = view;
  const query = new URLSearchParams({ view: "history" });
  for (const name of channels?.length === 0 ? [""] : (channels ?? [])) query.append("channel", name);
  if (span !== null) query.set("from", end === null ? `-${spanText(span)}` : rfc3339(end - span));
  if (end !== null) query.set("to", rfc3339(end));
  if (at !== null) query.set("at", rfc3339(at));
  if (selection) query.set("select", `${rfc3339(selection.from)}/${rfc3339(selection.to)}`);
  if (lanes !== "unit") query.set("lanes", lanes);
  if (x) query.set("x", x);
  if (spectrum) query.set("spectrum", spectrum);
  return String(query).replaceAll("%3A", ":").replaceAll("%2F", "/");
}

/**
 * Returns the relative URL of a plot of a channel around one moment.
 * @param {string | null} channel
 * @param {string | number} time RFC 3339, or Unix milliseconds.
 */
export function addressOfMoment(channel, time) {
  const at = typeof time === "string" ? parseTime(time) : time;
  return `?${plotQuery({ channels: channel === null ? null : [channel], at })}`;
}
