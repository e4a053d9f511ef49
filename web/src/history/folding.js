// Shortens a list of events, so that a chattering warning cannot hide an alarm.

/** @import { Happening } from "./types.js" */
/** @typedef {Happening & { count: number }} Folded */

/**
 * Like events that follow each other within `near` become their first, with a count. Newest first.
 * @param {Happening[]} events
 * @param {number} near
 * @returns {Folded[]}
 */
export function folded(events, near) {
  /** @type {Map<string, { first: Folded, last: number }>} */
  const open = new Map();
  /** @type {Folded[]} */
  const all = [];
  for (const event of [...events].sort((a, b) => a.time_ms - b.time_ms)) {
    const key = JSON.stringify([
      event.kind,
      event.level,
      event.cause,
      event.channel,
      event.name,
      event.name && event.value,
    ]);
    let run = open.get(key);
    if (!run || event.time_ms - run.last > near) {
      run = { first: { ...event, count: 0 }, last: 0 };
      open.set(key, run);
      all.push(run.first);
    }
    run.first.count += 1;
    run.last = event.time_ms;
  }
  return all.reverse();
}

/**
 * At most `room` of `events`, in their order. Alarms are the last to go.
 * @param {Folded[]} events
 * @param {number} room
 */
export function worst(events, room) {
  const isAlarm = (/** @type {Folded} */ event) => Number(event.level === "alarm");
  const kept = new Set([...events].sort((a, b) => isAlarm(b) - isAlarm(a)).slice(0, room));
  return events.filter((event) => kept.has(event));
}
