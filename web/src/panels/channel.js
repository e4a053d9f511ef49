// The channel panel: one channel's statistics and actions, beside its trend.

import { performAction } from "../controls/access.js";
import { openExport } from "../controls/export.js";
import { SeenAlarmEvents } from "../controls/seen.js";
import { factList, find, onClick, setText } from "../dom.js";
import { formatAge, statusText, formatCount, withUnit } from "../format.js";
import { plotQuery } from "../history/plot-view.js";
import { isCurrent, openChannel, state, watch } from "../state.js";
import { awaitsAcknowledgement, forget, shelve, unshelve } from "./alarm-actions.js";

/** @import { Channel } from "../api-types.js" */

/** The keys with which a channel can raise an alarm or a warning. */
const ALARM_KEYS = ["alarm_low", "warn_low", "warn_high", "alarm_high", "limits", "required"];

/** @param {Channel} channel */
function canShelve({ keys, name, shelved_ms }) {
  const hasLimit = ALARM_KEYS.some((key) => (keys?.[key] ?? false) !== false);
  return hasLimit || shelved_ms !== null || Boolean(state.alarms?.some((alarm) => alarm.channel === name));
}

/** @param {Channel} channel */
function factsOf(channel) {
  return {
    Name: channel.label !== null && channel.label !== channel.name && channel.name,
    Value: channel.state ?? withUnit(channel.value, channel),
    State: isCurrent() ? statusText(channel) : "not live",
    Lowest: withUnit(channel.min, channel),
    Highest: withUnit(channel.max, channel),
    Samples: formatCount(channel.count),
    // These two rows are shown even without a value, so that the buttons below do not move.
    Tare: channel.can_tare && withUnit(channel.tare, channel),
    Shelved: canShelve(channel) && (channel.shelved_ms === null ? "no" : `${formatAge(channel.shelved_ms)} left`),
  };
}

/** @param {() => void} back Returns to the gauges. */
export function mountChannel(back) {
  const showFacts = factList(find("#channel-facts"));
  let channel = "";
  const seen = new SeenAlarmEvents();

  watch(["view", "bench", "channel", "alarms", "link", "outdated"], () => {
    const name = openChannel();
    if (name === null) return;
    channel = name;
    const found = state.channel?.find((other) => other.name === name);
    setText(find("#channel-title"), found?.label ?? name);
    showFacts(found ? factsOf(found) : {});
    find("#channel-history", HTMLAnchorElement).href = `?${plotQuery({ channels: [channel] })}`;
    const alarm = state.alarms?.find((alarm) => alarm.channel === name);
    seen.show(alarm?.event ?? 0);
    find("#channel-acknowledge").hidden = !alarm || !awaitsAcknowledgement(alarm);
    find("#channel-buttons").hidden = find("#edit").hidden = !found;
    find("#channel-export").hidden = !found || state.bench?.can_control === false;
    for (const button of find("#channel-buttons").querySelectorAll("button")) button.dataset.control = name;
    find("#tare").hidden = !found?.can_tare;
    find("#clear-tare").hidden = (found?.tare ?? null) === null;
    find("#clear-tare").classList.toggle("placed", Boolean(found?.can_tare));
    find("#shelve").hidden = !found || !canShelve(found);
    find("#unshelve").hidden = (found?.shelved_ms ?? null) === null;
  });

  onClick("#channel-acknowledge", () => performAction("api/alarms/ack", { channel, up_to: seen.noticed }));
  onClick("#channel-export", () => {
    const query = new URLSearchParams({ channel, from: `-${state.span}` });
    const span = state.span.replace(/\D+/, (unit) => (unit === "m" ? " min" : ` ${unit}`));
    openExport(`api/history.csv?${query}`, `The last ${span} of ${find("#channel-title").textContent}`);
  });
  onClick("#tare", () => performAction("api/channels/tare", { channel }, "Tared."));
  onClick("#clear-tare", () => performAction("api/channels/tare", { channel, clear: true }, "The tare was cleared."));
  onClick("#reset", () => performAction("api/channels/reset", { channel }, "The peaks were reset."));
  onClick("#shelve", () => shelve(channel));
  onClick("#unshelve", () => unshelve(channel));
  onClick("#forget", async () => {
    if (await forget(channel)) back();
  });
}
