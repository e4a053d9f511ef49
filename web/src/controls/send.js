// Sends a command, and shows its outcome and the value that the device reads back.

import { make, setText } from "../dom.js";
import { statusText, number, withUnit } from "../format.js";
import { isCurrent, state } from "../state.js";
import { performAction } from "./access.js";
import { postInOrder } from "./command-queue.js";
import { askUser } from "./dialogs.js";

/** @import { Control } from "../api-types.js" */

const OUTCOME_MS = 3000;

/**
 * Returns a function that sends a command, after asking if it has `confirm`, and marks `button` with the outcome.
 * @param {Control} control
 * @param {HTMLElement} button
 * @returns {(value?: number) => Promise<void>}
 */
export function sender({ name, confirm }, button) {
  let timer = 0;
  return async (value) => {
    const words = value === undefined ? name : `${name} ${value}`;
    if (confirm && !(await askUser(`Send ${words}?`, "It goes to the device at once.", { send: "Send" }))) return;
    clearTimeout(timer);
    button.dataset.outcome = "sending";
    const answer = await performAction("api/commands", { name, value }, `Sent: ${words}`, postInOrder);
    button.dataset.outcome = answer ? "sent" : "failed";
    timer = setTimeout(() => delete button.dataset.outcome, OUTCOME_MS);
  };
}

/**
 * Returns the value that any viewer last sent, the readback channel, and that channel's value if it is good and live.
 * @param {Control} control
 */
export function commandStatus({ name }) {
  const { sent = null, reading = null } = state.commands?.find((command) => command.name === name) ?? {};
  return { sent, reading, actual: reading?.quality === "good" && isCurrent() ? reading.value : null };
}

/**
 * Creates the element that shows a command's readback value. It is marked if it is stale or differs from what was sent.
 * @param {Control} control
 */
export function readback(control) {
  const element = make("output", {
    className: "readback",
    ariaLive: "off",
    ariaLabel: `${control.name} on the device`,
  });
  function show() {
    if (control.readback === null) return;
    const { sent, reading, actual } = commandStatus(control);
    const { min = 0, max = 0, step = null } = control.value ?? {};
    const differs = sent !== null && actual !== null && Math.abs(actual - sent) > (step ?? (max - min) / 100) / 2;
    const flaw = !reading ? "no data" : isCurrent() ? statusText(reading) : "not live";
    setText(element, reading?.state ?? withUnit(reading?.value ?? null, reading ?? undefined));
    element.dataset.state = actual === null ? "old" : differs ? "differs" : "good";
    const remark = actual === null ? `: ${flaw}` : differs ? `, though ${number(sent)} was sent` : "";
    element.title = `The device’s own value (${control.readback})${remark}`;
  }
  return { element, show };
}
