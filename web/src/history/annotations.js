// Draws what explains a plot: named periods such as runs and steps, people's notes, and an envelope's band.

import { fillRanges } from "./marks.js";

/** @import { PlottedBand } from "../api-types.js" */
/** @import { Box, ColorName, Colors, Scales, TimeRange } from "./types.js" */
/** @typedef {TimeRange & { label: string, color: ColorName }} Period */
/** @typedef {{ time: number, text: string }} NoteMark */

/** The periods and the notes each have a row above the lanes, so that they hide no spike. */
const ROW_HEIGHT = 20;
const RIBBON = { top: 3, height: ROW_HEIGHT - 3 };
/** In pixels. A canvas ignores a point that is infinitely far. */
const FAR = 1e5;
/** A note's label is cut to this many pixels. The list beside the plot has its whole text. */
const NOTE_WIDTH = 260;

/**
 * Returns the height of the rows above the lanes.
 * @param {{ periods?: Period[], notes?: NoteMark[] }} marks
 */
export const heightAbove = ({ periods, notes }) => ROW_HEIGHT * [periods, notes].filter((list) => list?.length).length;

/**
 * Returns `text`, cut with an ellipsis if it is wider than `width` pixels.
 * @type {(context: CanvasRenderingContext2D, text: string, width: number) => string}
 */
export function shortened(context, text, width) {
  const whole = context.measureText(text).width;
  if (whole <= width) return text;
  const letters = [...text];
  const kept = Math.floor((letters.length * width) / whole) - 2;
  return kept > 0 ? `${letters.slice(0, kept).join("")}…` : "";
}

/**
 * Draws each period as a ribbon with its name along the top, and a line down from each of its ends.
 * @param {CanvasRenderingContext2D} context
 * @param {Period[]} periods
 * @param {{ x: Scales["x"], box: Box, colors: Colors }} where
 */
export function drawPeriods(context, periods, { x, box, colors }) {
  context.textAlign = "left";
  for (const period of periods) {
    const [start, end] = [x(period.from), x(period.to)];
    const [left, right] = [Math.max(start, box.left), Math.min(end, box.left + box.width)];
    if (right < left) continue;
    Object.assign(context, { fillStyle: colors[period.color], globalAlpha: 0.3 });
    fillRanges(context, [period], x, RIBBON);
    context.globalAlpha = 0.55;
    context.fillRect(Math.round(start), RIBBON.top, 1, RIBBON.height);
    // The lines of many short periods would hide the traces.
    if (end - start > 12) for (const at of [start, end]) context.fillRect(Math.round(at), box.top, 1, box.height);
    Object.assign(context, { fillStyle: colors.ink, globalAlpha: 1 });
    context.fillText(shortened(context, period.label, right - left - 8), left + 5, RIBBON.top + RIBBON.height / 2 + 1);
  }
}

/**
 * Draws a flag for each note, with as much of its text as fits before the next one.
 * @param {CanvasRenderingContext2D} context
 * @param {NoteMark[]} notes
 * @param {{ x: Scales["x"], box: Box, colors: Colors, row: number }} where `row` is the top of their row.
 */
export function drawNotes(context, notes, { x, box, colors, row }) {
  const [middle, right] = [row + ROW_HEIGHT / 2 + 2, box.left + box.width];
  const placed = notes
    .map(({ time, text }) => ({ at: Math.round(x(time)), text }))
    .filter(({ at }) => at >= box.left && at <= right)
    .sort((a, b) => a.at - b.at);
  for (const [index, { at, text }] of placed.entries()) {
    context.fillStyle = colors.accent;
    context.fillRect(at, middle - 6, 1, box.top + box.height - middle + 6);
    context.fill(new Path2D(`M${at} ${middle - 6}l10 5l-10 5z`));
    const after = (placed[index + 1]?.at ?? right) - at;
    const before = index === 0 ? at - box.left : 0;
    const isLeft = after < Math.min(before, NOTE_WIDTH / 2);
    const label = shortened(context, text.replace(/\s+/g, " "), Math.min(NOTE_WIDTH, (isLeft ? before : after) - 16));
    Object.assign(context, { fillStyle: colors.ink, textAlign: isLeft ? "right" : "left" });
    context.fillText(label, isLeft ? at - 5 : at + 13, middle);
  }
}

/**
 * Shades each band of an envelope, and draws the lines of its limits.
 * @param {CanvasRenderingContext2D} context
 * @param {PlottedBand[]} bands
 * @param {Pick<Scales, "x" | "y"> & { colors: Colors }} where
 */
export function drawBands(context, bands, { x, y, colors }) {
  /** A side without a limit is far off the plot. @type {(limit: number | null, side: number) => number} */
  const pixel = (limit, side) => (limit === null ? side * FAR : Math.max(-FAR, Math.min(FAR, y(limit))) || side * FAR);
  /** @param {number[][]} line */
  function trace(line) {
    context.beginPath();
    for (const [x, y] of line) context.lineTo(x, y);
  }
  context.save();
  Object.assign(context, { fillStyle: colors.pass, strokeStyle: colors.pass, lineWidth: 1 });
  for (const { points } of bands) {
    const lows = points.map(([time, low]) => [x(time), pixel(low, 1)]);
    const highs = points.map(([time, , high]) => [x(time), pixel(high, -1)]);
    context.globalAlpha = 0.16;
    trace([...highs, ...[...lows].reverse()]);
    context.fill();
    context.globalAlpha = 0.55;
    for (const line of [lows, highs]) {
      trace(line);
      context.stroke();
    }
  }
  context.restore();
}
