// The shapes of the history's answers, which docs/history.md describes. Times are Unix milliseconds.

/** @import { Cause, Level } from "../types.js" */

/** @typedef {{ from: number, to: number }} Stretch */

/** @typedef {Record<"alarm_low" | "warn_low" | "warn_high" | "alarm_high", number | null>} Limits */

/**
 * @typedef {object} Columns One channel of `/api/history`.
 * @property {string} name
 * @property {string | null} label
 * @property {string | null} unit
 * @property {number | null} decimals
 * @property {string | null} scale
 * @property {Limits | null} limits
 * @property {[number, string][] | null} states
 * @property {(number | null)[]} min
 * @property {(number | null)[]} max
 * @property {number} count
 * @property {number | null} mean
 * @property {number[]} faults
 * @property {number[]} thinned
 * @property {[number, number | null] | null} before
 * @property {[number, number | null] | null} after
 * @property {number | null} gap_ms
 * @property {{ time_ms: number[], value: (number | null)[] } | null} samples
 */

/** @typedef {{ from_ms: number, to_ms: number, now_ms: number, channels: Columns[] }} Answer */

/**
 * @typedef {object} Catalog
 * @property {number} now_ms
 * @property {number | null} first_ms
 * @property {number | null} last_ms
 * @property {number | null} [start_ms] In a replay, the time of its position 0.
 * @property {{ name: string, label: string | null, unit: string | null }[]} channels
 */

/**
 * @typedef {object} Happening
 * @property {number} time_ms
 * @property {string} kind
 * @property {string | null} channel
 * @property {Level | null} level
 * @property {Cause | null} cause
 * @property {number | null} value
 * @property {string | null} name A command's.
 */

/** @typedef {{ channel: string, level: Level, cause: Cause, from_ms: number, to_ms: number | null }} Breach */

/** @typedef {{ events: Happening[], alarms: Breach[], truncated: boolean }} Happenings */

export {};
