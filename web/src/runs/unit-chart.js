// One measurement over the units, oldest first, with its limits. Its histogram stands beside it on the same scale.

import { formatCount } from "../format.js";
import { Chart, drawLimit, scaleFor } from "./chart.js";

/** @import { MeasurementValues } from "../api-types.js" */
/** @import { Frame } from "./chart.js" */

const HISTOGRAM_SHARE = 0.2;
const GUTTER = 8;
/** The pointer picks a point that is at most this many pixels away. */
const PICK_PIXELS = 24;
/** With more units than this, a line between the points would only fill the chart. */
const MOST_JOINED = 200;

/** @type {(value: number, limits: { low: number | null, high: number | null }) => boolean} */
const isOutside = (value, { low, high }) => value < (low ?? -Infinity) || value > (high ?? Infinity);

/**
 * Counts `values` in bins of equal width. Their number follows the square-root rule.
 * @param {number[]} values
 * @param {number} min
 * @param {number} max
 */
function histogram(values, min, max) {
  const counts = new Array(max > min ? Math.min(40, Math.ceil(Math.sqrt(values.length)) + 1) : 1).fill(0);
  const width = (max - min) / counts.length;
  for (const value of values) counts[Math.min(counts.length - 1, Math.floor((value - min) / width) || 0)] += 1;
  return counts.map((count, index) => ({ count, low: min + index * width, high: min + (index + 1) * width }));
}

export class UnitChart {
  #chart = new Chart();
  canvas = this.#chart.canvas;
  /** @type {[number, number][]} Where each point was drawn. */
  #places = [];
  #picked = -1;

  /** @param {{ point: (index: number) => void, open: (index: number) => void }} handlers -1 is no point. */
  constructor({ point, open }) {
    /** @param {number} index */
    const pick = (index) => {
      if (index === this.#picked) return;
      this.#picked = index;
      this.canvas.style.cursor = index < 0 ? "" : "pointer";
      this.#chart.draw();
      point(index);
    };
    this.canvas.addEventListener("pointermove", (event) => pick(this.#nearest(event)));
    this.canvas.addEventListener("pointerleave", () => pick(-1));
    this.canvas.addEventListener("click", (event) => this.#nearest(event) >= 0 && open(this.#nearest(event)));
  }

  /** @param {MouseEvent} event */
  #nearest({ offsetX, offsetY }) {
    let [nearest, least] = [-1, PICK_PIXELS];
    for (const [index, [x, y]] of this.#places.entries()) {
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [nearest, least] = [index, distance];
    }
    return nearest;
  }

  /** @param {MeasurementValues} data */
  show(data) {
    const limits = data.limits.flatMap(({ low, high }) => [low, high]);
    this.#chart.show(scaleFor(data.values, limits), (frame) => {
      const width = frame.box.width * (1 - HISTOGRAM_SHARE) - GUTTER;
      this.#drawHistogram(frame, data, frame.box.left + width);
      this.#drawUnits(frame, data, width);
    });
  }

  /** @type {(frame: Frame, data: MeasurementValues, width: number) => void} */
  #drawUnits(frame, { values, limits, mean }, width) {
    const { context, colors, box, y } = frame;
    const x = (/** @type {number} */ index) => box.left + ((index + 0.5) / values.length) * width;
    const endOf = (/** @type {number} */ change) => limits[change + 1]?.from ?? values.length;
    for (const side of /** @type {const} */ (["low", "high"])) {
      for (const [change, { from, [side]: limit }] of limits.entries()) {
        // The latest limits go on through the histogram.
        const end = change === limits.length - 1 ? box.left + box.width : x(endOf(change) - 0.5);
        drawLimit(frame, limit, x(from - 0.5), end);
      }
    }
    Object.assign(context, { fillStyle: colors.muted, globalAlpha: 0.7 });
    if (mean !== null) context.fillRect(box.left, Math.round(y(mean)), width, 1);

    this.#places = values.map((value, index) => [x(index), y(value)]);
    Object.assign(context, { strokeStyle: colors.traces[0], globalAlpha: 0.45 });
    context.beginPath();
    if (values.length <= MOST_JOINED) for (const place of this.#places) context.lineTo(...place);
    context.stroke();
    const radius = Math.max(0.8, Math.min(3, width / values.length / 2.5));
    /** @type {(index: number, radius: number) => void} */
    const dot = (index, radius) => {
      context.beginPath();
      context.arc(...this.#places[index], radius, 0, 2 * Math.PI);
      context.fill();
    };
    const outside = limits.flatMap((own, change) =>
      values.slice(own.from, endOf(change)).flatMap((value, index) => (isOutside(value, own) ? own.from + index : [])),
    );
    Object.assign(context, { fillStyle: colors.traces[0], globalAlpha: radius > 1 ? 1 : 0.6 });
    for (const [index, [left, top]] of this.#places.entries()) {
      // Thousands of circles are too slow without a GPU, and at this size a square looks the same.
      if (radius > 1) dot(index, radius);
      else context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
    }
    Object.assign(context, { fillStyle: colors.alarm, globalAlpha: 1 });
    for (const index of outside) dot(index, radius + 0.8);
    context.fillStyle = colors.ink;
    if (this.#places[this.#picked]) dot(this.#picked, 4.5);

    Object.assign(context, { fillStyle: colors.muted, textAlign: "left" });
    context.fillText("Unit 1", box.left, box.top + box.height + 11);
    context.textAlign = "right";
    if (values.length > 1) context.fillText(formatCount(values.length), box.left + width, box.top + box.height + 11);
  }

  /** @type {(frame: Frame, data: MeasurementValues, from: number) => void} */
  #drawHistogram({ context, colors, box, y }, data, from) {
    context.clearRect(from, 0, GUTTER, box.top + box.height + 1);
    const [left, right] = [from + GUTTER, box.left + box.width];
    const bins = histogram(data.values, data.min ?? 0, data.max ?? 0);
    const most = Math.max(...bins.map(({ count }) => count));
    for (const { count, low, high } of bins.filter(({ count }) => count > 0)) {
      const height = y(low) - y(high);
      const color = isOutside((low + high) / 2, data) ? colors.alarm : colors.traces[0];
      Object.assign(context, { fillStyle: color, globalAlpha: 0.8 });
      const length = Math.max(1.5, ((right - left - 3) * count) / most);
      context.fillRect(left, y(high) - (height < 1 ? 1 : 0), length, height > 4 ? height - 1 : Math.max(2, height));
    }
    Object.assign(context, { fillStyle: colors.muted, globalAlpha: 1, textAlign: "center" });
    context.fillText("Histogram", (left + right) / 2, box.top + box.height + 11, right - left);
  }
}
