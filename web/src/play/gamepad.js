// Gamepads, in the standard layout. They send no events for presses, so they are polled while one is connected.

/** @import { Button, Buttons } from "./buttons.js" */

/** Two polls for each step of a game. */
const POLL_MS = 8;
const DEAD_ZONE = 0.4;
/** @type {[index: number, button: Button][]} */
const LAYOUT = [
  [0, "fire"], // The lower face button,
  [2, "fire"], // the left one,
  [7, "fire"], // and the right trigger.
  [9, "pause"], // Start.
  [1, "back"], // The right face button,
  [8, "back"], // and Select.
  [12, "up"],
  [14, "left"],
  [15, "right"],
];

/**
 * @param {Gamepad} pad
 * @returns {Button[]}
 */
function pressedOn(pad) {
  const pressed = LAYOUT.filter(([index]) => pad.buttons[index]?.pressed).map(([, button]) => button);
  const stick = pad.axes[0] ?? 0;
  return Math.abs(stick) > DEAD_ZONE ? [...pressed, stick < 0 ? "left" : "right"] : pressed;
}

/**
 * @param {Buttons} buttons
 * @param {() => void} used Called at each press.
 */
export function listenToGamepads(buttons, used) {
  let timer = 0;
  /** @type {Set<Button>} */
  let down = new Set();

  function poll() {
    const pads = document.hasFocus() ? navigator.getGamepads() : [];
    const before = down;
    down = new Set(pads.flatMap((pad) => (pad ? pressedOn(pad) : [])));
    for (const button of before) if (!down.has(button)) buttons.hold(`gamepad ${button}`);
    for (const button of down) {
      if (before.has(button)) continue;
      used();
      buttons.hold(`gamepad ${button}`, button);
    }
  }

  for (const type of ["gamepadconnected", "gamepaddisconnected"]) {
    addEventListener(type, () => {
      clearInterval(timer);
      if (navigator.getGamepads().some(Boolean)) timer = setInterval(poll, POLL_MS);
      poll();
    });
  }
}
