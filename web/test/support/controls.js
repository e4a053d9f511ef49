// Pressing the viewer's guarded controls. src/controls/gesture.js ignores a press on a control that has just appeared,
// moved or changed, and one that closely follows another press, so a test must wait until the page would accept it.

import { until } from "./wait.js";

/**
 * Runs in a page: whether `element` would act on a press.
 *
 * A poll that is still to come could move the element between this check and the press. So the page first fetches
 * everything that it shows, and gets two frames in which to lay that out and to dim whatever has moved.
 */
export async function isReady(element) {
  if (element.matches("[data-control]")) {
    await (await import(new URL("assets/polling.js", location.href).href)).refresh();
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    if (document.documentElement.hasAttribute("data-gesture")) return false;
  }
  return element.isConnected && !element.matches(":disabled, [aria-disabled]");
}

/** Waits until a control is in view and would act. */
export async function untilReady(control) {
  await until(async () => {
    // Scrolling can move a sticky control, so it comes before the check.
    await control.scrollIntoViewIfNeeded();
    return control.evaluate(isReady);
  }, `${control} to be ready`);
}

/** Waits until the next press would begin a new gesture, wherever it lands. */
export function untilGestureEnds(page) {
  return page.locator("html:not([data-gesture])").waitFor();
}

export async function clickOn(control) {
  await untilReady(control);
  await control.click();
}

export async function tapOn(control) {
  await untilReady(control);
  await control.tap();
}
