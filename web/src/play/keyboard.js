// Keyboard input for the games: arrows, Space and Esc. Browsers reserve Esc in full screen, so B and Backspace do the
// same.

/** @import { Button, Buttons } from "./buttons.js" */

/** @type {Record<string, Button | undefined>} */
const KEYS = {
  arrowleft: "left",
  arrowright: "right",
  arrowup: "up",
  " ": "fire",
  escape: "back",
  b: "back",
  backspace: "back",
};

/**
 * @param {HTMLElement} screen
 * @param {Buttons} buttons
 */
export function listenToKeys(screen, buttons) {
  // Key events go to the body while nothing has the focus, as on a page that has just loaded.
  document.body.addEventListener("keydown", (event) => {
    if (event.target !== screen && event.target !== document.body) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const button = KEYS[event.key.toLowerCase()];
    if (!button || !buttons.wants(button)) return;
    event.preventDefault();
    screen.focus({ preventScroll: true });
    // Ignore auto-repeat, so that holding Space while leaving a game does not start the next.
    if (!event.repeat) buttons.hold(`key ${event.key.toLowerCase()}`, button);
  });
  document.addEventListener("keyup", (event) => buttons.hold(`key ${event.key?.toLowerCase()}`));
  // After a click on Sound or Full screen, the next space is meant for the game and not for that button.
  document.addEventListener("click", ({ target, detail }) => {
    const isOnButton = detail > 0 && target instanceof Element && target.closest("button") === document.activeElement;
    if (isOnButton && buttons.wants("fire") && !target.closest("dialog, details"))
      screen.focus({ preventScroll: true });
  });
  screen.addEventListener("blur", () => buttons.releaseAll("key"));
}
