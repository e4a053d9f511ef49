// Arrows, space and Esc.

/** @import { Button, Buttons } from "./buttons.js" */

/** @type {Record<string, Button | undefined>} */
const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", " ": "fire", Escape: "back" };

/**
 * @param {HTMLElement} screen
 * @param {Buttons} buttons
 */
export function listenToKeys(screen, buttons) {
  // The body has the keys while nothing has focus, as on a page that has just loaded.
  document.body.addEventListener("keydown", (event) => {
    if (event.target !== screen && event.target !== document.body) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const button = KEYS[event.key];
    if (!button || !buttons.wants(button)) return;
    event.preventDefault();
    screen.focus({ preventScroll: true });
    // A space that is still down when a game is left must not start the next.
    if (!event.repeat) buttons.hold(`key ${event.key}`, button);
  });
  document.addEventListener("keyup", (event) => buttons.hold(`key ${event.key}`));
  screen.addEventListener("blur", () => buttons.releaseAll("key"));
}
