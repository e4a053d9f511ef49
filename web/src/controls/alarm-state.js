// The state of the alarms outside the picture: in the tab's title, on the Alarms tab, and the Acknowledge button.

import { find, onClick, setText, showText } from "../dom.js";
import { plural } from "../format.js";
import { state, watch } from "../state.js";
import { act } from "./access.js";

/** @import { Display } from "../screen/display.js" */

function alarmWords() {
  const alarms = state.status?.alarms;
  if (!alarms?.level) return null;
  if (alarms.unacknowledged === 0) return `${plural(alarms.count, alarms.level)}, acknowledged`;
  return `⚠ ${alarms.level.toUpperCase()} (${alarms.unacknowledged})`;
}

/** @param {Display} display */
export function mountAlarmState(display) {
  watch(["status", "link", "bench", "frozen"], () => {
    const title = state.status?.title || "Blockgauge";
    const link = state.link === "lost" ? "Link lost" : state.link === "late" && "Late";
    const words = [link, alarmWords(), state.frozen && "Frozen", state.bench?.replay && "Replay", title];
    document.title = words.filter(Boolean).join(" · ");
    setText(find("#title"), title);
  });

  watch(["status"], () => {
    const alarms = state.status?.alarms;
    document.body.dataset.level = alarms?.level ?? "";
    showText(find("#alarm-count"), alarms?.count ? String(alarms.count) : null);
    find("#alarm-count").classList.toggle("new", Boolean(alarms?.unacknowledged));
    find("#acknowledge").hidden = !alarms?.unacknowledged;
    setText(find("#announcement"), alarmWords() ?? "");
  });

  onClick("#acknowledge", () => {
    const done = state.frozen ? "Acknowledged only what the frozen picture shows." : undefined;
    return act("api/alarms/ack", { up_to: display.lastEvent }, done);
  });
}
