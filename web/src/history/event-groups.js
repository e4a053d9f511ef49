// Groups and limits the listed events, so that a chattering warning cannot push an alarm off the list.

/** @import { HistoryEvent } from "../api-types.js" */
/** @typedef {HistoryEvent & { count: number }} EventGroup */

/**
 * Groups identical events that are at most `near` milliseconds apart into the first of them, with a count. Returns the
 * newest first.
 * @param {HistoryEvent[]} events
 * @param {number} near
 * @returns {EventGroup[]}
 */
export function groupEvents(events, near) {
  /** @type {Map<string, { first: EventGroup, last: number }>} */
  const open = new Map();
  /** @type {EventGroup[]} */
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
    let group = open.get(key);
    if (!group || event.time_ms - group.last > near) {
      group = { first: { ...event, count: 0 }, last: 0 };
      open.set(key, group);
      all.push(group.first);
    }
    group.first.count += 1;
    group.last = event.time_ms;
  }
  return all.reverse();
}

/**
 * Keeps at most `room` of `events`, in their order. Warnings and commands are dropped before alarms.
 * @param {EventGroup[]} events
 * @param {number} room
 */
export function mostSevere(events, room) {
  const isAlarm = (/** @type {EventGroup} */ event) => Number(event.level === "alarm");
  const kept = new Set([...events].sort((a, b) => isAlarm(b) - isAlarm(a)).slice(0, room));
  return events.filter((event) => kept.has(event));
}
