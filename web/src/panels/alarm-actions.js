// The alarm actions that the alarm list and the channel panel share: shelve, unshelve and forget.

import { getJson } from "../api.js";
import { performAction } from "../controls/access.js";
import { askUser } from "../controls/dialogs.js";
import { refresh } from "../polling.js";
import { state } from "../state.js";
import { describeViolations } from "./alarm-text.js";

/** @import { Channel, ListedAlarm } from "../api-types.js" */

const TIMES = { "10m": "10 min", "1h": "1 h", "8h": "8 h", "24h": "24 h" };

/**
 * A latched alarm needs one more acknowledgement once its value is back inside.
 * @param {ListedAlarm} alarm
 */
export function awaitsAcknowledgement(alarm) {
  return !alarm.acknowledged || alarm.latched;
}

/**
 * Returns a key that changes when an alarm's level, cause or extreme value does.
 * @param {ListedAlarm | undefined} alarm
 */
function worstOf(alarm) {
  return [alarm, alarm?.other_side].map((side) => side && [side.level, side.cause, side.extreme]).join();
}

/**
 * Asks for confirmation of an action that also ends a channel's alarm. The question describes that alarm.
 * @param {string} channel
 * @param {Parameters<typeof askUser>} question
 * @returns The answer, and the number of the last alarm event that the action may end.
 */
async function askToEnd(channel, ...[title, text, answers]) {
  const listed = () => state.alarms?.find((alarm) => alarm.channel === channel);
  const shown = listed();
  const known = [...(state.channel ?? []), ...(state.channels ?? [])].find(({ name }) => name === channel);
  const ended = shown ? `\nThis ends its ${shown.level}. ${describeViolations(shown, known).join(". ")}.` : "";
  const answer = await askUser(title, text + ended, answers);
  if (answer) await refresh();
  // An alarm that trips again without getting worse is chatter. Shelving is meant for that, so it must not block the
  // action.
  const isChatter = listed()?.event !== shown?.event && worstOf(listed()) === worstOf(shown);
  return { answer, up_to: isChatter ? null : (shown?.event ?? 0) };
}

/** @param {string} channel */
export async function shelve(channel) {
  const text = "It raises no alarm, for anyone, during this time.";
  const { answer, up_to } = await askToEnd(channel, `Shelve ${channel}`, text, TIMES);
  if (answer) await performAction("api/alarms/shelve", { channel, for: answer, up_to });
}

/** @param {string} name */
async function describeForgetting(name) {
  /** @type {Channel[]} */
  const [channel] = await getJson(`api/channels?${new URLSearchParams({ name })}`).catch(() => []);
  const { expr, pinned, required } = channel?.keys ?? {};
  if (expr && !state.bench?.replay)
    return "It is computed, so it is removed from the set-up, with its limits. Undo brings it back.";
  if (expr || pinned || required)
    return "Its trend and extremes are dropped, for everyone. Its gauge stays, because the set-up names it.";
  return "Its gauge, trend and extremes are dropped, for everyone. It comes back if it is sent again.";
}

/**
 * Removes a channel, after asking. This is how to end the alarm of a sensor that is gone.
 * @param {string} channel
 */
export async function forget(channel) {
  const text = `${await describeForgetting(channel)} The History tab and the recordings keep its values.`;
  const { answer, up_to } = await askToEnd(channel, `Forget ${channel}?`, text, { forget: "Forget" });
  return answer && performAction("api/channels/forget", { channel, up_to }, `Forgot ${channel}.`);
}

/** @param {string} channel */
export function unshelve(channel) {
  return performAction("api/alarms/shelve", { channel, for: "0s" });
}
