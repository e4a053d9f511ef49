// Helpers for screen pictures in RGB565: converting, cropping, comparing, saving and reading text from them.

import { writeFileSync } from "node:fs";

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
 * @param {Uint16Array} pixels
 * @param {number} stride
 * @param {number[]} corner
 * @param {number[]} size
 */
export function crop(pixels, stride, [left, top], [width, height]) {
  const part = new Uint16Array(width * height);
  for (let y = 0; y < height; y++) part.set(pixels.subarray((top + y) * stride + left).subarray(0, width), y * width);
  return part;
}

/**
 * Saves a picture at twice its size, to look at.
 * @param {string} file
 * @param {Uint16Array} picture
 * @param {number} width
 */
export function save(file, picture, width) {
  const png = new PNG({ width: 2 * width, height: (2 * picture.length) / width });
  for (let at = 0; at < 4 * picture.length; at++) {
    const pixel = picture[(Math.floor(at / png.width) >> 1) * width + ((at % png.width) >> 1)];
    const channels = [(pixel >> 11) / 31, ((pixel >> 5) & 63) / 63, (pixel & 31) / 31, 1];
    png.data.set(
      channels.map((part) => Math.round(255 * part)),
      4 * at,
    );
  }
  writeFileSync(file, PNG.sync.write(png));
}

/**
 * Fetches the daemon's own picture of a view.
 * @param {{ fetch(route: string): Promise<Response> }} bench
 */
export async function screenPng(bench, view = "auto", [columns, rows] = [40, 25]) {
  const response = await bench.fetch(`screen.png?view=${view}&size=${columns}x${rows}`);
  const { data, width } = PNG.sync.read(Buffer.from(await response.arrayBuffer()));
  return crop(toRgb565(data), width, [0, 0], [8 * columns, 8 * rows]);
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
export function readRow(picture, row, charset, columns = 40) {
  if (picture === null) return "";
  const letters = new Map();
  for (let code = 32; code < 127; code++)
    letters.set(String(charset.slice(8 * code, 8 * code + 8)), String.fromCharCode(code));
  const eight = [...Array(8).keys()];
  const read = (column) => {
    const pixel = (x, y) => picture[(8 * row + y) * 8 * columns + 8 * column + x];
    const glyph = eight.map((y) => eight.reduce((bits, x) => (bits << 1) | (pixel(x, y) !== pixel(7, 7)), 0));
    return letters.get(String(glyph)) ?? "#";
  };
  return Array.from({ length: columns }, (_, column) => read(column))
    .join("")
    .trim();
}
