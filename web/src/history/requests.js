// Requests to the `api/history` routes.

import { request } from "../api.js";
import { rfc3339 } from "./times.js";

/** @import { HistoryPlot, HistoryCatalog, HistoryEvents } from "../api-types.js" */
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

const json = async (/** @type {string} */ path) => (await request(path)).json();

/** @type {() => Promise<HistoryCatalog>} */
export const fetchCatalog = () => json("api/history/channels");

/** @type {(range: TimeRange, channels: string[], columns: number) => Promise<HistoryPlot>} */
export const fetchColumns = (range, channels, columns) =>
  json(`api/history?${queryOf(range, channels)}&columns=${columns}`);

/** @type {(range: TimeRange) => Promise<HistoryEvents>} */
export const fetchEvents = (range) => json(`api/history/events?${queryOf(range)}`);
