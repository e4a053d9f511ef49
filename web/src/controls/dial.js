// A slider and a number box for a command that takes a value. Only letting go, Enter and the button send.

import { make } from "../dom.js";
import { parseNumber } from "../format.js";
import { controlButton } from "./access.js";
import { toast } from "./dialogs.js";
import { readback, sender, standingOf } from "./send.js";

/** @import { Control, ValueRange } from "../types.js" */

/** @param {number} value Loses the dust of binary fractions. */
const tidy = (value) => Number(value.toPrecision(12));

/**
 * @param {Control} control
 * @param {ValueRange} range
 */
export function dial(control, { min, max, step }) {
  const { name } = control;
  const stride = step ?? 10 ** Math.floor(Math.log10(max - min) - 2);
  const button = controlButton("Set", () => {});
  const { disabled } = button;
  const limits = { min: String(min), max: String(max), step: String(stride) };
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

  // While the user has a hand on it, and until the daemon has answered, nothing else may move it.
  let [isHeld, isTyped, sendings] = [false, false, 0];
  let lastSending = Promise.resolve();

  /** @param {number | null} value */
  function place(value) {
    slider.valueAsNumber = value ?? min;
    slider.classList.toggle("unset", value === null);
    box.ariaValueNow = value === null ? null : String(value);
  }

  function show() {
    device.show();
    box.classList.toggle("changed", isTyped);
    if (isHeld || isTyped || sendings > 0) return;
    const { sent, actual } = standingOf(control);
    const value = sent ?? (actual === null ? null : Number(actual.toPrecision(6)));
    place(value);
    // Somebody who has clicked into the box is about to type over what is there.
    if (document.activeElement !== box || box.value === "") box.value = String(value ?? "");
  }

  /** @param {number} value */
  async function send(value) {
    [isHeld, isTyped] = [false, false];
    place(value);
    sendings++;
    // One after another, so that the last value is the one that the device keeps.
    await (lastSending = lastSending.then(() => transmit(value)));
    if (--sendings === 0 && !isTyped && !isHeld) box.value = "";
    show();
  }

  function typed() {
    const value = parseNumber(box.value.trim() || "An empty box");
    if (value < min || value > max) throw new RangeError(`${name} takes a value from ${min} to ${max}`);
    return value;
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
    box.value = String(tidy(slider.valueAsNumber));
  });
  slider.addEventListener("change", () => send(tidy(slider.valueAsNumber)));
  // A drag that ends where it began, or that the gesture rule refuses, has no `change`.
  for (const type of ["pointerup", "touchend", "touchcancel", "keyup", "blur"]) {
    slider.addEventListener(type, () => setTimeout(() => ((isHeld = false), show())));
  }

  box.addEventListener("input", () => ((isTyped = true), show()));
  box.addEventListener("blur", show);
  box.addEventListener("keydown", (event) => {
    const steps = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (steps) {
      event.preventDefault();
      withTyped((value) => (box.value = String(Math.min(max, Math.max(min, tidy(value + steps * stride))))));
      isTyped = true;
    } else if (event.key === "Escape") {
      [isTyped, box.value] = [false, ""];
    }
    if (steps || event.key === "Escape") show();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    withTyped(send);
  });
  return { element, show };
}
