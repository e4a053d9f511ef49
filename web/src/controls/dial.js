// A slider and a number box for a command that takes a value. The value is sent when the slider is released, on Enter,
// or with the Set button.

import { make } from "../dom.js";
import { parseNumber } from "../format.js";
import { controlButton } from "./access.js";
import { toast } from "./dialogs.js";
import { readback, sender, commandStatus } from "./send.js";

/** @import { Control } from "../api-types.js" */

/**
 * Rounds away floating-point error, such as the last digit of 0.30000000000000004.
 * @param {number} value
 */
const roundOff = (value) => Number(value.toPrecision(12));

/**
 * @param {Control} control
 * @param {NonNullable<Control["value"]>} range
 */
export function dial(control, { min, max, step }) {
  const { name } = control;
  const stepSize = step ?? 10 ** Math.floor(Math.log10(max - min) - 2);
  const button = controlButton("Set", () => {});
  const { disabled } = button;
  const limits = { min: String(min), max: String(max), step: String(stepSize) };
  const [slider, box] = [document.createElement("input"), document.createElement("input")];
  Object.assign(slider, { type: "range", ...limits, disabled, ariaLabel: `${name} slider` });
  // A box of type `number` would take 1,5 for 15.
  Object.assign(box, { role: "spinbutton", disabled, ariaLabel: name, enterKeyHint: "send", placeholder: "–" });
  Object.assign(box, { ariaValueMin: limits.min, ariaValueMax: limits.max, title: `${min} to ${max}` });
  if (min >= 0) box.inputMode = "decimal";
  slider.dataset.control = box.dataset.control = "";
  box.autocomplete = slider.autocomplete = "off";
  button.ariaLabel = `Set ${name}`;
  const device = readback(control);
  const label = make("span", { title: name }, name);
  const element = make("form", {}, label, slider, box, button, device.element);
  const transmit = sender(control, button);

  // Updates from the daemon are ignored while the user drags or types, and until the daemon has answered what was sent.
  let [isHeld, isTyped, pendingSends] = [false, false, 0];

  /** @param {number | null} value */
  function place(value) {
    slider.valueAsNumber = value ?? min;
    slider.classList.toggle("unset", value === null);
    box.ariaValueNow = value === null ? null : String(value);
  }

  function show() {
    device.show();
    box.classList.toggle("changed", isTyped);
    if (isHeld || isTyped || pendingSends > 0) return;
    const { sent, actual } = commandStatus(control);
    const value = sent ?? (actual === null ? null : Number(actual.toPrecision(6)));
    place(value);
    // Leave a focused box alone, because the user is about to type in it.
    if (document.activeElement !== box || box.value === "") box.value = String(value ?? "");
  }

  /** @param {number} value */
  async function send(value) {
    [isHeld, isTyped] = [false, false];
    place(value);
    pendingSends++;
    await transmit(value);
    if (--pendingSends === 0 && !isTyped && !isHeld) box.value = "";
    show();
  }

  function typed() {
    const value = parseNumber(box.value.trim() || "An empty box");
    if (value < min || value > max) throw new RangeError(`${name} takes a value from ${min} to ${max}`);
    return value;
  }

  /**
   * Returns how many steps `value` is above the minimum, without floating-point error.
   * @param {number} value
   */
  function stepsTo(value) {
    const steps = (value - min) / stepSize;
    const error = 1e-12 * (Math.max(Math.abs(min), Math.abs(value)) / stepSize + 1);
    return Math.abs(steps - Math.round(steps)) < error ? Math.round(steps) : steps;
  }

  /**
   * Returns the value of a step, or the end of the range.
   * @param {number} steps
   */
  function valueAt(steps) {
    // Rounding at the size of the range also turns what should be zero into zero.
    const digits = 12 - Math.ceil(Math.log10(Math.max(Math.abs(min), Math.abs(max))));
    const value = Number((min + steps * stepSize).toFixed(Math.min(100, Math.max(0, digits))));
    return Math.min(max, Math.max(min, value));
  }

  /**
   * Refuses a value between two steps, since rounding it would send what nobody typed.
   * @param {number} value
   */
  function sendTyped(value) {
    const steps = stepsTo(value);
    if (step === null || Number.isInteger(steps) || value === max) return send(value);
    const [below, above] = [Math.floor(steps), Math.ceil(steps)].map(valueAt);
    throw new RangeError(`${name} goes in steps of ${step}, so type ${below} or ${above}`);
  }

  /** @param {(value: number) => unknown} action */
  function withTyped(action) {
    try {
      action(typed());
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      toast(`Not sent: ${error.message}.`, "failed");
    }
  }

  slider.addEventListener("pointerdown", () => (isHeld = true));
  slider.addEventListener("input", () => {
    [isHeld, isTyped] = [true, false];
    slider.classList.remove("unset");
    box.value = String(roundOff(slider.valueAsNumber));
  });
  slider.addEventListener("change", () => send(roundOff(slider.valueAsNumber)));
  // No `change` event follows a drag that ends where it began, or one that a guard refuses.
  for (const type of ["pointerup", "cancel", "touchend", "touchcancel", "keyup", "blur"]) {
    slider.addEventListener(type, () => setTimeout(() => ((isHeld = false), show())));
  }

  box.addEventListener("input", () => ((isTyped = true), show()));
  box.addEventListener("blur", show);
  box.addEventListener("keydown", (event) => {
    const steps = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (steps) {
      event.preventDefault();
      const toStep = steps > 0 ? Math.floor : Math.ceil;
      withTyped((value) => (box.value = String(valueAt(toStep(stepsTo(value)) + steps))));
      isTyped = true;
    } else if (event.key === "Escape") {
      [isTyped, box.value] = [false, ""];
    }
    if (steps || event.key === "Escape") show();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    withTyped(sendTyped);
  });
  return { element, show };
}
