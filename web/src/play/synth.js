// A small sound chip: turns a list of notes into samples.

/**
 * @typedef {object} Note
 * @property {keyof typeof WAVES} wave
 * @property {number} hertz For noise, how often it takes a new level.
 * @property {number} [slide] What the pitch has been multiplied by at the end.
 * @property {number} [start] In seconds.
 * @property {number} seconds
 * @property {number} volume
 * @property {number} [fade] 0 holds the volume, 1 fades evenly, and more fades sooner. The default is 1.
 */

export const SAMPLE_RATE = 44100;
/** A note swells and stops over this many samples, so that it does not click. */
const EDGE = 64;
/** The share of each new sample that passes the low-pass filter. It takes the glare off the square edges. */
const BRIGHTNESS = 0.45;

/** Each gives the level at a phase, which is counted in cycles. @satisfies {Record<string, (phase: number) => number>} */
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
 * The pitch of a note such as `A4` or `G#5`, in hertz.
 * @param {string} name
 */
export function pitch(name) {
  const semitones = "C D EF G A B".indexOf(name.charAt(0)) + Number(name.includes("#")) + 12 * Number(name.at(-1));
  return 440 * 2 ** ((semitones - 57) / 12);
}
