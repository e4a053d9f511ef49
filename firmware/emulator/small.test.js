import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";

import { startRig } from "./support/rig.js";

const CONFIG = `
[[channel]]
name = "*"
min = 0
max = 100
stale_after = "never"
[[page]]
name = "a"
channels = ["speed", "torque"]
[[page]]
name = "b"
channels = ["oil"]
`;

for (const [panel, line] of [
  ["waveshare-240x240", "usb"],
  ["waveshare-240x135", "uart"],
  ["pimoroni-240x135", "usb"],
  ["ssd1306", "usb"],
]) {
  test(`${panel} asks for its size, and equals /screen.png of that size`, async (t) => {
    const rig = await startRig(t, { panel, line, config: CONFIG });
    const { bench, board } = rig;
    await bench.send("speed:42.5\ntorque:77\noil:5");
    await rig.until(() => rig.text().includes("torque"));
    await rig.untilEqual();
    board.snap(panel);
    const lit = (pixels) => pixels.filter((pixel) => pixel !== board.picture.at(-1)).length;
    assert.equal(lit(board.panel.pixels), lit(board.picture), "the margins are plain");
    await board.tap("right");
    await rig.untilEqual("page/b");
    await board.tap("back");
    await rig.untilEqual("alarms");
    assert.equal(board.restarts, 0);
  });
}

test("an OLED says what it waits for, and comes back at either address after being unplugged", async (t) => {
  const rig = await startRig(t, { panel: "ssd1306", line: "uart", linked: false });
  const { board } = rig;
  await rig.until(() => rig.row(7) === "NO LINK");
  board.snap("ssd1306-waiting");
  board.panel.address = null;
  board.panel.powerUp();
  board.input(Buffer.from("oil: 5\noil: 6\n"));
  await board.wait(1100);
  board.panel.address = 0x3d;
  await rig.until(() => rig.text().includes("oil"));
  assert.equal(board.restarts, 0);
});

test("display --lcd passes a board's size on, and a lost link shows on the small screen", async (t) => {
  const rig = await startRig(t, { panel: "ssd1306", linked: false, config: CONFIG });
  rig.board.realTime = true;
  const daemon = process.env.BLOCKGAUGE ?? new URL("../../target/debug/blockgauge", import.meta.url).pathname;
  const display = spawn(daemon, ["display", rig.bench.url, "--lcd", rig.path], { stdio: "ignore" });
  t.after(() => display.kill());
  await rig.bench.send("speed:42.5\ntorque:77");
  await rig.until(() => rig.text().includes("torque"));
  await rig.untilEqual();
  display.kill();
  await rig.until(() => rig.row(0).includes("NO LINK: OLD"));
});
