// Requests to the `api/history` routes.

import { getJson } from "../api.js";
import { rfc3339 } from "./times.js";

/** @import { HistoryPlot, HistoryCatalog, HistoryEvents, RunMarks } from "../api-types.js" */
/** @import { HistoryFound, HistorySpectrum, HistoryStatistics, HistoryXy } from "../api-types.js" */
/** @import { TimeRange } from "./types.js" */

/**
 * @param {TimeRange} range
 * @param {string[]} [channels]
 */
export function queryOf({ from, to }, channels = []) {
  return new URLSearchParams([
    ...channels.filter(Boolean).map((name) => ["channel", name]),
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

/** @type {(range: TimeRange, channels: string[]) => Promise<HistoryStatistics>} */
export const fetchStatistics = (range, channels) => getJson(`api/history/statistics?${queryOf(range, channels)}`);

/** @type {(range: TimeRange, channels: string[], band: number[] | null) => Promise<HistorySpectrum>} */
export const fetchSpectrum = (range, channels, band) =>
  getJson(
    `api/history/spectrum?${queryOf(range, channels)}&columns=2000${band ? `&low=${band[0]}&high=${band[1]}` : ""}`,
  );

/** @type {(range: TimeRange, channels: string[], x: string) => Promise<HistoryXy>} */
export const fetchXy = (range, channels, x) =>
  getJson(`api/history/xy?${queryOf(range, channels)}&${new URLSearchParams({ x })}`);

/** @type {(expr: string, from: string) => Promise<HistoryFound>} */
export const fetchFound = (expr, from) => getJson(`api/history/find?${new URLSearchParams({ expr, from })}`);
