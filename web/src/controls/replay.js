// Pause, speed and position of a replay.

import { find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { elapsed, moment } from "../format.js";
import { state, watch } from "../state.js";
import { act } from "./access.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 60, 600];

export function mountReplay() {
  const position = find("#replay-position", HTMLInputElement);
  const speed = find("#replay-speed", HTMLSelectElement);
  const showSpeeds = keyedList(speed, Number, (/** @type {number} */ times) => ({
    element: make("option", { value: String(times) }, `${times}×`),
  }));
  // While the user moves the slider, and until the replay has followed, its own position must not pull it back.
  let [isHeld, seeks] = [false, 0];
  let shownSpeed = 0;

  function show() {
    const replay = state.bench?.replay;
    find("#replay").hidden = !replay;
    if (!replay) return;
    setText(find("#replay-pause"), replay.paused ? "Play" : "Pause");
    position.max = String(replay.duration_ms);
    if (!isHeld && seeks === 0) position.valueAsNumber = replay.position_ms;
    const time = `${elapsed(position.valueAsNumber)} / ${elapsed(replay.duration_ms)}`;
    // Room for its longest text, so that the slider keeps its length.
    find("#replay-time").style.minWidth = `${2 * elapsed(replay.duration_ms).length + 1}ch`;
    setText(find("#replay-time"), time);
    const clock = replay.start && moment(new Date(Date.parse(replay.start) + position.valueAsNumber));
    showText(find("#replay-clock"), clock);
    position.setAttribute("aria-valuetext", clock ? `${time}, ${clock}` : time);
    if (replay.speed !== shownSpeed) {
      shownSpeed = replay.speed;
      showSpeeds([...SPEEDS, replay.speed].sort((a, b) => a - b));
      speed.value = String(replay.speed);
    }
  }

  watch(["bench"], show);
  onClick("#replay-pause", () => act("api/replay", { paused: !state.bench?.replay?.paused }));
  speed.addEventListener("change", async () => {
    if (!(await act("api/replay", { speed: Number(speed.value) }))) speed.value = String(shownSpeed);
  });
  position.addEventListener("input", () => {
    isHeld = true;
    show();
  });
  position.addEventListener("change", async () => {
    isHeld = false;
    seeks++;
    await act("api/replay", { position_ms: Math.round(position.valueAsNumber) });
    seeks--;
    show();
  });
  // A drag that ends where it began changes nothing.
  for (const type of ["pointerup", "touchend", "touchcancel", "blur"])
    position.addEventListener(type, () => (isHeld = false));
}
