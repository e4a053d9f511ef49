// The notices over the picture that say when it is not live: link lost, late, frozen or a replay.

import { find, onClick, setText, showText } from "../dom.js";
import { formatAge, formatDateTime } from "../format.js";
import { state, update, watch } from "../state.js";

/** @import { Link } from "../link.js" */
/** @import { ConnectionProblem } from "../state.js" */

/** @type {ConnectionProblem} */
const LOST = { title: "Link lost", text: "Reconnecting…" };

/** @param {Link} link */
export function mountMarks(link) {
  function showAges() {
    showText(find("#mark-late"), state.link === "late" && `Late: ${formatAge(link.behind())} behind`);
    const receivedAt = state.link === "lost" && link.receivedAt;
    showText(
      find("#notice-age"),
      receivedAt && `Last heard at ${formatDateTime(receivedAt)}, ${formatAge(Date.now() - +receivedAt)} ago`,
    );
  }

  /** The last requested view that the daemon really had, as opposed to one that it was waiting for. */
  let existed = "";
  /**
   * Reports a view that has never existed, since its URL may be misspelt. A kiosk just waits, as nobody is there to fix
   * it.
   * @returns {ConnectionProblem | null}
   */
  function misspelling() {
    const { status, view, screenOnly } = state;
    if (status && status.showing !== "waiting") existed = status.view;
    if (screenOnly || status?.view !== view || view === existed) return null;
    return { title: "No such view", text: `Waiting for ${view}, in case it comes.`, fix: "home" };
  }

  watch(["link", "problem", "frozen", "bench", "status", "view", "screenOnly"], () => {
    const problem = state.link === "lost" ? (state.problem ?? LOST) : misspelling();
    document.body.dataset.link = state.link;
    document.body.classList.toggle("frozen", Boolean(state.frozen));
    find("#notice").hidden = !problem;
    setText(find("#notice-title"), problem?.title ?? "");
    setText(find("#notice-text"), problem?.text ?? "");
    find("#notice-home").hidden = problem?.fix !== "home";
    find("#notice-token").hidden = problem?.fix !== "token";
    showText(find("#mark-frozen"), state.frozen && `Frozen at ${formatDateTime(state.frozen)}`);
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
