// Prints the board's speed in emulated time, and its size: `firmware/test --measure`.

import { startRig } from "./support/rig.js";
import { isConfirmation, isFrame, tap } from "./support/tap.js";

const GAUGES = 20;
const FRAMES = 120;
/** What a USB host, or a USB serial adapter set to low latency, takes to turn an answer into the next frame. */
const HOST_TURNAROUND_MS = 2;
const PIXEL_MS = 16 / 62_500;

const size = { flash: 0, ram: 0 };
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const report = (what, value) => console.log(`${what.padEnd(34)} ${value}`);

/**
 * @param {Parameters<typeof startRig>[1]} options
 * @param {(rig: Awaited<ReturnType<typeof startRig>>) => Promise<void>} measure
 */
async function withRig(options, measure) {
  const ends = [];
  try {
    const rig = await startRig({ after: (end) => ends.unshift(end) }, options);
    await measure(rig);
    size.flash = rig.board.chip.flashBytes;
    size.ram = Math.max(size.ram, rig.board.chip.ramBytes());
  } finally {
    for (const end of ends) await end();
  }
}

/**
 * Measures the highest frame rate that the board and its serial line can sustain. Emulated time is paused while the
 * daemon makes the next frame, and a fixed turnaround is charged instead, so neither the daemon's limit of 60 frames a
 * second nor this machine's speed affects the result. The test signals follow emulated time too, but advance by at
 * least a sixtieth of a second a frame.
 * @param {"usb" | "uart"} line
 */
function gauges(line) {
  return withRig({ line, config: `[[channel]]\nname = "*"\nmin = 0\nmax = 100\n` }, async (rig) => {
    const { bench, board, cable } = rig;
    let [waveMs, confirmedAt] = [0, 0];
    const value = (n) => 50 + 48 * Math.sin((Math.PI * waveMs) / 1000 + n) + 2 * (Math.random() - 0.5);
    const send = () =>
      bench.send(Array.from({ length: GAUGES }, (_, n) => `gauge${n}:${value(n).toFixed(2)}`).join("\n"));
    const sender = setInterval(send, 10);
    const [sizes, paints] = [[], []];
    await rig.until(() => rig.row(10).includes("gauge"));

    let onTheLine;
    const listen = tap((message) => {
      // After a long stall the daemon starts afresh, with a query that needs an answer.
      if (!isFrame(message) && onTheLine === undefined) board.paused = false;
      if (!isFrame(message)) return;
      sizes.push(message.length);
      [onTheLine, board.paused] = [message.readUInt32LE(4), false];
    });
    const held = [];
    const arrive = board.chip.clock.createAlarm(() => board.input(held.splice(0)));
    cable.down = (bytes) => {
      held.push(...listen(bytes));
      arrive.schedule(HOST_TURNAROUND_MS * 1e6);
      return [];
    };
    cable.up = tap((message) => {
      if (!isConfirmation(message) || message.readUInt32LE(2) !== onTheLine) return;
      waveMs += Math.max(board.now - confirmedAt, 1000 / 60);
      [onTheLine, confirmedAt, board.paused] = [undefined, board.now, true];
    });
    board.on("paint", (ms) => paints.push({ ms, at: board.chip.clock.nanos / 1e9 }));
    await rig.until(() => paints.length > FRAMES);
    clearInterval(sender);
    const rate = FRAMES / (paints[FRAMES].at - paints[0].at);
    const paint = mean(paints.map(({ ms }) => ms));
    report(
      `${GAUGES} moving gauges, ${line}`,
      `${rate.toFixed(0)} frames/s, ${mean(sizes).toFixed(0)} bytes and ${paint.toFixed(1)} ms of painting each`,
    );
  });
}

function repaint() {
  return withRig({}, async (rig) => {
    // The welcome screen moves, so the repaint starts from a view that stands still.
    await rig.setView("alarms");
    await rig.untilEqual("alarms");
    const paints = [];
    rig.board.on("paint", (ms, pixels) => paints.push({ ms, pixels }));
    await rig.setView("testcard");
    await rig.untilEqual("testcard");
    const { ms, pixels } = paints.find((paint) => paint.pixels >= 320 * 200);
    report(
      "Full repaint of the test card",
      `${ms.toFixed(1)} ms for ${pixels} pixels; ${(ms / (pixels * PIXEL_MS)).toFixed(2)} times their ${(pixels * PIXEL_MS).toFixed(1)} ms on the wire`,
    );
  });
}

/**
 * Measures Space 94, the one game that repaints the whole screen at every step. It passes through the lander on the
 * way, so that the lander's stack use is counted.
 */
function games() {
  return withRig({ linked: false }, async (rig) => {
    const { board } = rig;
    await rig.until(() => board.picture);
    await board.tap("right");
    await board.tap("right");
    let scrolls = 0;
    board.on("paint", (ms, pixels) => (scrolls += pixels > 320 * 150));
    await rig.until(() => scrolls > 0);
    scrolls = 0;
    await board.wait(1000);
    report("Space 94, by itself", `${scrolls} frames/s`);
  });
}

/** Measures the board without a daemon: the example bench, with two ADC inputs and a saturated UART. */
function alone() {
  const folder = new URL("../target/example/", import.meta.url);
  return withRig({ linked: false, line: "uart", panel: "waveshare-240x135", folder }, async (rig) => {
    const { board } = rig;
    board.chip.rp2040.adc.channelValues = [2000, 0, 0, 0, 876];
    await rig.until(() => board.picture);
    const line = (n) => `flow: ${(50 + 40 * Math.sin(n / 20)).toFixed(1)}, motor.1: ${n % 90}, motor.2: 64\n`;
    board.input(Buffer.from(Array.from({ length: 700 }, (_, n) => line(n)).join("")));
    await board.wait(500);
    let paints = 0;
    board.on("paint", () => paints++);
    await board.wait(1000);
    report("Own gauges, ADC and a full UART", `${paints} frames/s`);
  });
}

await alone();
await gauges("usb");
await gauges("uart");
await repaint();
await games();
report("Flash", `${(size.flash / 1024).toFixed(0)} KiB`);
report("RAM, with the deepest stack", `${(size.ram / 1024).toFixed(0)} KiB`);
