// Mouse and touch input on the screen: a click on a gauge opens its trend, and a swipe turns the page.

import { find } from "../dom.js";
import { openChannel, openPanel, state, watch } from "../state.js";

/** @import { Display } from "./display.js" */
/** @import { Region } from "../api-types.js" */

const SWIPE_PX = 48;

/**
 * Returns where a gauge is in the window.
 * @param {Region} gauge
 */
export function boxOf({ x, y, width, height }) {
  const canvas = find("#screen canvas", HTMLCanvasElement);
  const box = canvas.getBoundingClientRect();
  const scale = box.width / canvas.width;
  return new DOMRect(box.left + x * scale, box.top + y * scale, width * scale, height * scale);
}

/**
 * @param {MouseEvent} event
 * @param {Region[]} gauges
 */
export function gaugeAt({ clientX: x, clientY: y }, gauges) {
  return gauges.find((gauge) => {
    const { left, right, top, bottom } = boxOf(gauge);
    return x >= left && x < right && y >= top && y < bottom;
  });
}

/**
 * @param {Display} display
 * @param {{ open: (channel: string) => void, turn: (by: number) => void, back: () => void }} actions
 */
export function mountPointer(display, { open, turn, back }) {
  const screen = find("#screen");
  const picture = find("#picture");
  const highlight = find("#highlight");

  /** @param {Region} [gauge] */
  function point(gauge) {
    highlight.hidden = !gauge;
    picture.classList.toggle("pointing", Boolean(gauge));
    if (!gauge) return;
    const { width, height } = find("#screen canvas", HTMLCanvasElement);
    highlight.style.left = `${(100 * gauge.x) / width}%`;
    highlight.style.top = `${(100 * gauge.y) / height}%`;
    highlight.style.width = `${(100 * gauge.width) / width}%`;
    highlight.style.height = `${(100 * gauge.height) / height}%`;
  }

  screen.addEventListener("pointermove", (event) =>
    point(event.pointerType === "mouse" ? gaugeAt(event, display.gauges) : undefined),
  );
  screen.addEventListener("pointerleave", () => point());
  watch(["status"], point);

  screen.addEventListener("click", (event) => {
    if (openChannel() !== null) {
      // In screen-only mode there may be no Back button, so a click on the trend goes back.
      if (state.screenOnly) back();
      return;
    }
    const gauge = gaugeAt(event, display.gauges);
    if (gauge) open(gauge.channel);
    else if (state.screenOnly && !state.status?.game) back();
  });

  let start = { x: 0, y: 0 };
  screen.addEventListener("pointerdown", (event) => (start = { x: event.clientX, y: event.clientY }));
  screen.addEventListener("pointerup", (event) => {
    const across = event.clientX - start.x;
    const isSwipe = Math.abs(across) > Math.max(SWIPE_PX, Math.abs(event.clientY - start.y));
    if (isSwipe && openPanel() !== "arrange" && event.pointerType !== "mouse" && !state.status?.game?.playing)
      turn(across < 0 ? 1 : -1);
  });
}
