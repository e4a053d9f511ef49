// A small chart on a canvas, with a value axis and limits. It redraws itself when its size or the theme changes.

import { make } from "../dom.js";
import { prepareCanvas, readColors, watchCanvas } from "../history/canvas.js";
import { valueTicks } from "../history/ticks.js";

/** @import { Box, Colors } from "../history/types.js" */
/** @typedef {{ context: CanvasRenderingContext2D, colors: Colors, box: Box, y: (value: number) => number }} Frame */

const [TOP, BOTTOM] = [6, 20];
/** A limit is left off the scale if it is further from the values than this many times their range. */
const LIMIT_REACH = 6;

/**
 * Returns the ends of a scale for `values`, and for those `limits` that would not flatten them.
 * @param {number[]} values
 * @param {(number | null)[]} limits
 */
export function scaleFor(values, limits) {
  let [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const isFlat = () => high - low <= size * 1e-12;
  const reach = isFlat() ? Infinity : (high - low) * LIMIT_REACH;
  const [least, most] = [low - reach, high + reach];
  for (const limit of limits) {
    if (limit !== null && limit >= least && limit <= most) [low, high] = [Math.min(low, limit), Math.max(high, limit)];
  }
  const margin = isFlat() ? size / 20 || 1 : (high - low) / 12;
  return { low: low - margin, high: high + margin };
}

/**
 * Strokes a dashed line at `limit`, if there is one, from the pixel column `left` to `right`.
 * @type {(frame: Frame, limit: number | null, left: number, right: number) => void}
 */
export function drawLimit({ context, colors, y }, limit, left, right) {
  if (limit === null) return;
  context.save();
  Object.assign(context, { strokeStyle: colors.alarm, lineWidth: 1, globalAlpha: 0.85 });
  context.setLineDash([4, 4]);
  context.beginPath();
  for (const x of [left, right]) context.lineTo(x, Math.round(y(limit)) + 0.5);
  context.stroke();
  context.restore();
}

export class Chart {
  canvas = make("canvas", { role: "img" });
  /** @type {{ scale: { low: number, high: number }, paint: (frame: Frame) => void } | null} */
  #content = null;

  constructor() {
    watchCanvas(this.canvas, () => this.draw());
  }

  /**
   * @param {{ low: number, high: number }} scale
   * @param {(frame: Frame) => void} paint Draws the data. It also labels the horizontal axis.
   */
  show(scale, paint) {
    this.#content = { scale, paint };
    this.draw();
  }

  draw() {
    const { canvas } = this;
    if (!this.#content || canvas.clientWidth === 0) return;
    const { low, high } = this.#content.scale;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const colors = readColors(canvas);
    const { width, height } = prepareCanvas(context, 11);
    const ticks = valueTicks(low, high, Math.max(2, Math.floor(height / 42)));
    const left = Math.ceil(Math.max(30, ...ticks.map(({ label }) => context.measureText(label).width))) + 8;
    const box = { left, top: TOP, width: width - left, height: height - TOP - BOTTOM };
    const y = (/** @type {number} */ value) => box.top + (box.height * (high / 2 - value / 2)) / (high / 2 - low / 2);

    context.fillStyle = colors.ground;
    context.fillRect(box.left, box.top, box.width, box.height);
    for (const { at, label } of ticks) {
      Object.assign(context, { fillStyle: colors.line, globalAlpha: 0.55 });
      context.fillRect(box.left, Math.round(y(at)), box.width, 1);
      Object.assign(context, { fillStyle: colors.muted, globalAlpha: 1, textAlign: "right" });
      context.fillText(label, left - 6, Math.round(y(at)) + 1);
    }
    // A limit that is off the scale must not be drawn among the labels.
    const onScale = (/** @type {number} */ value) => (value < low ? height + 9 : value > high ? -9 : y(value));
    this.#content.paint({ context, colors, box, y: onScale });
  }
}
