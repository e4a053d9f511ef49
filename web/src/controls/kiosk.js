// Returns a kiosk to the view that it was opened with, after a period without input.

import { isKiosk, navigate } from "../address.js";
import { state, watch } from "../state.js";

const RETURN_AFTER_MS = 30_000;

/** @param {(view: string, span?: string) => void} go */
export function mountKiosk(go) {
  if (!isKiosk) return;
  const { span, plot } = state;
  let [view, timer, isTouched] = [state.view, 0, false];

  function goHome() {
    if (state.status?.game?.playing) return wait();
    if (plot) navigate(`?${plot}`);
    else go(view, span);
    isTouched = false;
  }
  function wait() {
    clearTimeout(timer);
    // A page that changes by itself has been renamed.
    if (!isTouched && [view, state.view].every((name) => name.startsWith("page/"))) view = state.view;
    const isHome = state.view === view && state.span === span && !state.plot === !plot;
    if (!isHome || state.frozen) timer = setTimeout(goHome, RETURN_AFTER_MS);
  }

  watch(["view", "span", "frozen"], wait);
  for (const type of ["pointerdown", "keydown"])
    document.addEventListener(type, () => ((isTouched = true), wait()), { capture: true });
}
