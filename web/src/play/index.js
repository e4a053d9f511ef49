// Game input and sound, shared by the viewer and the arcade page. It sends the held buttons, and plays each frame's
// sound events.

import { Buttons } from "./buttons.js";
import { listenToGamepads } from "./gamepad.js";
import { listenToKeys } from "./keyboard.js";
import { Speaker } from "./speaker.js";
import { TouchPad } from "./touch.js";

/** @import { GameStatus } from "../api-types.js" */
/** @import { Header } from "../screen/wire.js" */
/** @import { Button } from "./buttons.js" */
/** @import { Keys } from "./hints.js" */

/** @typedef {{ type: "buttons", held: Button[] } | { type: "keys", keys: Keys } | { type: "pause" | "resume" }} Message */

/**
 * @typedef {object} Play
 * @property {(game: GameStatus | null, isIdle: boolean) => void} status Sets the game on the screen, and whether it is the
 * idle demo.
 * @property {(header: Header) => void} frame Call it with the header of each frame.
 * @property {(up: boolean) => void} link Call it when the link goes up or down.
 * @property {(audio: AudioContext | null) => void} sound Turns sound on or off.
 * @property {() => boolean} still Whether to hold the picture still, for a user who prefers reduced motion.
 * @property {() => void} togglePause
 */

/**
 * @param {object} parts
 * @param {HTMLElement} parts.screen The focusable element around the canvas.
 * @param {HTMLElement} parts.pad An empty element for the touch buttons.
 * @param {(message: Message) => void} parts.send
 * @param {(by: number) => void} parts.choose Shows the next or the previous game, or the first if none is on the
 * screen.
 * @param {() => void} parts.leave Called when Back is pressed while no game is being played.
 * @param {(keys: Keys) => void} parts.useKeys Called when the player changes input device.
 * @returns {Play}
 */
export function mount({ screen, pad, send, choose, leave, useKeys }) {
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  /** @type {GameStatus | null} */
  let game = null;
  let [linked, isIdle] = [false, false];
  /** @type {Speaker | null} */
  let speaker = null;

  const togglePause = () => send({ type: game?.paused ? "resume" : "pause" });

  // Until a game has started it uses only Fire, so that the arrows still turn pages and Esc leaves the view.
  const buttons = new Buttons({
    wants: (button) => linked && button !== "pause" && Boolean(game && (game.playing || button === "fire")),
    send: (held) => send({ type: "buttons", held }),
    // Touch buttons and gamepads have no other use on the page, so outside a game they choose between the games.
    onUnused(button) {
      if (!linked) return;
      if (button === "pause" && game?.playing) togglePause();
      else if (button === "pause" && game) buttons.tap("fire");
      else if (button === "pause") choose(0);
      else if (button === "back") leave();
      else if (game && button !== "up") choose(button === "left" ? -1 : 1);
    },
  });
  const reportKeys = followKeys(pad, (keys) => {
    send({ type: "keys", keys });
    useKeys(keys);
  });
  const touchPad = new TouchPad(pad, buttons);
  listenToGamepads(buttons, () => reportKeys("gamepad"));
  listenToKeys(screen, buttons);

  function pauseUnattended() {
    buttons.releaseAll();
    if (game?.playing) send({ type: "pause" });
    speaker?.silence();
  }
  addEventListener("blur", pauseUnattended);
  document.addEventListener("visibilitychange", pauseUnattended);
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || pauseUnattended());
  new MutationObserver(
    (changes) =>
      changes.some(({ target }) => target instanceof Element && target.hasAttribute("open")) && pauseUnattended(),
  ).observe(document.body, { subtree: true, attributeFilter: ["open"] });

  const still = () => reducedMotion.matches && game?.playing === false;

  // The idle demo is silent, because it may run all night with sound switched on for the alarm tone.
  function isAudible() {
    if (!game || game.paused || !linked || document.hidden) return false;
    return game.playing || (!isIdle && !still());
  }

  function follow() {
    buttons.releaseUnwanted();
    if (!isAudible()) speaker?.silence();
  }

  return {
    status(...status) {
      [game, isIdle] = status;
      touchPad.show(game);
      follow();
    },
    frame({ sounds }) {
      if (isAudible()) speaker?.play(sounds);
    },
    link(up) {
      linked = up;
      if (up) reportKeys();
      else pauseUnattended();
      follow();
    },
    sound(audio) {
      speaker?.silence();
      speaker = audio && new Speaker(audio);
    },
    still,
    togglePause,
  };
}

/**
 * Tracks which input device was used last.
 * @param {HTMLElement} pad
 * @param {(keys: Keys) => void} report
 * @returns {(used?: Keys) => void} A function that records the use of a device. Without an argument it reports the
 * current one again.
 */
function followKeys(pad, report) {
  /** @type {Keys} */
  let keys = matchMedia("(pointer: coarse)").matches ? "buttons" : "keyboard";
  /** @param {Keys} [used] */
  function use(used) {
    if (used !== keys) report((keys = used ?? keys));
  }
  // In full screen the browser keeps Esc for itself.
  const useKeyboard = () => use(document.fullscreenElement ? "fullscreen" : "keyboard");
  document.addEventListener("keydown", useKeyboard, { capture: true });
  document.addEventListener("fullscreenchange", () => (keys === "keyboard" || keys === "fullscreen") && useKeyboard());
  pad.addEventListener("pointerdown", () => use("buttons"), { capture: true });
  return use;
}
