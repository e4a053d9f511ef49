// Runs each flat image on an emulated Cortex-M0+, and prints what it takes.

const { readFileSync } = require("node:fs");
const { basename } = require("node:path");
const { Simulator } = require("../../firmware/emulator/node_modules/rp2040js");

const FLASH = 0x10000000;
const STACK_TOP = 0x20040000;
const PANICKED = 0xffffffff;
const DRAWS = 20;
const CYCLES_A_MILLISECOND = 125_000;

for (const path of process.argv.slice(2)) {
  const image = readFileSync(path);
  const { rp2040 } = new Simulator();
  const { core } = rp2040;
  rp2040.flash.set(image);
  [core.PC, core.SP] = [FLASH, STACK_TOP];

  // The program stops before each draw, with the size of its state.
  const stops = [];
  let [cycles, deepest] = [0, STACK_TOP];
  rp2040.onBreak = () => {
    if (core.registers[0] === PANICKED) throw new Error(`${path} panicked`);
    stops.push({ cycles, state: core.registers[0], stack: core.SP });
    if (stops.length === 1) deepest = core.SP;
  };
  while (stops.length <= DRAWS) {
    cycles += core.executeInstruction();
    deepest = Math.min(deepest, core.SP);
  }
  const [first, second, last] = [stops[0], stops[1], stops[DRAWS]];
  const millis = (count) => (count / CYCLES_A_MILLISECOND).toFixed(1);
  console.log(
    `${basename(path)}: flash ${image.length} B, state ${first.state} B, stack ${first.stack - deepest} B,`,
    `first draw ${millis(second.cycles - first.cycles)} ms, later ${millis((last.cycles - second.cycles) / (DRAWS - 1))} ms`,
  );
}
