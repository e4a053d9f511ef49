// Mounts everything for running and editing tests. A bench without a test shows none of it but "Add a test".

import { request } from "../api.js";
import { toast } from "../controls/dialogs.js";
import { find, icon, keyedList, make, showText } from "../dom.js";
import { openPanel, state, watch } from "../state.js";
import { mountAbort } from "./abort.js";
import { openTest } from "./form.js";
import { mountProgress } from "./progress.js";
import { mountQuestion } from "./question.js";
import { isTesting } from "./shared.js";
import { mountStart } from "./start.js";

/** @import { SetupTables } from "../api-types.js" */
/** @import { Keys } from "../setup/fields.js" */

/** @param {string} name */
async function editTest(name) {
  /** @type {SetupTables | null} */
  const setup = await request("api/setup")
    .then((response) => response.json())
    .catch(() => null);
  const keys = setup?.tests.find((keys) => String(keys.name).trim() === name);
  if (keys) openTest(keys);
  else toast("Failed: the test could not be loaded.", "failed");
}

/** @param {Keys} keys */
function setupRow(keys) {
  const onclick = () => openTest(keys);
  const changer = make("button", { className: "quiet", ariaLabel: `Change ${keys.name}`, onclick }, "Change…");
  return { element: make("li", {}, make("span", {}, keys.name), changer) };
}

/** Lists the tests under the commands in the Sources panel. */
function mountSetupList() {
  const adder = make("button", { className: "quiet add", onclick: () => openTest() }, "Add a test");
  const list = make("ul", { id: "test-list" });
  find("#command-setup").append(make("div", { className: "heading" }, make("h2", {}, "Tests"), adder), list);
  const show = keyedList(list, JSON.stringify, setupRow);
  watch(["setup"], () => show(state.setup?.tests ?? []));
}

function mountPanel() {
  const [title, picker] = [make("h2"), make("select", { ariaLabel: "Test" })];
  const label = "Change this test";
  const editor = make("button", { className: "icon", ariaLabel: label, title: label }, icon("pencil"));
  const unsent = make("p", { className: "problem", role: "alert" });
  const slot = make("div", { id: "test-slot" });
  const panel = make("div", { id: "test", role: "region", ariaLabel: "Test" });
  panel.append(make("div", { className: "heading" }, title, picker, editor), unsent);
  find("#values").before(panel);

  const chosen = () => state.tests?.tests.find(({ name }) => name === picker.value);
  const showStart = mountStart(panel, chosen);
  panel.append(slot);
  const showProgress = mountProgress(panel);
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
    panel.hidden = !hasTests || openPanel() !== "values";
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
  watch(["tests", "bench", "status", "view", "plot", "onRuns", "panel", "screenOnly", "arranging"], show);
}

export function mountTesting() {
  mountAbort();
  mountPanel();
  mountSetupList();
}
