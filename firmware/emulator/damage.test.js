import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { draw } from "../../web/src/screen/raster.js";
import { Receiver } from "../../web/src/screen/wire.js";
import { toRgb565 } from "./support/picture.js";
import { startRig } from "./support/rig.js";
import { isFrame, tap } from "./support/tap.js";

const digest = (picture) => createHash("sha1").update(picture).digest("hex");

/** Works out every picture that the daemon has meant, with the browser's decoder and rasteriser. */
function witness(meant) {
  const frames = new Map();
  return tap((message) => {
    if (!isFrame(message)) return;
    const receiver = new Receiver();
    if (message[1] === 1) {
      receiver.header.number = message.readUInt32LE(12);
      receiver.frame.set(frames.get(receiver.header.number));
    }
    assert.equal(receiver.apply(message), "applied");
    frames.set(receiver.header.number, receiver.frame);
    const rgba = new Uint8ClampedArray(320 * 200 * 4);
    draw(receiver.frame, rgba);
    meant.add(digest(toRgb565(rgba)));
  });
}

/** Most are flips, since only the CRC finds those. */
const TURNS = ["flipped", "dropped", "flipped", "inserted", "flipped", "cut"];

/** Spoils one byte in every `period`, in each way by turns. */
function noise(period, done) {
  const ways = {
    dropped: () => [],
    flipped: (byte) => [byte ^ 0x10],
    inserted: (byte) => [0x2a, byte],
    cut: (byte) => [0, byte],
  };
  let count = 0;
  return (bytes) =>
    [...bytes].flatMap((byte) => {
      if (++count % period !== 0) return [byte];
      const way = TURNS[(count / period) % TURNS.length];
      done.push(way);
      return ways[way](byte);
    });
}

for (const line of ["usb", "uart"]) {
  test(`over ${line}, damage and restarts draw no wrong frame and the picture recovers`, async (t) => {
    const config = `[[channel]]\nname = "*"\nmin = 0\nmax = 100\nstale_after = "never"\n`;
    const rig = await startRig(t, { line, config });
    const { bench, board, cable } = rig;
    const [meant, drawn, wrong] = [new Set(), new Set(), []];
    const listen = witness(meant);
    cable.down = listen;
    board.on("paint", () => {
      const picture = digest(board.picture);
      if (meant.has(picture)) drawn.add(picture);
      else if (!/NO LINK/.test(rig.row(0) + rig.row(24))) wrong.push(board.now);
    });
    let value = 0;
    const move = () => bench.send([1, 2, 3, 4, 5, 6].map((n) => `c${n}:${(n * value++) % 100}`).join("\n"));
    await move();
    await rig.untilEqual();

    const [down, up] = [[], []];
    const spoil = noise(701, down);
    [cable.down, cable.up] = [(bytes) => spoil(listen(bytes)), noise(53, up)];
    await rig.until(
      async () => (await move(), Math.min(down.length, up.length) >= TURNS.length && drawn.size >= 20),
      "damage",
    );
    [cable.down, cable.up] = [listen, (bytes) => bytes];
    await rig.untilEqual();

    board.powerUp();
    await move();
    await rig.untilEqual();

    await bench.stop();
    await board.wait(50);
    cable.down = witness(meant);
    await bench.start();
    await move();
    await rig.untilEqual();
    assert.deepEqual(wrong, []);
    assert.equal(board.restarts, 0);
  });
}
