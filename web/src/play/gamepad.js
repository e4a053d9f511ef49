// Gamepads, in the standard layout. They send no events for presses, so they are polled while a game shows.

/** @import { Button, Buttons } from "./buttons.js" */

/** Twice for each step of a game. */
const POLL_MS = 8;
const DEAD_ZONE = 0.4;
/** @type {[index: number, button: Button][]} */
const LAYOUT = [
  [0, "fire"], // The lower face button,
  [2, "fire"], // the left one,
  [7, "fire"], // the right trigger,
  [9, "fire"], // and Start.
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

export class Gamepads {
  #buttons;
  #connected = false;
  #watched = false;
  #timer = 0;
  /** @type {Set<Button>} */
  #down = new Set();

  /** @param {Buttons} buttons */
  constructor(buttons) {
    this.#buttons = buttons;
    for (const type of ["gamepadconnected", "gamepaddisconnected"]) {
      addEventListener(type, () => {
        this.#connected = navigator.getGamepads().some(Boolean);
        this.watch(this.#watched);
        this.#poll();
      });
    }
  }

  /** @param {boolean} watched Whether a game is on the screen. */
  watch(watched) {
    this.#watched = watched;
    clearInterval(this.#timer);
    if (watched && this.#connected) this.#timer = setInterval(() => this.#poll(), POLL_MS);
  }

  #poll() {
    const pads = document.hasFocus() ? navigator.getGamepads() : [];
    const down = new Set(pads.flatMap((pad) => (pad ? pressedOn(pad) : [])));
    for (const button of this.#down) if (!down.has(button)) this.#buttons.hold(`gamepad ${button}`);
    for (const button of down) if (!this.#down.has(button)) this.#buttons.hold(`gamepad ${button}`, button);
    this.#down = down;
  }
}
