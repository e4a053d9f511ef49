// Shows the alarm state outside the picture: in the document's title, on the Alarms tab and on the Acknowledge button.

import { find, onClick, setText, showText } from "../dom.js";
import { plural } from "../format.js";
import { state, watch } from "../state.js";
import { performAction } from "./access.js";

/** @import { Display } from "../screen/display.js" */
/** @import { Status } from "../api-types.js" */

/**
 * Returns the worst level among the unacknowledged alarms.
 * @param {Status["alarms"]} alarms
 */
export function unacknowledgedLevel({ unacknowledged, unacknowledged_warnings }) {
  return unacknowledged > unacknowledged_warnings ? "alarm" : "warning";
}

function alarmSummary() {
  if (!state.status) return null;
  const { count, unacknowledged, warnings, unacknowledged_warnings } = state.status.alarms;
  const levels = [
    { level: "alarm", all: count - warnings, fresh: unacknowledged - unacknowledged_warnings },
    { level: "warning", all: warnings, fresh: unacknowledged_warnings },
  ];
  const fresh = levels.flatMap(({ level, fresh }) => (fresh > 0 ? `${level.toUpperCase()} (${fresh})` : []));
  const known = levels.flatMap(({ level, all, fresh }) => (all > 0 && fresh === 0 ? plural(all, level) : []));
  const words = [fresh.length > 0 && `⚠ ${fresh.join(", ")}`, known.length > 0 && `${known.join(", ")}, acknowledged`];
  return words.filter(Boolean).join(" · ");
}

/** @param {Display} display */
export function mountAlarmState(display) {
  watch(["status", "link", "bench", "frozen"], () => {
    const title = state.status?.title || "Blockgauge";
    const link = state.link === "lost" ? "Link lost" : state.link === "late" && "Late";
    const words = [link, alarmSummary(), state.frozen && "Frozen", state.bench?.replay && "Replay", title];
    document.title = words.filter(Boolean).join(" · ");
    setText(find("#title"), title);
  });

  watch(["status"], () => {
    const alarms = state.status?.alarms;
    document.body.dataset.level = alarms?.level ?? "";
    showText(find("#alarm-count"), alarms?.count ? String(alarms.count) : null);
    find("#alarm-count").classList.toggle("new", Boolean(alarms?.unacknowledged));
    find("#acknowledge").hidden = !alarms?.unacknowledged;
    find("#acknowledge").className = `urgent placed ${alarms ? unacknowledgedLevel(alarms) : ""}`;
    setText(find("#announcement"), alarmSummary() ?? "");
  });

  onClick("#acknowledge", () => {
    const done = state.frozen ? "Acknowledged only what the frozen picture shows." : undefined;
    return performAction("api/alarms/ack", { up_to: state.frozen ? display.seen.newest : display.seen.noticed }, done);
  });
}
