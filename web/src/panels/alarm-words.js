// What an alarm has reached, in words.

import { moment, withUnit } from "../format.js";

/** @import { Alarm, Channel, Side } from "../types.js" */

const CAUSES = { high: "Too high", low: "Too low", silent: "No data", fault: "Fault" };

/** @param {string} time */
export function at(time) {
  return moment(new Date(time));
}

/**
 * The worst of an alarm, and its other side if it has one.
 * @param {Alarm} alarm
 * @param {Channel | undefined} channel One that has not been sent since a restart is known only to its alarm.
 */
export function sidesOf(alarm, channel) {
  /** @param {Side} side */
  function words({ cause, extreme, extreme_at }) {
    if (extreme === null) return CAUSES[cause];
    const value = withUnit(extreme, { ...channel, unit: alarm.unit, decimals: alarm.decimals });
    return `${CAUSES[cause]}: reached ${value}${extreme_at ? ` at ${at(extreme_at)}` : ""}`;
  }
  const { detail, level, other_side: other } = alarm;
  const worst = detail ? `${words(alarm)}: ${detail}` : words(alarm);
  return other ? [worst, words(other) + (other.level === level ? "" : ` (${other.level})`)] : [worst];
}
