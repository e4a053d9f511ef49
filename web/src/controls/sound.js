// The sound switch, and the alarm's tone.

import { find, onClick } from "../dom.js";
import { state, update, watch } from "../state.js";
import { unacknowledgedLevel } from "./alarm-state.js";
import { loadPreference, savePreference } from "./preferences.js";

/** An alarm is three high pulses every 2 s. A warning is one lower pulse every 5 s. */
const TONES = {
  alarm: { hertz: 988, pulses: 3, everyMs: 2000 },
  warning: { hertz: 659, pulses: 1, everyMs: 5000 },
};
const PULSE_S = 0.18;
const VOLUME = 0.25;

/**
 * @param {AudioContext} audio
 * @param {{ hertz: number, pulses: number }} tone
 */
function sound(audio, { hertz, pulses }) {
  const oscillator = new OscillatorNode(audio, { type: "triangle", frequency: hertz });
  const envelope = new GainNode(audio, { gain: 0 });
  oscillator.connect(envelope).connect(audio.destination);
  for (let pulse = 0; pulse < pulses; pulse++) {
    const start = audio.currentTime + pulse * PULSE_S;
    envelope.gain.setTargetAtTime(VOLUME, start, 0.005);
    envelope.gain.setTargetAtTime(0, start + PULSE_S / 2, 0.015);
  }
  oscillator.start();
  oscillator.stop(audio.currentTime + pulses * PULSE_S);
}

function soundAlarms() {
  /** @type {typeof TONES.alarm | null} */
  let sounding = null;
  let timer = 0;
  watch(["status", "audio"], () => {
    const { audio, status } = state;
    const tone = audio && status?.alarms.unacknowledged ? TONES[unacknowledgedLevel(status.alarms)] : null;
    if (tone === sounding) return;
    sounding = tone;
    clearInterval(timer);
    if (!audio || !tone) return;
    sound(audio, tone);
    timer = setInterval(() => sound(audio, tone), tone.everyMs);
  });
}

export function mountSound() {
  let wanted = loadPreference("sound", false);
  /** @type {AudioContext | undefined} */
  let context;

  // Browsers block audio until the user interacts, so the switch shows whether sound is really on, not the preference.
  const publish = () => update({ audio: wanted && context?.state === "running" ? context : null });
  function follow() {
    // Otherwise an iPhone's silent switch mutes the alarm.
    const { audioSession } = /** @type {{ audioSession?: { type: string } }} */ (navigator);
    if (audioSession) audioSession.type = wanted ? "playback" : "auto";
    if (wanted) {
      context ??= Object.assign(new AudioContext(), { onstatechange: publish });
      void context.resume();
    } else {
      void context?.suspend();
    }
    publish();
  }

  onClick("#sound", () => {
    wanted = !state.audio;
    savePreference("sound", wanted);
    follow();
  });
  for (const type of ["click", "keyup"]) document.addEventListener(type, () => state.audio || follow());
  watch(["audio"], () => find("#sound").setAttribute("aria-pressed", String(Boolean(state.audio))));
  follow();
  soundAlarms();
}
