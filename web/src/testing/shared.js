// What the parts of a test's controls share: whether one is running, and which element is above all others.

import { state } from "../state.js";

/** Whether a test is running. The picture's status says so first, but a full or lost WebSocket does not. */
export function isTesting() {
  return Boolean(state.status?.test || state.tests?.running);
}

/**
 * Calls `place` with the element whose children can be pressed, now and whenever that may have changed. It is the modal
 * dialog that was opened last, since one makes all else inert, or else the body.
 * @param {(layer: HTMLElement) => unknown} place
 */
export function onTopLayer(place) {
  /** @type {HTMLElement[]} */
  let open = [];
  const update = () => {
    const dialogs = [...document.querySelectorAll("dialog")].filter((dialog) => dialog.open);
    open = [...new Set([...open.filter((dialog) => dialog.matches("body [open]")), ...dialogs])];
    place(open.at(-1) ?? document.body);
  };
  const observer = new MutationObserver(update);
  observer.observe(document.body, { subtree: true, attributeFilter: ["open"] });
  new MutationObserver(update).observe(document.body, { childList: true });
  update();
  return update;
}

/**
 * Whether a key was typed into a field or a dialog, or with a modifier, so that it is not for the page.
 * @param {KeyboardEvent} event
 */
export function isTaken({ target, ctrlKey, metaKey, altKey }) {
  return (
    ctrlKey || metaKey || altKey || (target instanceof Element && target.closest("input, select, textarea, dialog"))
  );
}
