// The form that starts a test, made for a barcode scanner, which types a name and presses Enter.
//
// Once a test has been started with Enter, the page is a station: whatever is typed goes to the unit's field and is no
// shortcut, so the next unit needs no mouse. Esc ends that.

import { post, RequestError } from "../api.js";
import { controlButton } from "../controls/access.js";
import { loadPreference, savePreference } from "../controls/preferences.js";
import { intercept, isTyping, keyedList, make, showText } from "../dom.js";
import { refresh } from "../polling.js";
import { isTesting, state, watch } from "../state.js";
import { dropStrayKeys } from "./stray-keys.js";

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
  // This comes after the listener above, so that it sees a key that has just moved the focus.
  dropStrayKeys(unit);
  let before = "";
  watch(["tests"], () => {
    const phase = isAsking() ? "asking" : isTesting() ? "testing" : "idle";
    if (phase === before) return;
    before = phase;
    // Y and N must reach the question, even after a click on the field.
    unit.readOnly = isAsking();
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
  const problem = make("p", { id: "test-refusal", className: "problem", role: "alert", hidden: true });
  parent.append(form, problem);
  const becomeStation = catchScans(unit);
  const inputs = () => [...fields.querySelectorAll("input")];
  let isStarting = false;
  /** Why this page's last attempt failed. The daemon does not keep every reason, and may not have been reached. */
  let failure = "";
  let lastAttempt = "";

  function showProblem() {
    const { running, last, refusal } = state.tests ?? {};
    const attempt = (running ?? last)?.id ?? refusal ?? lastAttempt;
    if (attempt !== lastAttempt) [lastAttempt, failure] = [attempt, ""];
    showText(problem, failure || (refusal && `Nothing was started: ${refusal}`));
  }

  async function start() {
    const [test, name] = [chosen(), unit.value.trim()];
    if (!test || isStarting) return;
    // The field is cleared however this ends, or the next scan would be added to it.
    unit.value = "";
    [isStarting, failure] = [true, ""];
    const values = inputs().map((input) => [input.dataset.field, input.value.trim()]);
    const request = { test: test.name, fields: Object.fromEntries(values), ...(name && { name }) };
    let started = false;
    try {
      await post("api/tests/start", request);
      started = true;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      failure = `${error.isUnanswered ? "The start was not confirmed" : "Nothing was started"}: ${error.message}`;
    } finally {
      isStarting = false;
    }
    showProblem();
    await refresh();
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
    showProblem();
  };
}
