// Draws a lane's lines: each a band from lowest to highest that narrows to a line, and then shows its samples.

import { Raster } from "./raster.js";
import { areJoined } from "./series.js";

/** @import { Edge } from "./edge.js" */
/** @import { Trace } from "./lanes.js" */
/** @import { Box } from "./plot.js" */
/** @import { Point } from "./series.js" */
/** @typedef {{ x: (time: number) => number, y: (value: number) => number }} Scales */
/** @typedef {{ points: Point[], isBand: boolean }} Run */

/** Samples get dots once they are this many pixels apart. */
const DOTS_APART = 7;
/** A trace that travels up and down by this many pixels for each one sideways is noise, and gets a thin pen. */
const NOISY = 2.5;
/** For each CSS pixel. With 2, steep lines show stairs; 4 look no better. */
const SLICES = 3;

/**
 * The stretches without a gap or a fault.
 * @param {Trace} trace
 */
function runsOf({ series, points }) {
  /** @type {Run[]} */
  const runs = [];
  let first = 0;
  for (let end = 1; end <= points.length; end++) {
    if (end < points.length && areJoined(series, points[end - 1], points[end])) continue;
    const run = points.slice(first, end);
    if (!Number.isNaN(run[0].low)) runs.push({ points: run, isBand: run.some(({ low, high }) => low < high) });
    first = end;
  }
  return runs;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Run[]} runs
 * @param {Scales} scales
 */
function drawDots(pen, runs, { x, y }) {
  pen.beginPath();
  for (const { points, isBand } of runs) {
    const width = x(points[points.length - 1].time) - x(points[0].time);
    // A lone sample has no line to show it.
    if (width >= 2 && (isBand || width < DOTS_APART * (points.length - 1))) continue;
    for (const point of points) {
      for (const value of new Set([point.low, point.high])) {
        pen.moveTo(x(point.time), y(value));
        pen.arc(x(point.time), y(value), point.width > 0 ? 1.25 : 2.25, 0, 2 * Math.PI);
      }
    }
  }
  pen.fill();
}

/** The pixels of one lane's traces, kept from frame to frame so as not to be allocated anew. */
export class TraceLayer {
  #pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  #raster = new Raster(1, 1, 1);
  #image = new ImageData(1, 1);
  /** The display's pixel at which it begins, and how many of those make a CSS pixel. */
  #place = { left: 0, top: 0, ratio: 1 };

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Trace[]} traces
   * @param {Scales & { box: Box }} where
   * @param {(trace: Trace) => string} colorOf
   */
  draw(pen, traces, where, colorOf) {
    this.#fit(where.box, pen.getTransform().a);
    const runs = traces.map(runsOf);
    for (const [index, trace] of traces.entries()) this.#paint(trace, runs[index], where, colorOf(trace));
    this.#pen.putImageData(this.#image, 0, 0);
    pen.save();
    pen.resetTransform();
    pen.drawImage(this.#pen.canvas, this.#place.left, this.#place.top);
    pen.restore();
    for (const [index, trace] of traces.entries()) {
      pen.fillStyle = colorOf(trace);
      drawDots(pen, runs[index], where);
    }
  }

  /** @type {(box: Box, ratio: number) => void} */
  #fit(box, ratio) {
    this.#place = { left: Math.round(box.left * ratio), top: Math.round(box.top * ratio), ratio };
    const [width, height] = [box.width, box.height].map((length) => Math.max(1, Math.round(length * ratio)));
    if (width === this.#raster.width && height === this.#raster.height) return this.#raster.clear();
    this.#raster = new Raster(width, height, Math.ceil(SLICES / ratio));
    this.#image = new ImageData(this.#raster.bytes, width);
    Object.assign(this.#pen.canvas, { width, height });
  }

  /** @type {(trace: Trace, runs: Run[], scales: Scales, color: string) => void} */
  #paint({ series }, runs, scales, color) {
    const isStepped = Boolean(series.channel.states?.length);
    let [travel, length] = [0, 0];
    for (const { points, isBand } of runs) {
      travel += this.#follow(this.#raster.upper, points, true, isStepped, scales);
      if (isBand) travel += this.#follow(this.#raster.lower, points, false, isStepped, scales);
      length += (scales.x(points[points.length - 1].time) - scales.x(points[0].time)) * (isBand ? 2 : 1);
    }
    this.#raster.paint(color, (travel > NOISY * length ? 1 : 1.5) * this.#place.ratio);
  }

  /**
   * Leads an edge through the points' highs or lows, and gives how far it went up and down.
   * @type {(edge: Edge, points: Point[], isHigh: boolean, isStepped: boolean, scales: Scales) => number}
   */
  #follow(edge, points, isHigh, isStepped, { x, y }) {
    const { left, top, ratio } = this.#place;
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
