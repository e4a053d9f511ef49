// Draws one channel's line: a band from lowest to highest that narrows to a line, and then shows its samples.

import { areJoined } from "./series.js";

/** @import { Trace } from "./lanes.js" */
/** @import { Point } from "./series.js" */
/** @typedef {{ x: (time: number) => number, y: (value: number) => number }} Scales */

/** Samples get dots once they are this many pixels apart. */
const DOTS_APART = 7;
/** A trace that travels up and down by this many pixels for each one sideways is noise, and gets a thin pen. */
const NOISY = 2.5;

/**
 * The stretches without a gap or a fault.
 * @param {Trace} trace
 */
function runsOf({ series, points }) {
  /** @type {Point[][]} */
  const runs = [];
  for (const [index, point] of points.entries()) {
    if (Number.isNaN(point.low)) continue;
    if (index > 0 && areJoined(series, points[index - 1], point)) runs[runs.length - 1].push(point);
    else runs.push([point]);
  }
  return runs;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace} trace
 * @param {Scales} scales
 * @param {string} color
 */
export function drawTrace(pen, trace, { x, y }, color) {
  const isStepped = Boolean(trace.series.channel.states?.length);
  const [line, band, dots] = [new Path2D(), new Path2D(), new Path2D()];
  let [travel, length] = [0, 0];
  for (const run of runsOf(trace)) {
    const width = x(run[run.length - 1].time) - x(run[0].time);
    const isBand = run.some((point) => point.low < point.high);
    const outline = new Path2D();
    let last = y(run[0].high);
    /** @type {(point: Point, value: number) => void} */
    const lineTo = (point, value) => {
      const next = y(value);
      if (isStepped) outline.lineTo(x(point.time), last);
      outline.lineTo(x(point.time), next);
      travel += Math.abs(next - last);
      last = next;
    };
    for (const point of run) lineTo(point, point.high);
    if (isBand) {
      for (let index = run.length - 1; index >= 0; index--) lineTo(run[index], run[index].low);
      outline.closePath();
      band.addPath(outline);
    }
    line.addPath(outline);
    length += width * (isBand ? 2 : 1);
    // A lone sample has no line to show it.
    if (width < 2 || (!isBand && width >= DOTS_APART * (run.length - 1))) {
      for (const point of run) {
        for (const value of new Set([point.low, point.high])) {
          dots.moveTo(x(point.time), y(value));
          dots.arc(x(point.time), y(value), point.width > 0 ? 1.25 : 2.25, 0, 2 * Math.PI);
        }
      }
    }
  }
  Object.assign(pen, { fillStyle: color, strokeStyle: color, lineJoin: "bevel", globalAlpha: 0.38 });
  pen.fill(band);
  pen.globalAlpha = 1;
  pen.lineWidth = travel > NOISY * length ? 1 : 1.5;
  pen.stroke(line);
  pen.fill(dots);
}
