// Toasts and question dialogs. The browser's `alert` and `confirm` would block the page, and leave an old picture
// looking live.

import { find, make } from "../dom.js";
import { placeToast } from "./toast-place.js";

const TOAST_MS = 3000;
const FAILURE_MS = 8000;
/** How often a toast checks whether it covers a control, since the page may scroll or change. */
const OVERLAP_CHECK_MS = 200;
let [timer, watcher, failures] = [0, 0, 0];

/**
 * @param {string} text
 * @param {"done" | "note" | "failed"} [outcome] A "note" is not an error, but stays as long as one so that it can be
 * read.
 */
export function toast(text, outcome = "done") {
  const element = find("#toast");
  element.textContent = text;
  element.className = outcome;
  if (outcome === "failed") failures++;
  placeToast(element);
  clearTimeout(timer);
  clearInterval(watcher);
  watcher = setInterval(() => placeToast(element), OVERLAP_CHECK_MS);
  function hide() {
    clearInterval(watcher);
    element.replaceChildren();
  }
  timer = setTimeout(hide, outcome === "done" ? TOAST_MS : FAILURE_MS);
}

/**
 * Returns a function that shows the success toast of an action that starts now. It shows nothing if a failure has been
 * reported since, so that a late success cannot hide that failure.
 * @returns {(text: string) => void}
 */
export function successToast() {
  const failuresBefore = failures;
  return (text) => {
    if (failures === failuresBefore) toast(text);
  };
}

/**
 * Asks a question in a modal dialog.
 * @param {string} title
 * @param {string} text
 * @param {Record<string, string>} answers The label of each answer.
 * @returns {Promise<string>} The key of the chosen answer, or "" if the user cancels.
 */
export function askUser(title, text, answers) {
  const dialog = find("#question", HTMLDialogElement);
  find("#question-title").textContent = title;
  find("#question-text").textContent = text;
  const buttons = Object.entries(answers).map(([value, label]) => make("button", { value }, label));
  for (const button of buttons) button.dataset.control = "";
  find("#question-answers").replaceChildren(
    ...buttons,
    make("button", { value: "", className: "quiet", autofocus: true }, "Cancel"),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}
