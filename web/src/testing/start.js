// The form that starts a test, made for a barcode scanner, which types a name and presses Enter.
//
// Once a test has been started with Enter, the page is a station: whatever is typed goes to the unit's field and is no
// shortcut, so the next unit needs no mouse. Esc ends that.

import { controlButton, performAction } from "../controls/access.js";
import { toast } from "../controls/dialogs.js";
import { loadPreference, savePreference } from "../controls/preferences.js";
import { intercept, isTyping, keyedList, make } from "../dom.js";
import { isTesting, state, watch } from "../state.js";

/** @type {Partial<HTMLInputElement>} */
const PLAIN = { autocapitalize: "off", spellcheck: false, enterKeyHint: "go" };

/**
 * Creates the input of one field. It follows the value that the daemon remembers, unless it has been edited here.
 * @param {string} name
 */
function fieldInput(name) {
  const input = make("input", { ...PLAIN, required: true });
  input.dataset.field = name;
  input.oninput = () => (input.dataset.edited = "");
  function show() {
    const remembered = Object.entries(state.tests?.fields ?? {}).find(([field]) => field === name)?.[1] ?? "";
    if (!("edited" in input.dataset) && input.value !== remembered) input.value = remembered;
  }
  return { element: make("label", {}, name, input), show };
}

/**
 * Sends what is typed on the page to `unit`, for as long as the page is a station.
 * @param {HTMLInputElement} unit
 * @returns {() => void} Makes the page a station.
 */
function catchScans(unit) {
  let isStation = loadPreference("station", false);
  const isAsking = () => Boolean(state.tests?.running?.question);
  const isWanted = () => isStation && unit.checkVisibility() && !state.status?.game;
  /** @param {boolean} on */
  function setStation(on) {
    isStation = on;
    savePreference("station", on);
  }
  intercept("keydown", (event) => {
    if (event.key === "Escape" && event.target === unit) {
      setStation(false);
      unit.blur();
    }
    if (!isWanted() || isTyping(event) || event.key?.length !== 1 || event.key === " ") return;
    event.stopPropagation();
    if (isAsking()) return;
    // The browser puts the character into the field that has the focus after this event.
    unit.focus();
    unit.select();
  });
  let before = "";
  watch(["tests"], () => {
    const phase = isAsking() ? "asking" : isTesting() ? "testing" : "idle";
    if (phase === before) return;
    before = phase;
    // Y and N must reach the question.
    if (isAsking() && document.activeElement === unit) {
      unit.value = "";
      unit.blur();
    } else if (!isAsking() && isWanted() && document.activeElement === document.body) {
      unit.focus({ preventScroll: true });
    }
  });
  return () => setStation(true);
}

/**
 * @param {HTMLElement} parent
 * @param {() => { name: string, fields: string[] } | undefined} chosen Returns the test to start.
 * @returns {() => void} Shows the fields of the chosen test.
 */
export function mountStart(parent, chosen) {
  const fields = make("div", { className: "test-fields" });
  const unit = make("input", { ...PLAIN, ariaLabel: "Name of the unit", placeholder: "Type or scan a name" });
  const starter = controlButton("Start test", () => {});
  starter.className = "primary";
  const form = make("form", { autocomplete: "off" }, fields, make("div", { className: "test-unit" }, unit, starter));
  parent.append(form);
  const becomeStation = catchScans(unit);
  const inputs = () => [...fields.querySelectorAll("input")];
  let isStarting = false;

  async function start() {
    const [test, name] = [chosen(), unit.value.trim()];
    if (!test || isStarting) return;
    // The field is cleared however this ends, or the next scan would be added to it.
    unit.value = "";
    if (isTesting()) return toast("Nothing was started: a test is running.", "failed");
    isStarting = true;
    const values = inputs().map((input) => [input.dataset.field, input.value.trim()]);
    const request = { test: test.name, fields: Object.fromEntries(values), ...(name && { name }) };
    const started = await performAction("api/tests/start", request);
    isStarting = false;
    if (started) for (const input of inputs()) delete input.dataset.edited;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void start();
  });
  // Enter goes to the first input that is empty, so a scanner's second Enter starts no test without a name.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    const empty = [...inputs(), unit].find((input) => !input.value.trim());
    if (empty && empty !== unit && event.target === unit) empty.reportValidity();
    if (empty) return empty.focus();
    unit.focus();
    becomeStation();
    void start();
  });

  const showFields = keyedList(fields, (/** @type {string} */ name) => name, fieldInput);
  return () => {
    form.hidden = !state.bench?.can_control;
    starter.hidden = isTesting();
    fields.inert = isTesting();
    showFields(chosen()?.fields ?? []);
  };
}
