// The panel beside the welcome screen: commands that send a first sample, each with a button that copies it.

import { toast } from "../controls/dialogs.js";
import { find, keyedList, make } from "../dom.js";
import { state, watch } from "../state.js";

/** @param {[string, string]} example */
function exampleRow([purpose, command]) {
  const code = make("code", {}, command);
  const copy = make("button", { className: "quiet" }, "Copy");
  copy.onclick = () =>
    navigator.clipboard.writeText(command).then(
      () => toast("Copied."),
      () => toast("Not copied: select the command, and copy it yourself.", "failed"),
    );
  // Browsers offer the clipboard only on localhost and over HTTPS. A click on the command selects it anywhere.
  const show = () => (copy.hidden = !isSecureContext || !state.bench?.can_control);
  return { element: make("li", {}, make("span", {}, purpose), copy, code), show };
}

export function mountWelcome() {
  const show = keyedList(find("#values-examples"), ([, command]) => command, exampleRow);
  watch(["channels", "bench"], () => {
    const isUnfed = state.channels?.every((channel) => channel.count === 0);
    show(isUnfed ? (state.bench?.to_try ?? []) : []);
    find("#values table").hidden = state.channels?.length === 0;
  });
}
