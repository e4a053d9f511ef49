// The layout of a frame, which is one flat array of bytes. docs/internals/wire.md specifies it.

export const COLUMNS = 40;
export const CELL = 8;
export const WIDTH = 320;
export const HEIGHT = 200;
/** The first line of the bottom row, which sprites and scrolling never reach. */
export const HOST_TOP = HEIGHT - CELL;

/** The offset of each part of a frame. */
export const AT = Object.freeze({
  codes: 0,
  colors: 1000,
  charset: 2000,
  palette: 4048,
  background: 4096,
  multicolor: 4097,
  sharedColors: 4098,
  scroll: 4100,
  sprites: 4103,
  bitmaps: 4151,
  end: 4655,
});

/** Returns a frame with a space in every cell and zero everywhere else. */
export function emptyFrame() {
  return new Uint8Array(AT.end).fill(32, AT.codes, AT.colors);
}

/**
 * Returns the red, green and blue bytes of a palette entry.
 * @param {Uint8Array} frame
 * @param {number} index
 */
export function rgb(frame, index) {
  const at = AT.palette + 3 * (index & 15);
  return frame.subarray(at, at + 3);
}
