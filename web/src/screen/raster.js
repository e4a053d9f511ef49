// Rasterises a frame by the rules in docs/internals/wire.md. A test compares its test card with the Rust
// rasteriser's, pixel for pixel.

import { AT, CELL, COLUMNS, HEIGHT, HOST_TOP, rgb, WIDTH } from "./frame.js";

const SPRITES = 8;
const SPRITE_WIDTH = 24;
const SPRITE_HEIGHT = 21;
const SHOWN = 1;
const BEHIND = 2;

/**
 * `indexes` holds each pixel's palette index. This bit is added for foreground pixels, which hide a sprite that is
 * behind.
 */
const FOREGROUND = 16;
const indexes = new Uint8Array(WIDTH * HEIGHT);
const pairs = new Uint8Array(4);
/** The palette twice over, so that the foreground bit needs no masking. */
const paletteBytes = new Uint8Array(2 * FOREGROUND * 4).fill(255);
const palette = new Uint32Array(paletteBytes.buffer);

/**
 * @param {Uint8Array} frame
 * @param {Uint8ClampedArray} rgba
 */
export function draw(frame, rgba) {
  drawCells(frame);
  for (let sprite = SPRITES - 1; sprite >= 0; sprite--) drawSprite(frame, sprite);
  for (let index = 0; index < palette.length; index++) paletteBytes.set(rgb(frame, index), 4 * index);
  const pixels = new Uint32Array(rgba.buffer);
  for (let at = 0; at < indexes.length; at++) pixels[at] = palette[indexes[at]];
}

/** @param {Uint8Array} frame */
function drawCells(frame) {
  const top = CELL * frame[AT.scroll];
  const bottom = Math.min(CELL * frame[AT.scroll + 1], HOST_TOP);
  const offset = frame[AT.scroll + 2] & 7;
  pairs[0] = frame[AT.background] & 15;
  pairs[1] = frame[AT.sharedColors] & 15;
  pairs[2] = (frame[AT.sharedColors + 1] & 15) | FOREGROUND;
  indexes.fill(pairs[0]);
  for (let y = 0; y < HEIGHT; y++) {
    if (y < top || y >= bottom) drawLine(frame, y, y);
    else if (y - offset >= top) drawLine(frame, y - offset, y);
  }
}

/**
 * @param {Uint8Array} frame
 * @param {number} source The line of the cells that is shown at `y`.
 * @param {number} y
 */
function drawLine(frame, source, y) {
  const firstCell = COLUMNS * (source >> 3);
  const glyphLine = AT.charset + (source & 7);
  const multicolor = frame[AT.multicolor] !== 0;
  for (let column = 0; column < COLUMNS; column++) {
    const byte = frame[glyphLine + CELL * frame[firstCell + column]];
    if (byte === 0) continue;
    const color = frame[AT.colors + firstCell + column] & 15;
    const at = WIDTH * y + CELL * column;
    if (multicolor && color & 8) {
      pairs[3] = (color & 7) | FOREGROUND;
      for (let x = 0; x < CELL; x += 2) indexes[at + x] = indexes[at + x + 1] = pairs[(byte >> (6 - x)) & 3];
    } else {
      for (let x = 0; x < CELL; x++) if (byte & (128 >> x)) indexes[at + x] = color | FOREGROUND;
    }
  }
}

/**
 * @param {Uint8Array} frame
 * @param {number} sprite
 */
function drawSprite(frame, sprite) {
  const registers = new DataView(frame.buffer, frame.byteOffset + AT.sprites + 6 * sprite);
  const flags = registers.getUint8(0);
  if (!(flags & SHOWN)) return;
  const color = registers.getUint8(1) & 15;
  const left = registers.getInt16(2, true);
  const top = registers.getInt16(4, true);
  for (let y = Math.max(top, 0); y < Math.min(top + SPRITE_HEIGHT, HOST_TOP); y++) {
    const row = AT.bitmaps + 3 * (SPRITE_HEIGHT * sprite + y - top);
    const bits = (frame[row] << 16) | (frame[row + 1] << 8) | frame[row + 2];
    for (let x = Math.max(left, 0); x < Math.min(left + SPRITE_WIDTH, WIDTH); x++) {
      const foreground = indexes[WIDTH * y + x] & FOREGROUND;
      const isSet = bits & (1 << (SPRITE_WIDTH - 1 - (x - left)));
      if (isSet && !(foreground && flags & BEHIND)) indexes[WIDTH * y + x] = color | foreground;
    }
  }
}
