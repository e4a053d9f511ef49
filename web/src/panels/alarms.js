// The Alarms panel: the alarm list, the shelved channels and the recent events.

import { addressOf } from "../address.js";
import { performAction, controlButton, harmlessButton } from "../controls/access.js";
import { SeenAlarmEvents } from "../controls/seen.js";
import { find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { formatAge, formatCount, withUnit } from "../format.js";
import { addressOfMoment } from "../history/plot-view.js";
import { openPanel, state, watch } from "../state.js";
import { awaitsAcknowledgement, forget, shelve, unshelve } from "./alarm-actions.js";
import { at, describeViolations } from "./alarm-text.js";

/** @import { AlarmEvent, Channel, ListedAlarm, ShelvedChannel } from "../api-types.js" */

const ALARMS_LISTED = 100;
const EVENTS_LISTED = 50;
const EVENTS = { clear: "cleared", acknowledge: "acknowledged", shelve: "shelved", unshelve: "unshelved" };

/** @type {Map<string, Channel>} */
let channels = new Map();

/** @param {string} name */
function labelOf(name) {
  return channels.get(name)?.label ?? name;
}

/**
 * Shows a channel's label as a link to its trend. An alarm about a part of the daemon, such as the recorder, has no
 * trend and gets no link.
 * @param {HTMLAnchorElement} link
 * @param {ListedAlarm | ShelvedChannel} subject
 */
function showName(link, { channel, label }) {
  if (channels.has(channel)) link.href = addressOf(`channel/${channel}`);
  else link.removeAttribute("href");
  setText(link, label ?? labelOf(channel));
}

/** @param {ListedAlarm} first */
function alarmCard({ channel }) {
  const seen = new SeenAlarmEvents();
  const name = make("a", { title: channel });
  const level = make("span", { className: "pill" });
  const [what, otherSide] = [make("p"), make("p")];
  const [when, standing] = [make("p", { className: "detail" }), make("p", { className: "detail" })];
  const acknowledge = controlButton("Acknowledge", () =>
    performAction("api/alarms/ack", { channel, up_to: seen.noticed }),
  );
  acknowledge.className = "placed";
  acknowledge.dataset.acknowledges = "";
  const drop = controlButton("Forget…", () => forget(channel));
  const plot = make("a", { className: "button", title: "Show every sample around it" }, "Plot");
  const buttons = make(
    "div",
    { className: "buttons" },
    plot,
    harmlessButton("Shelve…", () => shelve(channel)),
    drop,
    acknowledge,
  );
  const element = make("li", {}, make("h3", {}, name, level), what, otherSide, when, standing, buttons);
  /** @param {ListedAlarm} alarm */
  function show(alarm) {
    seen.show(alarm.event);
    element.className = `${alarm.level} ${alarm.acknowledged ? "" : "new"}`;
    showName(name, alarm);
    plot.href = addressOfMoment(channel, alarm.extreme_at ?? alarm.level_since);
    setText(level, alarm.level);
    const [worst, other] = describeViolations(alarm, channels.get(channel));
    setText(what, worst);
    showText(otherSide, other);
    const earlier = at(alarm.since) === at(alarm.level_since) ? "" : `, listed since ${at(alarm.since)}`;
    setText(when, `Tripped at ${at(alarm.level_since)}${earlier}`);
    const words = [
      alarm.latched ? "latched" : alarm.active ? "active" : "cleared",
      alarm.first_out && "first out",
      alarm.acknowledged && "acknowledged",
    ];
    setText(standing, words.filter(Boolean).join(" · "));
    acknowledge.hidden = !awaitsAcknowledgement(alarm);
    // A channel that has had no sample since a restart has no panel of its own, so Forget is offered here.
    drop.hidden = channels.has(channel) || !alarm.active || alarm.cause === "fault";
  }
  return { element, show };
}

/** @param {ShelvedChannel} first */
function shelfCard({ channel }) {
  const name = make("a", { title: channel });
  const until = make("p", { className: "detail" });
  const end = controlButton("Unshelve", () => unshelve(channel));
  /** @param {ShelvedChannel} shelf */
  function show(shelf) {
    showName(name, shelf);
    const left = channels.get(channel)?.shelved_ms;
    setText(until, `Until ${at(shelf.until)}${left ? ` · ${formatAge(left)} left` : ""}`);
  }
  return { element: make("li", {}, make("h3", {}, name, end), until), show };
}

/** @param {AlarmEvent} first */
function eventRow({ time, channel, kind, level, value, unit }) {
  const words = make("span");
  const link = make("a", { href: addressOfMoment(channel, time) }, make("time", { dateTime: time }, at(time)), words);
  const element = make("li", {}, link);
  if (kind === "trip") element.className = level ?? "";
  function show() {
    // The channel's decimals suit only its present unit.
    const present = channels.get(channel);
    const format = present?.unit === unit ? present : { unit, decimals: null };
    const tripped = `${level}${value === null ? "" : ` at ${withUnit(value, format)}`}`;
    setText(words, `${labelOf(channel)}: ${kind === "trip" ? tripped : EVENTS[kind]}`);
  }
  return { element, show };
}

export function mountAlarms() {
  const showAlarms = keyedList(find("#alarm-list"), (/** @type {ListedAlarm} */ alarm) => alarm.channel, alarmCard);
  const showShelved = keyedList(
    find("#shelved-list"),
    (/** @type {ShelvedChannel} */ shelf) => shelf.channel,
    shelfCard,
  );
  const showEvents = keyedList(find("#event-list"), (/** @type {AlarmEvent} */ e) => `${e.number} ${e.time}`, eventRow);

  const seen = new SeenAlarmEvents();

  watch(["alarms", "events", "shelves", "channels"], () => {
    if (openPanel() !== "alarms" || !state.alarms) return;
    channels = new Map(state.channels?.map((channel) => [channel.name, channel]));
    seen.show(Math.max(0, ...state.alarms.map((alarm) => alarm.event)));
    const unlisted = state.alarms.length - ALARMS_LISTED;
    const worstFirst = [...state.alarms].sort((a, b) => Number(b.level === "alarm") - Number(a.level === "alarm"));
    showAlarms(worstFirst.slice(0, ALARMS_LISTED));
    showText(find("#alarms-more"), unlisted > 0 && `And ${formatCount(unlisted)} more.`);
    find("#alarms-empty").hidden = state.alarms.length > 0;
    find("#acknowledge-listed").hidden = !state.alarms.some(awaitsAcknowledgement);

    showShelved(state.shelves ?? []);
    find("#shelved-title").hidden = !state.shelves?.length;
    showEvents(state.events?.slice(0, EVENTS_LISTED) ?? []);
    find("#events-title").hidden = !state.events?.length;
  });

  onClick("#acknowledge-listed", () => performAction("api/alarms/ack", { up_to: seen.noticed }));
}
