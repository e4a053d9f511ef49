// Returns a kiosk to the view that it was opened with, after a period without input.

import { isKiosk } from "../address.js";
import { state, watch } from "../state.js";

const RETURN_AFTER_MS = 30_000;

/** @param {(view: string, span?: string, plot?: string | null) => void} go */
export function mountKiosk(go) {
  if (!isKiosk) return;
  const { view, span, plot } = state;
  let timer = 0;

  function goHome() {
    if (state.status?.game?.playing) wait();
    else go(view, span, plot);
  }
  function wait() {
    clearTimeout(timer);
    const isHome = state.view === view && state.span === span && !state.plot === !plot;
    if (!isHome || state.frozen) timer = setTimeout(goHome, RETURN_AFTER_MS);
  }

  watch(["view", "span", "frozen"], wait);
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, wait);
}
