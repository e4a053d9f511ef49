// The side panel. It shows the section that belongs to the current view.

import { find, showText } from "../dom.js";
import { isOutdated, openPanel, PANEL_KEYS, state, watch } from "../state.js";
import { mountAlarms } from "./alarms.js";
import { mountChannel } from "./channel.js";
import { mountEdit } from "./edit.js";
import { mountSources } from "./sources.js";
import { mountValues } from "./values.js";
import { mountWelcome } from "./welcome.js";

/** @param {() => void} back Returns to the gauges. */
export function mountPanels(back) {
  const panel = find("#panel");
  watch(PANEL_KEYS, () => {
    panel.hidden = openPanel() === null || openPanel() === "runs";
    for (const section of panel.querySelectorAll("section")) section.hidden = section.id !== openPanel();
  });
  watch(["link", "outdated"], () => panel.classList.toggle("outdated", isOutdated()));
  watch(["bench"], () => {
    const error = state.bench?.error;
    showText(find("#bench-error"), error && `The bench file was not loaded, and the last good one applies: ${error}`);
  });
  mountValues();
  mountWelcome();
  mountAlarms();
  mountSources();
  mountChannel(back);
  mountEdit();
}
