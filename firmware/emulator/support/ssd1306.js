// An emulated 128 × 64 SSD1306 module, which rebuilds the picture from the traffic on the I²C bus.

const [WIDTH, HEIGHT] = [128, 64];
const I2C_FUNCTION = 3;
const NANOS_A_CYCLE = 8;
/** How many parameters follow each command that has any. */
const PARAMETERS = {
  0x20: 1,
  0x21: 2,
  0x22: 2,
  0x81: 1,
  0x8d: 1,
  0xa8: 1,
  0xd3: 1,
  0xd5: 1,
  0xd9: 1,
  0xda: 1,
  0xdb: 1,
};

export class Oled {
  width = WIDTH;
  height = HEIGHT;
  /** RGB565, row by row: black or white. */
  pixels;
  /** How many pixels have been written. */
  written = 0;
  /** The module's I²C address, or null while it is unplugged. */
  address = 0x3c;
  #start = null;
  #settings;
  #command;
  #at;

  /**
   * @param {import("./chip.js").Chip} chip
   * @param {{ clock: number, data: number }} pins
   */
  constructor(chip, pins) {
    const { gpio, i2c } = chip.rp2040;
    const [bus] = i2c;
    let [then, isData] = [null, null];
    const alarm = chip.clock.createAlarm(() => then());
    const afterNineBits = (action) => {
      then = action;
      alarm.schedule(9 * (bus.sclLowPeriod + bus.sclHighPeriod) * NANOS_A_CYCLE);
    };
    bus.onConnect = (address) => {
      const wired = [pins.clock, pins.data].every((pin) => gpio[pin].functionSelect === I2C_FUNCTION);
      isData = null;
      afterNineBits(() => bus.completeConnect(wired && address === this.address));
    };
    bus.onWriteByte = (byte) =>
      afterNineBits(() => {
        this.#start ??= chip.clock.nanos;
        if (isData === null) isData = byte === 0x40;
        else if (isData) this.#takeData(byte);
        else this.#takeCommand(byte);
        bus.completeWrite(this.address !== null);
      });
    // The real I²C controller raises its TX_EMPTY interrupt after an abort has flushed the queue.
    const abort = bus.abort.bind(bus);
    bus.abort = (reason) => (abort(reason), bus.setInterrupts(1 << 4));
    this.powerUp();
  }

  /** Resets the module. Its memory starts as noise, as a real one's does. */
  powerUp() {
    this.pixels = Uint16Array.from({ length: WIDTH * HEIGHT }, (_, at) => (at % 3 ? 0 : 0xffff));
    [this.#settings, this.#command, this.#at] = [new Map(), [], { column: 0, page: 0 }];
  }

  /** Whether a person would see the pixels, whole and the right way up. */
  get isLit() {
    const is = (command, ...parameters) => String(this.#settings.get(command)) === String(parameters);
    return is(0xaf) && is(0xa1) && is(0xc8) && is(0x8d, 0x14) && is(0xda, 0x12) && is(0xa8, 63) && is(0x20, 0);
  }

  /** When painting began, in nanoseconds, or null if nothing was painted since the last call. */
  takeStart() {
    const start = this.#start;
    this.#start = null;
    return start;
  }

  /** @param {number} byte */
  #takeCommand(byte) {
    this.#command.push(byte);
    const [command, ...parameters] = this.#command;
    if (parameters.length < (PARAMETERS[command] ?? 0)) return;
    this.#command = [];
    this.#settings.set(command, parameters);
    if (command === 0xae) this.#settings.delete(0xaf);
    if (command === 0x21) this.#at.column = parameters[0];
    if (command === 0x22) this.#at.page = parameters[0];
  }

  /** @param {number} byte */
  #takeData(byte) {
    const at = this.#at;
    for (let bit = 0; bit < 8; bit++)
      this.pixels[(8 * at.page + bit) * WIDTH + at.column] = (byte >> bit) & 1 ? 0xffff : 0;
    this.written += 8;
    const [left, right] = this.#settings.get(0x21) ?? [0, WIDTH - 1];
    if (at.column++ === right) [at.column, at.page] = [left, (at.page + 1) % 8];
  }
}
