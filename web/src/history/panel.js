// The panel beside the plot: statistics of the selection, the channel chooser, and the events in the visible range.

import { find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { fitsFilter, formatCount, number, significant, titleWithUnit } from "../format.js";
import { TRACE_COLORS } from "./canvas.js";
import { groupEvents, mostSevere } from "./event-groups.js";
import { MAX_CHANNELS, addressOfMoment } from "./plot-view.js";
import { fetchColumns, fetchStatistics } from "./requests.js";
import { formatTime, formatDay, formatDuration, formatClockStep } from "./times.js";
import { formatValue } from "./value-text.js";

/** @import { HistoryCatalog, HistoryEvents } from "../api-types.js" */
/** @import { TimeRange } from "./types.js" */
/** @import { EventGroup } from "./event-groups.js" */
/** @typedef {{ name: string, label: string, color: number, value: string, isFull: boolean }} Row */

const CHANNELS_LISTED = MAX_CHANNELS;
const EVENTS_LISTED = 40;

/** @type {(element: HTMLElement, color: number) => void} */
const paint = (element, color) => element.style.setProperty("--trace", `var(--trace-${color % TRACE_COLORS})`);

/**
 * @param {(names: string[], isShown: boolean) => void} choose
 * @returns {(catalog: HistoryCatalog, chosen: string[], values: Map<string, string>) => void}
 */
export function mountChannelList(choose) {
  const filter = find("#plot-filter", HTMLInputElement);
  /** The channels that fit the filter, and whether the button for them all would plot more. */
  let all = { names: /** @type {string[]} */ ([]), adds: true };
  onClick("#plot-all", () => choose(all.names, all.adds));
  const show = keyedList(
    find("#plot-channels"),
    (/** @type {Row} */ row) => row.name,
    ({ name }) => {
      const box = document.createElement("input");
      box.type = "checkbox";
      box.addEventListener("change", () => choose([name], box.checked));
      const label = make("span", { title: name });
      const value = make("output");
      const element = make("li", {}, make("label", {}, box, label), value);
      value.setAttribute("aria-live", "off");
      /** @param {Row} row */
      function show(row) {
        Object.assign(box, { checked: row.color >= 0, disabled: row.isFull && row.color < 0 });
        paint(element, Math.max(0, row.color));
        setText(label, row.label);
        setText(value, row.value);
      }
      return { element, show };
    },
  );
  return (catalog, chosen, values) => {
    const labels = new Map(catalog.channels.map(({ name, label }) => [name, label ?? name]));
    const fitting = [...new Set([...labels.keys(), ...chosen])].filter((name) =>
      fitsFilter({ name, label: labels.get(name) }, filter.value),
    );
    const listed = fitting.filter((name, index) => index < CHANNELS_LISTED || chosen.includes(name));
    const isFull = chosen.length >= MAX_CHANNELS;
    show(
      listed.map((name) => ({
        name,
        label: labels.get(name) ?? name,
        color: chosen.indexOf(name),
        value: values.get(name) ?? "",
        isFull,
      })),
    );
    all = { names: fitting, adds: !isFull && fitting.some((name) => !chosen.includes(name)) };
    showText(find("#plot-all"), fitting.length > 4 && (all.adds ? "Plot all" : "Plot none"));
    filter.hidden = labels.size <= 12;
    showText(
      find("#plot-more"),
      listed.length < fitting.length && `And ${formatCount(fitting.length - listed.length)} more: use the filter.`,
    );
  };
}

/** @returns {(historyEvents: HistoryEvents, shown: TimeRange, catalog: HistoryCatalog) => void} */
export function mountEventList() {
  /** @type {HistoryCatalog["channels"]} */
  let channels = [];
  let isOneDay = true;
  const keyOf = (/** @type {EventGroup} */ event) =>
    [event.time_ms, event.kind, event.level, event.channel, event.name, event.count, event.unit, isOneDay].join(" ");
  const show = keyedList(find("#plot-events"), keyOf, ({ time_ms, kind, channel, level, value, unit, name, count }) => {
    const { label } = channels.find((known) => known.name === channel) ?? {};
    const tripped = [level, ...(value === null ? [] : ["at", number(value), unit])].filter(Boolean).join(" ");
    const other = kind === "clock" ? formatClockStep(value ?? 0) : `Sent ${name} ${value ?? ""}`.trimEnd();
    const words = channel === null ? other : `${label ?? channel}: ${tripped}`;
    const date = isOneDay ? "" : `${formatDay(time_ms)} `;
    const link = make(
      "a",
      { href: addressOfMoment(channel, time_ms) },
      make("time", {}, date + formatTime(time_ms, 1000)),
      make("span", {}, count > 1 ? `${words}, and ${formatCount(count - 1)} more` : words),
    );
    return { element: make("li", { className: kind === "trip" ? (level ?? "") : "" }, link) };
  });
  return ({ events, truncated }, { from, to }, catalog) => {
    channels = catalog.channels;
    const inView = events.filter(
      ({ time_ms, kind }) => time_ms >= from && time_ms <= to && ["trip", "command", "clock"].includes(kind),
    );
    isOneDay = formatDay(from) === formatDay(to);
    const listed = groupEvents(inView, (to - from) / 50);
    show(mostSevere(listed, EVENTS_LISTED));
    find("#plot-events-title").hidden = inView.length === 0;
    find("#plot-events-more").hidden = !truncated && listed.length <= EVENTS_LISTED;
  };
}

/** @returns {(selection: TimeRange | null, channels: string[]) => void} */
export function mountSelection() {
  const rows = find("#selection-rows");
  let asked = "";
  let timer = 0;
  /** @type {(selection: TimeRange, channels: string[], key: string) => Promise<void>} */
  async function load(selection, channels, key) {
    const response = await fetchColumns(selection, channels, 1).catch(() => null);
    const known = response?.channels.map(({ name }) => name);
    const statistics = known && (await fetchStatistics(selection, known).catch(() => null));
    if (key !== asked) return;
    if (!response || !statistics) return void (asked = "");
    const cells = (/** @type {string[]} */ texts) => texts.map((text) => make("td", {}, text));
    const plots = response.channels.flatMap((channel) => [channel, ...channel.apart]);
    const made = plots.flatMap((channel) => {
      const { change } = channel;
      const title = titleWithUnit(channel.label ?? channel.name, channel.unit);
      const heading = make("th", { colSpan: 4, scope: "rowgroup" }, title);
      paint(heading, channels.indexOf(channel.name));
      const figures = [change, channel.min[0], channel.max[0], channel.mean].map((value) =>
        formatValue(value, channel),
      );
      const own = statistics.channels.find(({ name, unit }) => name === channel.name && unit === channel.unit);
      /** @type {(term: string, value?: number | null) => HTMLElement} */
      const spread = (term, value = null) => {
        // A deviation is often finer than the channel's decimals.
        const text = value === null ? "–" : significant(value, 5);
        return make("td", { colSpan: 2, title: own?.error ?? "" }, make("small", {}, `${term} `), text);
      };
      return [
        make("tr", {}, heading),
        make("tr", {}, ...cells([(change ?? 0) > 0 ? `+${figures[0]}` : figures[0], ...figures.slice(1)])),
        make("tr", {}, spread("Std dev", own?.std), spread("RMS", own?.rms)),
      ];
    });
    rows.replaceChildren(...made);
    rows.ariaBusy = "false";
  }
  return (selection, channels) => {
    const key = JSON.stringify([selection, channels]);
    if (key === asked) return;
    asked = key;
    clearTimeout(timer);
    find("#selection").hidden = !selection;
    if (!selection) return rows.replaceChildren();
    setText(find("#selection-title"), `Selected: ${formatDuration(selection.to - selection.from)}`);
    rows.ariaBusy = "true";
    if (channels.length > 0) timer = setTimeout(() => load(selection, channels, key), 80);
  };
}
