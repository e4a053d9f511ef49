// Describes an alarm's cause and extreme value as text.

import { formatDateTime, withUnit } from "../format.js";

/** @import { Channel, ListedAlarm } from "../api-types.js" */

const CAUSES = { high: "Too high", low: "Too low", silent: "No data", fault: "Fault" };

/** @param {string} time */
export function at(time) {
  return formatDateTime(new Date(time));
}

/**
 * Returns a line for the alarm's worst violation, and a second if it also violated the opposite limit.
 * @param {ListedAlarm} alarm
 * @param {Channel | undefined} channel Undefined if the channel has had no sample since the daemon restarted.
 */
export function describeViolations(alarm, channel) {
  /** @param {NonNullable<ListedAlarm["other_side"]>} side */
  function words({ cause, extreme, extreme_at }) {
    if (extreme === null) return CAUSES[cause];
    const value = withUnit(extreme, { ...channel, unit: alarm.unit, decimals: alarm.decimals });
    return `${CAUSES[cause]}: reached ${value}${extreme_at ? ` at ${at(extreme_at)}` : ""}`;
  }
  const { detail, level, other_side: other } = alarm;
  const worst = detail ? `${words(alarm)}: ${detail}` : words(alarm);
  return other ? [worst, words(other) + (other.level === level ? "" : ` (${other.level})`)] : [worst];
}
