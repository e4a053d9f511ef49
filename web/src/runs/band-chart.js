// Draws one channel's bands side by side, each with the mean of its runs, over a label for its step.

import { number } from "../format.js";
import { drawBands } from "../history/annotations.js";
import { Chart, scaleFor } from "./chart.js";

/** @import { PreviewedBand } from "../api-types.js" */

/** The pixels between two holds, unless there are very many. */
const GAP = 6;

/** @param {PreviewedBand[]} bands */
export function bandChart(bands) {
  const chart = new Chart();
  const limits = bands.flatMap(({ points }) => points.flatMap(([, ...ends]) => ends.filter((end) => end !== null)));
  // The square root leaves a short hold enough room beside a long one.
  const shares = bands.map(({ points }) => Math.sqrt(points[points.length - 1][0]) || 0.1);
  const whole = shares.reduce((sum, share) => sum + share);
  chart.show(scaleFor(limits, []), ({ context, colors, box, y }) => {
    const gap = Math.min(GAP, box.width / bands.length / 5);
    let [left, labelled] = [box.left + gap, -Infinity];
    for (const [index, { channel, step, at, points, mean }] of bands.entries()) {
      const width = ((box.width - gap * (bands.length + 1)) * shares[index]) / whole;
      const x = (/** @type {number} */ seconds) => left + (width * seconds) / (points[points.length - 1][0] || 1);
      drawBands(context, [{ channel, points }], { x, y, colors });
      Object.assign(context, { strokeStyle: colors.traces[0], lineWidth: 1.5, lineJoin: "round" });
      context.beginPath();
      for (const [seconds, value] of mean) context.lineTo(x(seconds), y(value));
      context.stroke();
      const isFirst = bands[index - 1]?.step !== step;
      const label = at === null ? step : isFirst ? `${step} ${number(at)}` : number(at);
      const end = left + context.measureText(label).width;
      if (left > labelled + 8 && end <= box.left + box.width) {
        Object.assign(context, { fillStyle: colors.muted, textAlign: "left" });
        context.fillText(label, left, box.top + box.height + 11);
        labelled = end;
      }
      left += width + gap;
    }
  });
  return chart.canvas;
}
