// The header's buttons and its menu.

import { find, onClick } from "../dom.js";
import { state, update, watch } from "../state.js";
import { performAction } from "./access.js";
import { loadPreference, savePreference } from "./preferences.js";

/** @import { Link } from "../link.js" */
/** @import { Display } from "../screen/display.js" */

const ROTATE = "10s";

/**
 * @param {string} selector
 * @param {unknown} on
 */
function setPressed(selector, on) {
  find(selector).setAttribute("aria-pressed", String(Boolean(on)));
}

function mountMenu() {
  const menu = find("#menu", HTMLDetailsElement);
  const summary = find("#menu summary");
  function close() {
    if (menu.open && menu.contains(document.activeElement)) summary.focus();
    menu.open = false;
  }
  document.addEventListener("click", (event) => summary.contains(/** @type {Node} */ (event.target)) || close());
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !menu.open) return;
    event.preventDefault();
    close();
  });
}

/**
 * @param {Link} link
 * @param {Display} display
 * @param {() => void} togglePause
 */
export function mountToolbar(link, display, togglePause) {
  mountMenu();
  update({ panel: loadPreference("panel", true) });

  onClick("#freeze", () =>
    state.status?.game?.playing ? togglePause() : update({ frozen: state.frozen ? null : new Date() }),
  );
  onClick("#save-picture", () => display.save());
  onClick("#reset-all", () => performAction("api/channels/reset", {}, "All peaks were reset."));
  onClick("#show-keys", () => find("#keys", HTMLDialogElement).showModal());
  onClick("#show-panel", () => {
    update({ panel: !state.panel });
    savePreference("panel", state.panel);
  });
  onClick("#rotate", () => {
    update({ rotate: state.rotate ? null : ROTATE });
    link.connect();
  });

  watch(["frozen", "status"], () => {
    const game = state.status?.game;
    const label = game?.playing ? "Pause the game" : "Freeze the picture";
    Object.assign(find("#freeze"), { ariaLabel: label, title: `${label} (P)` });
    setPressed("#freeze", state.frozen || game?.paused);
  });
  // The header wraps to two rows on a narrow phone, and the style sheet needs its height to size the screen.
  const header = find("header");
  new ResizeObserver(() => document.body.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);

  watch(["rotate", "panel", "bench"], () => {
    setPressed("#rotate", state.rotate);
    setPressed("#show-panel", state.panel);
    find("#save-bench").hidden = state.bench?.file !== false || !state.bench.can_control;
    if (state.bench) document.documentElement.dataset.theme = state.bench.theme;
  });
}
