// The Runs tab. It shows the overview of all runs, or the page of the runs that the URL names.

import { find, intercept, suppress } from "../dom.js";
import { isCurrent, state, watch } from "../state.js";
import { mountOverview } from "./overview.js";
import { mountRunPage } from "./page.js";

export function mountRuns() {
  mountOverview();
  mountRunPage();
  watch(["bench", "onRuns", "runsPage", "screenOnly"], () => {
    const [isOpen, isLocked] = [state.onRuns && !state.screenOnly, state.bench?.can_control === false];
    find("#tab-runs").hidden = !state.onRuns && !(state.bench?.recording && state.bench.can_control);
    document.body.classList.toggle("on-runs", isOpen);
    find("#runs").hidden = !isOpen;
    find("#runs-locked").hidden = !isLocked;
    find("#runs-overview").hidden = isLocked || state.runsPage !== "";
    find("#run-page").hidden = isLocked || state.runsPage === "";
  });
  watch(["link", "outdated"], () =>
    find("#runs").classList.toggle("outdated", !isCurrent() && state.link !== "connecting"),
  );
  // The shortcut for Acknowledge is disabled, because this tab does not show the alarms that it would acknowledge.
  intercept("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, select, dialog");
    if (state.onRuns && /^a$/i.test(event.key) && !isTyping && !event.ctrlKey && !event.metaKey) suppress(event);
  });
}
