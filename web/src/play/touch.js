// The on-screen game buttons for phones and tablets.

import { make } from "../dom.js";

/** @import { GameStatus } from "../api-types.js" */
/** @import { Button, Buttons } from "./buttons.js" */

/** @type {[Button, string][]} */
const LABELS = [
  ["left", "Left"],
  ["right", "Right"],
  ["back", "Back"],
  ["pause", "Pause"],
  ["fire", "Fire"],
];

export class TouchPad {
  #pad;
  #buttons;
  #keys = new Map(LABELS.map(([button, label]) => [button, make("button", { className: `pad-${button}` }, label)]));
  /** The button under each finger, by pointer id. @type {Map<number, Button | undefined>} */
  #fingers = new Map();

  /**
   * @param {HTMLElement} pad
   * @param {Buttons} buttons
   */
  constructor(pad, buttons) {
    this.#pad = pad;
    this.#buttons = buttons;
    pad.hidden = true;
    pad.append(...this.#keys.values());
    pad.addEventListener("pointerdown", (event) => {
      const button = this.#under(event);
      this.#fingers.set(event.pointerId, button && this.#keys.get(button)?.disabled ? undefined : button);
      this.#follow(event.pointerId);
    });
    addEventListener("pointermove", (event) => this.#slide(event));
    addEventListener("pointerup", (event) => this.#lift(event));
    addEventListener("pointercancel", (event) => this.#lift(event));
    // Prevent the context menu on a long press, and keep the keyboard focus on the screen.
    for (const type of ["contextmenu", "mousedown"]) pad.addEventListener(type, (event) => event.preventDefault());
    for (const [button, key] of this.#keys) {
      // A click that no pointer made comes from a keyboard or a screen reader.
      key.addEventListener("click", (event) => {
        if (event.detail === 0) buttons.tap(button);
      });
    }
  }

  /**
   * Updates the buttons for a game's state. Fire and Back keep their labels, because the hints on the screen name them.
   * @param {GameStatus | null} game
   */
  show(game) {
    this.#pad.hidden = !game;
    for (const [button, key] of this.#keys) {
      if (button === "back") key.disabled = !game?.playing;
      if (button !== "pause") continue;
      key.disabled = !game?.playing || game.over;
      key.textContent = game?.paused ? "Resume" : "Pause";
    }
  }

  /** @param {PointerEvent} event */
  #under({ clientX, clientY }) {
    const element = document.elementFromPoint(clientX, clientY);
    return [...this.#keys].find(([, key]) => key === element)?.[0];
  }

  /**
   * Lets a thumb slide from one button to another without lifting, except onto Back or Pause.
   * @param {PointerEvent} event
   */
  #slide(event) {
    if (!this.#fingers.has(event.pointerId)) return;
    const button = this.#under(event);
    if (!button || button === "back" || button === "pause" || button === this.#fingers.get(event.pointerId)) return;
    this.#fingers.set(event.pointerId, button);
    this.#follow(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #lift({ pointerId }) {
    if (this.#fingers.delete(pointerId)) this.#follow(pointerId);
  }

  /** @param {number} finger */
  #follow(finger) {
    this.#buttons.hold(`finger ${finger}`, this.#fingers.get(finger));
    const held = [...this.#fingers.values()];
    for (const [button, key] of this.#keys) key.classList.toggle("down", held.includes(button));
  }
}
