// What lies behind and over the traces: limits, alarms, faults, thinned stretches and commands.

import { number } from "../format.js";

/** @import { Lane } from "./lanes.js" */
/** @import { Box, Colors } from "./plot.js" */
/** @import { Scales } from "./trace.js" */
/** @import { Happenings, Stretch } from "./types.js" */

/**
 * Fills each stretch between two heights, and none so thinly that it would be missed.
 * @param {CanvasRenderingContext2D} pen
 * @param {Stretch[]} stretches
 * @param {Scales["x"]} x
 * @param {{ top: number, height: number }} heights
 */
export function fillStretches(pen, stretches, x, { top, height }) {
  const within = (/** @type {number} */ time) => Math.max(-10, Math.min(pen.canvas.width + 10, x(time)));
  pen.beginPath();
  for (const { from, to } of stretches) {
    const [left, right] = [within(from), within(to)];
    const extra = Math.max(0, 2 - (right - left)) / 2;
    pen.rect(left - extra, top, right - left + 2 * extra, height);
  }
  pen.fill();
}

/**
 * The stretches in which a limit was broken, as a tint with a solid edge along the top.
 * @param {CanvasRenderingContext2D} pen
 * @param {Happenings["alarms"]} alarms
 * @param {{ x: Scales["x"], box: Box, colors: Colors, now: number }} where
 */
export function drawAlarms(pen, alarms, { x, box, colors, now }) {
  for (const level of /** @type {const} */ (["warning", "alarm"])) {
    const stretches = alarms
      .filter((alarm) => alarm.level === level)
      .map(({ from_ms, to_ms }) => ({ from: from_ms, to: to_ms ?? now }));
    Object.assign(pen, { fillStyle: colors[level], globalAlpha: level === "alarm" ? 0.17 : 0.1 });
    fillStretches(pen, stretches, x, box);
    pen.globalAlpha = 1;
    fillStretches(pen, stretches, x, { top: box.top, height: 3 });
  }
}

/**
 * Faults and thinned stretches, as strips along the foot of a lane.
 * @param {CanvasRenderingContext2D} pen
 * @param {Lane} lane
 * @param {{ x: Scales["x"], box: Box, colors: Colors }} where
 */
export function drawFlaws(pen, { traces }, { x, box, colors }) {
  const foot = box.top + box.height;
  pen.fillStyle = colors.muted;
  fillStretches(
    pen,
    traces.flatMap(({ series }) => series.thinned),
    x,
    { top: foot - 2, height: 2 },
  );
  pen.fillStyle = colors.fault;
  fillStretches(
    pen,
    traces.flatMap(({ series }) => series.faults),
    x,
    { top: foot - 5, height: 5 },
  );
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lane} lane
 * @param {{ y: Scales["y"], box: Box, colors: Colors }} where
 */
export function drawLimits(pen, { traces, isEmpty }, { y, box, colors }) {
  const limits = isEmpty ? [] : traces.flatMap(({ series }) => Object.entries(series.channel.limits ?? {}));
  /** @type {number[]} */
  const labelled = [];
  Object.assign(pen, { lineWidth: 1, textAlign: "left" });
  pen.setLineDash([4, 4]);
  for (const [key, value] of limits.sort(([a], [b]) => a.localeCompare(b))) {
    const height = Math.round(y(value ?? NaN)) + 0.5;
    if (!(height > box.top && height < box.top + box.height) || labelled.includes(height)) continue;
    pen.strokeStyle = pen.fillStyle = key.startsWith("alarm") ? colors.alarm : colors.warning;
    // The label stands in its own line. Beside it, it could lie on the next limit's.
    const label = `${key.replace(/_.*/, "")} ${number(value)}`;
    const hasRoom = labelled.every((other) => Math.abs(other - height) > 14);
    pen.globalAlpha = 0.7;
    pen.beginPath();
    pen.moveTo(box.left + (hasRoom ? pen.measureText(label).width + 12 : 0), height);
    pen.lineTo(box.left + box.width, height);
    pen.stroke();
    pen.globalAlpha = 1;
    const middle = Math.min(Math.max(height, box.top + 7), box.top + box.height - 7);
    if (hasRoom) writeOver(pen, label, box.left + 6, middle, colors.ground);
    labelled.push(height);
  }
  pen.setLineDash([]);
}

/**
 * Text with a rim, which stays legible over a trace.
 * @type {(pen: CanvasRenderingContext2D, text: string, x: number, y: number, rim: string) => void}
 */
export function writeOver(pen, text, x, y, rim) {
  pen.save();
  pen.setLineDash([]);
  Object.assign(pen, { strokeStyle: rim, lineWidth: 3, lineJoin: "round" });
  pen.strokeText(text, x, y);
  pen.restore();
  pen.fillText(text, x, y);
}

/**
 * A dotted line for each command, with its name where there is room.
 * @param {CanvasRenderingContext2D} pen
 * @param {Happenings["events"]} events
 * @param {{ x: Scales["x"], box: Box, colors: Colors }} where
 */
export function drawCommands(pen, events, { x, box, colors }) {
  let [lastLine, freeFrom] = [-Infinity, -Infinity];
  Object.assign(pen, { strokeStyle: colors.muted, fillStyle: colors.ink, lineWidth: 1, textAlign: "left" });
  pen.setLineDash([1, 3]);
  for (const { time_ms, name, value } of events
    .filter(({ kind }) => kind === "command")
    .sort((a, b) => a.time_ms - b.time_ms)) {
    const at = Math.round(x(time_ms)) + 0.5;
    if (at < box.left || at > box.left + box.width || at === lastLine) continue;
    lastLine = at;
    pen.beginPath();
    pen.moveTo(at, box.top);
    pen.lineTo(at, box.top + box.height);
    pen.stroke();
    if (at < freeFrom) continue;
    const text = `▸ ${name} ${value ?? ""}`.trimEnd();
    writeOver(pen, text, at + 2, box.top + box.height - 12, colors.ground);
    freeFrom = at + pen.measureText(text).width + 8;
  }
  pen.setLineDash([]);
}
