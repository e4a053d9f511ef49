// Draws each swept measurement as a curve over the sweep's values, with one line for each run.

import { make } from "../dom.js";
import { titleWithUnit } from "../format.js";
import { valueTicks } from "../history/ticks.js";
import { Chart, drawLimit, scaleFor } from "./chart.js";
import { measurementTitle } from "./words.js";

/** @import { RunRecord } from "../api-types.js" */
/** @import { Frame } from "./chart.js" */
/** @typedef {{ at: number, value: number, low: number | null, high: number | null, isFailed: boolean }} SweepPoint */
/** @typedef {{ title: string, command: string, curves: SweepPoint[][] }} Sweep */

const MOST_SWEEPS = 24;
/** Keeps the first and the last point off the edges, in pixels. */
const INSET = 14;

/** @param {RunRecord[]} runs */
function sweepsOf(runs) {
  /** @type {Map<string, Sweep>} */
  const sweeps = new Map();
  for (const [index, { measurements, subjects }] of runs.entries()) {
    for (const { step, name, at, value, unit, low, high, result } of measurements) {
      if (at === null || value === null) continue;
      const title = titleWithUnit(measurementTitle({ step, name }), unit);
      const sweep = sweeps.get(title) ?? { title, command: "", curves: runs.map(() => []) };
      if (Object.hasOwn(subjects.swept, step)) sweep.command ||= subjects.swept[step] ?? "";
      sweeps.set(title, sweep);
      sweep.curves[index].push({ at, value, low, high, isFailed: result === "fail" });
    }
  }
  return [...sweeps.values()];
}

/** @type {(frame: Frame, curves: SweepPoint[][]) => void} */
function drawCurves(frame, curves) {
  const { context, colors, box, y } = frame;
  const ats = [...new Set(curves.flat().map(({ at }) => at))].sort((a, b) => a - b);
  const [first, last] = ats.length > 1 ? [ats[0], ats[ats.length - 1]] : [ats[0] - 1, ats[0] + 1];
  const x = (/** @type {number} */ at) => box.left + INSET + ((at - first) / (last - first)) * (box.width - 2 * INSET);
  for (const { at, label } of valueTicks(first, last, Math.max(2, box.width / 80))) {
    Object.assign(context, { fillStyle: colors.line, globalAlpha: 0.55 });
    context.fillRect(Math.round(x(at)), box.top, 1, box.height);
    Object.assign(context, { fillStyle: colors.muted, globalAlpha: 1, textAlign: "center" });
    context.fillText(label, x(at), box.top + box.height + 11);
  }
  const { low, high } = curves.flat()[0];
  for (const limit of [low, high]) drawLimit(frame, limit, box.left, box.left + box.width);
  for (const [index, points] of curves.entries()) {
    Object.assign(context, { strokeStyle: colors.traces[index], lineWidth: 1.5, lineJoin: "round" });
    context.beginPath();
    // Each cycle of a repeated test is a line of its own.
    for (const [place, { at, value }] of points.entries()) {
      const isNewCycle = at === points[0].at && points[place + 1]?.at === points[1]?.at;
      context[isNewCycle ? "moveTo" : "lineTo"](x(at), y(value));
    }
    context.stroke();
    for (const { at, value, isFailed } of points.filter(({ isFailed }) => isFailed || points.length <= 60)) {
      context.fillStyle = isFailed ? colors.alarm : colors.traces[index];
      context.beginPath();
      context.arc(x(at), y(value), isFailed ? 4 : 2.5, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/** @type {(parent: HTMLElement, runs: RunRecord[]) => void} */
export function showSweeps(parent, runs) {
  const cards = sweepsOf(runs)
    .slice(0, MOST_SWEEPS)
    .map(({ title, command, curves }) => {
      const [chart, points] = [new Chart(), curves.flat()];
      chart.canvas.ariaLabel = `${title} over the sweep. The table has its values.`;
      const scale = scaleFor(
        points.map(({ value }) => value),
        [points[0].low, points[0].high],
      );
      chart.show(scale, (frame) => drawCurves(frame, curves));
      const axis = make("p", { className: "axis detail" }, make("bdi", {}, command));
      return make("li", {}, make("h3", {}, make("bdi", {}, title)), chart.canvas, axis);
    });
  parent.replaceChildren(...cards);
}
