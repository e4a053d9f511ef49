// The pause, speed and position controls of a replay.

import { find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { formatElapsed, formatDateTime } from "../format.js";
import { state, watch } from "../state.js";
import { performAction } from "./access.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 60, 600];

export function mountReplay() {
  const position = find("#replay-position", HTMLInputElement);
  const speed = find("#replay-speed", HTMLSelectElement);
  const showSpeeds = keyedList(speed, Number, (/** @type {number} */ times) => ({
    element: make("option", { value: String(times) }, `${times}×`),
  }));
  // While the user drags the slider, and until the seek has finished, the polled position must not move it back.
  let [isHeld, seeks] = [false, 0];
  let shownSpeed = 0;

  function show() {
    const replay = state.bench?.replay;
    find("#replay").hidden = !replay;
    if (!replay) return;
    setText(find("#replay-pause"), replay.paused ? "Play" : "Pause");
    position.max = String(replay.duration_ms);
    if (!isHeld && seeks === 0) position.valueAsNumber = replay.position_ms;
    const time = `${formatElapsed(position.valueAsNumber)} / ${formatElapsed(replay.duration_ms)}`;
    // Reserve the width of the longest text, so that the slider's length does not change.
    find("#replay-time").style.minWidth = `${2 * formatElapsed(replay.duration_ms).length + 1}ch`;
    setText(find("#replay-time"), time);
    const clock = replay.start && formatDateTime(new Date(Date.parse(replay.start) + position.valueAsNumber));
    showText(find("#replay-clock"), clock);
    position.setAttribute("aria-valuetext", clock ? `${time}, ${clock}` : time);
    if (replay.speed !== shownSpeed) {
      shownSpeed = replay.speed;
      showSpeeds([...SPEEDS, replay.speed].sort((a, b) => a - b));
      speed.value = String(replay.speed);
    }
  }

  watch(["bench"], show);
  onClick("#replay-pause", () => performAction("api/replay", { paused: !state.bench?.replay?.paused }));
  speed.addEventListener("change", async () => {
    if (!(await performAction("api/replay", { speed: Number(speed.value) }))) speed.value = String(shownSpeed);
  });
  position.addEventListener("input", () => {
    isHeld = true;
    show();
  });
  position.addEventListener("change", async () => {
    isHeld = false;
    seeks++;
    await performAction("api/replay", { position_ms: Math.round(position.valueAsNumber) });
    seeks--;
    show();
  });
  // No `change` event follows a drag that ends where it began.
  for (const type of ["pointerup", "cancel", "touchend", "touchcancel", "blur"])
    position.addEventListener(type, () => (isHeld = false));
}
