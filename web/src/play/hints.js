// The hint line that says what the buttons do, with the key names of the player's input device.

/** @import { GameStatus } from "../api-types.js" */
/** @typedef {"buttons" | "keyboard" | "fullscreen" | "gamepad"} Keys */

/** The key names for steer, fire, back and pause. Touch buttons need none, because they are labelled. */
const NAMES = {
  keyboard: ["← →", "Space", "Esc", "P"],
  fullscreen: ["← →", "Space", "B", "P"],
  gamepad: ["← →", "A", "B", "Start"],
};

/**
 * @param {GameStatus} game
 * @param {Keys} keys
 */
export function hintFor({ playing, paused, over, steer, fire, back }, keys) {
  if (keys === "buttons") return "";
  if (!playing) return `Press ${NAMES[keys][1]} to play`;
  if (paused && !fire) return "Paused for an alarm: let go of the buttons";
  const actions = [steer, fire, back, paused || over || back === "pause" ? "" : "pause"];
  return NAMES[keys].flatMap((name, index) => (actions[index] ? [`${name}: ${actions[index]}`] : [])).join(" · ");
}
