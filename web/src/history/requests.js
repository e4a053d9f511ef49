// Requests to the `api/history` routes.

import { getJson } from "../api.js";
import { rfc3339 } from "./times.js";

/** @import { HistoryPlot, HistoryCatalog, HistoryEvents, RunMarks } from "../api-types.js" */
/** @import { TimeRange } from "./types.js" */

/**
 * @param {TimeRange} range
 * @param {string[]} [channels]
 */
export function queryOf({ from, to }, channels = []) {
  return new URLSearchParams([
    ...channels.map((name) => ["channel", name]),
    ["from", rfc3339(from)],
    ["to", rfc3339(to)],
  ]);
}

/** @type {() => Promise<HistoryCatalog>} */
export const fetchCatalog = () => getJson("api/history/channels");

/** @type {(range: TimeRange, channels: string[], columns: number) => Promise<HistoryPlot>} */
export const fetchColumns = (range, channels, columns) =>
  getJson(`api/history?${queryOf(range, channels)}&columns=${columns}`);

/** @type {(range: TimeRange) => Promise<HistoryEvents>} */
export const fetchEvents = (range) => getJson(`api/history/events?${queryOf(range)}`);

/** @type {(range: TimeRange) => Promise<RunMarks>} */
export const fetchMarks = (range) => getJson(`api/runs/marks?${queryOf(range)}`);
