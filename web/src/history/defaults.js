// Chooses the channels and the time range when the URL does not give them.

import { DEFAULT_SPAN, clampSpan } from "./plot-view.js";
import { fetchColumns, fetchEvents } from "./requests.js";
import { MINUTE, SECOND } from "./times.js";

/** @import { PlotView } from "./plot-view.js" */
/** @import { HistoryCatalog } from "../api-types.js" */

const CHANNELS_AT_FIRST = 4;
const SAMPLES_AROUND = 120;

/**
 * Returns the span and end that show the whole history.
 * @param {HistoryCatalog} catalog
 */
export function wholeHistory({ first_ms, last_ms, now_ms, start_ms }) {
  const isReplay = typeof start_ms === "number";
  const end = isReplay ? (last_ms ?? now_ms) : now_ms;
  const span = clampSpan((end - (first_ms ?? end)) * 1.02 || SECOND);
  return { span, end: isReplay ? end + span / 102 : null };
}

/**
 * Returns the span and end for viewing the alarm at time `at`: the whole alarm if it is brief, and otherwise its
 * beginning, zoomed in far enough to show single samples.
 * @param {string} channel
 * @param {number} at
 */
async function around(channel, at) {
  const minute = { from: at - MINUTE, to: at + SECOND };
  const [{ alarms }, { channels }] = await Promise.all([
    fetchEvents({ from: at - 1, to: at + 1 }),
    fetchColumns(minute, [channel], 61),
  ]);
  const [{ count, min, before }] = channels;
  const seconds = min.length - min.findIndex((low) => low !== null);
  const spacing = count > 1 ? (seconds * SECOND) / count : Math.min(10 * MINUTE, at - (before?.[0] ?? at - SECOND));
  const ranges = alarms
    .filter((alarm) => alarm.channel === channel)
    .map(({ from_ms, to_ms }) => ({ from: from_ms, length: (to_ms ?? Infinity) - from_ms }));
  const [brief] = ranges.filter(({ length }) => length < 2000 * spacing).sort((a, b) => a.length - b.length);
  const span = clampSpan(Math.max(SAMPLES_AROUND * spacing, 3 * (brief?.length ?? 0)));
  const middle = brief ? brief.from + brief.length / 2 : at;
  return { span, end: middle + span / 2 };
}

/**
 * @param {PlotView} view
 * @param {HistoryCatalog} catalog
 * @param {string[]} recentChannels The channels that this viewer last plotted or watched.
 * @returns {Promise<PlotView>}
 */
export async function withDefaults(view, catalog, recentChannels) {
  const known = new Set(catalog.channels.map(({ name }) => name));
  const liked = recentChannels.filter((name) => known.has(name));
  const usual = liked.length > 0 ? liked : [...known].slice(0, CHANNELS_AT_FIRST);
  const named = view.channels?.filter((name) => known.has(name)) ?? [];
  if (view.span !== null) return { ...view, channels: view.channels ?? usual };
  if (view.at !== null) {
    // Add the usual channels, since the user wants to see what they did at that moment.
    const channels = [...new Set([...named, ...usual])].slice(0, Math.max(named.length, CHANNELS_AT_FIRST));
    const range = named.length > 0 ? await around(named[0], view.at) : { span: MINUTE, end: view.at + MINUTE / 2 };
    return { ...view, channels, ...range };
  }
  const all = wholeHistory(catalog);
  // A history of less than a minute would be a sliver of the default ten minutes.
  const live = { span: all.span < MINUTE ? MINUTE : DEFAULT_SPAN, end: view.end };
  return { ...view, channels: view.channels ?? usual, ...(all.end === null ? live : all) };
}
