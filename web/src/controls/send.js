// Sending a command, and showing what came of it.

import { make, setText } from "../dom.js";
import { condition, number, withUnit } from "../format.js";
import { isCurrent, state } from "../state.js";
import { act } from "./access.js";
import { ask } from "./dialogs.js";

/** @import { Control } from "../types.js" */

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
    if (confirm && !(await ask(`Send ${words}?`, "It goes to the device at once.", { send: "Send" }))) return;
    clearTimeout(timer);
    button.dataset.outcome = "sending";
    button.dataset.outcome = (await act("api/commands", { name, value }, `Sent: ${words}`)) ? "sent" : "failed";
    timer = setTimeout(() => delete button.dataset.outcome, OUTCOME_MS);
  };
}

/**
 * What was last sent by anybody, and what the device says.
 * @param {Control} control
 */
export function standingOf({ name }) {
  const { sent = null, reading = null } = state.commands?.find((command) => command.name === name) ?? {};
  return { sent, reading, actual: reading?.quality === "good" && isCurrent() ? reading.value : null };
}

/**
 * The device's own value. One that is old, or is not what was sent, looks so.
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
    const { sent, reading, actual } = standingOf(control);
    const { min = 0, max = 0, step = null } = control.value ?? {};
    const differs = sent !== null && actual !== null && Math.abs(actual - sent) > (step ?? (max - min) / 100) / 2;
    const flaw = !reading ? "no data" : isCurrent() ? condition(reading) : "not live";
    setText(element, reading?.state ?? withUnit(reading?.value ?? null, reading ?? undefined));
    element.dataset.state = actual === null ? "old" : differs ? "differs" : "good";
    const remark = actual === null ? `: ${flaw}` : differs ? `, though ${number(sent)} was sent` : "";
    element.title = `The device’s own value (${control.readback})${remark}`;
  }
  return { element, show };
}
