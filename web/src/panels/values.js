// The table of values, for screen readers and for copying.

import { addressOf } from "../address.js";
import { download, find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { condition, csv, fileName, reading, tally } from "../format.js";
import { isCurrent, openPanel, state, watch } from "../state.js";

/** @import { Channel } from "../types.js" */

/** More rows than this are listed on request: laying out thousands would make the screen stutter. */
const ROWS = 250;
const FILTER_FROM = 12;
const TRIPPED_NAMED = 6;

/** @param {Channel} channel */
function createRow({ name }) {
  const link = make("a", { href: addressOf(`channel/${name}`), title: name });
  const [value, unit, words] = [make("td"), make("td"), make("td")];
  const element = make("tr", {}, make("th", { scope: "row" }, link), value, unit, words);
  /** @param {Channel} channel */
  function show(channel) {
    setText(link, channel.label ?? name);
    setText(value, channel.state ?? reading(channel.value, channel));
    setText(unit, channel.unit ?? "");
    setText(words, isCurrent() ? condition(channel) : "not live");
    const className = `${channel.quality} ${channel.level ?? ""}`;
    if (element.className !== className) element.className = className;
  }
  return { element, show };
}

function save() {
  const rows = (state.channels ?? []).map((channel) => {
    const { name, label, value, unit, min, max, count } = channel;
    return [name, label, value, unit, min, max, count, isCurrent() ? condition(channel) : "not live"];
  });
  const text = csv([["channel", "label", "value", "unit", "min", "max", "count", "state"], ...rows]);
  download(fileName("csv", new Date()), new Blob([text], { type: "text/csv" }));
}

/** The table keeps its order, so what is in alarm may be far down. This names it at the top. */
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
      (level) => state.channels?.filter((channel) => channel.level === level) ?? [],
    );
    show(tripped.slice(0, TRIPPED_NAMED));
    find("#values-tripped").hidden = tripped.length === 0;
    find("#values-tripped").classList.toggle("more", tripped.length > TRIPPED_NAMED);
  });
}

/** The welcome screen's line to try, where it can be copied. */
function showExample() {
  const udp = state.channels?.length === 0 && state.stats?.sources.find(({ kind }) => kind === "udp");
  const [, host, port] = (udp && udp.address.match(/^\[?(.*?)\]?:(\d+)$/)) || [];
  find("#values-example").hidden = !port;
  const listensEverywhere = host === "0.0.0.0" || host === "::";
  const target = listensEverywhere ? location.hostname.replace(/[[\]]/g, "") : host;
  setText(find("#values-example code"), port ? `echo rpm:4250 | nc -uw1 ${target} ${port}` : "");
}

export function mountValues() {
  mountTripped();
  watch(["channels", "stats"], showExample);
  const filter = find("#values-filter", HTMLInputElement);
  const showRows = keyedList(find("#values-rows"), (/** @type {Channel} */ channel) => channel.name, createRow);
  let limit = ROWS;

  function show() {
    if (openPanel() !== "values" || !state.channels) return;
    const wanted = filter.value.trim().toLowerCase();
    const found = state.channels.filter(({ name, label }) => `${name}\n${label ?? ""}`.toLowerCase().includes(wanted));
    showRows(found.slice(0, limit));
    filter.hidden = state.channels.length < FILTER_FROM && !wanted;
    find("#values-save").hidden = state.channels.length === 0;
    const empty = wanted ? "No channel matches." : "No channels yet. Each name that arrives becomes a gauge.";
    showText(find("#values-empty"), found.length === 0 && empty);
    showText(find("#values-all"), found.length > limit && `List all ${tally(found.length)} channels`);
  }

  watch(["channels", "link", "outdated", "view", "panel", "alone"], show);
  filter.addEventListener("input", show);
  onClick("#values-save", save);
  onClick("#values-all", () => {
    limit = Infinity;
    show();
  });
}
