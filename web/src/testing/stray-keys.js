// Tells a scanned name from keys that strayed into its field beforehand, such as a second Y for a question.

import { intercept } from "../dom.js";

/** On average a scanner's keys are closer than this, and a person's are not. */
const SCANNER_GAP_MS = 40;
/** A scanner never pauses this long. */
const PAUSE_MS = 300;
const SHORTEST_SCAN = 3;

/** @typedef {{ key: string, timeStamp: number, repeat: boolean }} Key */

/**
 * Returns the scan that `keys` end with, if a pause separates it from a person's keys.
 * @param {Key[]} keys
 * @param {number} enteredAt
 */
function scanAfterPause(keys, enteredAt) {
  const gapBefore = (/** @type {number} */ index) => keys[index].timeStamp - keys[index - 1].timeStamp;
  const first = [...keys.keys()].filter((index) => index > 0 && gapBefore(index) >= PAUSE_MS).pop();
  if (first === undefined) return null;
  const scan = keys.slice(first);
  const isScan = scan.length >= SHORTEST_SCAN && enteredAt - scan[0].timeStamp < scan.length * SCANNER_GAP_MS;
  // A wireless scanner may stall in the middle of a name.
  const isStall = first > 1 && !keys[first - 1].repeat && gapBefore(first - 1) < SCANNER_GAP_MS;
  return isScan && !isStall ? scan.map(({ key }) => key).join("") : null;
}

/**
 * Removes stray keys from `input` when a scan's Enter arrives. What is typed after a click on the field is meant.
 * @param {HTMLInputElement} input
 */
export function dropStrayKeys(input) {
  /** @type {Key[]} */
  let keys = [];
  let isClicked = false;
  input.addEventListener("pointerdown", () => (isClicked = !input.readOnly));
  input.addEventListener("blur", () => (isClicked = false));
  intercept("keydown", (event) => {
    if (document.activeElement !== input) return;
    if (input.value === "") keys = [];
    if (event.key?.length === 1) keys.push(event);
    if (event.key !== "Enter") return;
    const scan = !isClicked && scanAfterPause(keys, event.timeStamp);
    if (scan && input.value.endsWith(scan)) input.value = scan;
    isClicked = false;
  });
}
