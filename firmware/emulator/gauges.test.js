// The board's own gauges, by its ADC and its UART.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { startRig } from "./support/rig.js";

/** Built from docs/examples/board.toml. */
const EXAMPLE = { panel: "waveshare-240x135", folder: new URL("../target/example/", import.meta.url) };
const BUZZER = 22;
const steps = (volts) => Math.round((volts / 3.3) * 4096);

test("with no bench file, lines make gauges, noise makes none, and the ADC stays off", async (t) => {
  const rig = await startRig(t, { line: "uart", linked: false });
  const { board } = rig;
  await rig.until(() => board.picture);
  const noise = createHash("shake256", { outputLength: 6000 }).update("noise").digest();
  board.input(noise);
  await board.wait(600);
  assert.equal(rig.row(24), "NO LINK to a bench. Fire plays");

  board.input(Buffer.from("\r\n" + "Humidity: 52%  Air: 18.9 C\r\n".repeat(2)));
  board.input(Buffer.from("a,b,c,d,e,f,g,h\r\n" + "230.1,2,3,4,5,6,7,8\r\n".repeat(3)));
  await rig.until(() => /Humidity.*52.*%[^]*Air.*18\.9[^]*a .*230\.1/.test(rig.text()));
  board.snap("own-plain");
  assert.equal(board.chip.rp2040.adc.enabled, 0);
  assert.equal(board.restarts, 0);
});

test("a bench file's gauges judge every sample of the ADC and of a full UART", async (t) => {
  const rig = await startRig(t, { ...EXAMPLE, line: "uart", linked: false });
  const { board } = rig;
  const { adc, gpio } = board.chip.rp2040;
  const bottom = () => rig.row(15);
  adc.channelValues = [steps(1.8), steps(3), steps(3), 0, steps(0.706 - 0.001721 * 10)];
  const read = new Set();
  const convert = adc.onADCRead;
  let spikes = 0;
  adc.onADCRead = (input) => {
    read.add(input);
    adc.channelValues[0] = steps(input === 0 && spikes-- === 1 ? 2.76 : 1.8);
    convert(input);
  };
  let beeps = 0;
  gpio[BUZZER].addListener(() => (beeps += gpio[BUZZER].outputValue));
  await rig.until(() => board.picture);
  const line = "flow: 42.5 L/min, motor.1: 61, motor.2: 64\n";
  board.input(Buffer.from(line.repeat(2)));
  await rig.until(() =>
    /PUMP SKID[^]*Pressure.*5\.0 bar[^]*Cabinet.*37[^]*Flow.*42\.5.*L\/min[^]*motor.2/.test(rig.text()),
  );
  board.snap("own-example");
  assert.deepEqual([[...read].sort(), bottom(), beeps], [[0, 4], "", 0]);

  spikes = 1;
  await rig.until(() => /ALARM.*Pressure.*9\.0/.test(bottom()));
  await board.wait(700);
  assert.equal(beeps, 3);
  await board.tap("fire");
  await rig.until(() => !bottom().includes("ALARM") && !gpio[BUZZER].outputValue);

  // Longer than the board's buffer, so it has to keep up.
  const before = board.now;
  board.input(Buffer.from(line.repeat(200) + "motor.2: 96\n" + line));
  await rig.until(() => /ALARM.*motor\.2.*96/.test(bottom()));
  assert.ok(board.now - before < (200 * line.length) / 11.52 + 250);
  await rig.until(() => /Flow.*stale/.test(rig.text()));
  board.snap("own-stale");
  await board.tap("back");
  await rig.until(() => rig.row(0).includes("ALARMS"));
  board.snap("own-alarms");
  assert.equal(board.restarts, 0);
});

test("a daemon on the UART takes the screen from the board's gauges, and they come back after it", async (t) => {
  const rig = await startRig(t, { ...EXAMPLE, line: "uart", view: "testcard" });
  const { board } = rig;
  board.chip.rp2040.adc.channelValues = [steps(1.8), 0, 0, 0, steps(0.706)];
  await rig.untilEqual();
  await rig.bench.stop();
  await rig.until(() => rig.row(0).includes("NO LINK"));
  await board.tap("left");
  await rig.until(() => rig.text().includes("Pressure") && rig.row(15).startsWith("NO LINK"));
});
