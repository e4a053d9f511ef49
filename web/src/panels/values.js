// The Values panel: every channel as a row of text, for screen readers and for copying.

import { addressOf } from "../address.js";
import { download, find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { csv, fileName, fitsFilter, formatCount, reading, statusText } from "../format.js";
import { isCurrent, openPanel, state, watch } from "../state.js";

/** @import { Channel } from "../api-types.js" */

/** Further rows are listed only on request, because laying out thousands would make the screen stutter. */
const ROWS = 250;
const FILTER_FROM = 12;
const TRIPPED_NAMED = 6;

/** A shelved channel's level stays in its words, but does not colour it. */
const shownLevel = (/** @type {Channel} */ { level, shelved_ms }) => (shelved_ms === null ? level : null);

let longest = 0;

/**
 * Widens the value column to fit `number`, which would be misread if it wrapped. The column never shrinks, so that it
 * does not flicker.
 * @param {string} number
 */
function makeRoomFor(number) {
  if (number.length <= longest) return;
  longest = number.length;
  find("#values").style.setProperty("--longest-number", String(longest));
}

/** @param {Channel} channel */
function createRow({ name }) {
  const link = make("a", { href: addressOf(`channel/${name}`), title: name });
  const [value, unit, words] = [make("td"), make("td"), make("td")];
  const element = make("tr", {}, make("th", { scope: "row" }, link), value, unit, words);
  /** @param {Channel} channel */
  function show(channel) {
    setText(link, channel.label ?? name);
    const text = channel.state ?? reading(channel.value, channel);
    if (channel.state === null) makeRoomFor(text);
    setText(value, text);
    setText(unit, channel.unit ?? "");
    setText(words, isCurrent() ? statusText(channel) : "not live");
    const className = `${channel.quality} ${shownLevel(channel) ?? ""}`;
    if (element.className !== className) element.className = className;
  }
  return { element, show };
}

function save() {
  const rows = (state.channels ?? []).map((channel) => {
    const { name, label, value, unit, min, max, count } = channel;
    return [name, label, value, unit, min, max, count, isCurrent() ? statusText(channel) : "not live"];
  });
  const text = csv([["channel", "label", "value", "unit", "min", "max", "count", "state"], ...rows]);
  download(fileName("csv", new Date()), new Blob([text], { type: "text/csv" }));
}

/** Lists the channels in alarm above the table, since the table keeps its order and they may be far down. */
function mountTripped() {
  const show = keyedList(
    find("#values-tripped span"),
    (/** @type {Channel} */ { name, label, level }) => `${level} ${label} ${name}`,
    ({ name, label, level }) => ({
      element: make("a", { href: addressOf(`channel/${name}`), className: level ?? "" }, label ?? name),
    }),
  );
  watch(["channels"], () => {
    const tripped = ["alarm", "warning"].flatMap(
      (level) => state.channels?.filter((channel) => shownLevel(channel) === level) ?? [],
    );
    show(tripped.slice(0, TRIPPED_NAMED));
    find("#values-tripped").hidden = tripped.length === 0;
    find("#values-tripped").classList.toggle("more", tripped.length > TRIPPED_NAMED);
  });
}

export function mountValues() {
  mountTripped();
  const filter = find("#values-filter", HTMLInputElement);
  const showRows = keyedList(find("#values-rows"), (/** @type {Channel} */ channel) => channel.name, createRow);
  let limit = ROWS;

  function show() {
    if (openPanel() !== "values" || !state.channels) return;
    const wanted = filter.value.trim();
    const found = state.channels.filter((channel) =>
      wanted ? fitsFilter(channel, wanted) : !channel.hidden || channel.level,
    );
    showRows(found.slice(0, limit));
    filter.hidden = state.channels.length < FILTER_FROM && !wanted;
    find("#values-save").hidden = state.channels.length === 0;
    const none =
      state.channels.length > 0
        ? "Every channel is hidden."
        : "No channels yet. Each name that arrives becomes a gauge.";
    const empty = wanted ? "No channel matches." : none;
    showText(find("#values-empty"), found.length === 0 && empty);
    showText(find("#values-all"), found.length > limit && `List all ${formatCount(found.length)} channels`);
  }

  watch(["channels", "link", "outdated", "view", "panel", "screenOnly", "arranging"], show);
  filter.addEventListener("input", show);
  onClick("#values-save", save);
  onClick("#values-all", () => {
    limit = Infinity;
    show();
  });
}
