// Mouse and touch input on the screen: a click on a gauge opens its trend, and a swipe turns the page.

import { find } from "../dom.js";
import { openChannel, openPanel, state, watch } from "../state.js";
import { HEIGHT, WIDTH } from "./frame.js";

/** @import { Display } from "./display.js" */
/** @import { Region } from "../api-types.js" */

const SWIPE_PX = 48;

/**
 * @param {MouseEvent} event
 * @param {Region[]} gauges
 */
export function gaugeAt(event, gauges) {
  const box = find("#picture").getBoundingClientRect();
  const x = ((event.clientX - box.left) / box.width) * WIDTH;
  const y = ((event.clientY - box.top) / box.height) * HEIGHT;
  return gauges.find((at) => x >= at.x && x < at.x + at.width && y >= at.y && y < at.y + at.height);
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
    highlight.style.left = `${(100 * gauge.x) / WIDTH}%`;
    highlight.style.top = `${(100 * gauge.y) / HEIGHT}%`;
    highlight.style.width = `${(100 * gauge.width) / WIDTH}%`;
    highlight.style.height = `${(100 * gauge.height) / HEIGHT}%`;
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
