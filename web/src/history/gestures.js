// Turns mouse, wheel and touch input on the plot into pan, zoom and select. Positions are fractions of the plot's
// width, from 0 to 1.

/** @import { Plot } from "./plot.js" */

/**
 * @typedef {object} GestureHandlers
 * @property {(fractions: number) => void} pan Positive is towards later times.
 * @property {(factor: number, around: number) => void} zoom A factor below 1 zooms in.
 * @property {(fraction: number | null) => void} point
 * @property {(from: number, to: number) => void} select
 * @property {(fraction: number) => void} tap
 * @property {() => boolean} isSelecting Whether a plain drag selects.
 */

/** A press that moves less than this is a tap. */
const TAP_PIXELS = 6;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Plot} plot
 * @param {GestureHandlers} handlers
 */
export function mountGestures(canvas, plot, handlers) {
  /** @type {Map<number, number>} */
  const pressed = new Map();
  /** @type {{ start: number, selects: boolean, hasMoved: boolean } | null} */
  let drag = null;
  const fractionOf = (/** @type {MouseEvent} */ event) => (event.offsetX - plot.area.left) / plot.area.width;
  const inside = (/** @type {number} */ fraction) => Math.max(0, Math.min(1, fraction));

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, fractionOf(event));
    const isPinch = pressed.size > 1;
    const selects = !isPinch && (event.shiftKey || handlers.isSelecting() || event.offsetY > plot.area.height);
    drag = { start: fractionOf(event), selects, hasMoved: isPinch };
  });

  canvas.addEventListener("pointermove", (event) => {
    const [fraction, before] = [fractionOf(event), pressed.get(event.pointerId)];
    if (!drag || before === undefined) return handlers.point(fraction === inside(fraction) ? fraction : null);
    drag.hasMoved ||= Math.abs(fraction - drag.start) * plot.area.width > TAP_PIXELS;
    if (!drag.hasMoved) return;
    pressed.set(event.pointerId, fraction);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    handlers.point(null);
    if (other !== undefined) {
      const apart = (/** @type {number} */ finger) => Math.max(0.03, Math.abs(finger - other));
      handlers.zoom(apart(before) / apart(fraction), other);
    } else if (drag.selects) handlers.select(inside(drag.start), inside(fraction));
    else handlers.pan(before - fraction);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(type, (event) => {
      if (!pressed.delete(event.pointerId) || pressed.size > 0) return;
      if (type === "pointerup" && !drag?.hasMoved) handlers.tap(inside(fractionOf(event)));
      drag = null;
    });
  }
  // After a touch, the cursor stays where the finger tapped.
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && handlers.point(null));
  canvas.addEventListener("dblclick", (event) => handlers.zoom(event.shiftKey ? 4 : 1 / 4, inside(fractionOf(event))));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
        return handlers.pan((event.deltaX * pixels) / plot.area.width);
      // A trackpad's pinch arrives as small wheel events with Ctrl held.
      const turn = Math.max(-300, Math.min(300, event.deltaY * pixels * (event.ctrlKey ? 5 : 1)));
      handlers.zoom(2 ** (turn / 200), inside(fractionOf(event)));
    },
    { passive: false },
  );
}
