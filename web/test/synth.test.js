import assert from "node:assert/strict";
import { test } from "node:test";

import { BITS, EFFECTS, RUMBLE, TUNE } from "../src/play/score.js";
import { pitch, render, SAMPLE_RATE } from "../src/play/synth.js";

test("a note sounds at its pitch", () => {
  assert.deepEqual(["A4", "A2", "C4", "G#5"].map(pitch).map(Math.round), [440, 110, 262, 831]);
  for (const wave of ["square", "pulse", "triangle", "sine"]) {
    const samples = render([{ wave, hertz: 440, seconds: 1, volume: 0.5 }]);
    const rises = samples.filter((level, index) => level > 0 && samples[index - 1] <= 0).length;
    assert.ok(Math.abs(rises - 440) <= 1, `${wave}: ${rises}`);
  }
});

test("every sound can be heard, does not clip, and starts and ends without a click", () => {
  for (const notes of [...EFFECTS.flatMap(([, variants]) => variants), RUMBLE, TUNE]) {
    const samples = render(notes);
    const peak = samples.reduce((peak, level) => Math.max(peak, Math.abs(level)), 0);
    assert.ok(peak > 0.05 && peak < 0.8, `peak ${peak}`);
    assert.ok(Math.abs(samples[0]) < 0.01 && Math.abs(samples.at(-1)) < 0.01);
  }
});

test("each of the eight bits has a sound, and the tune is eight whole bars", () => {
  assert.equal(
    EFFECTS.reduce((bits, [bit]) => bits + bit, BITS.thrust + BITS.tune),
    255,
  );
  assert.equal(render(TUNE).length, Math.round(64 * 0.2 * SAMPLE_RATE));
});
