// The pixels of the History tab's traces, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Raster } from "../src/history/raster.js";

const SLICES = 3;

/** Leads an edge through places that are given in pixels. */
function lead(edge, ...places) {
  edge.moveTo(places[0][0] * SLICES, places[0][1]);
  for (const [x, y] of places) edge.lineTo(x * SLICES, y);
}

const level = (edge, y, from = -1e9, to = 1e9) => lead(edge, [from, y], [to, y]);

/** `#` is solid, `+` partly covered and `.` empty. */
function picture({ bytes, width, height }) {
  const mark = (alpha) => (alpha === 255 ? "#" : alpha > 0 ? "+" : ".");
  const row = (y) => Array.from({ length: width }, (_, x) => mark(bytes[4 * (y * width + x) + 3])).join("");
  return Array.from({ length: height }, (_, y) => row(y));
}

test("a band has solid edges and a tint between them, also where its points are far outside", () => {
  const raster = new Raster(4, 6, SLICES);
  level(raster.upper, 1.5);
  level(raster.lower, 4.5);
  raster.paint("#ffffff", 1);
  assert.deepEqual(picture(raster), ["....", "####", "++++", "++++", "####", "...."]);
});

test("a gap stays empty, and a line between two rows shares itself out", () => {
  const raster = new Raster(7, 4, SLICES);
  level(raster.upper, 0.5, 0, 1.5);
  level(raster.upper, 3, 5.5, 7);
  raster.paint("#ffffff", 1);
  assert.deepEqual(picture(raster), ["##.....", ".......", ".....++", ".....++"]);
});

test("a spike far narrower than a pixel is drawn to its tip", () => {
  const raster = new Raster(3, 5, SLICES);
  lead(raster.upper, [0, 4.5], [1.49, 4.5], [1.5, 1], [1.51, 4.5], [3, 4.5]);
  raster.paint("#ffffff", 1);
  assert.deepEqual(picture(raster).slice(1, 4), [".#.", ".#.", ".#."]);
});

test("an earlier trace shows through a later one's tint", () => {
  const raster = new Raster(1, 3, SLICES);
  level(raster.upper, 1.5);
  raster.paint("#ff0000", 1);
  level(raster.upper, -10);
  level(raster.lower, 10);
  raster.paint("#0000ff", 1);
  assert.deepEqual([...raster.bytes.subarray(0, 8)], [0, 0, 255, 97, 158, 0, 96, 255]);
});
