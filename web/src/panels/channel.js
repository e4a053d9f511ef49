// One channel's figures and actions, beside its trend.

import { act } from "../controls/access.js";
import { Seen } from "../controls/seen.js";
import { factList, find, onClick, setText } from "../dom.js";
import { age, condition, tally, withUnit } from "../format.js";
import { placeQuery } from "../history/place.js";
import { isCurrent, openChannel, state, watch } from "../state.js";
import { awaitsAcknowledgement, forget, shelve, unshelve } from "./alarm-actions.js";

/** @import { Channel } from "../types.js" */

/** @param {Channel} channel */
function factsOf(channel) {
  return {
    Name: channel.label !== null && channel.label !== channel.name && channel.name,
    Value: channel.state ?? withUnit(channel.value, channel),
    State: isCurrent() ? condition(channel) : "not live",
    Lowest: withUnit(channel.min, channel),
    Highest: withUnit(channel.max, channel),
    Samples: tally(channel.count),
    // These keep their rows, so that the buttons below stay where they are.
    Tare: channel.can_tare && withUnit(channel.tare, channel),
    Shelved: channel.shelved_ms === null ? "no" : `${age(channel.shelved_ms)} left`,
  };
}

/** @param {() => void} back Returns to the gauges. */
export function mountChannel(back) {
  const showFacts = factList(find("#channel-facts"));
  let channel = "";
  const seen = new Seen();

  watch(["view", "span", "channel", "alarms", "link", "outdated"], () => {
    const name = openChannel();
    if (name === null) return;
    channel = name;
    const found = state.channel?.find((other) => other.name === name);
    setText(find("#channel-title"), found?.label ?? name);
    showFacts(found ? factsOf(found) : {});
    const query = new URLSearchParams({ channel, span: state.span });
    find("#export-trend", HTMLAnchorElement).href = `api/trend.csv?${query}`;
    find("#channel-history", HTMLAnchorElement).href = `?${placeQuery({ channels: [channel] })}`;
    const alarm = state.alarms?.find((alarm) => alarm.channel === name);
    seen.show(alarm?.event ?? 0);
    find("#channel-acknowledge").hidden = !alarm || !awaitsAcknowledgement(alarm);
    find("#channel-buttons").hidden = find("#edit").hidden = !found;
    find("#export-trend").hidden = !found;
    for (const button of find("#channel-buttons").querySelectorAll("button")) button.dataset.control = name;
    find("#tare").hidden = !found?.can_tare;
    find("#clear-tare").hidden = (found?.tare ?? null) === null;
    find("#clear-tare").classList.toggle("placed", Boolean(found?.can_tare));
    find("#unshelve").hidden = (found?.shelved_ms ?? null) === null;
  });

  onClick("#channel-acknowledge", () => act("api/alarms/ack", { channel, up_to: seen.noticed }));
  onClick("#tare", () => act("api/channels/tare", { channel }, "Tared."));
  onClick("#clear-tare", () => act("api/channels/tare", { channel, clear: true }, "The tare was cleared."));
  onClick("#reset", () => act("api/channels/reset", { channel }, "The peaks were reset."));
  onClick("#shelve", () => shelve(channel));
  onClick("#unshelve", () => unshelve(channel));
  onClick("#forget", async () => {
    if (await forget(channel)) back();
  });
}
