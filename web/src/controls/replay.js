// Pause, speed and position of a replay.

import { find, keyedList, make, onClick, setText } from "../dom.js";
import { elapsed } from "../format.js";
import { state, watch } from "../state.js";
import { act } from "./access.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 60, 600];

export function mountReplay() {
  const position = find("#replay-position", HTMLInputElement);
  const speed = find("#replay-speed", HTMLSelectElement);
  const showSpeeds = keyedList(speed, Number, (/** @type {number} */ times) => ({
    element: make("option", { value: String(times) }, `${times}×`),
  }));
  /** While the user moves the slider, the replay's own position must not pull it back. */
  let seeking = false;
  let shownSpeed = 0;

  function show() {
    const replay = state.bench?.replay;
    find("#replay").hidden = !replay;
    if (!replay) return;
    setText(find("#replay-pause"), replay.paused ? "Play" : "Pause");
    position.max = String(replay.duration_ms);
    if (!seeking) position.valueAsNumber = replay.position_ms;
    const time = `${elapsed(position.valueAsNumber)} / ${elapsed(replay.duration_ms)}`;
    setText(find("#replay-time"), time);
    position.setAttribute("aria-valuetext", time);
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
    seeking = true;
    show();
  });
  position.addEventListener("change", async () => {
    const sought = position.valueAsNumber;
    await act("api/replay", { position_ms: Math.round(sought) });
    if (position.valueAsNumber === sought) seeking = false;
  });
}
