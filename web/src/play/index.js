// The games' side of the viewer: buttons go to the daemon, and its sound events come back.

import { Buttons } from "./buttons.js";
import { Gamepads } from "./gamepad.js";
import { listenToKeys } from "./keyboard.js";
import { Speaker } from "./speaker.js";
import { TouchPad } from "./touch.js";

/** @import { Header, Status } from "../types.js" */

/**
 * @typedef {object} Play
 * @property {(status: Status) => void} status Takes each status message.
 * @property {(header: Header) => void} frame Takes the header of each frame.
 * @property {(up: boolean) => void} link Says that the link came or went.
 * @property {(audio: AudioContext | null) => void} sound Turns sound on or off.
 * @property {() => boolean} still Whether the picture is to stand still.
 */

/**
 * @param {object} parts
 * @param {HTMLElement} parts.screen The focusable element around the canvas.
 * @param {HTMLElement} parts.pad An empty element for the touch buttons.
 * @param {(message: object) => void} parts.send
 * @returns {Play}
 */
export function mount({ screen, pad, send }) {
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  /** @type {Status | null} */
  let status = null;
  let linked = false;
  /** @type {Speaker | null} */
  let speaker = null;

  // Until a game is started only fire is ours: arrows turn pages, and Esc leaves the view.
  const buttons = new Buttons(
    (button) => linked && Boolean(status?.game && (status.game.playing || button === "fire")),
    (held) => send({ type: "buttons", held }),
  );
  const touchPad = new TouchPad(pad, buttons);
  const gamepads = new Gamepads(buttons);
  listenToKeys(screen, buttons);
  addEventListener("blur", () => buttons.releaseAll());
  document.addEventListener("visibilitychange", () => {
    buttons.releaseAll();
    speaker?.hush();
  });

  const still = () => reducedMotion.matches && status?.game?.playing === false;

  // Sound is on for the alarm tone too, so the idle demo keeps quiet: it may run all night.
  function isAudible() {
    const game = status?.game;
    if (!game || game.paused || !linked || document.hidden) return false;
    return game.playing || (status?.showing !== "demo" && !still());
  }

  function follow() {
    buttons.releaseUnwanted();
    if (!isAudible()) speaker?.hush();
  }

  return {
    status(next) {
      status = next;
      touchPad.show(next.game);
      gamepads.watch(next.game !== null);
      follow();
    },
    frame({ sounds }) {
      if (isAudible()) speaker?.play(sounds);
    },
    link(up) {
      linked = up;
      follow();
    },
    sound(audio) {
      speaker?.hush();
      speaker = audio && new Speaker(audio);
    },
    still,
  };
}
