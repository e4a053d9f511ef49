// Operator actions and the token dialog. Controls that change the bench are disabled without the token or a link.

import { getJson, post, request, RequestError } from "../api.js";
import { find, make, onClick, showText } from "../dom.js";
import { refresh } from "../polling.js";
import { isLinked, state, watch } from "../state.js";
import { toast, successToast } from "./dialogs.js";

/** @import { Link } from "../link.js" */

function canControl() {
  return isLinked() && Boolean(state.bench?.can_control);
}

/**
 * Creates a button that is disabled for a viewer who may not control the bench.
 * @param {string} label
 * @param {() => unknown} action
 */
export function controlButton(label, action) {
  const button = make("button", { disabled: !canControl(), onclick: action }, label);
  button.dataset.control = "";
  return button;
}

/**
 * Creates a control button that acts on every press, however quick. See `data-harmless` in gesture.js.
 * @param {string} label
 * @param {() => unknown} action
 */
export function harmlessButton(label, action) {
  const button = controlButton(label, action);
  button.dataset.harmless = "";
  return button;
}

/**
 * Posts an operator action and refreshes the panel. A failure is shown as a toast.
 * @param {string} path
 * @param {object} body
 * @param {string} [done] A toast for success, for an action whose effect is not visible on the screen.
 * @param {typeof post} [send]
 * @returns {Promise<any>} The daemon's answer, or null if it failed.
 */
export async function performAction(path, body, done, send = post) {
  const sayDone = successToast();
  let answer;
  try {
    answer = await send(path, body);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    toast(`${error.isUnanswered ? "Not confirmed" : "Failed"}: ${error.message}`, "failed");
    return null;
  }
  if (done) sayDone(done);
  await refresh();
  return answer;
}

/** @param {Link} link */
export function mountAccess(link) {
  watch(["bench", "link"], () => {
    for (const control of document.querySelectorAll("[data-control]")) {
      control.toggleAttribute("disabled", !canControl());
    }
    find("#view-only").hidden = state.bench?.can_control !== false;
  });

  const dialog = find("#token", HTMLDialogElement);
  const input = find("#token input", HTMLInputElement);
  onClick("#view-only", () => dialog.showModal());
  onClick("#notice-token", () => dialog.showModal());
  dialog.addEventListener("submit", async (event) => {
    if (event.submitter?.hasAttribute("formmethod")) return;
    event.preventDefault();
    // The daemon answers a correct token with a cookie, which the browser then sends with every request.
    const unlocked = await request(`./?${new URLSearchParams({ token: input.value.trim() })}`)
      .then(() => getJson("api/bench"))
      .then((bench) => bench.can_control)
      .catch(() => false);
    showText(find("#token-error"), !unlocked && "Blockgauge did not accept that token.");
    if (!unlocked) return;
    input.value = "";
    dialog.close();
    link.connect();
    await refresh();
  });
}
