// The bench file's commands: a button in the bar for a plain command, and a dial below it for one that takes a value.

import { find, keyedList, make } from "../dom.js";
import { state, watch } from "../state.js";
import { controlButton } from "./access.js";
import { dial } from "./dial.js";
import { readback, sender } from "./send.js";

/** @import { Control } from "../api-types.js" */

/** @param {Control} control */
function commandButton(control) {
  const button = controlButton(control.name, () => send());
  /** @type {() => Promise<void>} */
  const send = sender(control, button);
  if (control.readback === null) return { element: button };
  const device = readback(control);
  return { element: make("span", {}, button, device.element), show: device.show };
}

/** @param {Control} control */
function create(control) {
  return control.value ? dial(control, control.value) : commandButton(control);
}

export function mountCommands() {
  const [buttons, dials] = [find("#commands"), find("#dials")];
  // The key is the whole definition, so an edited command gets a new element, which gesture.js disables for a moment.
  const [showButtons, showDials] = [buttons, dials].map((parent) => keyedList(parent, JSON.stringify, create));
  watch(["bench", "commands", "link", "outdated"], () => {
    const controls = state.bench?.controls ?? [];
    showButtons(controls.filter(({ value }) => !value));
    showDials(controls.filter(({ value }) => value && state.bench?.can_control));
  });
  // A thumb that misses the game's fire button must not start a motor.
  watch(["status"], () => {
    buttons.inert = dials.inert = Boolean(state.status?.game?.playing && !state.status.game.paused);
  });
}
