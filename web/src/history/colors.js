// Reads the theme's colours for drawing on a canvas.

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
