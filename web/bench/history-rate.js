// Follows the first eight channels of the daemon at the given URL in the History tab, then drags the plot, and prints
// both frame rates as JSON. `cargo bench --bench peers -- history-tab` runs it.

import { setTimeout as sleep } from "node:timers/promises";

import { launch } from "../test/support/browser.js";

const WARM_UP_MS = 12_000;
const WATCH_MS = 6000;

/** Runs in the page. Each drawing of the plot begins by filling the canvas from its corner. */
function countDrawings() {
  const { prototype } = globalThis.CanvasRenderingContext2D;
  const fill = prototype.fillRect;
  globalThis.drawings = 0;
  prototype.fillRect = function (x, y, width, height) {
    globalThis.drawings += Number(x === 0 && y === 0);
    fill.call(this, x, y, width, height);
  };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {() => Promise<unknown>} meanwhile
 */
async function framesASecond(page, meanwhile) {
  const read = () => page.evaluate(() => ({ drawings: globalThis.drawings, ms: performance.now() }));
  const before = await read();
  await meanwhile();
  const after = await read();
  return (1000 * (after.drawings - before.drawings)) / (after.ms - before.ms);
}

const url = process.argv[2];
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.addInitScript(countDrawings);
await sleep(WARM_UP_MS);
const channels = (await (await fetch(`${url}api/channels`)).json()).slice(0, 8);
await page.goto(`${url}?view=history&from=-10s&${new URLSearchParams(channels.map(({ name }) => ["channel", name]))}`);
await sleep(1000);
const following = await framesASecond(page, () => sleep(WATCH_MS));

await page.mouse.move(200, 200);
await page.mouse.down();
// With a button down, Playwright's own mouse runs two scripts in the page for each move, and waits for them.
const device = await page.context().newCDPSession(page);
const moveTo = (x) =>
  device.send("Input.dispatchMouseEvent", { type: "mouseMoved", button: "left", buttons: 1, x, y: 200 });
const dragged = await framesASecond(page, async () => {
  // A mouse reports faster than the display refreshes, and does not wait for the page.
  for (const start = Date.now(); Date.now() - start < WATCH_MS; await sleep(8)) {
    void moveTo(550 - 300 * Math.cos((Date.now() - start) / 400)).catch(() => {});
  }
});
await browser.close();
console.log(JSON.stringify({ following, dragged }));
