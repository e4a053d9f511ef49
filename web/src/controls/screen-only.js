// Screen-only mode, in which the picture fills the page. A kiosk is always in it, and the full-screen button toggles
// it.

import { isKiosk } from "../address.js";
import { find, onClick } from "../dom.js";
import { state, update, watch } from "../state.js";
import { keepAwake } from "./wake-lock.js";

/** How long the pointer and the controls stay after the last movement. */
const AWAKE_MS = 3000;

/** @param {boolean} full */
function setFull(full) {
  find("#leave-full-screen").hidden = !full;
  update({ screenOnly: full || isKiosk });
  find("#screen").focus({ preventScroll: true });
}

function toggleFull() {
  const full = find("#leave-full-screen").hidden === true;
  setFull(full);
  // Where the Fullscreen API is unavailable, as on an iPhone or in an iframe, the screen still fills the page.
  if (full && document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => {});
  else if (!full && document.fullscreenElement) void document.exitFullscreen();
}

function isPlaying() {
  const game = state.status?.game;
  return game?.playing && !game.paused && !game.over;
}

export function mountScreenOnly() {
  document.body.classList.toggle("kiosk", isKiosk);
  update({ screenOnly: isKiosk });
  watch(["screenOnly"], () => document.body.classList.toggle("screen-only", state.screenOnly));
  keepAwake();

  onClick("#full-screen", toggleFull);
  onClick("#leave-full-screen", toggleFull);
  document.addEventListener("fullscreenchange", () => setFull(Boolean(document.fullscreenElement)));

  watch(["status"], () => isPlaying() && document.body.classList.remove("awake"));

  let timer = 0;
  // The controls appear on `click` and not on `pointerdown`, so that a tap cannot hit a control that it has just
  // revealed.
  for (const type of ["mousemove", "click"]) {
    document.addEventListener(type, (event) => {
      if (type === "mousemove" && /** @type {MouseEvent} */ (event).movementX === 0) return;
      // During a game the bar would cover the score, and a tap that misses Fire is not meant to show it.
      const isOnPad = event.target instanceof Node && find("#pad").contains(event.target);
      if (isOnPad || (type === "click" && isPlaying())) return;
      document.body.classList.add("awake");
      clearTimeout(timer);
      timer = setTimeout(() => document.body.classList.remove("awake"), AWAKE_MS);
    });
  }
}
