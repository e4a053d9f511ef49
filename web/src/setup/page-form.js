// The dialogs that add or change a page of any kind, and that set the bench's title.

import { post } from "../api.js";
import { state } from "../state.js";
import { expression } from "./expression.js";
import { choice, kindTabs, note, number, pair, table, text } from "./fields.js";
import { openForm } from "./form.js";

/** @import { Group } from "../api-types.js" */
/** @import { Choice, Keys } from "./fields.js" */
/** @typedef {Group["kind"]} Kind */

/** @type {Record<Kind, { title: string, about: string, span?: string }>} */
export const PAGE_KINDS = {
  channels: { title: "Gauges", about: "Drag gauges onto it, or select some and move them." },
  trend: { title: "Trend", about: "Up to four channels over time.", span: "40s" },
  spectrum: { title: "Spectrum", about: "The frequencies in one channel.", span: "1s" },
  xy: { title: "XY", about: "Up to four channels, plotted against another.", span: "40s" },
};
const TRACES = ["Channel", "Second channel", "Third channel", "Fourth channel"];

/** Creates the fields for every kind of page. They keep their values when another kind is chosen. */
function pageFields() {
  const known = (state.channels ?? []).map(
    ({ name, label }) => /** @type {Choice} */ ([name, label ? `${label} (${name})` : name]),
  );
  /** @type {(label: string) => ReturnType<typeof choice>} */
  const channel = (label) => choice(label, [["", "none"], ...known], { other: "One not sent yet…" });
  const [name, x, traces] = [text("Name", { className: "wide" }), channel("Against"), TRACES.map(channel)];
  const options = {
    span: text("Span"),
    scale: choice("Scale", [["", "default"], "linear", "log"]),
    band: pair(number("From, in Hz", { hint: "all" }), number("Up to, in Hz", { hint: "all" })),
    max: number("Top of the scale", { hint: "auto" }),
    trigger: expression("Hold the picture when", "amps > 30"),
  };
  const about = note("");
  const parts = [name, { element: about }, ...traces, x, ...Object.values(options)];
  const form = table(
    "Page",
    { name, ...options },
    parts.map(({ element }) => element),
  );

  /** @param {Kind} kind */
  function showKind(kind) {
    about.textContent = PAGE_KINDS[kind].about;
    options.span.input.placeholder = PAGE_KINDS[kind].span ?? "";
    const shown = {
      channels: [],
      trend: [...traces, options.span, options.trigger],
      spectrum: [traces[0], options.span, options.band, options.scale, options.max],
      xy: [...traces, x, options.span],
    }[kind].map(({ element }) => element);
    for (const { element } of parts.slice(2)) element.hidden = !shown.includes(element);
  }

  /**
   * @param {Kind} kind
   * @returns {Keys}
   */
  function get(kind) {
    const chosen = traces.filter(({ element }) => !element.hidden).flatMap((trace) => trace.get() ?? []);
    if (kind !== "channels" && chosen.length === 0) throw new RangeError("choose a channel");
    if (kind === "xy" && !x.get()) throw new RangeError("choose the channel to plot against");
    const plotted = { channels: null, trend: chosen, spectrum: chosen[0], xy: { x: x.get(), y: chosen } }[kind];
    return { ...form.get(), ...(plotted && { [kind]: plotted }) };
  }

  /**
   * @param {Kind} kind
   * @param {string[]} channels As a page lists them, which for an XY page is with its x first.
   * @param {Keys} keys
   */
  function set(kind, channels, keys) {
    form.set(keys);
    x.set(kind === "xy" ? channels[0] : null);
    traces.forEach((trace, index) => trace.set(channels[index + Number(kind === "xy")]));
    showKind(kind);
  }
  const [first] = traces;
  const named = { ...form.fields, trend: first, spectrum: first, y: first, x };
  return { element: form.element, named, showKind, get, set };
}

/**
 * @param {(view: string) => void} go
 * @param {string[]} [selected] Channels to start a plot with, or to move to a page of gauges.
 * @param {Kind} [kind]
 * @param {() => void} [done]
 */
export function addPage(go, selected = [], kind = "channels", done) {
  const fields = pageFields();
  fields.set(kind, selected, {});
  const tabs = kindTabs("Kind of page", PAGE_KINDS, kind, (chosen) => fields.showKind((kind = chosen)));
  /** The name of the page, once it has been added. A second try after a failed move must not add it again. */
  let added = "";
  openForm({
    title: "Add a page",
    className: "page",
    content: [tabs, fields.element],
    fields: () => fields.named,
    async save() {
      const { name: page = "", ...keys } = fields.get(kind);
      if (!page || page !== added) await post("api/pages", { do: "add", page, keys });
      added = page;
      if (kind !== "channels") go(`page/${page}`);
      else if (selected.length > 0) await post("api/pages", { do: "gather", channels: selected, to: page });
      done?.();
    },
  });
}

/**
 * @param {Group} group
 * @param {(view: string) => void} go
 */
export function changePage({ page, kind, channels, keys }, go) {
  const fields = pageFields();
  fields.set(kind, keys ? channels : [], { ...keys, name: page });
  const before = fields.get(kind);
  openForm({
    title: `The page ${page}`,
    content: [fields.element],
    fields: () => fields.named,
    async save() {
      const [after, isShown] = [fields.get(kind), state.view === `page/${page}`];
      const changed = Object.keys({ ...before, ...after })
        .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
        .map((key) => [key, after[key] ?? null]);
      await post("api/pages", { do: "change", page, keys: Object.fromEntries(changed) });
      if (isShown) go(`page/${after.name}`);
    },
    remove: () => post("api/pages", { do: "remove", page }),
  });
}

export function changeTitle() {
  const title = text("Title", { hint: "Blockgauge" });
  title.set(state.bench?.title);
  openForm({
    title: "The bench’s title",
    content: [title.element],
    fields: () => ({ title }),
    save: () => post("api/title", { title: title.get() }),
  });
}
