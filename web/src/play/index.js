// The player's side of the games, for the viewer and the arcade: buttons go out, and sound events come back.

import { Buttons } from "./buttons.js";
import { listenToGamepads } from "./gamepad.js";
import { listenToKeys } from "./keyboard.js";
import { Speaker } from "./speaker.js";
import { TouchPad } from "./touch.js";

/** @import { Game, Header } from "../types.js" */
/** @import { Button } from "./buttons.js" */
/** @import { Keys } from "./hints.js" */

/** @typedef {{ type: "buttons", held: Button[] } | { type: "keys", keys: Keys } | { type: "pause" | "resume" }} Message */

/**
 * @typedef {object} Play
 * @property {(game: Game | null, isIdle: boolean) => void} status Takes the game on the screen, and whether it is the idle demo.
 * @property {(header: Header) => void} frame Takes the header of each frame.
 * @property {(up: boolean) => void} link Says that the link came or went.
 * @property {(audio: AudioContext | null) => void} sound Turns sound on or off.
 * @property {() => boolean} still Whether the picture is to stand still.
 * @property {() => void} togglePause
 */

/**
 * @param {object} parts
 * @param {HTMLElement} parts.screen The focusable element around the canvas.
 * @param {HTMLElement} parts.pad An empty element for the touch buttons.
 * @param {(message: Message) => void} parts.send
 * @param {(by: number) => void} parts.choose Shows the next or the previous game, or with none on the screen the first.
 * @param {() => void} parts.leave Takes back, while a game is only watched.
 * @param {(keys: Keys) => void} parts.useKeys Hears what the player holds.
 * @returns {Play}
 */
export function mount({ screen, pad, send, choose, leave, useKeys }) {
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  /** @type {Game | null} */
  let game = null;
  let [linked, isIdle] = [false, false];
  /** @type {Speaker | null} */
  let speaker = null;

  const togglePause = () => send({ type: game?.paused ? "resume" : "pause" });

  // Until a game is started only fire is ours: arrows turn pages, and Esc leaves the view.
  const buttons = new Buttons({
    wants: (button) => linked && button !== "pause" && Boolean(game && (game.playing || button === "fire")),
    send: (held) => send({ type: "buttons", held }),
    // Touch buttons and gamepads have no other use, so they choose.
    otherwise(button) {
      if (!linked) return;
      if (button === "pause" && game?.playing) togglePause();
      else if (button === "pause" && game) buttons.tap("fire");
      else if (button === "pause") choose(0);
      else if (button === "back") leave();
      else if (game && button !== "up") choose(button === "left" ? -1 : 1);
    },
  });
  const tellKeys = followKeys(pad, (keys) => {
    send({ type: "keys", keys });
    useKeys(keys);
  });
  const touchPad = new TouchPad(pad, buttons);
  listenToGamepads(buttons, () => tellKeys("gamepad"));
  listenToKeys(screen, buttons);

  function lookAway() {
    buttons.releaseAll();
    if (game?.playing) send({ type: "pause" });
    speaker?.hush();
  }
  addEventListener("blur", lookAway);
  document.addEventListener("visibilitychange", lookAway);
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || lookAway());
  new MutationObserver(
    (changes) => changes.some(({ target }) => target instanceof Element && target.hasAttribute("open")) && lookAway(),
  ).observe(document.body, { subtree: true, attributeFilter: ["open"] });

  const still = () => reducedMotion.matches && game?.playing === false;

  // Sound is on for the alarm tone too, so the idle demo keeps quiet: it may run all night.
  function isAudible() {
    if (!game || game.paused || !linked || document.hidden) return false;
    return game.playing || (!isIdle && !still());
  }

  function follow() {
    buttons.releaseUnwanted();
    if (!isAudible()) speaker?.hush();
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
      if (up) tellKeys();
      else lookAway();
      follow();
    },
    sound(audio) {
      speaker?.hush();
      speaker = audio && new Speaker(audio);
    },
    still,
    togglePause,
  };
}

/**
 * Follows which keys were used last.
 * @param {HTMLElement} pad
 * @param {(keys: Keys) => void} tell
 * @returns {(used?: Keys) => void} Notes the use of some keys, or without any tells the present ones again.
 */
function followKeys(pad, tell) {
  /** @type {Keys} */
  let keys = matchMedia("(pointer: coarse)").matches ? "buttons" : "keyboard";
  /** @param {Keys} [used] */
  function use(used) {
    if (used !== keys) tell((keys = used ?? keys));
  }
  // In full screen the browser keeps Esc for itself.
  const useKeyboard = () => use(document.fullscreenElement ? "fullscreen" : "keyboard");
  document.addEventListener("keydown", useKeyboard, { capture: true });
  document.addEventListener("fullscreenchange", () => (keys === "keyboard" || keys === "fullscreen") && useKeyboard());
  pad.addEventListener("pointerdown", () => use("buttons"), { capture: true });
  return use;
}
