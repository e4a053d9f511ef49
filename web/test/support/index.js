// What browser tests share: the real daemon, a real Chromium, and waiting for a condition.

export { startBench } from "./bench.js";
export { button, canvasPixels, downloadBy, lastStatus, screenText, untilCanvasIs, valueRow } from "./browser.js";
export { clickOn, tapOn, untilGestureEnds, untilReady } from "./controls.js";
export { startProxy } from "./proxy.js";
export { openPty } from "./pty.js";
export { startRig } from "./rig.js";
export { aimAt, SIDEWAYS, slide, tap, UPRIGHT } from "./touch.js";
export { until } from "./wait.js";
