// The main paths in a stock Firefox, which Playwright cannot drive.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";

import { findBrowser } from "./support/browser.js";
import { isReady } from "./support/controls.js";
import { startBench, startRig, until } from "./support/index.js";

const CHANNELS = `[[channel]]\nname = "*"\nstale_after = "1h"\n[[channel]]\nname = "oil"\nalarm_high = 5\n`;

test("Firefox unlocks, draws, acknowledges, commands, edits and plays", async (t) => {
  const rig = await startRig(t, "STOP", "Mark");
  const bench = await startBench(t, { config: CHANNELS + rig.config, token: "sesame" });
  const executablePath = findBrowser("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
  t.after(() => browser.close());
  const [page] = await browser.pages();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.setViewport({ width: 1280, height: 900 });
  const untilText = (text) => until(() => page.evaluate((text) => document.body.innerText.includes(text), text), text);
  async function press(selector, options) {
    const control = await page.waitForSelector(selector, { visible: true });
    await until(() => control.evaluate(isReady), `${selector} to be ready`);
    await control.click(options);
  }

  await bench.send("rpm:4250 oil:2");
  await page.goto(bench.url);
  await page.type("input", "sesame");
  await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  await untilText("4250");
  await until(async () => {
    const drawn = await page.$eval("#screen canvas", (canvas) => canvas.toDataURL().split(",")[1]);
    const expected = await (await bench.fetch("screen.png")).arrayBuffer();
    return PNG.sync.read(Buffer.from(drawn, "base64")).data.equals(PNG.sync.read(Buffer.from(expected)).data);
  }, "the canvas to equal /screen.png");

  await bench.send("oil:9\noil:1");
  await until(async () => (await page.title()).includes("ALARM (1)"));
  await press("#acknowledge");
  await until(async () => (await bench.get("api/alarms")).length === 0);

  await press("#commands button:first-child", { count: 2 });
  await untilText("Sent: STOP");
  await press("#commands button:last-child");
  await until(() => rig.received.includes("Mark"));
  assert.deepEqual(rig.received, ["STOP", "Mark"]);

  await page.click("#values-rows a[title=rpm]");
  await untilText("Highest");
  await page.waitForSelector("[name=warn_low]:enabled");
  await page.type("[name=warn_low]", "1,5\n");
  await untilText("Saved to the bench file.");
  assert.equal((await bench.channel("rpm")).settings.warn_low, 1.5);

  await page.click("#tab-games");
  await untilText("Press Space to play");
  await page.keyboard.press(" ");
  await untilText("Esc: ");
  assert.deepEqual(errors, []);
});
