// An emulated board: a Pico with a panel and four buttons, running in the background.

import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

import { Chip } from "./chip.js";
import * as lines from "./lines.js";
import { crop, save } from "./picture.js";
import { Oled } from "./ssd1306.js";
import { Panel } from "./st7789.js";

/** @typedef {(typeof WIRING)["pimoroni"]} Wiring */

/**
 * These pins are copied from the makers' tables and not from the firmware, so that a mistake in either fails a test.
 */
const WAVESHARE = { spi: 1, clock: 10, data: 11, select: 9, dataOrCommand: 8, reset: 12, backlight: 13 };
const PIMORONI = { spi: 0, clock: 18, data: 19, select: 17, dataOrCommand: 16, reset: null, backlight: 20 };
const CORNERS = { left: 13, right: 15, fire: 14, back: 12 };
const JOYSTICK = { left: 16, right: 20, fire: 15, back: 17 };
const WIRING = {
  waveshare: { ...WAVESHARE, size: [320, 240], offset: [0, 0], buttons: { left: 3, right: 2, fire: 17, back: 15 } },
  pimoroni: { ...PIMORONI, size: [320, 240], offset: [0, 0], buttons: CORNERS },
  "waveshare-240x240": { ...WAVESHARE, size: [240, 240], offset: [0, 0], buttons: JOYSTICK },
  "waveshare-240x135": { ...WAVESHARE, size: [240, 135], offset: [40, 53], buttons: { ...JOYSTICK, key2: 2, key3: 3 } },
  "pimoroni-240x135": { ...PIMORONI, size: [240, 135], offset: [40, 53], buttons: CORNERS },
  ssd1306: { clock: 5, data: 4, size: [128, 64], buttons: CORNERS },
};
const SLICE_MS = 0.5;
const BUILT = new URL("../../target/", import.meta.url);

/** Emits "output" with bytes, and "paint" with the milliseconds that a paint took and its pixels. */
export class Board extends EventEmitter {
  /** Emulated milliseconds, across restarts. */
  now = 0;
  /** The screen after the last paint, or null while the panel is dark. */
  picture = null;
  /** How often the watchdog has restarted it. */
  restarts = 0;
  /** Whether emulated time is held back to real time, which a daemon's heartbeats follow. */
  realTime = true;
  /** Stops emulated time. */
  paused = false;
  #running = true;
  #starved = false;
  #options;
  #held;
  #loop;

  /** @param {{ panel?: keyof WIRING, line?: "usb" | "uart", held?: string[], folder?: URL }} options */
  constructor({ panel = "waveshare", line = "usb", held = [], folder = BUILT }) {
    super();
    const uf2 = readFileSync(new URL(`blockgauge-${panel}.uf2`, folder));
    const [width, height] = WIRING[panel].size;
    /** The columns and rows of cells that fit. */
    this.grid = [Math.min(width >> 3, 40), Math.min(height >> 3, 25)];
    this.isMonochrome = panel === "ssd1306";
    this.#options = { uf2, line, pins: WIRING[panel] };
    this.#held = new Set(held);
    this.powerUp();
    this.#loop = this.#runForEver();
  }

  /** Restarts the board, as after a power cycle. */
  powerUp() {
    const { uf2, line, pins } = this.#options;
    this.chip = new Chip(uf2, { onFed: () => this.#endOfRound(), onStarved: () => (this.#starved = true) });
    this.panel = new (this.isMonochrome ? Oled : Panel)(this.chip, pins);
    [this.picture, this.#starved] = [null, false];
    const output = (name) => (bytes) => name === line && this.emit("output", bytes);
    const inputs = { uart: lines.uart(this.chip, output("uart")) };
    if (line === "usb") inputs.usb = lines.usb(this.chip, output("usb"));
    else lines.charger(this.chip);
    this.input = inputs[line];
    this.#setContacts();
  }

  /** @param {string[]} buttons All the buttons that are down from now on. */
  hold(...buttons) {
    this.#held = new Set(buttons);
    this.#setContacts();
  }

  /** @param {string} button */
  async tap(button) {
    this.hold(button);
    await this.wait(60);
    this.hold();
    await this.wait(60);
  }

  /** @param {number} milliseconds Of emulated time. */
  async wait(milliseconds) {
    const end = this.now + milliseconds;
    while (this.now < end) await Promise.race([sleep(1), this.#loop]);
  }

  /** @param {string} name With PICTURES set to a folder, saves the whole panel there, to look at. */
  snap(name) {
    if (process.env.PICTURES) save(`${process.env.PICTURES}/${name}.png`, this.panel.pixels, this.panel.width);
  }

  async stop() {
    this.#running = false;
    await this.#loop;
  }

  #setContacts() {
    for (const [name, pin] of Object.entries(this.#options.pins.buttons)) {
      const gpio = this.chip.rp2040.gpio[pin];
      const closed = this.#held.has(name);
      // An open contact reads high only through the chip's own pull-up.
      Object.defineProperty(gpio, "rawInputValue", {
        configurable: true,
        get: () => !closed && gpio.pullupEnabled,
        set() {},
      });
    }
  }

  /**
   * Captures the picture. The firmware feeds its watchdog between paints, so the picture is complete at that moment.
   */
  #endOfRound() {
    const { panel } = this;
    const start = panel.takeStart();
    if (panel.isLit && (start !== null || this.picture === null)) {
      const size = this.grid.map((cells) => 8 * cells);
      this.picture = crop(
        panel.pixels,
        panel.width,
        [(panel.width - size[0]) >> 1, (panel.height - size[1]) >> 1],
        size,
      );
      if (start !== null) this.emit("paint", (this.chip.clock.nanos - start) / 1e6, panel.written);
    }
    panel.written = 0;
  }

  async #runForEver() {
    let ahead = 0;
    while (this.#running) {
      const began = performance.now();
      if (this.#starved) {
        this.restarts++;
        this.powerUp();
      }
      if (!this.paused) {
        this.chip.run(SLICE_MS * 1e6);
        this.now += SLICE_MS;
        ahead += SLICE_MS;
      }
      await (this.paused || (this.realTime && ahead > 2) ? sleep(1) : nextTurn());
      ahead = this.realTime ? Math.max(0, ahead - (performance.now() - began)) : 0;
    }
  }
}
