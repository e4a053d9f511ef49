// An emulated board, joined through a real pty to the real daemon.

import { writeFile } from "node:fs/promises";

import { startBench } from "../../../web/test/support/bench.js";
import { openPty } from "../../../web/test/support/pty.js";
import { Board } from "./board.js";
import { readRow, same, screenPng } from "./picture.js";

/** The time-out of a wait. It is in emulated time, so a busy machine does not affect it. */
const PATIENCE_MS = 20_000;

/** @param {Uint16Array} picture */
function commonest(picture) {
  const counts = new Uint32Array(1 << 16);
  for (const pixel of picture) counts[pixel]++;
  return counts.reduce((best, count, pixel) => (count > counts[best] ? pixel : best), 0);
}

/**
 * Starts a board and a daemon, and stops them after the test.
 * @param {{ after(end: () => unknown): void }} t
 * @param {{ config?: string, view?: string, linked?: boolean } & ConstructorParameters<typeof Board>[0]} options
 */
export async function startRig(t, { config = "", view = "auto", linked = true, ...boardOptions } = {}) {
  const pty = await openPty(t);
  const file = (shown) => (linked ? `${config}\n[[lcd]]\npath = "${pty.path}"\nview = "${shown}"\n` : config);
  const bench = await startBench(t, { config: file(view) });
  const { charset } = await bench.get("api/screen");
  const board = new Board(boardOptions);
  board.realTime = linked;
  t.after(() => board.stop());

  const rig = {
    bench,
    board,
    path: pty.path,
    /** Filters for the bytes in each direction, which a test replaces to damage or observe them. */
    cable: { down: (bytes) => bytes, up: (bytes) => bytes },

    /** @param {string} shown Saved to the bench file as the board's view. */
    setView: (shown) => writeFile(bench.file, file(shown)),

    /** All the rows, as text. */
    text: () => Array.from({ length: board.grid[1] }, (_, row) => rig.row(row)).join("\n"),

    /** @param {number} row */
    row: (row) => readRow(board.picture, row, charset, board.grid[0]),

    /**
     * @param {() => unknown} condition
     * @param {string} what
     */
    async until(condition, what = String(condition)) {
      const deadline = board.now + PATIENCE_MS;
      while (!(await condition())) {
        if (board.now > deadline) throw new Error(`timed out waiting for ${what}. The panel shows:\n${rig.text()}`);
        await board.wait(50);
      }
    },

    /** Waits until the panel equals `/screen.png`, pixel for pixel. */
    untilEqual(shown = view) {
      const expected = async () => {
        const picture = await screenPng(bench, shown, board.grid);
        // On a monochrome panel, every pixel that is not background is lit.
        const ground = commonest(picture);
        return board.isMonochrome ? picture.map((pixel) => (pixel === ground ? 0 : 0xffff)) : picture;
      };
      return rig.until(async () => same(board.picture, await expected()), `the panel to equal ${shown}`);
    },
  };
  pty.output.on("data", (bytes) => board.input(rig.cable.down(bytes)));
  board.on("output", (bytes) => pty.write(Buffer.from(rig.cable.up(bytes))));
  return rig;
}
