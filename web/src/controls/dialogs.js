// Short messages and questions. The browser's own would stop the page, and leave an old picture looking live.

import { find, make } from "../dom.js";

const TOAST_MS = 3000;
const FAILURE_MS = 8000;
/** How soon a toast gives way after the page has scrolled or changed. */
const GIVE_WAY_MS = 200;
let [timer, watcher, failures] = [0, 0, 0];

/**
 * Moves the toast to the top for as long as it would cover a button that acknowledges.
 * @param {HTMLElement} element
 */
function giveWay(element) {
  element.classList.remove("high");
  const own = element.getBoundingClientRect();
  const covers = [...document.querySelectorAll("[data-acknowledges]:not([hidden])")].some((button) => {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    return left < own.right && own.left < right && top < own.bottom && own.top < bottom;
  });
  element.classList.toggle("high", covers);
}

/**
 * @param {string} text
 * @param {"done" | "note" | "failed"} [outcome] A "note" is there to be read, and stays as long as a failure.
 */
export function toast(text, outcome = "done") {
  const element = find("#toast");
  element.textContent = text;
  element.className = outcome;
  if (outcome === "failed") failures++;
  giveWay(element);
  clearTimeout(timer);
  clearInterval(watcher);
  watcher = setInterval(() => giveWay(element), GIVE_WAY_MS);
  function hide() {
    clearInterval(watcher);
    element.replaceChildren();
  }
  timer = setTimeout(hide, outcome === "done" ? TOAST_MS : FAILURE_MS);
}

/**
 * For an action that begins now. Its success, if that comes late, must not hide that a later press failed.
 * @returns {(text: string) => void}
 */
export function toastOfSuccess() {
  const failuresBefore = failures;
  return (text) => {
    if (failures === failuresBefore) toast(text);
  };
}

/**
 * @param {string} title
 * @param {string} text
 * @param {Record<string, string>} answers The label of each answer.
 * @returns {Promise<string>} The answer, or "" if the user backs out.
 */
export function ask(title, text, answers) {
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
