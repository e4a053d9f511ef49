// Keeps the keyboard away from controls that the user is not aiming it at.
//
// A control that was pressed with a pointer does not keep the focus, so the next key goes to the page or the game. A
// control that was reached with Tab keeps it. While a dialog is open, no key acts on the page behind it.

import { intercept, suppress } from "../dom.js";

/** The controls on which a single key sends something. Those in a dialog go away with it. */
const SENDERS = "[data-control]:is(button, select, [type=range]):not(dialog *)";

export function guardFocus() {
  /** The control that a pointer is pressing, or whose list it has opened. @type {HTMLElement | null} */
  let pressed = null;
  /** @param {Event} event */
  function senderOf({ target }) {
    const sender = target instanceof Element && target.closest(SENDERS);
    return sender instanceof HTMLElement ? sender : null;
  }

  // A tap gives the focus only with the mouse events that follow it.
  intercept("pointerdown", (event) => (pressed = senderOf(event)));
  intercept("mousedown", (event) => (pressed = senderOf(event)));
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "mouseup"])) {
    intercept(type, () => {
      const released = pressed;
      if (!released || released.matches("select")) return;
      // A slider reports its change after this event.
      setTimeout(() => {
        released.blur();
        if (pressed === released) pressed = null;
      });
    });
  }
  // This comes before the control's own listener, or a dialog that it opens would give the focus back on closing.
  intercept("click", (event) => event.detail > 0 && !pressed?.matches("select") && senderOf(event)?.blur());
  intercept("change", (event) => event.target === pressed && pressed?.blur());

  intercept("keydown", (event) => {
    if (event.key === "Tab") pressed = null;
    // The focus falls to the body when the focused element of a dialog is hidden. The dialog still gets Esc and Tab.
    const isInDialog = event.target instanceof Element && event.target.closest("dialog");
    if (!isInDialog && document.querySelector("dialog[open]")) event.stopImmediatePropagation();
    else if (pressed?.matches("input") && event.target === pressed) suppress(event);
  });
}
