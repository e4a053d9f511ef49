// Mounts the controls that edit the set-up from the browser. They are hidden from a viewer who may only watch.

import { find, keyedList, make, onClick } from "../dom.js";
import { state, update, watch } from "../state.js";
import { openTest } from "../testing/form.js";
import { mountArrange } from "./arrange.js";
import { openCommand } from "./command.js";
import { mountSaveFooter, undoButton } from "./save-footer.js";
import { openSource } from "./source.js";

/** @import { Keys } from "./fields.js" */

/**
 * Creates the row of a command or a test.
 * @param {Keys} keys
 * @param {(keys: Keys) => void} open Opens its form.
 */
function tableRow(keys, open) {
  const onclick = () => open(keys);
  const changer = make("button", { className: "quiet", ariaLabel: `Change ${keys.name}`, onclick }, "Change…");
  const target = keys.to ? make("span", { className: "detail" }, `to ${keys.to}`) : "";
  return { element: make("li", {}, make("span", {}, keys.name), target, changer) };
}

/** @param {(view: string) => void} go */
export function mountSetup(go) {
  mountArrange(go);
  for (const section of ["#sources", "#channel", "#arrange"]) mountSaveFooter(find(section));
  find("#menu-arrange").after(undoButton());

  onClick("#add-source", () => openSource());
  onClick("#welcome-add", () => openSource());
  onClick("#add-command", () => openCommand());
  onClick("#add-test", () => openTest());
  const showCommands = keyedList(find("#command-list"), JSON.stringify, (keys) => tableRow(keys, openCommand));
  const showTests = keyedList(find("#test-list"), JSON.stringify, (keys) => tableRow(keys, openTest));
  watch(["setup"], () => {
    showCommands(state.setup?.commands ?? []);
    showTests(state.setup?.tests ?? []);
  });
  watch(["bench", "channels"], () => {
    const setup = state.bench?.setup;
    find("#add-source").hidden = find("#command-setup").hidden = !setup?.open;
    find("#setup-closed").hidden = !setup || setup.open || Boolean(state.bench?.replay);
    find("#welcome-add").hidden = !setup?.open || !state.channels?.every(({ count }) => count === 0);
    if (!setup?.open) update({ setup: null });
  });
}
