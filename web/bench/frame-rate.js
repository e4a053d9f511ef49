// Watches each game on the daemon at the given URL, and prints its frame rate and script time as JSON.
// `cargo bench --bench peers -- browser` runs it.

import { setTimeout as sleep } from "node:timers/promises";

import { launch } from "../test/support/browser.js";

const GAMES = ["invaders", "lander", "space94"];
const WARM_UP_MS = 2000;
const WATCH_MS = 6000;

/** Runs in the page. A picture that stands still is sent no frames, so those that arrive are counted too. */
function countFrames() {
  globalThis.arrivals = 0;
  globalThis.WebSocket = class extends WebSocket {
    /** @param {string | URL} url */
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => (globalThis.arrivals += Number(typeof data !== "string")));
    }
  };
  const { prototype } = globalThis.CanvasRenderingContext2D;
  const paint = prototype.putImageData;
  globalThis.paints = 0;
  prototype.putImageData = function (...args) {
    if (this.canvas.closest("#screen")) globalThis.paints += 1;
    paint.apply(this, args);
  };
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 */
async function measure(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(countFrames);
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable");
  async function read() {
    const { metrics } = await tools.send("Performance.getMetrics");
    const script = metrics.find(({ name }) => name === "ScriptDuration").value;
    const counts = () => ({ paints: globalThis.paints, arrivals: globalThis.arrivals, ms: performance.now() });
    return { script, ...(await page.evaluate(counts)) };
  }

  await page.goto(url);
  await sleep(WARM_UP_MS);
  const before = await read();
  await sleep(WATCH_MS);
  const after = await read();
  await page.close();
  const paints = after.paints - before.paints;
  return {
    frames_a_second: (1000 * paints) / (after.ms - before.ms),
    percent_drawn: (100 * paints) / (after.arrivals - before.arrivals),
    script_ms: (1000 * (after.script - before.script)) / paints,
  };
}

const browser = await launch();
const games = [];
for (const game of GAMES) games.push({ game, ...(await measure(browser, `${process.argv[2]}?view=game/${game}`)) });
await browser.close();
console.log(JSON.stringify(games));
