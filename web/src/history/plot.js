// Draws the plot on a canvas. The legend and the axes are drawn there too, so that a saved picture is complete.

import { drawBands, drawNotes, drawPeriods, heightAbove, shortened } from "./annotations.js";
import { prepareCanvas, readColors, TRACE_COLORS } from "./canvas.js";
import { ticksOf } from "./lanes.js";
import { drawAlarms, drawCommands, drawFaultsAndThinning, drawLimits, drawOtherUnits, fillRanges } from "./marks.js";
import { lastPoint, pointAt } from "./series.js";
import { elapsedTicks, timeTicks } from "./ticks.js";
import { formatTime, formatDay, formatDuration, formatOffset } from "./times.js";
import { TraceLayer } from "./trace.js";
import { formatPoint } from "./value-text.js";

/** @import { NoteMark, Period } from "./annotations.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Series } from "./series.js" */
/** @import { Tick } from "./ticks.js" */
/** @import { HistoryEvents, PlottedBand } from "../api-types.js" */
/** @import { Box, Colors, TimeRange } from "./types.js" */

/**
 * @typedef {object} Scene
 * @property {TimeRange} shown
 * @property {Lane[]} lanes
 * @property {HistoryEvents} historyEvents
 * @property {number} now
 * @property {boolean} isLive Whether the legend gives the newest values.
 * @property {number | null} cursor
 * @property {number | null} marked
 * @property {number | null} playhead
 * @property {TimeRange | null} selection
 * @property {boolean} [isElapsed] Whether times count from a moment of a run, and are not clock times.
 * @property {Period[]} [periods]
 * @property {NoteMark[]} [notes]
 * @property {PlottedBand[]} [bands] Their times are in milliseconds, like the others.
 */

export const AXIS_HEIGHT = 42;
const [LEGEND_HEIGHT, RIGHT_MARGIN] = [24, 12];
/** With less room than this for each trace, a legend only counts them. The panel has their names and values. */
const LEAST_LEGEND = 64;

/**
 * Returns the point whose value the legend shows: the one at the cursor, or else the newest while the plot is live.
 * Null means no data there, and undefined that no value is shown.
 * @param {Series} series
 * @param {Scene} scene
 */
export function legendPoint(series, { cursor, shown, isLive }) {
  if (cursor !== null) return pointAt(series, cursor, (shown.to - shown.from) / 100);
  return isLive ? lastPoint(series, shown.to) : undefined;
}

export class Plot {
  /**
   * Where the lanes are, in CSS pixels.
   * @type {Box}
   */
  area = { left: 0, top: 0, width: 1, height: 1 };
  #size = { width: 0, height: 0 };
  #context;
  #colors = /** @type {Colors} */ ({});
  /** One for each lane. @type {TraceLayer[]} */
  #layers = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  /** Reads the canvas's size and the theme's colours again. */
  measure() {
    const { width, height } = (this.#size = prepareCanvas(this.#context, 12));
    this.area = {
      ...this.area,
      width: Math.max(1, width - this.area.left - RIGHT_MARGIN),
      height: height - AXIS_HEIGHT,
    };
    this.#colors = readColors(this.#context.canvas);
  }

  /** @param {Scene} scene */
  draw(scene) {
    const [context, colors, { width, height }] = [this.#context, this.#colors, this.#size];
    const { shown, lanes } = scene;
    const above = heightAbove(scene);
    const each = (height - AXIS_HEIGHT - above) / Math.max(1, lanes.length);
    const valueTicks = lanes.map((lane) => ticksOf(lane, each - LEGEND_HEIGHT));
    const widest = Math.max(0, ...valueTicks.flat().map(({ label }) => context.measureText(label).width));
    const left = Math.min(width / 4, Math.max(width < 600 ? 44 : 56, Math.ceil(widest / 8) * 8 + 12));
    const area = (this.area = { ...this.area, left, width: Math.max(1, width - left - RIGHT_MARGIN) });
    const x = (/** @type {number} */ time) => left + ((time - shown.from) / (shown.to - shown.from)) * area.width;
    const times = (scene.isElapsed ? elapsedTicks : timeTicks)(shown, area.width);

    context.fillStyle = colors.bg;
    context.fillRect(0, 0, width, height);
    this.#layers = lanes.map((_, index) => this.#layers[index] ?? new TraceLayer());
    for (const [index, lane] of lanes.entries()) {
      const top = above + Math.round(index * each) + LEGEND_HEIGHT;
      const box = { ...area, top, height: above + Math.round((index + 1) * each) - top };
      this.#lane(scene, lane, { box, x, times, values: valueTicks[index], layer: this.#layers[index] });
    }
    this.#axis(scene, x, times);
  }

  /**
   * @param {Scene} scene
   * @param {Lane} lane
   * @param {{ box: Box, x: (time: number) => number, times: Tick[], values: Tick[], layer: TraceLayer }} layout
   */
  #lane(scene, lane, { box, x, times, values, layer }) {
    const [context, colors] = [this.#context, this.#colors];
    // The values are halved, because the difference between two extreme values could overflow.
    const toPixel = (/** @type {number} */ scaled) =>
      box.top + box.height * ((lane.high / 2 - scaled / 2) / (lane.high / 2 - lane.low / 2));
    const y = lane.isLog ? (/** @type {number} */ value) => toPixel(Math.log10(value)) : toPixel;
    const where = { x, y, box, colors, now: scene.now, shown: scene.shown };

    context.fillStyle = colors.ground;
    context.fillRect(box.left, box.top, box.width, box.height);
    Object.assign(context, { fillStyle: colors.line, globalAlpha: 0.55 });
    for (const { at } of times) context.fillRect(Math.round(x(at)), box.top, 1, box.height);
    for (const { at } of values) context.fillRect(box.left, Math.round(toPixel(at)), box.width, 1);
    Object.assign(context, { fillStyle: colors.muted, globalAlpha: 1, textAlign: "right" });
    for (const { at, label } of values)
      context.fillText(label, box.left - 7, Math.round(toPixel(at)) + 1, box.left - 9);

    context.save();
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    const names = lane.traces.map(({ series }) => series.channel.name);
    drawAlarms(
      context,
      scene.historyEvents.alarms.filter(({ channel }) => names.includes(channel)),
      where,
    );
    drawBands(context, scene.bands?.filter(({ channel }) => names.includes(channel)) ?? [], where);
    drawOtherUnits(context, lane, scene.lanes, where);
    layer.draw(context, lane.traces, where, ({ color }) => colors.traces[color % TRACE_COLORS]);
    drawLimits(context, lane, where);
    drawFaultsAndThinning(context, lane, where);
    if (lane.isEmpty) {
      Object.assign(context, { fillStyle: colors.muted, textAlign: "center" });
      context.fillText("No values in this stretch", box.left + box.width / 2, box.top + box.height / 2);
    }
    context.restore();
    this.#legend(scene, lane, where);
  }

  /**
   * @param {Scene} scene
   * @param {Lane} lane
   * @param {{ box: Box, x: (time: number) => number, y: (value: number) => number }} where
   */
  #legend(scene, { traces, title }, { box, x, y }) {
    const [context, colors] = [this.#context, this.#colors];
    const heading = shortened(context, title ?? "", box.width / 3);
    const indent = heading ? context.measureText(heading).width + 16 : 0;
    const room = Math.min(260, (box.width - indent) / traces.length);
    const middle = box.top - LEGEND_HEIGHT / 2 + 2;
    const isInView = (/** @type {TimeRange} */ { from, to }) => to >= scene.shown.from && from <= scene.shown.to;
    Object.assign(context, { textAlign: "left", fillStyle: colors.ink });
    context.fillText(heading, box.left, middle);
    const isCounted = room < LEAST_LEGEND;
    const units = [...new Set(traces.map(({ series }) => series.channel.unit))].filter(Boolean).join(", ");
    context.fillStyle = colors.muted;
    if (isCounted)
      context.fillText(
        `${traces.length} ${title ? "runs" : "channels"}${units && ` (${units})`}`,
        box.left + indent,
        middle,
      );
    for (const [index, { series, color }] of (isCounted ? [] : traces).entries()) {
      const { channel } = series;
      const point = legendPoint(series, scene);
      // A channel with several lanes always names each lane's unit.
      const isSplit =
        scene.lanes.flatMap((lane) => lane.traces).filter((other) => other.series.channel.name === channel.name)
          .length > 1;
      const showsUnit = point === undefined || (isSplit && point === null);
      const unit = title ? "" : (channel.unit ?? (isSplit ? "no unit" : ""));
      const value = showsUnit ? unit : formatPoint(point, channel);
      const left = box.left + indent + index * room;
      context.fillStyle = colors.traces[color % TRACE_COLORS];
      context.fillRect(left, middle - 2, 10, 3);
      const width = traces.length === 1 ? box.width * 0.7 : room - 22;
      const valueWidth = Math.min(context.measureText(value).width, width);
      const label = shortened(context, channel.label ?? channel.name, width - valueWidth - 7);
      context.fillText(label, left + 15, middle);
      context.fillStyle = point ? colors.ink : colors.muted;
      context.fillText(value, left + 15 + ((label && 7 + context.measureText(label).width) || 0), middle, width);
      if (!point || scene.cursor === null || x(point.time) < box.left || x(point.time) > box.left + box.width) continue;
      context.beginPath();
      for (const value of new Set([point.low, point.high])) context.arc(x(point.time), y(value), 3, 0, 2 * Math.PI);
      context.fill();
    }
    const notes = /** @type {const} */ ([
      ["faults", "▬ fault", colors.fault],
      ["thinned", "▬ extremes only", colors.muted],
    ]);
    let right = box.left + box.width;
    for (const [key, words, fillStyle] of notes) {
      if (!traces.some(({ series }) => series[key].some(isInView))) continue;
      Object.assign(context, { fillStyle, textAlign: "right" });
      const isCrowded = traces.length > 1 && traces.length * room > box.width - 180;
      context.fillText(words, right - (isCrowded ? 4 : 0), isCrowded ? box.top + box.height - 14 : middle);
      right -= context.measureText(words).width + 12;
    }
  }

  /**
   * Draws the time axis and everything that crosses all lanes: commands, the selection and the cursors.
   * @param {Scene} scene
   * @param {(time: number) => number} x
   * @param {Tick[]} times
   */
  #axis({ shown, historyEvents, now, selection, cursor, marked, playhead, isElapsed, periods, notes }, x, times) {
    const [context, colors, { area }] = [this.#context, this.#colors, this];
    const [bottom, right] = [area.height, area.left + area.width];
    const top = heightAbove({ periods, notes }) + LEGEND_HEIGHT;
    const box = { ...area, top, height: bottom - top };
    Object.assign(context, { fillStyle: colors.muted, textAlign: "center" });
    const step = Math.min(1000, (shown.to - shown.from) / area.width);
    const tag = cursor === null ? "" : (isElapsed ? formatOffset : formatTime)(cursor, step);
    for (const { at, label } of times) {
      const half = context.measureText(label).width / 2;
      const isCovered = cursor !== null && Math.abs(x(at) - x(cursor)) < half + context.measureText(tag).width / 2 + 10;
      if (x(at) + half < this.#size.width && !isCovered) context.fillText(label, x(at), bottom + 15);
    }
    context.textAlign = "left";
    const days = isElapsed ? [] : new Set([formatDay(shown.from), formatDay(shown.to)]);
    context.fillText([...days].join(" – "), area.left, bottom + 32);
    context.textAlign = "right";
    context.fillText(formatDuration(shown.to - shown.from), right, bottom + 32);

    context.save();
    context.beginPath();
    context.rect(area.left, 0, area.width, bottom + AXIS_HEIGHT);
    context.clip();
    // Every channel's alarms show here, also those of channels that are not plotted.
    drawAlarms(context, historyEvents.alarms, { x, box: { ...area, top: bottom + 2, height: 3 }, colors, now });
    drawCommands(context, historyEvents.events, { x, box, colors });
    drawPeriods(context, periods ?? [], { x, box, colors });
    drawNotes(context, notes ?? [], { x, box, colors, row: heightAbove({ periods }) });
    if (selection) {
      Object.assign(context, { fillStyle: colors.accent, globalAlpha: 0.14 });
      fillRanges(context, [selection], x, box);
      context.globalAlpha = 1;
    }
    const lines = [
      { at: marked, color: colors.muted },
      { at: selection?.from ?? null, color: colors.accent },
      { at: selection?.to ?? null, color: colors.accent },
      { at: playhead, color: colors.warning },
      { at: cursor, color: colors.ink },
    ];
    for (const { at, color } of lines) {
      context.fillStyle = color;
      if (at !== null) context.fillRect(Math.round(x(at)), box.top, 1, box.height + 5);
    }
    context.restore();
    if (selection && selection.to > shown.from && selection.from < shown.to) {
      const middle = (Math.max(shown.from, selection.from) + Math.min(shown.to, selection.to)) / 2;
      this.#tag(formatDuration(selection.to - selection.from), x(middle), bottom + 32, colors.accent);
    }
    if (cursor !== null) this.#tag(tag, x(cursor), bottom + 15, colors.ink);
  }

  /** @type {(text: string, at: number, middle: number, color: string) => void} */
  #tag(text, at, middle, color) {
    const context = this.#context;
    const width = context.measureText(text).width + 12;
    const left = Math.max(0, Math.min(this.#size.width - width, at - width / 2));
    context.fillStyle = color;
    context.beginPath();
    context.roundRect(left, middle - 9, width, 17, 4);
    context.fill();
    Object.assign(context, { fillStyle: this.#colors.bg, textAlign: "left" });
    context.fillText(text, left + 6, middle);
  }
}
