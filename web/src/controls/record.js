// The Record button, which starts a named run and stops it, and dismissing the run's verdict.

import { find, onClick, setText, showText } from "../dom.js";
import { plural } from "../format.js";
import { state, watch } from "../state.js";
import { performAction } from "./access.js";
import { toast } from "./dialogs.js";

/** @import { RecordingResponse } from "../api-types.js" */
/** @import { Link } from "../link.js" */

/** @param {string | null} name The run to stop. The daemon refuses if a different run has begun in the meantime. */
async function stop(name) {
  /** @type {RecordingResponse | null} */
  const run = await performAction("api/recording", { active: false, name });
  if (!run) return;
  if (name === null && run.files) toast(`Recorded ${plural(run.written, "sample")} to ${run.files}`, "note");
  else if (run.verdict === null) toast("Stopped. The verdict will be under Runs.", "note");
  else if (run.verdict === "unjudged") toast(`Saved ${name}. There was no limit to judge it by.`, "note");
  // The verdict screen may not be in view, and a screen reader cannot read it.
  else toast(`${run.verdict.toUpperCase()}: ${name}. ${run.reason}`, run.verdict === "pass" ? "done" : "failed");
}

/** @param {Link} link */
function mountVerdict(link) {
  const isShown = () => state.status?.showing === "verdict" && state.plot === null;
  // A viewer without control dismisses the verdict on their own screen only.
  const dismiss = () =>
    state.bench?.can_control ? performAction("api/runs/dismiss", {}) : link.send({ type: "turn", by: 0 });
  watch(["status", "plot"], () => {
    find("#dismiss").hidden = !isShown();
    find("#screen").classList.toggle("verdict", isShown());
  });
  onClick("#dismiss", dismiss);
  onClick("#screen", () => isShown() && dismiss());
  document.addEventListener("keydown", (event) => {
    const isElsewhere = event.target instanceof Element && event.target.closest("input, dialog, #menu[open]");
    if (event.key === "Escape" && isShown() && !isElsewhere) void dismiss();
  });
}

/** @param {Link} link */
export function mountRecord(link) {
  const [button, dialog] = [find("#record"), find("#run", HTMLDialogElement)];
  const input = find("#run input", HTMLInputElement);

  onClick("#record", () => {
    const recording = state.bench?.recording;
    if (recording?.active) return stop(recording.name);
    // Clear the name, so that the next unit is not recorded under the previous one's.
    input.value = "";
    // The dialog would give the focus back, and a scanner's second Enter would then stop the run.
    button.blur();
    dialog.showModal();
  });
  onClick("#run-cancel", () => dialog.close());
  dialog.addEventListener("submit", () => performAction("api/recording", { active: true, name: input.value }));

  watch(["bench"], () => {
    const recording = state.bench?.recording;
    button.hidden = !recording || !(recording.active || state.bench?.can_control);
    button.ariaPressed = String(Boolean(recording?.active));
    button.dataset.control = recording?.name ?? "";
    setText(button, recording?.active ? (recording.error ? "Not writing" : "Recording") : "Record");
    button.title = recording?.active ? (recording.error ?? "Stop the run, and judge it") : "Record every sample";
    showText(find("#run-name"), recording?.name);
  });
  mountVerdict(link);
}
