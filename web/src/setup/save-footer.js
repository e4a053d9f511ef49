// The footer under each panel that edits the set-up. It says where changes are saved, and offers Undo and Start afresh.

import { performAction, controlButton } from "../controls/access.js";
import { askUser } from "../controls/dialogs.js";
import { make, setText } from "../dom.js";
import { state, watch } from "../state.js";

/** @param {string} [label] By default, the label describes the change that would be undone. */
export function undoButton(label) {
  const button = controlButton(label ?? "", () => {
    const last = state.bench?.setup?.undo;
    return last && performAction("api/setup/undo", { change: last.change }, `Undid ${last.words}.`);
  });
  watch(["bench"], () => {
    const last = state.bench?.setup?.undo;
    button.hidden = !last;
    button.title = `Undo ${last?.words}`;
    button.dataset.control = String(last?.change);
    setText(button, label ?? button.title);
  });
  return button;
}

async function startAfresh() {
  const text =
    "This removes every source, command, page, limit and calibration that was set up here. The history and the recordings stay.\n\nIt can be undone until Blockgauge stops.";
  if (await askUser("Start afresh?", text, { yes: "Start afresh" }))
    await performAction("api/setup/afresh", {}, "Started afresh.");
}

/** @param {HTMLElement} parent */
export function mountSaveFooter(parent) {
  const path = make("code");
  const kept = make("p", {}, "Changes are kept in ", path);
  const link = make("a", { href: "bench.toml", download: "bench.toml" }, "Download this set-up");
  const unkept = make("p", {}, "Changes last until Blockgauge stops. ", link, " to keep them.");
  const folder = make("code");
  const recordings = make("p", {}, "Record writes to ", folder);
  const afresh = controlButton("Start afresh…", startAfresh);
  const element = make(
    "div",
    { className: "kept detail" },
    kept,
    unkept,
    recordings,
    make("div", { className: "buttons" }, afresh, undoButton()),
  );
  parent.append(element);
  watch(["bench"], () => {
    const setup = state.bench?.setup;
    element.hidden = !setup;
    kept.hidden = !setup?.path;
    unkept.hidden = !kept.hidden;
    afresh.hidden = !setup?.own;
    recordings.hidden = !setup?.recordings || parent.id !== "sources";
    setText(folder, setup?.recordings ?? "");
    setText(path, setup?.path ?? "");
  });
}
