// An emulated ST7789 panel, which rebuilds the picture from the SPI traffic and the control pins.

import assert from "node:assert/strict";

import { crop } from "./picture.js";

/** The chip's memory, in landscape. The glass shows a part of it. */
const [WIDTH, HEIGHT] = [320, 240];

const [SLPOUT, INVON, DISPON, CASET, RASET, RAMWR, MADCTL, COLMOD] = [0x11, 0x21, 0x29, 0x2a, 0x2b, 0x2c, 0x36, 0x3a];
const SWRESET = 0x01;
const SPI_FUNCTION = 1;

export class Panel {
  /** The display memory, which starts as noise, as a real one's does. */
  #memory = Uint16Array.from({ length: WIDTH * HEIGHT }, (_, at) => at * 40503);
  /** How many pixels have been written. */
  written = 0;
  /** The parameters of each command that came between the last reset and SLPOUT (sleep out). */
  setUp = new Map();
  /** When the first pixel after `takeStart` was written. */
  #start = null;
  /** The last parameters of each command. */
  #settings = new Map();
  #parameters = [];
  #command = 0;
  #window;
  #highByte = null;
  #chip;
  #pins;

  /**
   * @param {import("./chip.js").Chip} chip
   * @param {import("./board.js").Wiring} pins
   */
  constructor(chip, pins) {
    [this.#chip, this.#pins] = [chip, pins];
    [this.width, this.height] = pins.size;
    const { gpio } = chip.rp2040;
    const spi = chip.rp2040.spi[pins.spi];
    let word;
    // The control lines are sampled when the word ends, which catches firmware that changes them too soon.
    const done = chip.clock.createAlarm(() => {
      const wired = gpio[pins.clock].functionSelect === SPI_FUNCTION && gpio[pins.data].functionSelect === SPI_FUNCTION;
      if (wired && !gpio[pins.select].outputValue && (pins.reset === null || gpio[pins.reset].outputValue)) {
        const isData = gpio[pins.dataOrCommand].outputValue;
        for (let shift = spi.dataBits - 8; shift >= 0; shift -= 8) this.#take((word >> shift) & 0xff, isData);
      }
      spi.completeTransmit(0);
    });
    spi.onTransmit = (value) => {
      word = value;
      done.schedule((spi.dataBits * 1e9) / spi.clockFrequency);
    };
  }

  /** What the glass shows: RGB565, row by row. */
  get pixels() {
    return crop(this.#memory, WIDTH, this.#pins.offset, this.#pins.size);
  }

  /** Whether a person would see the pixels, the right way up and in the right colours. */
  get isLit() {
    const settings = this.#settings;
    return (
      this.#chip.rp2040.gpio[this.#pins.backlight].outputValue &&
      [SLPOUT, INVON, DISPON].every((command) => settings.has(command)) &&
      // Both makers send 0x70. Bit 4 is only the order of refreshing.
      (settings.get(MADCTL)?.[0] | 0x10) === 0x70 &&
      (settings.get(COLMOD)?.[0] & 7) === 5
    );
  }

  /** When painting began, in nanoseconds, or null if nothing was painted since the last call. */
  takeStart() {
    const start = this.#start;
    this.#start = null;
    return start;
  }

  /**
   * @param {number} byte
   * @param {boolean} isData
   */
  #take(byte, isData) {
    if (!isData) {
      [this.#command, this.#parameters, this.#highByte] = [byte, [], null];
      if (byte === SWRESET) this.#settings.clear();
      if (byte === SLPOUT) this.setUp = new Map(this.#settings);
      this.#settings.set(byte, this.#parameters);
      if (byte === CASET) this.#start ??= this.#chip.clock.nanos;
      if (byte === RAMWR) this.#openWindow();
    } else if (this.#command !== RAMWR) {
      this.#parameters.push(byte);
    } else if (this.#highByte === null) {
      this.#highByte = byte;
    } else {
      const window = this.#window;
      this.#memory[window.y * WIDTH + window.x] = (this.#highByte << 8) | byte;
      this.#highByte = null;
      this.written++;
      if (window.x++ === window.right) [window.x, window.y] = [window.left, window.y + 1];
    }
  }

  #openWindow() {
    const range = ([a, b, c, d]) => [(a << 8) | b, (c << 8) | d];
    const [[left, right], [top, bottom]] = [CASET, RASET].map((command) => range(this.#settings.get(command)));
    assert.ok(left <= right && right < WIDTH && top <= bottom && bottom < HEIGHT, "a window off the panel");
    this.#window = { left, right, x: left, y: top };
  }
}
