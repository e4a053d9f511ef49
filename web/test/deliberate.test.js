// A value is sent only by a deliberate act on its own control, and no command is overtaken by an earlier one.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  aimAt,
  button,
  clickOn,
  lastStatus,
  slide,
  startBench,
  startRig,
  tap,
  tapOn,
  until,
  untilReady,
  UPRIGHT,
} from "./support/index.js";

const CHANNELS = Array.from({ length: 40 }, (_, index) => `c${index}:${index}`).join(" ");

async function openRig(t, address, options) {
  const rig = await startRig(t, "Stop", "Mark");
  const config = `record = "runs"
    setup = true
    channel = [{ name = "*", stale_after = "1h" }, { name = "amps", alarm_high = 5, on_alarm = "Stop" }]
    ${rig.config}
    [[command]]
    name = "Throttle"
    to = "${rig.to}"
    send = "T {value}"
    value = { min = 0, max = 100, step = 5 }`;
  const bench = await startBench(t, { config });
  await bench.send(`amps:1 ${CHANNELS}`);
  const page = await bench.open(address, options);

  /** Sends one more command, which waits for all before it, and checks what the listener has received. */
  async function assertReceived(expected) {
    await untilReady(button(page, "Mark"));
    await button(page, "Mark").dispatchEvent("click");
    await until(() => rig.received.includes("Mark"));
    assert.deepEqual(rig.received.splice(0), [...expected, "Mark"]);
  }
  const [slider, box] = [page.getByLabel("Throttle slider"), page.getByLabel("Throttle", { exact: true })];
  return { bench, page, rig, slider, box, assertReceived };
}

test("a scroll that starts on a slider sends nothing, and a drag or a tap sends once", async (t) => {
  const { page, slider, box, assertReceived } = await openRig(t, "", UPRIGHT);
  // Down first: the page is at its top, so that one moves nothing.
  for (const [across, down] of [
    [0, 120],
    [0, -120],
    [30, -60],
    [-5, -12],
  ]) {
    const { x, y } = await aimAt(slider);
    await slide(page, { x: x + 140, y }, { x: x + 140 + across, y: y + down });
    await until(async () => (await slider.inputValue()) === "0" && (await box.inputValue()) === "");
  }
  assert.ok(await page.evaluate(() => scrollY > 0), "the page has scrolled");
  await assertReceived([]);

  const { x, y } = await aimAt(slider);
  await slide(page, { x, y }, { x: x + 185, y: y + 10 });
  await assertReceived(["T 100"]);
  await tap(page, await aimAt(slider));
  await assertReceived(["T 50"]);
});

test("after a click on a slider, the keys of the page, the plot and a game send nothing", async (t) => {
  const { page, slider, assertReceived } = await openRig(t, "");
  await clickOn(slider);
  await page.keyboard.press("ArrowRight");
  await until(() => lastStatus(page).view === "page/2", "the page to turn");
  await assertReceived(["T 50"]);

  // This click changes nothing, so it causes no `change` event.
  await clickOn(slider);
  for (const key of ["h", "End", "Home", "PageUp", "ArrowLeft", "4"]) await page.keyboard.press(key);
  await until(() => lastStatus(page).game, "the game");
  await clickOn(slider);
  await page.keyboard.press("Space");
  await until(() => lastStatus(page).game.playing, "the game to start");
  for (const key of ["ArrowLeft", "ArrowRight", "ArrowUp", "Space", "1"]) await page.keyboard.press(key);
  await until(() => !lastStatus(page).game, "the gauges");
  await assertReceived([]);

  await button(page, "Mark").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await assertReceived(["T 55"]);
});

test("a delayed value holds Stop back only briefly, and follows neither Stop nor an alarm's command", async (t) => {
  const { bench, page, rig, slider, assertReceived } = await openRig(t, "", UPRIGHT);
  const held = [];
  await page.route("**/api/commands", (route) =>
    route.request().postDataJSON()?.value > 60 ? held.push(route) : route.continue(),
  );
  async function holdBackFullThrottle() {
    const { x, y } = await aimAt(slider);
    await slide(page, { x, y }, { x: x + 185, y });
    await until(() => held.length === 1);
  }
  async function assertRefusedOnArrival() {
    await until(() => rig.received.includes("Stop"));
    const [route] = held.splice(0);
    await route.continue();
    assert.equal(await (await route.request().response()).status(), 409);
    await page.getByText("a later command has gone to the device first").waitFor();
    await until(async () => (await slider.inputValue()) === "50", "the slider to go back");
  }

  await tap(page, await aimAt(slider));
  await holdBackFullThrottle();
  await tapOn(button(page, "Stop"));
  await assertRefusedOnArrival();
  await assertReceived(["T 50", "Stop"]);

  await holdBackFullThrottle();
  await bench.send("amps:9");
  await assertRefusedOnArrival();
  await assertReceived(["Stop"]);
});

test("the History tab has the commands, and the box takes only whole steps", async (t) => {
  const { page, box, assertReceived } = await openRig(t, "?view=history", UPRIGHT);
  await box.fill("42");
  await tapOn(button(page, "Set Throttle"));
  await page.getByText("Not sent: Throttle goes in steps of 5, so type 40 or 45.").waitFor();
  await box.press("ArrowUp");
  await tapOn(button(page, "Set Throttle"));
  await tapOn(button(page, "Stop"));
  await assertReceived(["T 45", "Stop"]);
});

test("a scanner's second Enter stops no run, and no key acts behind a dialog", async (t) => {
  const { bench, page, assertReceived } = await openRig(t, "?view=sources");
  await clickOn(button(page, "Record"));
  await untilReady(button(page, "Start"));
  await page.keyboard.type("SN-1\n");
  await untilReady(button(page, "Recording"));
  await page.keyboard.press("Enter");

  await bench.send("amps:9");
  await untilReady(page.locator("#acknowledge"));
  await button(page, "Add a source").click();
  await button(page, "Preview").click();
  await page.evaluate(() => document.activeElement.blur());
  for (const key of ["a", "1"]) await page.keyboard.press(key);
  await page.keyboard.press("Escape");
  await page.locator("dialog.source").waitFor({ state: "detached" });
  await assertReceived(["Stop"]);
  assert.equal(lastStatus(page).view, "sources");
  assert.equal((await bench.get("api/alarms"))[0].acknowledged, false);
  assert.equal((await bench.get("api/bench")).recording.active, true);
});

test("quick clicks hide one channel after another", async (t) => {
  const { bench, page } = await openRig(t, "");
  await button(page, "Arrange").click();
  const names = ["c0", "c1", "c2"];
  for (const name of names) await button(page, `Hide ${name}`).click();
  await until(async () => (await bench.get("api/channels")).filter(({ hidden }) => hidden).length === names.length);
});
