// Keeps a scroll that starts on a slider from changing it. A browser moves the thumb to the finger at the first touch,
// before it knows that the page will scroll, and reports the change when the finger lifts.

import { intercept, suppress } from "../dom.js";

/** A finger's direction is decided once it has moved this far. */
const SLOP_PX = 8;
/** A touch this soon after the page has moved is meant to stop it. */
const COASTING_MS = 150;
/** The mouse events that a browser makes of a touch have all come this long after it. */
const FORGET_AFTER_MS = 1000;

export function guardSlidersFromScrolling() {
  /**
   * The last touch, if it began on a slider. It is a scroll, a drag or, while undecided, a tap.
   * @type {{ slider: HTMLInputElement, value: string, x: number, y: number, is?: "scroll" | "drag" } | null}
   */
  let touch = null;
  let scrolledAt = -Infinity;

  function markAsScroll() {
    if (!touch) return;
    touch.is = "scroll";
    touch.slider.value = touch.value;
    touch.slider.dispatchEvent(new Event("cancel"));
  }

  intercept("scroll", (event) => (scrolledAt = event.timeStamp));
  intercept("keydown", () => (touch = null));
  intercept("pointerdown", ({ target, pointerType, isPrimary, clientX: x, clientY: y, timeStamp }) => {
    // A second finger means a pinch, or a hand that rests on the screen.
    if (!isPrimary) markAsScroll();
    const isOnSlider = target instanceof HTMLInputElement && target.matches("[type=range][data-control]");
    if (isPrimary) touch = null;
    if (!isOnSlider || pointerType === "mouse" || touch) return;
    touch = { slider: target, value: target.value, x, y };
    if (!isPrimary || (timeStamp > scrolledAt && timeStamp - scrolledAt < COASTING_MS)) markAsScroll();
  });
  intercept("pointermove", ({ clientX, clientY, pointerType }) => {
    if (!touch || touch.is || pointerType === "mouse") return;
    const [across, down] = [Math.abs(clientX - touch.x), Math.abs(clientY - touch.y)];
    if (Math.hypot(across, down) < SLOP_PX) return;
    if (across > down) touch.is = "drag";
    else markAsScroll();
  });
  intercept("pointercancel", markAsScroll);
  // A screen reader changes the value without a touch.
  for (const type of /** @type {const} */ (["touchend", "touchcancel"])) {
    intercept(type, ({ touches }) => {
      const ended = touch;
      if (touches.length === 0) setTimeout(() => touch === ended && (touch = null), FORGET_AFTER_MS);
    });
  }
  for (const type of /** @type {const} */ (["input", "change"])) {
    intercept(type, (event) => {
      if (touch?.is !== "scroll" || event.target !== touch.slider) return;
      touch.slider.value = touch.value;
      suppress(event);
    });
  }
}
