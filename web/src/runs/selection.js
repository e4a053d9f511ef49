// The runs that are ticked in the table, and the toolbar of actions on them.

import { find, make, onClick, setText } from "../dom.js";
import { plural } from "../format.js";

/** @import { Run } from "../api-types.js" */

/**
 * By ID, in the order in which they were ticked. A filter that hides a run leaves it ticked.
 * @type {Map<string, Run>}
 */
const ticked = new Map();
/** @type {(() => void)[]} */
const listeners = [];

export const tickedRuns = () => [...ticked.values()];
export const isTicked = (/** @type {Run} */ run) => ticked.has(run.id);

/** @type {(runs: Run[], isOn: boolean) => void} */
export function tick(runs, isOn) {
  for (const run of runs) {
    if (isOn) ticked.set(run.id, run);
    else ticked.delete(run.id);
  }
  for (const listener of listeners) listener();
}

/**
 * Calls `listener` now, and whenever the selection changes.
 * @param {() => void} listener
 */
export function watchSelection(listener) {
  listeners.push(listener);
  listener();
}

/**
 * Adds a button to the toolbar above the table.
 * @param {string} label
 * @param {(runs: Run[]) => string | false} objection Why it cannot act on these runs, which disables it.
 * @param {(runs: Run[]) => unknown} action
 */
export function addSelectionAction(label, objection, action) {
  const button = make("button", { onclick: () => action(tickedRuns()) }, label);
  find("#runs-actions").append(button);
  watchSelection(() => {
    button.title = objection(tickedRuns()) || "";
    button.disabled = button.title !== "";
  });
}

export function mountSelection() {
  onClick("#runs-untick", () => tick(tickedRuns(), false));
  watchSelection(() => {
    setText(find("#runs-ticked"), ticked.size > 0 ? `${plural(ticked.size, "run")} ticked` : "Tick runs to compare");
    find("#runs-untick").hidden = ticked.size === 0;
  });
}
