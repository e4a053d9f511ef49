import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { GPIOPinState } from "rp2040js";

import { screenPng } from "./support/picture.js";
import { startRig } from "./support/rig.js";

/** Where the cannon's base begins: the first lit pixel on the lowest line that has a short run of them. */
function cannonLeft(picture) {
  for (let y = 183; y > 160; y--) {
    const line = picture.subarray(320 * y, 320 * y + 320);
    const lit = line.filter((pixel) => pixel !== line[0]).length;
    if (lit >= 8 && lit <= 24) return line.findIndex((pixel) => pixel !== line[0]);
  }
  assert.fail("no cannon");
}

test("with no daemon it shows a demo under a line that says so, and can be played", async (t) => {
  const rig = await startRig(t, { linked: false, line: "uart" });
  const { board } = rig;
  await rig.until(() => rig.row(24) === "NO LINK to a bench. Fire plays");
  await board.tap("fire");
  assert.equal(rig.row(24), "NO LINK to a bench");
  await board.wait(2500);

  const moved = async (button) => {
    const before = cannonLeft(board.picture);
    board.hold(button);
    await board.wait(300);
    board.hold();
    await board.wait(50);
    return cannonLeft(board.picture) - before;
  };
  assert.ok((await moved("left")) < -10);
  assert.ok((await moved("right")) > 10);
  await board.tap("back");
  await rig.until(() => rig.row(24).endsWith("Fire plays"));
});

test("a button held at power-up shows the test card, painted nearly as fast as the wire takes it", async (t) => {
  const rig = await startRig(t, { linked: false, held: ["back"] });
  const [ms, pixels] = await once(rig.board, "paint");
  assert.equal(pixels, 320 * 240);
  assert.ok(ms < (1.25 * pixels * 16) / 62_500, `${ms} ms of emulated time`);
  const aboveTheBottomRow = (picture) => picture.subarray(0, 320 * 192);
  assert.deepEqual(aboveTheBottomRow(rig.board.picture), aboveTheBottomRow(await screenPng(rig.bench, "testcard")));
});

test("the panel gets its makers' voltages and gamma before it wakes, and the LED is dark", async (t) => {
  const rig = await startRig(t, { linked: false, panel: "pimoroni", held: ["back"] });
  await rig.until(() => rig.board.picture);
  const { panel, chip } = rig.board;
  const sent = (register) => Buffer.from(panel.setUp.get(register) ?? []).toString("hex");
  const [vcoms, vrhs, positiveGamma, negativeGamma] = [0xbb, 0xc3, 0xe0, 0xe1].map(sent);
  assert.deepEqual([vcoms, vrhs], ["1f", "12"]);
  assert.equal(sent(0xb0), "00c0", "RAMCTRL");
  assert.equal(positiveGamma, "d00811080c15393350361314292d");
  assert.equal(negativeGamma, "d008100806063944510b16142f31");
  for (const pin of [6, 7, 8]) assert.equal(chip.rp2040.gpio[pin].value, GPIOPinState.High);
});
