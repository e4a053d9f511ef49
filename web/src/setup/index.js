// Setting the bench up from the browser. A viewer who may only watch sees none of it.

import { find, keyedList, make, onClick } from "../dom.js";
import { state, update, watch } from "../state.js";
import { mountArrange } from "./arrange.js";
import { openCommand } from "./command.js";
import { mountKept, undoButton } from "./kept.js";
import { openSource } from "./source.js";

/** @import { Keys } from "./fields.js" */

/** @param {Keys} keys */
function commandRow(keys) {
  const changer = make(
    "button",
    { className: "quiet", ariaLabel: `Change ${keys.name}`, onclick: () => openCommand(keys) },
    "Change…",
  );
  return {
    element: make(
      "li",
      {},
      make("span", {}, keys.name),
      make("span", { className: "detail" }, `to ${keys.to}`),
      changer,
    ),
  };
}

/** @param {(view: string) => void} go */
export function mountSetup(go) {
  mountArrange(go);
  for (const section of ["#sources", "#channel", "#arrange"]) mountKept(find(section));
  find("#menu-arrange").after(undoButton());

  onClick("#add-source", () => openSource());
  onClick("#welcome-add", () => openSource());
  onClick("#add-command", () => openCommand());
  const showCommands = keyedList(find("#command-list"), JSON.stringify, commandRow);
  watch(["setup"], () => showCommands(state.setup?.commands ?? []));
  watch(["bench", "channels"], () => {
    const setup = state.bench?.setup;
    find("#add-source").hidden = find("#command-setup").hidden = !setup?.open;
    find("#setup-closed").hidden = !setup || setup.open || Boolean(state.bench?.replay);
    find("#welcome-add").hidden = !setup?.open || !state.channels?.every(({ count }) => count === 0);
    if (!setup?.open) update({ setup: null });
  });
}
