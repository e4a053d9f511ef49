// Draws the annotations behind and over the traces: limits, alarm periods, faults, thinned ranges, commands and
// steps of the clock.

import { number } from "../format.js";
import { limitsIn } from "./series.js";
import { formatClockStep } from "./times.js";

/** @import { Lane } from "./lanes.js" */
/** @import { HistoryEvents } from "../api-types.js" */
/** @import { Box, Colors, Scales, TimeRange } from "./types.js" */

/**
 * Fills a rectangle for each time range, at least 2 pixels wide so that a short one is still visible.
 * @param {CanvasRenderingContext2D} context
 * @param {TimeRange[]} ranges
 * @param {Scales["x"]} x
 * @param {{ top: number, height: number }} heights
 */
export function fillRanges(context, ranges, x, { top, height }) {
  const within = (/** @type {number} */ time) => Math.max(-10, Math.min(context.canvas.width + 10, x(time)));
  context.beginPath();
  for (const { from, to } of ranges) {
    const [left, right] = [within(from), within(to)];
    const extra = Math.max(0, 2 - (right - left)) / 2;
    context.rect(left - extra, top, right - left + 2 * extra, height);
  }
  context.fill();
}

/**
 * Draws alarm periods as a tinted band with a solid line along the top.
 * @param {CanvasRenderingContext2D} context
 * @param {HistoryEvents["alarms"]} alarms
 * @param {{ x: Scales["x"], box: Box, colors: Colors, now: number }} where
 */
export function drawAlarms(context, alarms, { x, box, colors, now }) {
  for (const level of /** @type {const} */ (["warning", "alarm"])) {
    const ranges = alarms
      .filter((alarm) => alarm.level === level)
      .map(({ from_ms, to_ms }) => ({ from: from_ms, to: to_ms ?? now }));
    Object.assign(context, { fillStyle: colors[level], globalAlpha: level === "alarm" ? 0.17 : 0.1 });
    fillRanges(context, ranges, x, box);
    context.globalAlpha = 1;
    fillRanges(context, ranges, x, { top: box.top, height: 3 });
  }
}

/**
 * Draws faults and thinned ranges as strips along the bottom of a lane.
 * @param {CanvasRenderingContext2D} context
 * @param {Lane} lane
 * @param {{ x: Scales["x"], box: Box, colors: Colors }} where
 */
export function drawFaultsAndThinning(context, { traces }, { x, box, colors }) {
  const bottom = box.top + box.height;
  context.fillStyle = colors.muted;
  fillRanges(
    context,
    traces.flatMap(({ series }) => series.thinned),
    x,
    { top: bottom - 2, height: 2 },
  );
  context.fillStyle = colors.fault;
  fillRanges(
    context,
    traces.flatMap(({ series }) => series.faults),
    x,
    { top: bottom - 5, height: 5 },
  );
}

/**
 * Dims the times at which a lane's only channel is plotted in another lane, so that they do not look like a gap.
 * @param {CanvasRenderingContext2D} context
 * @param {Lane} lane
 * @param {Lane[]} lanes
 * @param {{ x: Scales["x"], box: Box, colors: Colors }} where
 */
export function drawOtherUnits(context, { traces: [own, ...more] }, lanes, { x, box, colors }) {
  if (more.length > 0 || own.points.length === 0) return;
  for (const { series, points } of lanes.flatMap(({ traces }) => traces)) {
    const { name, unit } = series.channel;
    if (series === own.series || name !== own.series.channel.name || points.length === 0) continue;
    const [from, to] = [points[0].time, points[points.length - 1].time];
    if (from < own.points[own.points.length - 1].time && to > own.points[0].time) continue;
    Object.assign(context, { fillStyle: colors.bg, globalAlpha: 0.8 });
    fillRanges(context, [{ from, to }], x, box);
    Object.assign(context, { fillStyle: colors.muted, globalAlpha: 1, textAlign: "center" });
    const [left, right] = [Math.max(box.left, x(from)), Math.min(box.left + box.width, x(to))];
    const text = unit ? `Measured in ${unit}` : "Measured without a unit";
    if (context.measureText(text).width < right - left)
      context.fillText(text, (left + right) / 2, box.top + box.height / 2);
  }
}

/**
 * Draws each limit as a dashed line over the time for which it held.
 * @param {CanvasRenderingContext2D} context
 * @param {Lane} lane
 * @param {Scales & { box: Box, colors: Colors, shown: TimeRange }} where
 */
export function drawLimits(context, { traces, isEmpty }, { x, y, box, colors, shown }) {
  const limits = isEmpty ? [] : traces.flatMap(({ series }) => limitsIn(series, shown));
  /** @type {{ left: number, right: number, height: number }[]} */
  const labels = [];
  const drawn = new Set();
  Object.assign(context, { lineWidth: 1, textAlign: "left" });
  context.setLineDash([4, 4]);
  for (const { key, value, from, to } of limits.sort((a, b) => a.key.localeCompare(b.key))) {
    const [left, right, height] = [Math.round(x(from)), Math.round(x(to)), Math.round(y(value)) + 0.5];
    const place = `${left} ${right} ${height}`;
    if (!(height > box.top && height < box.top + box.height) || drawn.has(place)) continue;
    drawn.add(place);
    context.strokeStyle = context.fillStyle = key.startsWith("alarm") ? colors.alarm : colors.warning;
    // The label interrupts its own line. Above or below it, it could overlap the next limit's line.
    const label = `${key.replace(/_.*/, "")} ${number(value)}`;
    const end = left + context.measureText(label).width + 12;
    const hasRoom =
      end < right &&
      labels.every((other) => Math.abs(other.height - height) > 14 || other.right < left || other.left > end);
    context.globalAlpha = 0.7;
    context.beginPath();
    context.moveTo(hasRoom ? end : left, height);
    context.lineTo(right, height);
    context.stroke();
    context.globalAlpha = 1;
    if (!hasRoom) continue;
    const middle = Math.min(Math.max(height, box.top + 7), box.top + box.height - 7);
    outlinedText(context, label, left + 6, middle, colors.ground);
    labels.push({ left, right: end, height });
  }
  context.setLineDash([]);
}

/**
 * Draws text with an outline, so that it is legible over a trace.
 * @type {(context: CanvasRenderingContext2D, text: string, x: number, y: number, outline: string) => void}
 */
export function outlinedText(context, text, x, y, outline) {
  context.save();
  context.setLineDash([]);
  Object.assign(context, { strokeStyle: outline, lineWidth: 3, lineJoin: "round" });
  context.strokeText(text, x, y);
  context.restore();
  context.fillText(text, x, y);
}

/**
 * Draws a dotted line for each command and each step of the clock, with a label where there is room.
 * @param {CanvasRenderingContext2D} context
 * @param {HistoryEvents["events"]} events
 * @param {{ x: Scales["x"], box: Box, colors: Colors }} where
 */
export function drawCommands(context, events, { x, box, colors }) {
  let [lastLine, freeFrom] = [-Infinity, -Infinity];
  Object.assign(context, { strokeStyle: colors.muted, fillStyle: colors.ink, lineWidth: 1, textAlign: "left" });
  context.setLineDash([1, 3]);
  for (const { time_ms, kind, name, value } of events
    .filter(({ kind }) => kind === "command" || kind === "clock")
    .sort((a, b) => a.time_ms - b.time_ms)) {
    const at = Math.round(x(time_ms)) + 0.5;
    if (at < box.left || at > box.left + box.width || at === lastLine) continue;
    lastLine = at;
    context.beginPath();
    context.moveTo(at, box.top);
    context.lineTo(at, box.top + box.height);
    context.stroke();
    if (at < freeFrom) continue;
    const text = kind === "clock" ? formatClockStep(value ?? 0) : `▸ ${name} ${value ?? ""}`.trimEnd();
    outlinedText(context, text, at + 2, box.top + box.height - 12, colors.ground);
    freeFrom = at + context.measureText(text).width + 8;
  }
  context.setLineDash([]);
}
