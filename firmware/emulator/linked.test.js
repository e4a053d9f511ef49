import assert from "node:assert/strict";
import { test } from "node:test";

import { same, screenPng } from "./support/picture.js";
import { startRig } from "./support/rig.js";

const STEADY = `[[channel]]\nname = "*"\nstale_after = "never"\n`;

for (const [panel, line] of [
  ["waveshare", "usb"],
  ["pimoroni", "uart"],
]) {
  test(`${panel} over ${line} equals /screen.png, for gauges and for sprites on multicolour`, async (t) => {
    const rig = await startRig(t, { panel, line, config: STEADY });
    await rig.until(() => rig.text().includes("Waiting for data"));
    await rig.bench.send(
      "speed:4250\ntorque:-37.5\n" + Array.from({ length: 12 }, (_, n) => `cell${n}:${n}`).join("\n"),
    );
    await rig.until(() => [1, 2, 3, 4, 5].some((row) => /speed.*4250/.test(rig.row(row))));
    await rig.untilEqual();

    await rig.setView("testcard");
    await rig.untilEqual("testcard");
    const card = await rig.bench.get("api/screen?view=testcard");
    assert.ok(card.multicolor && card.sprites.length === 8);
    assert.equal(rig.board.restarts, 0);
  });
}

test("the buttons turn pages and acknowledge, and an alarm outlasts the link", async (t) => {
  const pages = `[[page]]\nname = "a"\nchannels = ["rpm"]\n[[page]]\nname = "b"\nchannels = ["oil"]\n`;
  const rig = await startRig(t, { panel: "pimoroni", config: `${STEADY}alarm_high = 10\n${pages}` });
  const { bench, board } = rig;
  await bench.send("rpm:1\noil:11");
  await rig.until(() => rig.row(24).includes("oil"));
  for (const [button, view] of [
    ["right", "page/b"],
    ["left", "page/a"],
    ["back", "alarms"],
  ]) {
    await board.tap(button);
    await rig.untilEqual(view);
  }
  const acknowledged = async () => (await bench.get("api/alarms"))[0].acknowledged;
  assert.equal(await acknowledged(), false);
  await board.tap("fire");
  await rig.until(acknowledged);

  await bench.stop();
  await board.wait(3000);
  assert.match(rig.row(0), /NO LINK/);
  const dead = board.picture;
  board.realTime = false;
  await board.tap("fire");
  await board.wait(12_000);
  assert.ok(same(board.picture, dead));
  assert.match(rig.row(24), /oil/);
});

test("fire on the daemon's demo starts a game for the board", async (t) => {
  const rig = await startRig(t, { view: "game/invaders" });
  const playing = async () => (await rig.bench.get("api/stats")).games === 1;
  await rig.until(() => rig.row(0).includes("HIGH") && !rig.row(24).includes("NO LINK"));
  await rig.board.tap("fire");
  await rig.until(playing);
  await rig.board.wait(200);
  await rig.board.tap("back");
  await rig.until(async () => !(await playing()));
});

test("the watchdog restarts a crashed board, and the picture comes back", async (t) => {
  const rig = await startRig(t, { view: "testcard" });
  await rig.untilEqual();
  rig.board.chip.crash();
  await rig.until(() => rig.board.restarts === 1);
  assert.ok(!same(rig.board.picture, await screenPng(rig.bench, "testcard")));
  await rig.untilEqual();
});
