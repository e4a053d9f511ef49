// Draws curves against a value instead of time: a spectrum, or channels against another channel.

import { significant, titleWithUnit } from "../format.js";
import { prepareCanvas } from "./canvas.js";
import { logTicks, valueTicks } from "./ticks.js";

/** @import { Box } from "./types.js" */

/**
 * @typedef {object} Curve
 * @property {string} label
 * @property {string} unit Curves with one unit share a lane.
 * @property {string} note What the legend says after the label.
 * @property {string} color The name of a CSS custom property.
 * @property {(number | null)[]} x Null is a break.
 * @property {(number | null)[]} y
 * @property {boolean} joined Whether a line joins the points.
 */

/**
 * @typedef {object} Chart
 * @property {Curve[]} curves
 * @property {string} axis The title of the x axis.
 * @property {string} caption
 * @property {"fit" | "zero" | "log"} scale Of the y axes. A spectrum's starts at zero, or is logarithmic.
 */

const [LEFT, RIGHT, LINE, FOOT] = [64, 12, 18, 42];
const LEAST_LANE = 90;
/** The decades that a logarithmic scale shows at most. */
const DECADES = 6;

/**
 * Returns the lowest and highest of the values, which differ.
 * @param {(number | null)[][]} lists
 */
function extremes(lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of lists.flat()) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return [0, 1];
  const margin = low < high ? 0 : Math.abs(low) / 20 || 1;
  return [low - margin, high + margin];
}

/** @type {(ends: number[], share: number) => number[]} */
const widened = ([low, high], share) => [low - (high - low) * share, high + (high - low) * share];

/** @param {Curve[]} curves */
function lanesOf(curves) {
  /** @type {Map<string, Curve[]>} */
  const lanes = new Map();
  for (const curve of curves) {
    const key = curve.unit ? `unit ${curve.unit}` : `label ${curve.label}`;
    lanes.set(key, [...(lanes.get(key) ?? []), curve]);
  }
  return [...lanes.values()];
}

/** Returns the height in CSS pixels that `chart` needs. */
export function leastHeight(/** @type {Chart} */ { curves }) {
  return FOOT + curves.length * LINE + lanesOf(curves).length * LEAST_LANE;
}

/**
 * Draws `chart` on all of `canvas`, and returns the x value at a distance from the canvas's left edge.
 * @param {HTMLCanvasElement} canvas
 * @param {Chart} chart
 * @param {{ x: number, y: number, from: number | null } | null} pointer `from` is where a drag began.
 * @returns {(left: number) => number}
 */
export function drawChart(canvas, chart, pointer) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  const { width, height } = prepareCanvas(context, 12);
  const style = getComputedStyle(canvas);
  const color = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  /** @type {(text: string, x: number, y: number, ink: string, align?: CanvasTextAlign, room?: number) => number} */
  function write(text, x, y, ink, align = "left", room = width) {
    Object.assign(context, { fillStyle: color(ink), textAlign: align });
    context.fillText(text, x, y, Math.max(1, room));
    return Math.min(room, context.measureText(text).width);
  }
  context.fillStyle = color("bg");
  context.fillRect(0, 0, width, height);

  const across = Math.max(1, width - LEFT - RIGHT);
  const [left, right] = widened(extremes(chart.curves.map(({ x }) => x)), chart.scale === "fit" ? 0.02 : 0);
  const x = (/** @type {number} */ value) => LEFT + ((value - left) / (right - left)) * across;
  const valueAt = (/** @type {number} */ pixel) => left + ((pixel - LEFT) / across) * (right - left);
  const xTicks = valueTicks(left, right, Math.max(2, Math.floor(across / 110)));
  const lanes = lanesOf(chart.curves);
  const each = (height - FOOT - chart.curves.length * LINE) / lanes.length;
  let [top, reading] = [0, ""];
  for (const curves of lanes) {
    /** The notes that are too long for the legend, which are written in the lane. @type {Curve[]} */
    const long = [];
    for (const curve of curves) {
      const { label, unit, note, color } = curve;
      const title = titleWithUnit(label, unit);
      const end = LEFT + write(title, LEFT, top + LINE / 2 + 3, color, "left", across) + 8;
      if (context.measureText(note).width > width - RIGHT - end) long.push(curve);
      else write(note, end, top + LINE / 2 + 3, "ink");
      top += LINE;
    }
    const box = { left: LEFT, top: Math.round(top) + 4, width: across, height: Math.round(each) - 4 };
    const scale = scaleOf(curves, chart.scale, box);
    context.fillStyle = color("ground");
    context.fillRect(box.left, box.top, box.width, box.height);
    Object.assign(context, { fillStyle: color("line"), globalAlpha: 0.55 });
    for (const { at } of xTicks) context.fillRect(Math.round(x(at)), box.top, 1, box.height);
    for (const { at } of scale.ticks) context.fillRect(box.left, Math.round(at), box.width, 1);
    context.globalAlpha = 1;
    for (const { at, label } of scale.ticks) write(label, LEFT - 7, Math.round(at), "muted", "right", LEFT - 9);
    for (const curve of curves) drawCurve(context, curve, x, scale.y, color(curve.color));
    const lines = long.flatMap(({ note, color }) => wrapped(context, note, across - 8).map((line) => [line, color]));
    for (const [index, [line, ink]] of lines.entries())
      write(line, width - RIGHT - 4, box.top + 10 + index * 14, ink, "right");
    if (pointer && pointer.x >= LEFT && pointer.y >= box.top && pointer.y <= box.top + box.height) {
      const point = nearestPoint(curves, pointer, x, scale.y, chart.scale !== "fit");
      if (point) reading = `${significant(point.x, 4)}, ${significant(point.y, 4)} ${curves[0].unit}`;
      Object.assign(context, { fillStyle: color("accent"), globalAlpha: 0.14 });
      if (pointer.from !== null) context.fillRect(pointer.from, box.top, pointer.x - pointer.from, box.height);
      Object.assign(context, { fillStyle: color("ink"), globalAlpha: 0.6 });
      context.fillRect(Math.round(point ? x(point.x) : pointer.x), box.top, 1, box.height);
      if (point) context.fillRect(box.left, Math.round(scale.y(point.y)), box.width, 1);
      context.globalAlpha = 1;
    }
    top += each;
  }
  for (const { at, label } of xTicks) {
    if (x(at) + context.measureText(label).width / 2 < width)
      write(label, x(at), height - FOOT + 13, "muted", "center");
  }
  const taken = write(chart.axis, width - RIGHT, height - 11, "ink", "right", across / 2);
  write(reading || chart.caption, LEFT, height - 11, reading ? "ink" : "muted", "left", across - taken - 12);
  return valueAt;
}

/**
 * Returns the curves' point that is nearest to the pointer.
 * @param {Curve[]} curves
 * @param {{ x: number, y: number }} pointer
 * @param {(value: number) => number} x
 * @param {(value: number) => number} y
 * @param {boolean} isSpectrum Whether the height counts for little, so that the pointer mostly picks a frequency.
 */
function nearestPoint(curves, pointer, x, y, isSpectrum) {
  let [nearest, least] = [/** @type {{ x: number, y: number } | null} */ (null), Infinity];
  for (const curve of curves) {
    for (const [index, across] of curve.x.entries()) {
      const up = curve.y[index];
      if (across === null || up === null) continue;
      const distance = Math.hypot(x(across) - pointer.x, (y(up) - pointer.y) / (isSpectrum ? 10 : 1));
      if (distance < least) [nearest, least] = [{ x: across, y: up }, distance];
    }
  }
  return nearest;
}

/**
 * Breaks `text` between words into lines of at most `width` pixels.
 * @type {(context: CanvasRenderingContext2D, text: string, width: number) => string[]}
 */
function wrapped(context, text, width) {
  const [first, ...words] = text.split(" ");
  const lines = [first];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (context.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/**
 * Returns a lane's vertical scale. Its ticks are at pixels.
 * @param {Curve[]} curves
 * @param {Chart["scale"]} kind
 * @param {Box} box
 */
function scaleOf(curves, kind, box) {
  let [low, high] = extremes(curves.map(({ y }) => y));
  const isLog = kind === "log";
  if (isLog) {
    // A spectrum has a few deep notches, such as the one at 0 Hz, which must not stretch the scale.
    const floors = curves.map(({ y }) => y.map(Number).sort((a, b) => a - b)[Math.floor(y.length / 100)] ?? high);
    [low, high] = [Math.min(high / 10, Math.max(Math.min(...floors), high / 10 ** DECADES)), high].map(Math.log10);
  }
  [low, high] = widened([low, high], 0.05);
  if (kind === "zero") low = 0;
  const pixel = (/** @type {number} */ at) => box.top + (box.height * (high - Math.max(low, at))) / (high - low);
  const ticks = (isLog ? logTicks : valueTicks)(low, high, Math.max(2, Math.min(8, Math.floor(box.height / 34))));
  return {
    y: (/** @type {number} */ value) => pixel(isLog ? Math.log10(value) : value),
    ticks: ticks.map(({ at, label }) => ({ at: pixel(at), label })),
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Curve} curve
 * @param {(value: number) => number} x
 * @param {(value: number) => number} y
 * @param {string} color
 */
function drawCurve(context, curve, x, y, color) {
  Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: 1.25, lineJoin: "bevel" });
  context.beginPath();
  for (const [index, across] of curve.x.entries()) {
    const up = curve.y[index];
    if (across === null || up === null) continue;
    const [follows, leads] = [index - 1, index + 1].map((at) => curve.joined && typeof curve.x[at] === "number");
    if (follows) context.lineTo(x(across), y(up));
    else if (leads) context.moveTo(x(across), y(up));
    else context.fillRect(x(across) - 1, y(up) - 1, 2.5, 2.5);
    // A canvas takes far longer to stroke one long path that crosses itself than several short ones.
    if (follows && index % 256 === 0) {
      context.stroke();
      context.beginPath();
      context.moveTo(x(across), y(up));
    }
  }
  context.stroke();
}
