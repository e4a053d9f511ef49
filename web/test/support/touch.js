import { untilReady } from "./controls.js";

const PHONE = { deviceScaleFactor: 2, hasTouch: true, isMobile: true };
export const UPRIGHT = { ...PHONE, viewport: { width: 390, height: 760 } };
export const SIDEWAYS = { ...PHONE, viewport: { width: 844, height: 360 } };

const TAP_MS = 40;
/** A finger that lifts while it moves starts a fling, and Chromium takes the next tap as stopping that: no click. */
const REST_MS = 200;

/** Waits until a control is in view and would act, and gives its middle. */
export async function aimAt(control) {
  await untilReady(control);
  const { x, y, width, height } = await control.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * Taps a place `count` times, whatever is there. The taps carry their own times, from `at`, so a busy machine cannot
 * stretch a double tap into two.
 */
export async function tap(page, place, { count = 1, everyMs = 150, at = Date.now(), between } = {}) {
  const device = await page.context().newCDPSession(page);
  for (let index = 0; index < count; index++) {
    if (index > 0) await (between?.(index) ?? page.waitForTimeout(everyMs));
    const timestamp = (at + index * everyMs) / 1000;
    await Promise.all([
      device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [place], timestamp }),
      device.send("Input.dispatchTouchEvent", {
        type: "touchEnd",
        touchPoints: [],
        timestamp: timestamp + TAP_MS / 1000,
      }),
    ]);
  }
  await device.detach();
}

/** Runs in a page: whether the picture is at least life size, and it and each touch button are in view and apart. */
export function isLaidOutWhole() {
  const boxes = [...document.querySelectorAll("#picture, #pad button")].map((part) => part.getBoundingClientRect());
  const isInView = (box) => box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes[0].width >= 320 && boxes.every((a) => a.height >= 44 && isInView(a) && !boxes.some((b) => meet(a, b)));
}

/** Drags one finger from one place to another, where it comes to rest. */
export async function slide(page, from, to) {
  const device = await page.context().newCDPSession(page);
  await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  for (const share of [0.25, 0.5, 0.75, 1]) {
    const place = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
    await device.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [place] });
  }
  await page.waitForTimeout(REST_MS);
  await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await device.detach();
}
