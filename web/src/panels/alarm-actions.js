// What can be done to an alarm, both in the alarm list and beside a trend.

import { act } from "../controls/access.js";
import { ask } from "../controls/dialogs.js";
import { refresh } from "../polling.js";
import { state } from "../state.js";
import { sidesOf } from "./alarm-words.js";

/** @import { Alarm } from "../types.js" */

const TIMES = { "10m": "10 min", "1h": "1 h", "8h": "8 h", "24h": "24 h" };

/**
 * A latched alarm needs one more acknowledgement once its value is back inside.
 * @param {Alarm} alarm
 */
export function awaitsAcknowledgement(alarm) {
  return !alarm.acknowledged || alarm.latched;
}

/** @param {Alarm | undefined} alarm */
function worstOf(alarm) {
  return [alarm, alarm?.other_side].map((side) => side && [side.level, side.cause, side.extreme]).join();
}

/**
 * Asks before something that also ends a channel's alarm, and shows that alarm.
 * @param {string} channel
 * @param {Parameters<typeof ask>} question
 * @returns The answer, and the last event that the daemon may end with it.
 */
async function askToEnd(channel, ...[title, text, answers]) {
  const listed = () => state.alarms?.find((alarm) => alarm.channel === channel);
  const shown = listed();
  const known = [...(state.channel ?? []), ...(state.channels ?? [])].find(({ name }) => name === channel);
  const ended = shown ? `\nThis ends its ${shown.level}. ${sidesOf(shown, known).join(". ")}.` : "";
  const answer = await ask(title, text + ended, answers);
  if (answer) await refresh();
  // Chatter that gets no worse is no news, and is what a shelf is for.
  const isChatter = listed()?.event !== shown?.event && worstOf(listed()) === worstOf(shown);
  return { answer, up_to: isChatter ? null : (shown?.event ?? 0) };
}

/** @param {string} channel */
export async function shelve(channel) {
  const text = "It raises no alarm, for anyone, during this time.";
  const { answer, up_to } = await askToEnd(channel, `Shelve ${channel}`, text, TIMES);
  if (answer) await act("api/alarms/shelve", { channel, for: answer, up_to });
}

/**
 * Dropping a channel is the way to end an alarm whose sensor is gone.
 * @param {string} channel
 */
export async function forget(channel) {
  const text = "Its history and extremes are dropped, for everyone. It comes back if it is sent again.";
  const { answer, up_to } = await askToEnd(channel, `Forget ${channel}?`, text, { forget: "Forget" });
  return answer && act("api/channels/forget", { channel, up_to }, `Forgot ${channel}.`);
}

/** @param {string} channel */
export function unshelve(channel) {
  return act("api/alarms/shelve", { channel, for: "0s" });
}
