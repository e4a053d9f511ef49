// Follows which element is above all others, so that Abort and a question can be pressed over any dialog.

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
  new MutationObserver(update).observe(document.body, { subtree: true, attributeFilter: ["open"] });
  new MutationObserver(update).observe(document.body, { childList: true });
  update();
  return update;
}
