// The history's routes.

import { request } from "../api.js";
import { rfc3339 } from "./times.js";

/** @import { Answer, Catalog, Happenings, Stretch } from "./types.js" */

/**
 * @param {Stretch} stretch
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

/** @type {() => Promise<Catalog>} */
export const fetchCatalog = () => json("api/history/channels");

/** @type {(stretch: Stretch, channels: string[], columns: number) => Promise<Answer>} */
export const fetchColumns = (stretch, channels, columns) =>
  json(`api/history?${queryOf(stretch, channels)}&columns=${columns}`);

/** @type {(stretch: Stretch) => Promise<Happenings>} */
export const fetchHappenings = (stretch) => json(`api/history/events?${queryOf(stretch)}`);
