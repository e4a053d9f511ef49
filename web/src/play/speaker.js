// Plays a frame's sound events through Web Audio.

import { BITS, EFFECTS, RUMBLE, TUNE } from "./score.js";
import { render, SAMPLE_RATE } from "./synth.js";

/** @import { Note } from "./synth.js" */

/**
 * The least time between two plays of one effect. After a stall many frames arrive at once, and their sounds would add
 * up.
 */
const LEAST_GAP_S = 0.04;
/**
 * The rumble continues for this long after a thrust event, which bridges the gaps between frames and between pulses.
 */
const RUMBLE_S = 0.07;

/** Each sound is rendered when it is first played. @type {Map<Note[], AudioBuffer>} */
const buffers = new Map();

/** @param {Note[]} notes */
function bufferOf(notes) {
  let buffer = buffers.get(notes);
  if (!buffer) {
    const samples = render(notes);
    buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
    buffer.copyToChannel(samples, 0);
    buffers.set(notes, buffer);
  }
  return buffer;
}

export class Speaker {
  #audio;
  #effects = EFFECTS.map(([bit, variants]) => ({ bit, variants, plays: 0, lastAt: -Infinity }));
  #throttle;
  /** @type {Set<AudioBufferSourceNode>} */
  #sounding = new Set();
  /** @type {AudioBufferSourceNode | null} */
  #rumble = null;
  /** @type {AudioBufferSourceNode | null} */
  #tune = null;

  /** @param {AudioContext} audio */
  constructor(audio) {
    this.#audio = audio;
    this.#throttle = new GainNode(audio, { gain: 0 });
    this.#throttle.connect(audio.destination);
  }

  /** @param {number} sounds The bits of one frame. */
  play(sounds) {
    const now = this.#audio.currentTime;
    for (const effect of this.#effects) {
      if (!(sounds & effect.bit) || now - effect.lastAt < LEAST_GAP_S) continue;
      effect.lastAt = now;
      this.#start(effect.variants[effect.plays++ % effect.variants.length]);
    }
    if (sounds & BITS.thrust) {
      if (!this.#rumble) this.#rumble = this.#start(RUMBLE, true, this.#throttle);
      this.#throttle.gain
        .cancelScheduledValues(now)
        .setTargetAtTime(1, now, 0.02)
        .setTargetAtTime(0, now + RUMBLE_S, 0.04);
    }
    if (sounds & BITS.tune) {
      this.#tune ??= this.#start(TUNE, true);
    } else {
      this.#tune?.stop();
      this.#tune = null;
    }
  }

  /** Stops every sound. */
  silence() {
    for (const source of this.#sounding) source.stop();
    this.#sounding.clear();
    this.#rumble = this.#tune = null;
  }

  /**
   * @param {Note[]} notes
   * @param {AudioNode} output
   */
  #start(notes, loop = false, output = this.#audio.destination) {
    const source = new AudioBufferSourceNode(this.#audio, { buffer: bufferOf(notes), loop });
    source.onended = () => this.#sounding.delete(source);
    source.connect(output);
    source.start();
    this.#sounding.add(source);
    return source;
  }
}
