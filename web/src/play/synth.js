// A small chiptune synthesiser, which renders a list of notes to audio samples.

/**
 * @typedef {object} Note
 * @property {keyof typeof WAVES} wave
 * @property {number} hertz The frequency. For noise, how often it takes a new random level.
 * @property {number} [slide] The ratio of the final frequency to the initial one.
 * @property {number} [start] In seconds.
 * @property {number} seconds
 * @property {number} volume
 * @property {number} [fade] 0 holds the volume, 1 fades evenly, and more fades sooner. The default is 1.
 */

export const SAMPLE_RATE = 44100;
/** The attack and release time in samples, which prevents clicks. */
const EDGE = 64;
/** The coefficient of a one-pole low-pass filter, which softens the square waves. */
const BRIGHTNESS = 0.45;

/**
 * Each waveform returns its level at a phase, which is counted in cycles.
 * @satisfies {Record<string, (phase: number) => number>}
 */
const WAVES = {
  square: (phase) => (phase % 1 < 0.5 ? 1 : -1),
  pulse: (phase) => (phase % 1 < 0.25 ? 1 : -1 / 3),
  triangle: (phase) => 4 * Math.abs((phase % 1) - 0.5) - 1,
  sine: (phase) => Math.sin(2 * Math.PI * phase),
  noise: (phase) => (Math.sin(Math.floor(phase) * 91.7) * 9999) % 1,
};

/**
 * @param {Note[]} notes
 * @returns {Float32Array<ArrayBuffer>}
 */
export function render(notes) {
  const end = Math.max(...notes.map(({ start = 0, seconds }) => start + seconds));
  const samples = new Float32Array(Math.round(end * SAMPLE_RATE));
  for (const { wave, hertz, slide = 1, start = 0, seconds, volume, fade = 1 } of notes) {
    const [first, count] = [Math.floor(start * SAMPLE_RATE), Math.floor(seconds * SAMPLE_RATE)];
    const [level, glide] = [WAVES[wave], slide ** (1 / count)];
    let [phase, pace, filtered] = [0, hertz / SAMPLE_RATE, 0];
    for (let index = 0; index < count; index++) {
      const envelope = Math.min(1, index / EDGE, (count - index) / EDGE) * (1 - index / count) ** fade;
      filtered += BRIGHTNESS * (level(phase) - filtered);
      samples[first + index] += volume * envelope * filtered;
      phase += pace;
      pace *= glide;
    }
  }
  return samples;
}

/**
 * Returns the frequency in hertz of a note such as `A4` or `G#5`.
 * @param {string} name
 */
export function pitch(name) {
  const semitones = "C D EF G A B".indexOf(name.charAt(0)) + Number(name.includes("#")) + 12 * Number(name.at(-1));
  return 440 * 2 ** ((semitones - 57) / 12);
}
