// The modal dialog around a set-up form, and the error messages for a failed change.

import { RequestError } from "../api.js";
import { toast } from "../controls/dialogs.js";
import { make, showText } from "../dom.js";
import { refresh } from "../polling.js";
import { state } from "../state.js";
import { reword } from "./wording.js";

/** @import { Field } from "./fields.js" */

/**
 * Returns the message to show for a failed save. Rethrows an unexpected error.
 * @param {unknown} failure
 * @param {Record<string, Field>} fields
 */
export function saveErrorMessage(failure, fields) {
  if (!(failure instanceof RequestError || failure instanceof RangeError)) throw failure;
  if (failure instanceof RequestError && failure.isUnanswered) {
    return `Not confirmed: ${failure.message}. The change may have been made; saving again does no harm.`;
  }
  return `Not saved: ${reword(failure.message, fields)}`;
}

export function savedMessage() {
  return state.bench?.setup?.path ? "Saved to the bench file." : "Changed for everyone.";
}

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {Node[]} content
 * @property {() => Record<string, Field>} fields Returns the fields that an error message may name.
 * @property {() => Promise<unknown>} save
 * @property {() => Promise<unknown>} [remove]
 * @property {string} [action] The label of the button that saves.
 * @property {string} [className]
 */

/** @param {Form} form */
export function openForm({ title, content, fields, save, remove, action = "Save", className = "" }) {
  const error = make("p", { className: "problem", role: "alert", hidden: true });
  const saver = make("button", { className: "primary" }, action);
  const cancel = make("button", { type: "button" }, "Cancel");
  const remover = make("button", { type: "button", className: "quiet remove", hidden: !remove }, "Remove");
  saver.dataset.control = remover.dataset.control = "";
  const footer = make("footer", {}, error, make("div", { className: "buttons" }, saver, cancel, remover));
  const form = make(
    "form",
    { autocomplete: "off" },
    make("h2", {}, title),
    make("div", { className: "body" }, ...content),
    footer,
  );
  const dialog = make("dialog", { className: `form ${className}`, ariaLabel: title }, form);
  let isBusy = false;

  /** @param {() => Promise<unknown>} change */
  async function submit(change) {
    if (isBusy) return;
    isBusy = true;
    try {
      await change();
      dialog.close();
      toast(savedMessage());
      await refresh();
    } catch (failure) {
      showText(error, saveErrorMessage(failure, fields()));
    }
    isBusy = false;
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void submit(save);
  });
  cancel.onclick = () => dialog.close();
  remover.onclick = () => remove && submit(remove);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
