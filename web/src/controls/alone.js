// The screen alone: as a kiosk, or in full screen.

import { isKiosk } from "../address.js";
import { find, onClick } from "../dom.js";
import { state, update, watch } from "../state.js";
import { keepAwake } from "./wake-lock.js";

/** How long the pointer and the controls stay after the last movement. */
const AWAKE_MS = 3000;

/** @param {boolean} full */
function setFull(full) {
  find("#leave-full-screen").hidden = !full;
  update({ alone: full || isKiosk });
  find("#screen").focus({ preventScroll: true });
}

function toggleFull() {
  const full = find("#leave-full-screen").hidden === true;
  setFull(full);
  // Where there is no full screen to be had, as on an iPhone or in a frame, the screen still fills the page.
  if (full && document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => {});
  else if (!full && document.fullscreenElement) void document.exitFullscreen();
}

function isPlaying() {
  const game = state.status?.game;
  return game?.playing && !game.paused && !game.over;
}

export function mountAlone() {
  document.body.classList.toggle("kiosk", isKiosk);
  update({ alone: isKiosk });
  watch(["alone"], () => document.body.classList.toggle("alone", state.alone));
  keepAwake();

  onClick("#full-screen", toggleFull);
  onClick("#leave-full-screen", toggleFull);
  document.addEventListener("fullscreenchange", () => setFull(Boolean(document.fullscreenElement)));

  watch(["status"], () => isPlaying() && document.body.classList.remove("awake"));

  let timer = 0;
  // A tap wakes the controls only once it is over, so that it cannot land on one that it has just revealed.
  for (const type of ["mousemove", "click"]) {
    document.addEventListener(type, (event) => {
      if (type === "mousemove" && /** @type {MouseEvent} */ (event).movementX === 0) return;
      // The bar would cover the score, and a thumb that misses Fire is not asking for it.
      const isOnPad = event.target instanceof Node && find("#pad").contains(event.target);
      if (isOnPad || (type === "click" && isPlaying())) return;
      document.body.classList.add("awake");
      clearTimeout(timer);
      timer = setTimeout(() => document.body.classList.remove("awake"), AWAKE_MS);
    });
  }
}
