// Commands that take a value, or ask first, against a device on a real pty.

import assert from "node:assert/strict";
import { test } from "node:test";

import { aimAt, button, openPty, startBench, tap, tapOn, until, untilReady, UPRIGHT } from "./support/index.js";

async function openDevice(t, options) {
  const device = await openPty(t);
  const config = `
    serial = [{ name = "esc", path = "${device.path}" }]
    channel = [{ name = "kp", stale_after = "1h" }]
    command = [
      { name = "Kp", to = "esc", send = "KP {value};", value = { min = 0, max = 2, step = 0.005 }, readback = "kp" },
      { name = "Volts", to = "esc", send = "V {value};", value = { min = -5, max = 5 }, confirm = true },
      { name = "Erase", to = "esc", send_hex = "45 3b", confirm = true },
      { name = "Mark", to = "esc", send = "." },
    ]`;
  const bench = await startBench(t, { config });
  await until(() => (device.write("kp:0.25\n"), bench.channel("kp").then(({ value }) => value === 0.25)));
  const page = await bench.open("", options);
  let seen = 0;

  /** Sends one more command, after which nothing else can be on its way, and checks what came before it. */
  async function assertSent(expected) {
    await until(() => device.received().length >= seen + expected.length, expected);
    await bench.post("api/commands", { name: "Mark" });
    await until(() => device.received().length > seen && device.received().endsWith("."));
    assert.equal(device.received().slice(seen, -1), expected);
    seen = device.received().length;
  }
  const [box, slider] = [page.getByLabel("Kp", { exact: true }), page.getByLabel("Kp slider")];
  await until(async () => (await box.inputValue()) === "0.25", "the box to start at the device's value");
  return { bench, device, page, box, slider, assertSent };
}

test("a slider sends once, on release, and every viewer sees what was sent and what the device says", async (t) => {
  const { bench, device, page, box, slider, assertSent } = await openDevice(t);
  const { x, y } = await aimAt(slider);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 400, y, { steps: 10 });
  assert.equal(await box.inputValue(), "2");
  await assertSent("");
  await page.mouse.up();
  await assertSent("KP 2;");

  const other = await bench.open();
  await other.locator("output[data-state=differs]").getByText("0.25").waitFor();
  assert.equal(await other.getByLabel("Kp", { exact: true }).inputValue(), "2");
  device.write("kp:2\n");
  await other.locator("output[data-state=good]").getByText("2", { exact: true }).waitFor();

  await slider.focus();
  for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("ArrowLeft");
  await page.keyboard.up("ArrowLeft");
  await assertSent("KP 1.985;");
  await page.goto(new URL("?view=history", bench.url).href);
  await page.getByText("Sent Kp 1.985").waitFor();
  await assertSent("");

  await bench.stop();
  await other.locator("output[data-state=old]").waitFor();
});

test("the box sends on Enter alone, and only a number in range", async (t) => {
  const { page, box, assertSent } = await openDevice(t);
  await box.fill("0.5");
  await box.press("ArrowUp");
  await box.blur();
  assert.equal(await box.inputValue(), "0.505");
  await box.press("Escape");
  assert.equal(await box.inputValue(), "0.25");
  for (const [text, refusal] of [
    ["2.1", "from 0 to 2"],
    ["fast", "not a number"],
    ["1,5", "Sent: Kp 1.5"],
  ]) {
    await box.fill(text);
    await untilReady(button(page, "Set Kp"));
    await box.press("Enter");
    await page.locator("#toast").getByText(refusal).waitFor();
  }
  await assertSent("KP 1.5;");
});

test("on a phone, a double tap sends once, and a command with confirm waits for the answer", async (t) => {
  const { page, box, assertSent } = await openDevice(t, UPRIGHT);
  await box.fill("1");
  await tap(page, await aimAt(button(page, "Set Kp")), { count: 2 });
  await assertSent("KP 1;");

  await tapOn(button(page, "Erase"));
  await tapOn(button(page, "Cancel"));
  await assertSent("");
  await untilReady(button(page, "Erase"));
  await button(page, "Erase").press("Enter");
  await untilReady(button(page, "Send"));
  await button(page, "Send").press("Enter");
  await assertSent("E;");

  const volts = page.getByLabel("Volts", { exact: true });
  await volts.fill("-3");
  await volts.press("Enter");
  await page.getByText("Send Volts -3?").waitFor();
  await tapOn(button(page, "Cancel"));
  await until(async () => (await volts.inputValue()) === "", "the box to go back");
  await assertSent("");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), UPRIGHT.viewport.width);
});
