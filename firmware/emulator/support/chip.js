// An RP2040 that boots a UF2 file. This and lines.js reach inside rp2040js, so its version is pinned.

import { Simulator } from "rp2040js";

const FLASH = 0x10000000;
const VECTORS = FLASH + 0x100;
const ROM_END = 0x4000;
const RAM_BYTES = 256 * 1024;
const NANOS_A_CYCLE = 8;
const WATCHDOG = 0x40058;
const WATCHDOG_LOAD = 0x04;
const ADC_CHANNEL_SHIFT = 12;
const UNTOUCHED = 0xa5;

export class Chip {
  /** Bytes of flash that the image fills. */
  flashBytes = 0;

  /**
   * @param {Buffer} uf2
   * @param {{ onFed: () => void, onStarved: () => void }} watchdog
   */
  constructor(uf2, { onFed, onStarved }) {
    const { rp2040, clock } = new Simulator();
    Object.assign(this, { rp2040, clock });
    const ignore = () => {};
    const fail = (part, message) => {
      throw new Error(`${part}: ${message}`);
    };
    // rp2040js only logs SEV. The real core's next WFE returns at once, which is how a task wakes itself.
    const info = (part, message) => (rp2040.core.eventRegistered ||= message === "SEV");
    rp2040.logger = { debug: ignore, info, warn: ignore, error: fail };
    rp2040.sram.fill(UNTOUCHED);
    for (let block = 0; block < uf2.length; block += 512) {
      const length = uf2.readUInt32LE(block + 16);
      rp2040.flash.set(uf2.subarray(block + 32, block + 32 + length), uf2.readUInt32LE(block + 12) - FLASH);
      this.flashBytes += length;
    }

    // The package has no boot ROM, so start where the second-stage loader would end.
    rp2040.core.VTOR = VECTORS;
    rp2040.core.SP = rp2040.readUint32(VECTORS);
    this.#jumpToVector(1);

    // rp2040js masks the ADC's channel with the wrong constant when it moves on to the next, and skips 0 after 4.
    const { adc } = rp2040;
    adc.numChannels = 8;
    Object.defineProperty(adc, "activeChannel", {
      get: () => (adc.cs >> ADC_CHANNEL_SHIFT) & 7,
      set(channel) {
        adc.cs = (adc.cs & ~(7 << ADC_CHANNEL_SHIFT)) | (channel << ADC_CHANNEL_SHIFT);
      },
    });

    const watchdog = rp2040.peripherals[WATCHDOG];
    const write = watchdog.writeUint32.bind(watchdog);
    watchdog.writeUint32 = (offset, value) => {
      write(offset, value);
      if (offset === WATCHDOG_LOAD) onFed();
    };
    watchdog.onWatchdogTrigger = () => {
      // Left on, it would fire again at the same instant, for ever.
      watchdog.alarm.enable = false;
      onStarved();
    };
  }

  /** @param {number} nanos How long to run, in emulated time. */
  run(nanos) {
    const { clock, rp2040 } = this;
    const { core } = rp2040;
    const end = clock.nanos + nanos;
    while (clock.nanos < end) {
      if (core.waiting) {
        clock.tick(clock.nextAlarm ? Math.min(clock.nanosToNextAlarm, end - clock.nanos) : end - clock.nanos);
      } else {
        if (core.PC < ROM_END) throw new Error("the firmware called the boot ROM, which the emulator lacks");
        clock.tick(core.executeInstruction() * NANOS_A_CYCLE);
      }
    }
  }

  /** Simulates a crash: jumps to the hard fault handler, which spins for ever as the panic handler does. */
  crash() {
    this.rp2040.core.waiting = false;
    this.#jumpToVector(3);
  }

  /** Returns the RAM that has been used: all but the untouched gap between the statics and the deepest stack. */
  ramBytes() {
    let [gap, widest] = [0, 0];
    for (const byte of this.rp2040.sram.subarray(0, RAM_BYTES)) {
      gap = byte === UNTOUCHED ? gap + 1 : 0;
      widest = Math.max(widest, gap);
    }
    return RAM_BYTES - widest;
  }

  /** @param {number} index */
  #jumpToVector(index) {
    this.rp2040.core.PC = this.rp2040.readUint32(VECTORS + 4 * index) & ~1;
  }
}
