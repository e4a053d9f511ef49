// The Abort button. It floats in one place, whatever the tab, the scroll position or the open dialog.
//
// It is deliberately no `data-control`: the guards against accidental presses would ignore it for a moment after it
// appears, and a lost WebSocket would disable it although a request may still get through. Nor does it queue behind
// commands.

import { post, RequestError } from "../api.js";
import { toast } from "../controls/dialogs.js";
import { make } from "../dom.js";
import { refresh } from "../polling.js";
import { isTesting, state, watch } from "../state.js";
import { onTopLayer } from "./top-layer.js";

const LABEL = "Abort test";

export function mountAbort() {
  const button = make("button", { id: "test-abort", type: "button", className: "urgent alarm", hidden: true }, LABEL);
  button.onclick = async () => {
    button.textContent = "Aborting…";
    try {
      await post("api/tests/abort", {});
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      // A toast may be behind a dialog, so the button says it too.
      button.textContent = "Abort again";
      toast(`${error.isUnanswered ? "The abort is not confirmed" : "Not aborted"}: ${error.message}`, "failed");
    }
    await refresh();
  };
  onTopLayer((layer) => button.parentNode !== layer && layer.append(button));
  watch(["status", "bench", "tests"], () => {
    button.hidden = !isTesting() || !state.bench?.can_control;
    if (button.hidden) button.textContent = LABEL;
  });
}
