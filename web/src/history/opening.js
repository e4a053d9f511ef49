// Fills in what an address leaves open.

import { USUAL_SPAN, usableSpan } from "./place.js";
import { fetchColumns, fetchHappenings } from "./requests.js";
import { MINUTE, SECOND } from "./times.js";

/** @import { Place } from "./place.js" */
/** @import { Catalog } from "./types.js" */

const CHANNELS_AT_FIRST = 4;
const SAMPLES_AROUND = 120;

/**
 * All that the history holds.
 * @param {Catalog} catalog
 */
export function everything({ first_ms, last_ms, now_ms, start_ms }) {
  const isReplay = typeof start_ms === "number";
  const end = isReplay ? (last_ms ?? now_ms) : now_ms;
  const span = usableSpan((end - (first_ms ?? end)) * 1.02 || SECOND);
  return { span, end: isReplay ? end + span / 102 : null };
}

/**
 * A stretch that shows an alarm whole if it is brief, and otherwise its beginning, with single samples around it.
 * @param {string} channel
 * @param {number} at
 */
async function around(channel, at) {
  const minute = { from: at - MINUTE, to: at + SECOND };
  const [{ alarms }, { channels }] = await Promise.all([
    fetchHappenings({ from: at - 1, to: at + 1 }),
    fetchColumns(minute, [channel], 61),
  ]);
  const [{ count, min, before }] = channels;
  const seconds = min.length - min.findIndex((low) => low !== null);
  const spacing = count > 1 ? (seconds * SECOND) / count : Math.min(10 * MINUTE, at - (before?.[0] ?? at - SECOND));
  const stretches = alarms
    .filter((alarm) => alarm.channel === channel)
    .map(({ from_ms, to_ms }) => ({ from: from_ms, length: (to_ms ?? Infinity) - from_ms }));
  const [brief] = stretches.filter(({ length }) => length < 2000 * spacing).sort((a, b) => a.length - b.length);
  const span = usableSpan(Math.max(SAMPLES_AROUND * spacing, 3 * (brief?.length ?? 0)));
  const middle = brief ? brief.from + brief.length / 2 : at;
  return { span, end: middle + span / 2 };
}

/**
 * @param {Place} place
 * @param {Catalog} catalog
 * @param {string[]} familiar The channels that this viewer last plotted or watched.
 * @returns {Promise<Place>}
 */
export async function completed(place, catalog, familiar) {
  const known = new Set(catalog.channels.map(({ name }) => name));
  const liked = familiar.filter((name) => known.has(name));
  const usual = liked.length > 0 ? liked : [...known].slice(0, CHANNELS_AT_FIRST);
  const named = place.channels?.filter((name) => known.has(name)) ?? [];
  if (place.span !== null) return { ...place, channels: place.channels ?? usual };
  if (place.at !== null) {
    // What the other channels did at that moment is why one looks.
    const channels = [...new Set([...named, ...usual])].slice(0, Math.max(named.length, CHANNELS_AT_FIRST));
    const stretch = named.length > 0 ? await around(named[0], place.at) : { span: MINUTE, end: place.at + MINUTE / 2 };
    return { ...place, channels, ...stretch };
  }
  const all = everything(catalog);
  // A young history would be a sliver of ten minutes.
  const live = { span: all.span < MINUTE ? MINUTE : USUAL_SPAN, end: place.end };
  return { ...place, channels: place.channels ?? usual, ...(all.end === null ? live : all) };
}
