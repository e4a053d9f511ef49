// What is said over the picture when it is not the present: lost, late, frozen or a replay.

import { find, onClick, setText, showText } from "../dom.js";
import { age, moment } from "../format.js";
import { state, update, watch } from "../state.js";

/** @import { Link } from "../link.js" */
/** @import { Trouble } from "../state.js" */

/** @type {Trouble} */
const LOST = { title: "Link lost", text: "Reconnecting…" };

/** @param {Link} link */
export function mountMarks(link) {
  function showAges() {
    showText(find("#mark-late"), state.link === "late" && `Late: ${age(link.behind())} behind`);
    const heardAt = state.link === "lost" && link.heardAt;
    showText(find("#notice-age"), heardAt && `Last heard at ${moment(heardAt)}, ${age(Date.now() - +heardAt)} ago`);
  }

  /** The last view that was more than a wait for its name. */
  let existed = "";
  /**
   * An address that has never worked may be misspelt. A kiosk only waits, as nobody is there to mend it.
   * @returns {Trouble | null}
   */
  function misspelling() {
    const { status, view, alone } = state;
    if (status && status.showing !== "waiting") existed = status.view;
    if (alone || status?.view !== view || view === existed) return null;
    return { title: "No such view", text: `Waiting for ${view}, in case it comes.`, mend: "home" };
  }

  watch(["link", "trouble", "frozen", "bench", "status", "view", "alone"], () => {
    const trouble = state.link === "lost" ? (state.trouble ?? LOST) : misspelling();
    document.body.dataset.link = state.link;
    document.body.classList.toggle("frozen", Boolean(state.frozen));
    find("#notice").hidden = !trouble;
    setText(find("#notice-title"), trouble?.title ?? "");
    setText(find("#notice-text"), trouble?.text ?? "");
    find("#notice-home").hidden = trouble?.mend !== "home";
    find("#notice-token").hidden = trouble?.mend !== "token";
    showText(find("#mark-frozen"), state.frozen && `Frozen at ${moment(state.frozen)}`);
    const replay = state.bench?.replay;
    const stopped = replay && replay.position_ms >= replay.duration_ms ? "Replay, ended" : "Replay, paused";
    showText(find("#mark-replay"), replay && (replay.paused ? stopped : "Replay"));

    const live = state.frozen ? "Frozen" : replay ? "Replay" : "Live";
    const word = { connecting: "Connecting", live, late: "Late", lost: "Offline" }[state.link];
    setText(find("#link-state"), word);
    find("#link-state").dataset.state = word;
    showAges();
  });
  setInterval(showAges, 1000);
  onClick("#mark-frozen", () => update({ frozen: null }));
}
