// The header's buttons and its menu.

import { download, find, make, onClick } from "../dom.js";
import { fileName } from "../format.js";
import { state, update, watch } from "../state.js";
import { performAction } from "./access.js";
import { loadPreference, savePreference } from "./preferences.js";

/** @import { Link } from "../link.js" */

const ROTATE = "10s";
/** A saved picture is enlarged to at least this height. */
const SAVED_HEIGHT = 800;

/**
 * @param {string} selector
 * @param {unknown} on
 */
function setPressed(selector, on) {
  find(selector).setAttribute("aria-pressed", String(Boolean(on)));
}

/** @param {HTMLCanvasElement} canvas */
function savePicture(canvas) {
  const scale = Math.ceil(SAVED_HEIGHT / canvas.height);
  const large = make("canvas", { width: canvas.width * scale, height: canvas.height * scale });
  const context = /** @type {CanvasRenderingContext2D} */ (large.getContext("2d"));
  context.imageSmoothingEnabled = false;
  context.drawImage(canvas, 0, 0, large.width, large.height);
  const name = fileName("png", state.frozen ?? new Date());
  large.toBlob((png) => png && download(name, png));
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
 * @param {() => HTMLCanvasElement} picture Returns what is on show.
 * @param {() => void} togglePause
 */
export function mountToolbar(link, picture, togglePause) {
  mountMenu();
  update({ panel: loadPreference("panel", true) });

  onClick("#freeze", () =>
    state.status?.game?.playing ? togglePause() : update({ frozen: state.frozen ? null : new Date() }),
  );
  onClick("#save-picture", () => savePicture(picture()));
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

  watch(["rotate", "panel", "bench"], () => {
    setPressed("#rotate", state.rotate);
    setPressed("#show-panel", state.panel);
    find("#save-bench").hidden = state.bench?.file !== false || !state.bench.can_control;
    if (state.bench) document.documentElement.dataset.theme = state.bench.theme;
  });
}
