// An emulated board, joined through a real pty to the real daemon.

import { writeFile } from "node:fs/promises";

import { startBench } from "../../../web/test/support/bench.js";
import { openPty } from "../../../web/test/support/pty.js";
import { Board } from "./board.js";
import { readRow, same, screenPng } from "./picture.js";

/** In emulated time, so a busy machine changes nothing. */
const PATIENCE_MS = 20_000;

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
    /** What the cable does to bytes in each direction. */
    cable: { down: (bytes) => bytes, up: (bytes) => bytes },

    /** @param {string} shown Saved to the bench file as the board's view. */
    setView: (shown) => writeFile(bench.file, file(shown)),

    /** @param {number} row */
    row: (row) => readRow(board.picture, row, charset),

    /**
     * @param {() => unknown} condition
     * @param {string} what
     */
    async until(condition, what = String(condition)) {
      const deadline = board.now + PATIENCE_MS;
      while (!(await condition())) {
        if (board.now > deadline) {
          const rows = Array.from({ length: 25 }, (_, row) => rig.row(row));
          throw new Error(`timed out waiting for ${what}. The panel shows:\n${rows.join("\n")}`);
        }
        await board.wait(50);
      }
    },

    /** Waits until the panel equals `/screen.png`, pixel for pixel. */
    untilEqual(shown = view) {
      return rig.until(async () => same(board.picture, await screenPng(bench, shown)), `the panel to equal ${shown}`);
    },
  };
  pty.output.on("data", (bytes) => board.input(rig.cable.down(bytes)));
  board.on("output", (bytes) => pty.write(Buffer.from(rig.cable.up(bytes))));
  return rig;
}
