// The mouse, fingers and keys on the plot. Places along it are shares of its width, from 0 to 1.

/** @import { Plot } from "./plot.js" */

/**
 * @typedef {object} Moves
 * @property {(shares: number) => void} pan Later is positive.
 * @property {(factor: number, around: number) => void} zoom Below 1 is closer.
 * @property {(share: number | null) => void} point
 * @property {(from: number, to: number) => void} select
 * @property {(share: number) => void} tap
 * @property {() => boolean} isSelecting Whether a plain drag selects.
 */

/** A press that moves less than this is a tap. */
const TAP_PIXELS = 6;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Plot} plot
 * @param {Moves} moves
 */
export function mountGestures(canvas, plot, moves) {
  /** @type {Map<number, number>} */
  const pressed = new Map();
  /** @type {{ start: number, selects: boolean, hasMoved: boolean } | null} */
  let drag = null;
  const shareOf = (/** @type {MouseEvent} */ event) => (event.offsetX - plot.area.left) / plot.area.width;
  const inside = (/** @type {number} */ share) => Math.max(0, Math.min(1, share));

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, shareOf(event));
    const isPinch = pressed.size > 1;
    const selects = !isPinch && (event.shiftKey || moves.isSelecting() || event.offsetY > plot.area.height);
    drag = { start: shareOf(event), selects, hasMoved: isPinch };
  });

  canvas.addEventListener("pointermove", (event) => {
    const [share, before] = [shareOf(event), pressed.get(event.pointerId)];
    if (!drag || before === undefined) return moves.point(share === inside(share) ? share : null);
    drag.hasMoved ||= Math.abs(share - drag.start) * plot.area.width > TAP_PIXELS;
    if (!drag.hasMoved) return;
    pressed.set(event.pointerId, share);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    moves.point(null);
    if (other !== undefined) {
      const apart = (/** @type {number} */ finger) => Math.max(0.03, Math.abs(finger - other));
      moves.zoom(apart(before) / apart(share), other);
    } else if (drag.selects) moves.select(inside(drag.start), inside(share));
    else moves.pan(before - share);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(type, (event) => {
      if (!pressed.delete(event.pointerId) || pressed.size > 0) return;
      if (type === "pointerup" && !drag?.hasMoved) moves.tap(inside(shareOf(event)));
      drag = null;
    });
  }
  // A finger's cursor stays where it tapped.
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && moves.point(null));
  canvas.addEventListener("dblclick", (event) => moves.zoom(event.shiftKey ? 4 : 1 / 4, inside(shareOf(event))));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) return moves.pan((event.deltaX * pixels) / plot.area.width);
      // A trackpad's pinch comes as small turns with Ctrl.
      const turn = Math.max(-300, Math.min(300, event.deltaY * pixels * (event.ctrlKey ? 5 : 1)));
      moves.zoom(2 ** (turn / 200), inside(shareOf(event)));
    },
    { passive: false },
  );
}
