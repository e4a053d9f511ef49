// The figure above the plot: the spectrum of the selection, or its channels against another channel. Without a
// selection it covers all that the plot shows.

import { find, make, onClick, showText } from "../dom.js";
import { capitalized, significant, titleWithUnit } from "../format.js";
import { drawChart, leastHeight } from "./figure.js";
import { TRACE_COLORS, watchCanvas } from "./canvas.js";
import { fetchSpectrum, fetchXy } from "./requests.js";
import { formatDuration } from "./times.js";

/** @import { Chart } from "./figure.js" */
/** @import { TimeRange } from "./types.js" */
/** @import { Viewport } from "./viewport.js" */
/** @import { HistoryCatalog } from "../api-types.js" */

/** While the range moves, the next request waits this long, or three times as long as the last one took. */
const PAUSE_MS = 400;
/** A press that moves less than this is no drag. */
const DRAG_PIXELS = 6;
const FIXED_AXES = [
  ["", "Against time"],
  ["spectrum linear", "Spectrum"],
  ["spectrum log", "Spectrum, log scale"],
];

/** @type {(chosen: string[], name: string) => string} */
const colorOf = (chosen, name) => `trace-${chosen.indexOf(name) % TRACE_COLORS}`;

/**
 * @param {TimeRange} range
 * @param {string[]} chosen
 * @param {{ isLog: boolean, band: number[] | null }} options
 * @returns {Promise<Omit<Chart, "caption">>}
 */
async function spectrumChart(range, chosen, { isLog, band }) {
  const { channels } = await fetchSpectrum(range, chosen, band);
  const curves = channels.map(({ name, label, unit, hz, rms, peak_hz, peak_rms, error }) => {
    const peak = peak_hz !== null && `strongest ${significant(peak_hz, 5)} Hz, ${significant(peak_rms ?? 0, 3)} RMS`;
    const note = error ? `no spectrum: ${error}` : peak || "no strongest frequency";
    return { label: label ?? name, unit: unit ?? "", note, color: colorOf(chosen, name), x: hz, y: rms, joined: true };
  });
  return { curves, axis: "Frequency (Hz)", scale: isLog ? "log" : "zero" };
}

/** @type {(range: TimeRange, chosen: string[], x: string) => Promise<Omit<Chart, "caption">>} */
async function xyChart(range, chosen, x) {
  const others = chosen.filter((name) => name !== x);
  const response = await fetchXy(range, others.length > 0 ? others : chosen, x);
  const curves = response.channels.map(({ name, label, unit, error, ...points }) => {
    const note = error ?? (points.x.every((value) => value === null) ? "no values at the same times" : "");
    return { label: label ?? name, unit: unit ?? "", note, color: colorOf(chosen, name), ...points };
  });
  return { curves, axis: titleWithUnit(response.label ?? x, response.unit), scale: "fit" };
}

export class Analysis {
  #canvas = make("canvas", { role: "img" });
  #axis = find("#plot-axis", HTMLSelectElement);
  #viewport;
  /** @type {Chart | null} */
  #chart = null;
  /** The frequencies that the user has zoomed to. @type {number[] | null} */
  #band = null;
  /** @type {{ x: number, y: number, from: number | null } | null} */
  #pointer = null;
  #valueAt = (/** @type {number} */ left) => left;
  /** The kind of chart and its channels. A change removes the chart at once. */
  #subject = "";
  /** The subject and the range of the last request. */
  #asked = "";
  /** The options that the axis list has. */
  #options = "";
  /** The earliest time for the next request. */
  #readyAt = 0;

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.#viewport = viewport;
    const canvas = this.#canvas;
    this.#axis.addEventListener("change", () => {
      const [, kind, rest] = this.#axis.value.match(/^(\w+) (.*)$/s) ?? [];
      this.#band = null;
      viewport.set({ spectrum: kind === "spectrum" ? rest : null, x: kind === "channel" ? rest : null });
    });
    onClick("#selection-spectrum", () => viewport.set({ spectrum: viewport.view.spectrum ?? "linear", x: null }));
    onClick("#figure-whole", () => (this.#band = null));
    watchCanvas(canvas, () => this.#draw());
    /** @type {(event: PointerEvent | null, from?: number | null) => void} */
    const point = (event, from = this.#pointer?.from ?? null) => {
      this.#pointer = event && { x: event.offsetX, y: event.offsetY, from };
      this.#draw();
    };
    canvas.addEventListener("pointerdown", (event) => point(event, viewport.view.spectrum ? event.offsetX : null));
    canvas.addEventListener("pointermove", (event) => point(event));
    canvas.addEventListener("pointercancel", () => point(null));
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
    canvas.addEventListener("pointerup", (event) => {
      const from = this.#pointer?.from ?? event.offsetX;
      if (Math.abs(event.offsetX - from) > DRAG_PIXELS)
        this.#band = [from, event.offsetX].map((left) => Math.max(0, this.#valueAt(left))).sort((a, b) => a - b);
      point(event, null);
    });
  }

  /** The canvas, while it shows a chart. */
  get canvas() {
    return this.#chart && this.#canvas;
  }

  #draw() {
    if (this.#chart && this.#canvas.clientWidth > 0)
      this.#valueAt = drawChart(this.#canvas, this.#chart, this.#pointer);
  }

  /**
   * Follows the viewport, and starts a request if the chart is out of date.
   * @param {HistoryCatalog} catalog
   */
  update(catalog) {
    const { view, shown } = this.#viewport;
    this.#showOptions(catalog);
    const chosen = view.channels ?? [];
    const isOpen = (view.spectrum ?? view.x) !== null && chosen.length > 0;
    const subject = JSON.stringify([isOpen, view.spectrum, view.x, chosen]);
    if (subject !== this.#subject) this.#show(null);
    this.#subject = subject;
    find("#figure").hidden = !isOpen;
    find("#figure-whole").hidden = !this.#band || !view.spectrum;
    const range = view.selection ?? shown;
    // A range that reaches past the newest sample gains more.
    const asked = JSON.stringify([subject, range, this.#band, Math.min(range.to, catalog.last_ms ?? 0)]);
    if (isOpen && asked !== this.#asked && performance.now() >= this.#readyAt) {
      this.#asked = asked;
      const known = new Set(catalog.channels.map(({ name }) => name));
      void this.#load(range, chosen, known);
    }
  }

  /** @type {(range: TimeRange, chosen: string[], known: Set<string>) => Promise<void>} */
  async #load(range, chosen, known) {
    const [{ view }, subject, began] = [this.#viewport, this.#subject, performance.now()];
    const caption = `${view.selection ? "The selected" : "The plotted"} ${formatDuration(range.to - range.from)}`;
    // An unknown channel keeps its place, which gives the others their colours.
    const names = chosen.map((name) => (known.has(name) ? name : ""));
    this.#readyAt = Infinity;
    try {
      const chart = await (view.x === null
        ? spectrumChart(range, names, { isLog: view.spectrum === "log", band: this.#band })
        : xyChart(range, names, view.x));
      if (subject === this.#subject) this.#show({ ...chart, caption });
    } catch (error) {
      this.#asked = "";
      this.#show(null, /** @type {Error} */ (error).message);
    }
    this.#readyAt = performance.now() + Math.max(PAUSE_MS, 3 * (performance.now() - began));
  }

  /** @type {(chart: Chart | null, failure?: string) => void} */
  #show(chart, failure = "") {
    this.#chart = chart;
    showText(find("#figure-note"), capitalized(failure));
    if (!chart) return this.#canvas.remove();
    if (!this.#canvas.isConnected) find("#figure").prepend(this.#canvas);
    find("#figure").style.setProperty("--least", `${leastHeight(chart)}px`);
    this.#canvas.ariaLabel = [chart.axis, ...chart.curves.map(({ label, note }) => `${label} ${note}`.trim())].join(
      "; ",
    );
    this.#draw();
  }

  /** @param {HistoryCatalog} catalog */
  #showOptions({ channels }) {
    const { x, spectrum } = this.#viewport.view;
    const labels = new Map(channels.map(({ name, label }) => [name, label ?? name]));
    if (x !== null && !labels.has(x)) labels.set(x, x);
    const options = [...FIXED_AXES, ...[...labels].map(([name, label]) => [`channel ${name}`, `Against ${label}`])];
    if (String(options) !== this.#options)
      this.#axis.replaceChildren(...options.map(([value, text]) => make("option", { value }, text)));
    this.#options = String(options);
    const value = x === null ? (spectrum ? `spectrum ${spectrum}` : "") : `channel ${x}`;
    if (this.#axis.value !== value) this.#axis.value = value;
  }
}
