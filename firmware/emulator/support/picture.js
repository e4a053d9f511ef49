// The 320 × 200 screen as RGB565 pixels, and ways to get it and read it.

import { PNG } from "pngjs";

/**
 * Rounds each channel to the nearest step.
 * @param {Uint8Array | Uint8ClampedArray} rgba
 */
export function toRgb565(rgba) {
  const step = (at, most) => Math.round((rgba[at] * most) / 255);
  return Uint16Array.from({ length: rgba.length / 4 }, (_, pixel) => {
    const at = 4 * pixel;
    return (step(at, 31) << 11) | (step(at + 1, 63) << 5) | step(at + 2, 31);
  });
}

/**
 * The daemon's own picture of a view.
 * @param {{ fetch(route: string): Promise<Response> }} bench
 */
export async function screenPng(bench, view = "auto") {
  const response = await bench.fetch(`screen.png?view=${view}`);
  return toRgb565(PNG.sync.read(Buffer.from(await response.arrayBuffer())).data);
}

/**
 * @param {Uint16Array | null} a
 * @param {Uint16Array} b
 */
export function same(a, b) {
  return a !== null && Buffer.from(a.buffer).equals(Buffer.from(b.buffer));
}

/**
 * Reads a row of text off the pixels, with `#` for what is not a letter of this character set.
 * @param {Uint16Array | null} picture
 * @param {number} row
 * @param {number[]} charset
 */
export function readRow(picture, row, charset) {
  if (picture === null) return "";
  const letters = new Map();
  for (let code = 32; code < 127; code++)
    letters.set(String(charset.slice(8 * code, 8 * code + 8)), String.fromCharCode(code));
  const eight = [...Array(8).keys()];
  const read = (column) => {
    const pixel = (x, y) => picture[(8 * row + y) * 320 + 8 * column + x];
    const glyph = eight.map((y) => eight.reduce((bits, x) => (bits << 1) | (pixel(x, y) !== pixel(7, 7)), 0));
    return letters.get(String(glyph)) ?? "#";
  };
  return Array.from({ length: 40 }, (_, column) => read(column))
    .join("")
    .trim();
}
