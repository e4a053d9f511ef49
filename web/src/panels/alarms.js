// The alarm list, the shelved channels and the recent events.

import { addressOf } from "../address.js";
import { act, controlButton } from "../controls/access.js";
import { find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { age, moment, tally, withUnit } from "../format.js";
import { openPanel, state, watch } from "../state.js";
import { awaitsAcknowledgement, forget, shelve, unshelve } from "./alarm-actions.js";

/** @import { Alarm, AlarmEvent, Channel } from "../types.js" */

const ALARMS_LISTED = 100;
const EVENTS_LISTED = 50;
const CAUSES = { high: "Too high", low: "Too low", silent: "No data", fault: "Fault" };
const EVENTS = { clear: "cleared", acknowledge: "acknowledged", shelve: "shelved", unshelve: "unshelved" };

/** @type {Map<string, Channel>} */
let channels = new Map();

/** @param {string} name */
function labelOf(name) {
  return channels.get(name)?.label ?? name;
}

/** @param {Alarm} first */
function alarmCard({ channel, event }) {
  const name = make("a", { title: channel });
  const level = make("span", { className: "pill" });
  const [what, when] = [make("p"), make("p", { className: "detail" })];
  const acknowledge = controlButton("Acknowledge", () => act("api/alarms/ack", { channel, up_to: event }));
  const drop = controlButton("Forget…", () => forget(channel));
  const buttons = make(
    "div",
    { className: "buttons" },
    acknowledge,
    controlButton("Shelve…", () => shelve(channel)),
    drop,
  );
  const element = make("li", {}, make("h3", {}, name, level), what, when, buttons);
  /** @param {Alarm} alarm */
  function show(alarm) {
    event = alarm.event;
    element.className = `${alarm.level} ${alarm.acknowledged ? "" : "new"}`;
    // An alarm may be about a part of the daemon, such as the recording, and that has no trend.
    if (channels.has(channel)) name.href = addressOf(`channel/${channel}`);
    setText(name, labelOf(channel));
    setText(level, alarm.level);
    const extreme = alarm.extreme === null ? "" : `: reached ${withUnit(alarm.extreme, channels.get(channel))}`;
    setText(what, CAUSES[alarm.cause] + extreme);
    const words = [
      `Tripped at ${moment(new Date(alarm.since))}`,
      alarm.latched ? "latched" : alarm.active ? "active" : "cleared",
      alarm.first_out && "first out",
      alarm.acknowledged && "acknowledged",
    ];
    setText(when, words.filter(Boolean).join(" · "));
    acknowledge.hidden = !awaitsAcknowledgement(alarm);
    // After a restart, a channel that is no longer sent has no panel to do this from.
    drop.hidden = channels.has(channel) || !alarm.active || alarm.cause === "fault";
  }
  return { element, show };
}

/** @param {Channel} first */
function shelfCard({ name }) {
  const link = make("a", { href: addressOf(`channel/${name}`) }, labelOf(name));
  const left = make("p", { className: "detail" });
  const element = make(
    "li",
    {},
    make(
      "h3",
      {},
      link,
      controlButton("Unshelve", () => unshelve(name)),
    ),
    left,
  );
  return { element, show: (/** @type {Channel} */ { shelved_ms }) => setText(left, `${age(shelved_ms ?? 0)} left`) };
}

/** @param {AlarmEvent} first */
function eventRow({ time, channel, kind, level, value }) {
  const words = make("span");
  const element = make("li", {}, make("time", { dateTime: time }, moment(new Date(time))), words);
  if (kind === "trip") element.className = level ?? "";
  function show() {
    const tripped = `${level}${value === null ? "" : ` at ${withUnit(value, channels.get(channel))}`}`;
    setText(words, `${labelOf(channel)}: ${kind === "trip" ? tripped : EVENTS[kind]}`);
  }
  return { element, show };
}

export function mountAlarms() {
  const showAlarms = keyedList(find("#alarm-list"), (/** @type {Alarm} */ alarm) => alarm.channel, alarmCard);
  const showShelved = keyedList(find("#shelved-list"), (/** @type {Channel} */ { name }) => name, shelfCard);
  const showEvents = keyedList(find("#event-list"), (/** @type {AlarmEvent} */ e) => `${e.number} ${e.time}`, eventRow);

  watch(["alarms", "events", "channels"], () => {
    if (openPanel() !== "alarms" || !state.alarms) return;
    channels = new Map(state.channels?.map((channel) => [channel.name, channel]));
    const unlisted = state.alarms.length - ALARMS_LISTED;
    const worstFirst = [...state.alarms].sort((a, b) => Number(b.level === "alarm") - Number(a.level === "alarm"));
    showAlarms(worstFirst.slice(0, ALARMS_LISTED));
    showText(find("#alarms-more"), unlisted > 0 && `And ${tally(unlisted)} more.`);
    find("#alarms-empty").hidden = state.alarms.length > 0;
    find("#acknowledge-listed").hidden = !state.alarms.some(awaitsAcknowledgement);

    const shelved = [...channels.values()].filter((channel) => channel.shelved_ms !== null);
    showShelved(shelved);
    find("#shelved-title").hidden = shelved.length === 0;
    showEvents(state.events?.slice(0, EVENTS_LISTED) ?? []);
    find("#events-title").hidden = !state.events?.length;
  });

  onClick("#acknowledge-listed", () =>
    act("api/alarms/ack", { up_to: Math.max(0, ...(state.alarms ?? []).map((alarm) => alarm.event)) }),
  );
}
