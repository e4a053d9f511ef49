// Draws the whole plot on a canvas, with its legend, so that a saved picture explains itself.

import { ticksOf } from "./lanes.js";
import { drawAlarms, drawCommands, drawFlaws, drawLimits, fillStretches } from "./marks.js";
import { lastPoint, pointAt } from "./series.js";
import { timeTicks } from "./ticks.js";
import { clock, day, lasting } from "./times.js";
import { TraceLayer } from "./trace.js";
import { describe } from "./words.js";

/** @import { Lane } from "./lanes.js" */
/** @import { Series } from "./series.js" */
/** @import { Tick } from "./ticks.js" */
/** @import { Happenings, Stretch } from "./types.js" */
/** @typedef {{ left: number, top: number, width: number, height: number }} Box */
/** @typedef {Record<(typeof COLORS)[number], string> & { traces: string[] }} Colors */

/**
 * @typedef {object} Scene
 * @property {Stretch} shown
 * @property {Lane[]} lanes
 * @property {Happenings} happenings
 * @property {number} now
 * @property {boolean} isLive Whether the legend gives the newest values.
 * @property {number | null} cursor
 * @property {number | null} marked
 * @property {number | null} playhead
 * @property {Stretch | null} selection
 */

const COLORS = /** @type {const} */ (["bg", "ground", "line", "ink", "muted", "accent", "warning", "alarm", "fault"]);
export const TRACE_COLORS = 8;
export const AXIS_HEIGHT = 42;
const [LEGEND_HEIGHT, RIGHT_MARGIN] = [24, 12];

/**
 * The point of `series` that the legend gives.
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
  #pen;
  #colors = /** @type {Colors} */ ({});
  /** One for each lane. @type {TraceLayer[]} */
  #layers = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  /** Takes the canvas's size and the theme's colours anew. */
  measure() {
    const { canvas } = this.#pen;
    const { clientWidth: width, clientHeight: height } = canvas;
    this.#size = { width, height };
    this.area = {
      ...this.area,
      width: Math.max(1, width - this.area.left - RIGHT_MARGIN),
      height: height - AXIS_HEIGHT,
    };
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    const style = getComputedStyle(canvas);
    const traces = Array.from({ length: TRACE_COLORS }, (_, index) => style.getPropertyValue(`--trace-${index}`));
    const named = COLORS.map((name) => [name, style.getPropertyValue(`--${name}`)]);
    this.#colors = { ...Object.fromEntries(named), traces };
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.#pen, { font: `12px ${style.fontFamily}`, textBaseline: "middle" });
  }

  /** @param {Scene} scene */
  draw(scene) {
    const [pen, colors, { width, height }] = [this.#pen, this.#colors, this.#size];
    const { shown, lanes } = scene;
    const each = (height - AXIS_HEIGHT) / Math.max(1, lanes.length);
    const valueTicks = lanes.map((lane) => ticksOf(lane, each - LEGEND_HEIGHT));
    const widest = Math.max(0, ...valueTicks.flat().map(({ label }) => pen.measureText(label).width));
    const left = Math.min(width / 4, Math.max(width < 600 ? 44 : 56, Math.ceil(widest / 8) * 8 + 12));
    const area = (this.area = { ...this.area, left, width: Math.max(1, width - left - RIGHT_MARGIN) });
    const x = (/** @type {number} */ time) => left + ((time - shown.from) / (shown.to - shown.from)) * area.width;
    const times = timeTicks(shown, area.width);

    pen.fillStyle = colors.bg;
    pen.fillRect(0, 0, width, height);
    this.#layers = lanes.map((_, index) => this.#layers[index] ?? new TraceLayer());
    for (const [index, lane] of lanes.entries()) {
      const top = Math.round(index * each) + LEGEND_HEIGHT;
      const box = { ...area, top, height: Math.round((index + 1) * each) - top };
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
    const [pen, colors] = [this.#pen, this.#colors];
    // Halves, since the distance between two extreme values can overflow.
    const place = (/** @type {number} */ scaled) =>
      box.top + box.height * ((lane.high / 2 - scaled / 2) / (lane.high / 2 - lane.low / 2));
    const y = lane.isLog ? (/** @type {number} */ value) => place(Math.log10(value)) : place;
    const where = { x, y, box, colors, now: scene.now };

    pen.fillStyle = colors.ground;
    pen.fillRect(box.left, box.top, box.width, box.height);
    Object.assign(pen, { fillStyle: colors.line, globalAlpha: 0.55 });
    for (const { at } of times) pen.fillRect(Math.round(x(at)), box.top, 1, box.height);
    for (const { at } of values) pen.fillRect(box.left, Math.round(place(at)), box.width, 1);
    Object.assign(pen, { fillStyle: colors.muted, globalAlpha: 1, textAlign: "right" });
    for (const { at, label } of values) pen.fillText(label, box.left - 7, Math.round(place(at)) + 1, box.left - 9);

    pen.save();
    pen.beginPath();
    pen.rect(box.left, box.top, box.width, box.height);
    pen.clip();
    const names = lane.traces.map(({ series }) => series.channel.name);
    drawAlarms(
      pen,
      scene.happenings.alarms.filter(({ channel }) => names.includes(channel)),
      where,
    );
    layer.draw(pen, lane.traces, where, ({ color }) => colors.traces[color % TRACE_COLORS]);
    drawLimits(pen, lane, where);
    drawFlaws(pen, lane, where);
    if (lane.isEmpty) {
      Object.assign(pen, { fillStyle: colors.muted, textAlign: "center" });
      pen.fillText("No values in this stretch", box.left + box.width / 2, box.top + box.height / 2);
    }
    pen.restore();
    this.#legend(scene, lane, where);
  }

  /**
   * @param {Scene} scene
   * @param {Lane} lane
   * @param {{ box: Box, x: (time: number) => number, y: (value: number) => number }} where
   */
  #legend(scene, { traces }, { box, x, y }) {
    const [pen, colors] = [this.#pen, this.#colors];
    const room = Math.min(260, box.width / traces.length);
    const middle = box.top - LEGEND_HEIGHT / 2 + 2;
    const isInView = (/** @type {Stretch} */ { from, to }) => to >= scene.shown.from && from <= scene.shown.to;
    pen.textAlign = "left";
    for (const [index, { series, color }] of traces.entries()) {
      const { channel } = series;
      const point = legendPoint(series, scene);
      const value = point === undefined ? (channel.unit ?? "") : describe(point, channel);
      const left = box.left + index * room;
      pen.fillStyle = colors.traces[color % TRACE_COLORS];
      pen.fillRect(left, middle - 2, 10, 3);
      const width = traces.length === 1 ? box.width * 0.7 : room - 22;
      const valueWidth = Math.min(pen.measureText(value).width, width);
      const label = this.#shortened(channel.label ?? channel.name, width - valueWidth - 7);
      pen.fillText(label, left + 15, middle);
      pen.fillStyle = point ? colors.ink : colors.muted;
      pen.fillText(value, left + 15 + ((label && 7 + pen.measureText(label).width) || 0), middle, width);
      if (!point || scene.cursor === null || x(point.time) < box.left || x(point.time) > box.left + box.width) continue;
      pen.beginPath();
      for (const value of new Set([point.low, point.high])) pen.arc(x(point.time), y(value), 3, 0, 2 * Math.PI);
      pen.fill();
    }
    const notes = /** @type {const} */ ([
      ["faults", "▬ fault", colors.fault],
      ["thinned", "▬ extremes only", colors.muted],
    ]);
    let right = box.left + box.width;
    for (const [key, words, fillStyle] of notes) {
      if (!traces.some(({ series }) => series[key].some(isInView))) continue;
      Object.assign(pen, { fillStyle, textAlign: "right" });
      const isCrowded = traces.length > 1 && traces.length * room > box.width - 180;
      pen.fillText(words, right - (isCrowded ? 4 : 0), isCrowded ? box.top + box.height - 14 : middle);
      right -= pen.measureText(words).width + 12;
    }
  }

  /** @type {(text: string, width: number) => string} */
  #shortened(text, width) {
    const whole = this.#pen.measureText(text).width;
    if (whole <= width) return text;
    const letters = [...text];
    const kept = Math.floor((letters.length * width) / whole) - 2;
    return kept > 0 ? `${letters.slice(0, kept).join("")}…` : "";
  }

  /**
   * The clock times, and all that runs through every lane.
   * @param {Scene} scene
   * @param {(time: number) => number} x
   * @param {Tick[]} times
   */
  #axis({ shown, happenings, now, selection, cursor, marked, playhead }, x, times) {
    const [pen, colors, { area }] = [this.#pen, this.#colors, this];
    const [foot, right] = [area.height, area.left + area.width];
    const box = { ...area, top: LEGEND_HEIGHT, height: foot - LEGEND_HEIGHT };
    Object.assign(pen, { fillStyle: colors.muted, textAlign: "center" });
    const tag = cursor === null ? "" : clock(cursor, Math.min(1000, (shown.to - shown.from) / area.width));
    for (const { at, label } of times) {
      const half = pen.measureText(label).width / 2;
      const isCovered = cursor !== null && Math.abs(x(at) - x(cursor)) < half + pen.measureText(tag).width / 2 + 10;
      if (x(at) + half < this.#size.width && !isCovered) pen.fillText(label, x(at), foot + 15);
    }
    pen.textAlign = "left";
    pen.fillText([...new Set([day(shown.from), day(shown.to)])].join(" – "), area.left, foot + 32);
    pen.textAlign = "right";
    pen.fillText(lasting(shown.to - shown.from), right, foot + 32);

    pen.save();
    pen.beginPath();
    pen.rect(area.left, box.top, area.width, box.height + AXIS_HEIGHT);
    pen.clip();
    // Every channel's alarms show here, also those of channels that are not plotted.
    drawAlarms(pen, happenings.alarms, { x, box: { ...area, top: foot + 2, height: 3 }, colors, now });
    drawCommands(pen, happenings.events, { x, box, colors });
    if (selection) {
      Object.assign(pen, { fillStyle: colors.accent, globalAlpha: 0.14 });
      fillStretches(pen, [selection], x, box);
      pen.globalAlpha = 1;
    }
    const lines = [
      { at: marked, color: colors.muted },
      { at: selection?.from ?? null, color: colors.accent },
      { at: selection?.to ?? null, color: colors.accent },
      { at: playhead, color: colors.warning },
      { at: cursor, color: colors.ink },
    ];
    for (const { at, color } of lines) {
      pen.fillStyle = color;
      if (at !== null) pen.fillRect(Math.round(x(at)), box.top, 1, box.height + 5);
    }
    pen.restore();
    if (selection && selection.to > shown.from && selection.from < shown.to) {
      const middle = (Math.max(shown.from, selection.from) + Math.min(shown.to, selection.to)) / 2;
      this.#tag(lasting(selection.to - selection.from), x(middle), foot + 32, colors.accent);
    }
    if (cursor !== null) this.#tag(tag, x(cursor), foot + 15, colors.ink);
  }

  /** @type {(text: string, at: number, middle: number, color: string) => void} */
  #tag(text, at, middle, color) {
    const pen = this.#pen;
    const width = pen.measureText(text).width + 12;
    const left = Math.max(0, Math.min(this.#size.width - width, at - width / 2));
    pen.fillStyle = color;
    pen.beginPath();
    pen.roundRect(left, middle - 9, width, 17, 4);
    pen.fill();
    Object.assign(pen, { fillStyle: this.#colors.bg, textAlign: "left" });
    pen.fillText(text, left + 6, middle);
  }
}
