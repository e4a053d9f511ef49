// What can be done to an alarm, both in the alarm list and beside a trend.

import { act } from "../controls/access.js";
import { ask } from "../controls/dialogs.js";

const TIMES = { "10m": "10 min", "1h": "1 h", "8h": "8 h", "24h": "24 h" };

/**
 * A latched alarm needs one more acknowledgement once its value is back inside.
 * @param {import("../types.js").Alarm} alarm
 */
export function awaitsAcknowledgement(alarm) {
  return !alarm.acknowledged || alarm.latched;
}

/** @param {string} channel */
export async function shelve(channel) {
  const time = await ask(`Shelve ${channel}`, "It raises no alarm, for anyone, during this time.", TIMES);
  if (time) await act("api/alarms/shelve", { channel, for: time });
}

/**
 * Dropping a channel is the way to end an alarm whose sensor is gone.
 * @param {string} channel
 */
export async function forget(channel) {
  const text = "Its history and extremes are dropped, for everyone. It comes back if it is sent again.";
  const sure = await ask(`Forget ${channel}?`, text, { forget: "Forget" });
  return sure && act("api/channels/forget", { channel }, `Forgot ${channel}.`);
}

/** @param {string} channel */
export function unshelve(channel) {
  return act("api/alarms/shelve", { channel, for: "0s" });
}
