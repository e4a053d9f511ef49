// A whole board: a Pico with a panel and four buttons, running in the background.

import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

import { Chip } from "./chip.js";
import * as lines from "./lines.js";
import { Panel, WIDTH } from "./st7789.js";

/** @typedef {(typeof WIRING)["pimoroni"]} Wiring */

/** Written from the makers' pin tables, apart from the firmware's, so that a slip in either shows. */
const WIRING = {
  waveshare: {
    ...{ spi: 1, clock: 10, data: 11, select: 9, dataOrCommand: 8, reset: 12, backlight: 13 },
    buttons: { left: 3, right: 2, fire: 17, back: 15 },
  },
  pimoroni: {
    ...{ spi: 0, clock: 18, data: 19, select: 17, dataOrCommand: 16, reset: null, backlight: 20 },
    buttons: { left: 13, right: 15, fire: 14, back: 12 },
  },
};
const SLICE_MS = 0.5;
const MARGIN = 20;

/** Emits "output" with bytes, and "paint" with the milliseconds that a paint took and its pixels. */
export class Board extends EventEmitter {
  /** Emulated milliseconds, across restarts. */
  now = 0;
  /** The 320 × 200 screen after the last paint, or null while the panel is dark. */
  picture = null;
  /** How often the watchdog has restarted it. */
  restarts = 0;
  /** Keeps emulated time from outrunning the clock, which a daemon's heartbeats follow. */
  realTime = true;
  /** Stops emulated time. */
  paused = false;
  #running = true;
  #starved = false;
  #options;
  #held;
  #loop;

  /** @param {{ panel?: keyof WIRING, line?: "usb" | "uart", held?: string[] }} options */
  constructor({ panel = "waveshare", line = "usb", held = [] }) {
    super();
    const uf2 = readFileSync(new URL(`../../target/blockgauge-${panel}.uf2`, import.meta.url));
    this.#options = { uf2, line, pins: WIRING[panel] };
    this.#held = new Set(held);
    this.powerUp();
    this.#loop = this.#runForEver();
  }

  /** Starts afresh, as after pulling the plug. */
  powerUp() {
    const { uf2, line, pins } = this.#options;
    this.chip = new Chip(uf2, { onFed: () => this.#endOfRound(), onStarved: () => (this.#starved = true) });
    this.panel = new Panel(this.chip, pins);
    [this.picture, this.#starved] = [null, false];
    const output = (name) => (bytes) => name === line && this.emit("output", bytes);
    const inputs = { uart: lines.uart(this.chip, output("uart")) };
    // Without a host the USB port is never set up, as on a charger.
    if (line === "usb") inputs.usb = lines.usb(this.chip, output("usb"));
    this.input = inputs[line];
    this.#setContacts();
  }

  /** @param {string[]} buttons All that are down from now on. */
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

  /** The firmware feeds its watchdog between paints, so the picture is whole then. */
  #endOfRound() {
    const { panel } = this;
    const start = panel.takeStart();
    if (panel.isLit && (start !== null || this.picture === null)) {
      this.picture = panel.pixels.slice(MARGIN * WIDTH, -MARGIN * WIDTH);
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
