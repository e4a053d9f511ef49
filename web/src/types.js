// The responses that the daemon serializes from model types that do not derive `TS`, copied by hand. All the others are
// generated into api-types.d.ts.

/** @import { Cause, EventKind, Level } from "./api-types.js" */

/**
 * @typedef {object} ListedAlarm
 * @property {string} channel
 * @property {Level} level
 * @property {Cause} cause
 * @property {boolean} active
 * @property {boolean} acknowledged
 * @property {boolean} latched
 * @property {boolean} first_out
 * @property {string} since
 * @property {string} level_since
 * @property {number | null} extreme
 * @property {string | null} extreme_at
 * @property {{ cause: Cause, level: Level, extreme: number | null, extreme_at: string | null } | null} other_side
 * @property {number} event
 * @property {string | null} label
 * @property {string | null} unit
 * @property {number | null} decimals
 * @property {string | null} detail
 */

/**
 * @typedef {object} AlarmEvent
 * @property {number} number
 * @property {string} time
 * @property {string} channel
 * @property {EventKind} kind
 * @property {Level | null} level
 * @property {number | null} value
 */

/** @typedef {{ page: string | null, trend: boolean, channels: string[] }} Group */

export {};
