// The parts that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { formatAge, csv, formatElapsed, number, parseNumber, reading } from "../src/format.js";
import { Lag } from "../src/lag.js";
import { Receiver } from "../src/screen/wire.js";

const bytes = (hex) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
const FRAME_7 = bytes("01 00 05 02 07000000 09000000");
const FRAME_8 = bytes("01 01 00 00 08000000 00000000 07000000 2a 01 48 69 83 bc 93 05");

test("the example in docs/internals/wire.md reads as it says", () => {
  const receiver = new Receiver();
  assert.equal(receiver.apply(FRAME_7), "applied");
  const header = { number: 7, alarm: true, neverIdle: false, game: true, playing: false, lastEvent: 9, sounds: 2 };
  assert.deepEqual(receiver.header, header);
  assert.equal(receiver.apply(FRAME_8), "applied");
  assert.equal(String.fromCharCode(...receiver.frame.subarray(41, 45)), " Hi ");
  assert.deepEqual([...receiver.frame.subarray(999, 1021)], [32, ...Array(20).fill(5), 0]);
});

test("a message that cannot be applied leaves the frame as it was", () => {
  const receiver = new Receiver();
  assert.equal(receiver.apply(FRAME_8), "other base");
  receiver.apply(FRAME_7);
  const before = receiver.frame.slice();
  for (const length of [0, 3, 15, 17, 18, 19, 21, 22, 23]) {
    assert.equal(receiver.apply(FRAME_8.slice(0, length)), "damaged", `cut to ${length} bytes`);
  }
  assert.equal(receiver.apply(Uint8Array.of(...FRAME_8, 0xff, 0xff, 0x80, 1)), "damaged");
  assert.equal(receiver.apply(Uint8Array.of(2, ...FRAME_8.slice(1))), "other version");
  assert.deepEqual(receiver.frame, before);
  assert.equal(receiver.header.number, 7);
});

test("lag counts from the quickest heartbeat, and grows while one is overdue", () => {
  const lag = new Lag();
  assert.equal(lag.behind(500), 0);
  lag.heartbeat(90_000, 1300);
  lag.heartbeat(91_000, 2000);
  assert.equal(lag.behind(2900), 0);
  assert.equal(lag.behind(5500), 2500);
  lag.heartbeat(92_000, 6000);
  assert.ok(Math.abs(lag.behind(6000) - 3000) < 1);
  lag.heartbeat(96_000, 7000);
  assert.equal(lag.behind(7000), 0);
});

test("a week of drifting clocks is not lateness", () => {
  const lag = new Lag();
  const week = 7 * 86_400_000;
  for (let clock = 0; clock <= week; clock += 1000) lag.heartbeat(clock, clock * 1.0001);
  assert.ok(lag.behind(week * 1.0001) < 1);
});

test("numbers keep their size and lose only noise", () => {
  const cases = [0, 0.1 + 0.2, -37.5, 4_000_000_001, 1234567.891, 1.5e-7, 2.5e300, null];
  const texts = ["0", "0.3", "-37.5", "4000000001", "1234567.9", "1.5e-7", "2.5e+300", "–"];
  assert.deepEqual(
    cases.map((value) => number(value)),
    texts,
  );
  assert.equal(reading(4.5, { decimals: 2, settings: {} }), "4.50");
  assert.deepEqual([number(-0.2, 0), number(-0.004, 2), number(-0.05, 2)], ["0", "0.00", "-0.05"]);
  assert.equal(reading(3.21e-7, { decimals: 1, settings: { scale: "log" } }), "3.2e-7");
});

test("times read in their largest unit", () => {
  assert.deepEqual([999, 99_000, 600_000, 8 * 3_600_000, 3 * 86_400_000].map(formatAge), [
    "0 s",
    "99 s",
    "10 min",
    "8 h",
    "3 d",
  ]);
  assert.deepEqual([0, 61_000, 3_725_000].map(formatElapsed), ["0:00", "1:01", "1:02:05"]);
});

test("text in a CSV is never a formula, and numbers stay numbers", () => {
  assert.equal(csv([["=1+1", 'a,"b"', -5, null, " @x"]]), `"'=1+1","a,""b""",-5,,"' @x"\r\n`);
});

test("a typed number has a point or a comma, and one that could be two is refused", () => {
  const typed = ["1,5", "1.5", "−0,125", ",5", "1.500", "1234,567", "2,5e-3", "１２"];
  assert.deepEqual(typed.map(parseNumber), [1.5, 1.5, -0.125, 0.5, 1.5, 1234.567, 0.0025, 12]);
  for (const text of ["1,500", "1.234,5", "1,234,567", "1 5", "0x10", "1e999", "5 bar", "-"]) {
    assert.throws(() => parseNumber(text), RangeError, text);
  }
});
