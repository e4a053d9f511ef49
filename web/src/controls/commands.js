// A button for each command of the bench file, which shows whether it went.

import { find, keyedList } from "../dom.js";
import { state, watch } from "../state.js";
import { act, controlButton } from "./access.js";

const OUTCOME_MS = 3000;

/** @param {string} name */
function commandButton(name) {
  let timer = 0;
  const element = controlButton(name, async () => {
    if (element.dataset.outcome === "sending") return;
    clearTimeout(timer);
    element.dataset.outcome = "sending";
    element.dataset.outcome = (await act("api/commands", { name }, `Sent: ${name}`)) ? "sent" : "failed";
    timer = setTimeout(() => delete element.dataset.outcome, OUTCOME_MS);
  });
  return { element };
}

export function mountCommands() {
  const show = keyedList(find("#commands"), (/** @type {string} */ name) => name, commandButton);
  watch(["bench"], () => show(state.bench?.commands ?? []));
  // A thumb that misses the game's fire button must not start a motor.
  watch(
    ["status"],
    () => (find("#commands").inert = Boolean(state.status?.game?.playing && !state.status.game.paused)),
  );
}
