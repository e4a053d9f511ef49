// Mounts everything for running tests. A bench without a test shows none of it.

import { getJson } from "../api.js";
import { toast } from "../controls/dialogs.js";
import { find, icon, keyedList, make, showText } from "../dom.js";
import { isTesting, openPanel, PANEL_KEYS, state, watch } from "../state.js";
import { mountAbort } from "./abort.js";
import { openTest } from "./form.js";
import { mountProgress } from "./progress.js";
import { mountQuestion } from "./question.js";
import { mountStart } from "./start.js";

/** @import { SetupTables } from "../api-types.js" */

/** It is the query of styles/layout.css. */
const isPanelBelow = matchMedia("(max-width: 62rem), (orientation: portrait)");

/** @param {string} name */
async function editTest(name) {
  /** @type {SetupTables | null} */
  const setup = await getJson("api/setup").catch(() => null);
  const keys = setup?.tests.find((keys) => String(keys.name).trim() === name);
  if (keys) openTest(keys);
  else toast("Failed: the test could not be loaded.", "failed");
}

function mountPanel() {
  const [title, picker] = [make("h2"), make("select", { ariaLabel: "Test" })];
  const label = "Change this test";
  const editor = make("button", { className: "icon", ariaLabel: label, title: label }, icon("pencil"));
  const unsent = make("p", { className: "problem", role: "alert" });
  const slot = make("div", { id: "test-slot" });
  const panel = make("div", { id: "test", role: "region", ariaLabel: "Test" });
  const head = make("div", { id: "test-start" }, make("div", { className: "heading" }, title, picker, editor), unsent);
  find("#values").before(panel);
  // Where the side panel goes below the screen, the sliders would push the form out of sight.
  const placeHead = () => (isPanelBelow.matches ? find("#dials") : panel).before(head);
  isPanelBelow.addEventListener("change", placeHead);
  placeHead();

  const chosen = () => state.tests?.tests.find(({ name }) => name === picker.value);
  const showStart = mountStart(head, chosen);
  panel.append(slot);
  const showProgress = mountProgress(panel, show);
  const showOptions = keyedList(picker, String, (/** @type {string} */ name) => ({
    element: make("option", { value: name }, name),
  }));
  editor.onclick = () => editTest(picker.value);
  mountQuestion(slot);

  let followedId = "";
  function show() {
    const { tests = [], running = null, last = null, finally_pending = false } = state.tests ?? {};
    const latest = running ?? last;
    const hasTests = isTesting() || tests.length > 0;
    document.body.classList.toggle("has-tests", hasTests);
    head.hidden = panel.hidden = !hasTests || openPanel() !== "values";
    // A running test may have been removed from the bench file.
    const names = [...new Set([...tests.map(({ name }) => name), ...(running ? [running.test] : [])])];
    showOptions(names);
    if (latest && latest.id !== followedId && names.includes(latest.test)) picker.value = latest.test;
    followedId = latest?.id ?? "";
    picker.hidden = names.length < 2;
    picker.disabled = running !== null;
    showText(title, picker.hidden && picker.value);
    editor.hidden = !state.bench?.setup?.open || !chosen();
    showText(
      unsent,
      finally_pending && !running && "The last test’s closing commands have not gone yet. They are being retried.",
    );
    showStart();
    showProgress(latest?.test === picker.value ? latest : null, chosen()?.steps ?? []);
  }
  picker.onchange = show;
  watch([...PANEL_KEYS, "tests", "bench"], show);
}

export function mountTesting() {
  mountAbort();
  mountPanel();
}
