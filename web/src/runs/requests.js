// Requests to the routes about one run.

import { getJson } from "../api.js";

/**
 * Fetches `route` of the run `id`, with its values in the units of the run `reference`.
 * @type {(id: string, reference: string, route?: string, query?: string) => Promise<any>}
 */
export const fetchRun = (id, reference, route = "", query = "") =>
  getJson(`api/runs/${encodeURIComponent(id)}${route}?units_of=${encodeURIComponent(reference)}&${query}`);
