// Plots runs over one another with the History tab's loader and plot. Its times count from where they are aligned.

import { oncePerFrame } from "../dom.js";
import { number, titleWithUnit } from "../format.js";
import { watchCanvas } from "../history/canvas.js";
import { mountGestures } from "../history/gestures.js";
import { lanesOf } from "../history/lanes.js";
import { Loader } from "../history/loader.js";
import { clampSpan } from "../history/plot-view.js";
import { Plot } from "../history/plot.js";
import { parseTime } from "../history/times.js";
import { fetchRunColumns } from "./requests.js";
import { runTitle } from "./words.js";

/** @import { PlottedBand, RunOutline, RunRecord } from "../api-types.js" */
/** @import { Lane } from "../history/lanes.js" */
/** @import { Scene } from "../history/plot.js" */
/** @import { Series } from "../history/series.js" */
/** @import { TimeRange } from "../history/types.js" */
/**
 * `offset` is from its start to time 0, and `reference` is the ID of the run whose units it is shown in.
 * @typedef {{ run: RunRecord, outline: RunOutline, offset: number, reference: string }} AlignedRun
 */
/** @typedef {AlignedRun & { loader: Loader, series: Series[] }} Layer */

/** More commands than this in view, as in a ramp, would hide the traces. */
const MOST_COMMANDS = 40;
/** With less room for each run, the legend has only values. The cards above the plot give the runs' colours. */
const LEGEND_ENTRY_PIXELS = 170;
/** After a failure the plot is redrawn this much later, which makes the loader try again. */
const RETRY_MS = 1500;
const NO_EVENTS = { events: [], alarms: [], truncated: false };

/**
 * Converts a range of the overlay to one run's clock times.
 * @type {(range: TimeRange, run: AlignedRun) => TimeRange}
 */
export function rangeIn({ from, to }, { outline, offset }) {
  return { from: from + outline.start_ms + offset, to: to + outline.start_ms + offset };
}

/** @type {(series: Series, by: number) => Series} */
function shifted(series, by) {
  return {
    ...series,
    points: series.points.map((point) => ({ ...point, time: point.time + by })),
    faults: series.faults.map(({ from, to }) => ({ from: from + by, to: to + by })),
    limits: series.limits.map((change) => ({ ...change, time_ms: change.time_ms + by })),
  };
}

export class Overlay {
  /** @type {TimeRange} */
  shown = { from: 0, to: 1 };
  /**
   * The time that was last clicked.
   * @type {number | null}
   */
  marked = null;
  /** @type {Layer[]} */
  #layers = [];
  /** @type {string[]} */
  #channels = [];
  /** @type {Lane[]} */
  #lanes = [];
  /**
   * The envelope of the first run that has one.
   * @type {PlottedBand[]}
   */
  #bands = [];
  /** @type {number | null} */
  #pointer = null;
  redraw = oncePerFrame(() => this.#draw());
  #canvas;
  #plot;
  #listener;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{ moved: () => void, failed: (error: Error | null) => void }} listener
   */
  constructor(canvas, listener) {
    this.#canvas = canvas;
    this.#plot = new Plot(canvas);
    this.#listener = listener;
    mountGestures(canvas, this.#plot, {
      pan: (fractions) => this.#moveTo(this.#timeAt(fractions), this.#timeAt(1 + fractions)),
      zoom: (factor, around) => this.zoom(factor, around),
      point: (fraction) => this.#point(fraction),
      select: () => {},
      tap: (fraction) => {
        this.marked = this.#timeAt(fraction);
        this.#point(fraction);
      },
      isSelecting: () => false,
    });
    watchCanvas(canvas, () => {
      this.#plot.measure();
      this.#draw();
    });
  }

  /** @param {number | null} fraction */
  #point(fraction) {
    this.#pointer = fraction;
    this.redraw();
  }

  /** @param {AlignedRun[]} runs */
  setRuns(runs) {
    this.#layers = runs.map((aligned) => {
      const loaded = () => {
        const origin = rangeIn({ from: 0, to: 0 }, aligned).from;
        layer.series = loader.series.map((series) => shifted(series, -origin));
        this.#listener.failed(null);
        this.redraw();
      };
      const failed = (/** @type {Error} */ error) => {
        this.#listener.failed(error);
        setTimeout(() => this.redraw(), RETRY_MS);
      };
      const loader = new Loader(
        { loaded, failed },
        {
          columns: (range, channels, count) => fetchRunColumns(aligned, range, channels, count),
          events: async () => NO_EVENTS,
          isFinal: true,
        },
      );
      /** @type {Layer} */
      const layer = { ...aligned, loader, series: [] };
      return layer;
    });
    const judged = runs.find(({ outline }) => outline.bands.length > 0);
    this.#bands = (judged?.outline.bands ?? []).map(({ channel, points }) => ({
      channel,
      points: points.map(([seconds, low, high]) => [1000 * seconds - (judged?.offset ?? 0), low, high]),
    }));
    [this.#lanes, this.marked, this.#pointer] = [[], null, null];
    this.showAll();
  }

  /** @param {string[]} channels */
  setChannels(channels) {
    this.#channels = channels;
    this.redraw();
  }

  #whole() {
    const from = Math.min(0, ...this.#layers.map(({ offset }) => -offset));
    const to = Math.max(from + 1, ...this.#layers.map(({ outline, offset }) => outline.length_ms - offset));
    // The margin keeps the first and the last sample clear of the edges.
    return { from: from - (to - from) / 100, to: to + (to - from) / 100 };
  }

  showAll() {
    this.#moveTo(this.#whole().from, this.#whole().to);
  }

  /** @type {(factor: number, around: number) => void} */
  zoom(factor, around) {
    const [at, span] = [this.#timeAt(around), clampSpan((this.shown.to - this.shown.from) * factor)];
    this.#moveTo(at - span * around, at + span * (1 - around));
  }

  /** @param {number} fraction */
  #timeAt(fraction) {
    return this.shown.from + fraction * (this.shown.to - this.shown.from);
  }

  /** @type {(from: number, to: number) => void} */
  #moveTo(from, to) {
    const whole = this.#whole();
    const span = Math.min(to - from, whole.to - whole.from);
    const start = Math.max(whole.from, Math.min(from, whole.to - span));
    this.shown = { from: start, to: start + span };
    this.redraw();
    this.#listener.moved();
  }

  #draw() {
    if (this.#canvas.clientWidth === 0 || this.#layers.length === 0) return;
    const [layers, channels, isOverlaid] = [this.#layers, this.#channels, this.#layers.length > 1];
    for (const layer of channels.length > 0 ? layers : [])
      layer.loader.update({ channels, shown: rangeIn(this.shown, layer), pixels: this.#plot.area.width });
    const all = channels.flatMap((name) =>
      layers.flatMap(({ series }) => series.filter((own) => own.channel.name === name)),
    );
    const { lanes, isSettled } = lanesOf(all, "apart", this.shown, this.#lanes, channels);
    this.#lanes = isOverlaid ? lanes.map((lane) => this.#byRun(lane)) : lanes;
    this.#canvas.style.setProperty("--lanes", String(Math.max(1, channels.length, lanes.length)));
    this.#plot.draw(this.#scene());
    if (!isSettled) this.redraw();
  }

  /**
   * Names a lane after its channel, and colours and labels its traces by run. Only the first run's limits are drawn.
   * @type {(lane: Lane) => Lane}
   */
  #byRun(lane) {
    const hasRoom = this.#plot.area.width / (this.#layers.length + 1) > LEGEND_ENTRY_PIXELS;
    const traces = lane.traces.map(({ series, points }) => {
      const color = this.#layers.findIndex((layer) => layer.series.includes(series));
      const channel = { ...series.channel, label: hasRoom ? runTitle(this.#layers[color].run) : "" };
      return { color, points, series: { ...series, channel, limits: color === 0 ? series.limits : [] } };
    });
    const { label, name, unit } = lane.traces[0].series.channel;
    return { ...lane, traces, title: titleWithUnit(label ?? name, unit) };
  }

  /** @returns {Scene} The steps and commands are those of the first run. */
  #scene() {
    const { shown } = this;
    const [{ outline, offset }] = this.#layers;
    const commands = outline.commands
      .map(({ name, value, elapsed_ms }) => ({ name, value, time_ms: elapsed_ms - offset }))
      .filter(({ time_ms }) => time_ms >= shown.from && time_ms <= shown.to);
    const blank = /** @type {const} */ ({ kind: "command", channel: null, level: null, cause: null, unit: null });
    const events = commands.length > MOST_COMMANDS ? [] : commands.map((command) => ({ ...blank, ...command }));
    return {
      shown,
      lanes: this.#lanes,
      historyEvents: { ...NO_EVENTS, events },
      now: shown.to,
      isLive: false,
      isElapsed: true,
      cursor: this.#pointer === null ? null : this.#timeAt(this.#pointer),
      marked: this.marked,
      playhead: null,
      selection: null,
      periods: outline.steps.map(({ name, at, elapsed_ms }, index) => ({
        from: elapsed_ms - offset,
        to: (outline.steps[index + 1]?.elapsed_ms ?? outline.length_ms) - offset,
        label: at === null ? name : `${name} ${number(at)}`,
        color: "muted",
      })),
      bands: this.#bands,
      notes: this.#layers.flatMap((layer) =>
        layer.run.notes.flatMap(({ time, text }) =>
          time === null ? [] : { time: (parseTime(time) ?? 0) - layer.outline.start_ms - layer.offset, text },
        ),
      ),
    };
  }
}
