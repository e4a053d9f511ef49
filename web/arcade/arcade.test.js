// The built page, opened from file:// in a Chromium that is offline. `.ci/run arcade` builds it and runs this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { button, canvasPixels, launch, newPage } from "../test/support/browser.js";
import { isLaidOutWhole, UPRIGHT } from "../test/support/touch.js";
import { until } from "../test/support/wait.js";

const PAGE = new URL("../../target/arcade/index.html", import.meta.url);
const NATIVE = fileURLToPath(new URL("../../target/debug/examples/replay", import.meta.url));
assert.ok(existsSync(PAGE) && existsSync(NATIVE), "run `.ci/run arcade`, which builds the page and the native replay");

const browser = await launch();
after(() => browser.close());

/** Opens the page, and fails the test if it has an error or asks for anything but itself. */
async function open(t, address, { before, ...options } = {}) {
  const errors = [];
  const page = await newPage(browser, { offline: true, ...options }, errors);
  page.on("request", (request) => request.url().startsWith(PAGE.href) || errors.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  if (before) await page.addInitScript(before);
  await page.goto(PAGE.href + address);
  await page.locator("body[data-page]").waitFor();
  return page;
}

/** Runs in the page: its time stands still, but for `tick(buttons)`, which gives the hash of the canvas 20 ms later. */
function takeTheClock() {
  let [now, paint, down] = [0, null, 0];
  performance.now = () => now;
  globalThis.requestAnimationFrame = (callback) => (paint = callback);
  globalThis.tick = (held) => {
    ["ArrowLeft", "ArrowRight", "ArrowUp", " ", "Escape"].forEach((key, bit) => {
      if (!((held ^ down) & (1 << bit))) return;
      document.body.dispatchEvent(
        new KeyboardEvent(held & (1 << bit) ? "keydown" : "keyup", { key, bubbles: true, cancelable: true }),
      );
    });
    [down, now] = [held, now + 20];
    paint(now);
    const { data } = document.querySelector("canvas").getContext("2d").getImageData(0, 0, 320, 200);
    let hash = 0;
    const pixels = new Int32Array(data.buffer);
    for (let at = 0; at < pixels.length; at++) hash = Math.imul(((hash << 5) | (hash >>> 27)) ^ pixels[at], 0x01000193);
    return hash >>> 0;
  };
}

/** Each word is a number of ticks and the initials of the buttons held. One button changes at a time. */
function ticksOf(recording) {
  return recording.split(" ").flatMap((word) => {
    const initials = [...word.replace(/\d/g, "")];
    return Array(parseInt(word)).fill(initials.reduce((bits, initial) => bits | (1 << "LRUFB".indexOf(initial)), 0));
  });
}

const SHOOTING = "30 2F 9 150F 40LF 60F 80RF 90F 30LF 60L 9 200F";
const tickAll = (page, ticks) => page.evaluate((ticks) => ticks.map(globalThis.tick), ticks);

for (const [name, recording] of [
  ["invaders", SHOOTING],
  ["lander", "30 2F 20 15L 30 12F 40 20R 9 10U 300 2F 9 2B 250"],
  ["space94", `${SHOOTING} 9 2B 80`],
  ["gauges", "720"],
]) {
  test(`${name}: a seed and a list of buttons give the native code's frames, pixel for pixel`, async (t) => {
    const ticks = ticksOf(recording);
    const native = execFileSync(NATIVE, [name, "94", ...ticks.map(String)], { encoding: "utf8" });
    const expected = native.trim().split("\n").map(Number);
    assert.ok(new Set(expected).size > ticks.length / 4, "the picture moves");
    const page = await open(t, `?seed=94#${name}`, { before: takeTheClock });
    assert.deepEqual(await tickAll(page, ticks), expected);
  });
}

test("a high score is on the screen after a reload, and a damaged one is ignored", async (t) => {
  const page = await open(t, "?seed=94#invaders", { before: takeTheClock });
  const stored = () => page.evaluate(() => Number(localStorage.getItem("blockgauge.best.invaders")));
  async function firstPicture() {
    await page.reload();
    await page.locator("body[data-page]").waitFor();
    return (await tickAll(page, [0]))[0];
  }
  const without = await firstPicture();
  await tickAll(page, ticksOf(SHOOTING));
  assert.ok((await stored()) > 0);
  assert.notEqual(await firstPicture(), without);
  await page.evaluate(() => localStorage.setItem("blockgauge.best.invaders", "-1e99"));
  assert.equal(await firstPicture(), without);
});

test("keys choose, play and pause, a game waits while another page is shown, and only play is heard", async (t) => {
  const page = await open(t, "", {
    before: () => {
      const { start } = AudioBufferSourceNode.prototype;
      globalThis.heard = 0;
      AudioBufferSourceNode.prototype.start = function () {
        globalThis.heard++;
        start.call(this);
      };
    },
  });
  const hint = (hasText) => page.locator("#hint", { hasText }).waitFor();
  await page.keyboard.press("ArrowRight");
  await page.locator('[data-page="lander"]').waitFor();
  assert.equal(await page.evaluate(() => globalThis.heard), 0);
  await page.keyboard.press("Space");
  await hint("Space: thrust");
  await page.keyboard.down("ArrowUp");
  await until(() => page.evaluate(() => globalThis.heard));
  await page.keyboard.up("ArrowUp");
  await page.getByRole("link", { name: "Gauges", exact: true }).click();
  await page.getByText("blockgauge --demo").waitFor();
  await page.goBack();
  await hint("Space: go on");
  await page.keyboard.press("p");
  await hint("Esc: autopilot");
});

test("a phone plays by touch, with the picture and the buttons whole at any size, also with storage blocked", async (t) => {
  const block = () =>
    Object.defineProperty(globalThis, "localStorage", {
      get() {
        throw new DOMException("blocked", "SecurityError");
      },
    });
  const page = await open(t, "#space94", { ...UPRIGHT, before: block });
  for (const [width, height] of [
    [360, 640],
    [667, 331],
    [640, 304],
    [720, 390],
  ]) {
    await page.setViewportSize({ width, height });
    await until(() => page.evaluate(isLaidOutWhole), `the layout at ${width} × ${height}`);
  }
  await button(page, "Fire").tap();
  await button(page, "Pause").tap();
  await button(page, "Resume").waitFor();
  await until(async () => {
    const before = await canvasPixels(page);
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 100)));
    return before.equals(await canvasPixels(page));
  });
});
