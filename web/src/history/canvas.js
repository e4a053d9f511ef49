// What every plot on a canvas begins with: the theme's colours, and a context that draws in CSS pixels.

/** @import { ColorName, Colors } from "./types.js" */

/** @type {ColorName[]} */
const NAMES = ["bg", "ground", "line", "ink", "muted", "accent", "pass", "warning", "alarm", "fault"];
export const TRACE_COLORS = 8;

/** @type {(element: Element) => Colors} */
export function readColors(element) {
  const style = getComputedStyle(element);
  const traces = Array.from({ length: TRACE_COLORS }, (_, index) => style.getPropertyValue(`--trace-${index}`));
  const named = NAMES.map((name) => [name, style.getPropertyValue(`--${name}`)]);
  return { ...Object.fromEntries(named), traces };
}

/**
 * Gives a canvas the device pixels that it covers, which clears it, and sets its scale and font.
 * @param {CanvasRenderingContext2D} context
 * @param {number} fontSize
 * @returns {{ width: number, height: number }} Its size in CSS pixels.
 */
export function prepareCanvas(context, fontSize) {
  const { canvas } = context;
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: `${fontSize}px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });
  return { width, height };
}

/**
 * Calls `redraw` whenever the size of `canvas` or the theme has changed.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} redraw
 */
export function watchCanvas(canvas, redraw) {
  new ResizeObserver(redraw).observe(canvas);
  // A style sheet gives plots a transition of their colour. Unlike an observer of the theme, its listener goes with
  // the canvas.
  canvas.addEventListener("transitionend", redraw);
}
