// Requests about one run. Its values come in the units of the run `reference`.

import { getJson } from "../api.js";
import { queryOf } from "../history/requests.js";

/** @import { HistoryPlot, RunOutline, RunRecord, RunTrigger } from "../api-types.js" */
/** @import { TimeRange } from "../history/types.js" */

/** @type {(id: string, reference: string, route: string, query?: string) => Promise<any>} */
const get = (id, reference, route, query = "") =>
  getJson(`api/runs/${encodeURIComponent(id)}${route}?units_of=${encodeURIComponent(reference)}&${query}`);

/** @type {(id: string, reference?: string) => Promise<RunRecord>} */
export const fetchRun = (id, reference = id) => get(id, reference, "");

/** @type {(id: string, reference?: string) => Promise<RunOutline>} */
export const fetchOutline = (id, reference = id) => get(id, reference, "/outline");

/** @type {(id: string, reference: string, when: string) => Promise<RunTrigger>} */
export const fetchTrigger = (id, reference, when) => get(id, reference, "/trigger", `when=${encodeURIComponent(when)}`);

/**
 * @param {{ run: { id: string }, reference: string }} aligned
 * @param {TimeRange} range
 * @param {string[]} channels
 * @param {number} columns
 * @returns {Promise<HistoryPlot>}
 */
export const fetchRunColumns = ({ run, reference }, range, channels, columns) =>
  get(run.id, reference, "/plot", `${queryOf(range, channels)}&columns=${columns}`);
