// The Runs tab. It shows the overview of all runs, or the page of the runs that the URL names.

import { find } from "../dom.js";
import { isOutdated, openPanel, state, watch } from "../state.js";
import { mountOverview } from "./overview.js";
import { mountRunPage } from "./page.js";

export function mountRuns() {
  mountOverview();
  mountRunPage();
  watch(["bench", "runsPage", "screenOnly"], () => {
    const isOpen = openPanel() === "runs";
    const isLocked = state.bench?.can_control === false;
    find("#tab-runs").hidden = state.runsPage === null && !(state.bench?.recording && state.bench.can_control);
    document.body.classList.toggle("on-runs", isOpen);
    find("#runs").hidden = !isOpen;
    find("#runs-locked").hidden = !isLocked;
    find("#runs-overview").hidden = isLocked || Boolean(state.runsPage);
    find("#run-page").hidden = isLocked || !state.runsPage;
  });
  watch(["link", "outdated"], () => find("#runs").classList.toggle("outdated", isOutdated()));
}
