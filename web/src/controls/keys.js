// Keyboard shortcuts. A shortcut clicks its control, so it does nothing while that control is disabled.

import { find, isTyping } from "../dom.js";
import { isScreenReplaced, state } from "../state.js";

/** @type {Record<string, string | undefined>} */
const CONTROLS = {
  1: "#tab-gauges",
  2: "#tab-alarms",
  3: "#tab-sources",
  4: "#tab-games",
  w: "#show-wall",
  h: "#tab-history",
  a: "#acknowledge",
  p: "#freeze",
  s: "#save-picture",
  m: "#sound",
  f: "#full-screen",
  "?": "#show-keys",
};

/** @param {{ turn: (by: number) => void, back: () => void }} navigation */
export function mountKeys({ turn, back }) {
  // A clicked button or link would keep the focus, and "Press Space to play" would then press it again.
  document.addEventListener("click", (event) => {
    const focused = document.activeElement;
    const byPointer = event.detail > 0;
    if (byPointer && focused instanceof HTMLElement && focused.matches(":is(a, button):not(dialog *)")) focused.blur();
  });

  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isTyping(event)) return;
    // Without the screen, a stray letter could acknowledge an alarm that nobody has looked at.
    if (isScreenReplaced() && /^a$/i.test(event.key)) return;
    // A player who reaches for W, A, S and D must not acknowledge the alarm that has just paused the game.
    if (state.status?.game?.playing && /^[as]$/i.test(event.key)) return;
    const isArrow = event.key === "ArrowLeft" || event.key === "ArrowRight";
    const control = CONTROLS[event.key.toLowerCase()];
    if (isArrow && !event.shiftKey && !state.status?.game?.playing) turn(event.key === "ArrowLeft" ? -1 : 1);
    else if (event.repeat) return;
    else if (event.key === "Escape") back();
    else if (control && !find(control).hidden) find(control).click();
    else return;
    event.preventDefault();
  });
}
