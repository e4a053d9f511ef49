// Makes the picture that is saved: the canvases, and under them a key with each trace's whole name.

import { make } from "../dom.js";
import { TRACE_COLORS } from "./canvas.js";

/** @import { Trace } from "./lanes.js" */

const [MARGIN, LINE, SWATCH] = [12, 18, 15];

/**
 * Returns what the key says of each trace: its label, its channel's name if that differs, and its unit.
 * @param {Trace} trace
 */
function nameOf({ series }) {
  const { name, label, unit } = series.channel;
  const details = [label && label !== name && name, unit].filter(Boolean).join(", ");
  return details ? `${label ?? name} (${details})` : name;
}

/**
 * @param {HTMLCanvasElement[]} canvases They are equally wide.
 * @param {Trace[]} traces
 */
export function pictureOf(canvases, traces) {
  const picture = make("canvas");
  const context = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
  const style = getComputedStyle(canvases[0]);
  const [font, room] = [`12px ${style.fontFamily}`, canvases[0].clientWidth - 2 * MARGIN];
  context.font = font;
  let [left, line] = [0, 0];
  const entries = traces.map((trace) => {
    const width = SWATCH + context.measureText(nameOf(trace)).width;
    if (left > 0 && left + width > room) [left, line] = [0, line + 1];
    const entry = { trace, x: MARGIN + left, y: (line + 0.5) * LINE };
    left += width + 2 * MARGIN;
    return entry;
  });

  const heights = canvases.reduce((sum, { height }) => sum + height, 0);
  [picture.width, picture.height] = [canvases[0].width, heights + ((line + 1) * LINE + 6) * devicePixelRatio];
  context.fillStyle = style.getPropertyValue("--bg");
  context.fillRect(0, 0, picture.width, picture.height);
  for (const canvas of canvases) {
    context.drawImage(canvas, 0, 0);
    context.translate(0, canvas.height);
  }
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font, textBaseline: "middle" });
  for (const { trace, x, y } of entries) {
    context.fillStyle = style.getPropertyValue(`--trace-${trace.color % TRACE_COLORS}`);
    context.fillRect(x, y - 2, 10, 3);
    context.fillText(nameOf(trace), x + SWATCH, y, room - SWATCH);
  }
  return picture;
}
