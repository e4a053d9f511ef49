// Draws a lane's traces. A trace is a min/max band, which narrows to a line as the user zooms in and then gets a dot
// for each sample.

import { Raster } from "./raster.js";
import { areJoined } from "./series.js";

/** @import { Edge } from "./edge.js" */
/** @import { Trace } from "./lanes.js" */
/** @import { Point } from "./series.js" */
/** @import { Box, Scales } from "./types.js" */
/** @typedef {{ points: Point[], isBand: boolean }} Segment */

/** Samples get dots once they are this many pixels apart. */
const DOTS_APART = 7;
/**
 * A trace that moves more than this many pixels vertically for each horizontal one is noisy, and gets a thinner line.
 */
const NOISY = 2.5;
/** Horizontal subsamples for each CSS pixel. With 2, steep lines look jagged; 4 look no better than 3. */
const SLICES = 3;

/**
 * Splits a trace into segments at its gaps and faults.
 * @param {Trace} trace
 */
function segmentsOf({ series, points }) {
  /** @type {Segment[]} */
  const segments = [];
  let first = 0;
  for (let end = 1; end <= points.length; end++) {
    if (end < points.length && areJoined(series, points[end - 1], points[end])) continue;
    const segment = points.slice(first, end);
    if (!Number.isNaN(segment[0].low))
      segments.push({ points: segment, isBand: segment.some(({ low, high }) => low < high) });
    first = end;
  }
  return segments;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Segment[]} segments
 * @param {Scales} scales
 */
function drawDots(context, segments, { x, y }) {
  context.beginPath();
  for (const { points, isBand } of segments) {
    const width = x(points[points.length - 1].time) - x(points[0].time);
    // Dots are drawn where samples are far apart, and for a lone sample, which has no line.
    if (width >= 2 && (isBand || width < DOTS_APART * (points.length - 1))) continue;
    for (const point of points) {
      for (const value of new Set([point.low, point.high])) {
        context.moveTo(x(point.time), y(value));
        context.arc(x(point.time), y(value), point.width > 0 ? 1.25 : 2.25, 0, 2 * Math.PI);
      }
    }
  }
  context.fill();
}

/** An off-screen image of one lane's traces. It is reused from frame to frame to avoid allocation. */
export class TraceLayer {
  #context = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  #raster = new Raster(1, 1, 1);
  #image = new ImageData(1, 1);
  /** The layer's position in device pixels, and the number of device pixels in a CSS pixel. */
  #origin = { left: 0, top: 0, ratio: 1 };

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Trace[]} traces
   * @param {Scales & { box: Box }} where
   * @param {(trace: Trace) => string} colorOf
   */
  draw(context, traces, where, colorOf) {
    this.#fit(where.box, context.getTransform().a);
    const segments = traces.map(segmentsOf);
    for (const [index, trace] of traces.entries()) this.#paint(trace, segments[index], where, colorOf(trace));
    this.#context.putImageData(this.#image, 0, 0);
    context.save();
    context.resetTransform();
    context.drawImage(this.#context.canvas, this.#origin.left, this.#origin.top);
    context.restore();
    for (const [index, trace] of traces.entries()) {
      context.fillStyle = colorOf(trace);
      drawDots(context, segments[index], where);
    }
  }

  /** @type {(box: Box, ratio: number) => void} */
  #fit(box, ratio) {
    this.#origin = { left: Math.round(box.left * ratio), top: Math.round(box.top * ratio), ratio };
    const [width, height] = [box.width, box.height].map((length) => Math.max(1, Math.round(length * ratio)));
    if (width === this.#raster.width && height === this.#raster.height) return this.#raster.clear();
    this.#raster = new Raster(width, height, Math.ceil(SLICES / ratio));
    this.#image = new ImageData(this.#raster.bytes, width);
    Object.assign(this.#context.canvas, { width, height });
  }

  /** @type {(trace: Trace, segments: Segment[], scales: Scales, color: string) => void} */
  #paint({ series }, segments, scales, color) {
    const isStepped = Boolean(series.channel.states?.length);
    let [travel, length] = [0, 0];
    for (const { points, isBand } of segments) {
      travel += this.#follow(this.#raster.upper, points, true, isStepped, scales);
      if (isBand) travel += this.#follow(this.#raster.lower, points, false, isStepped, scales);
      length += (scales.x(points[points.length - 1].time) - scales.x(points[0].time)) * (isBand ? 2 : 1);
    }
    this.#raster.paint(color, (travel > NOISY * length ? 1 : 1.5) * this.#origin.ratio);
  }

  /**
   * Traces an edge through the points' highs or lows, and returns the vertical distance that it travels.
   * @type {(edge: Edge, points: Point[], isHigh: boolean, isStepped: boolean, scales: Scales) => number}
   */
  #follow(edge, points, isHigh, isStepped, { x, y }) {
    const { left, top, ratio } = this.#origin;
    const { slices } = this.#raster;
    let travel = 0;
    let last = 0;
    for (let index = 0; index < points.length; index++) {
      const point = points[index];
      const slice = (x(point.time) * ratio - left) * slices;
      const row = y(isHigh ? point.high : point.low) * ratio - top;
      if (index === 0) edge.moveTo(slice, (last = row));
      if (isStepped) edge.lineTo(slice, last);
      edge.lineTo(slice, row);
      travel += Math.abs(row - last);
      last = row;
    }
    return travel / ratio;
  }
}
