// Measures the viewer's script time for each frame, from Chromium's own counters. docs/viewer.md has the results.

import { setTimeout as sleep } from "node:timers/promises";

import { lastStatus, startBench, until } from "../test/support/index.js";

const WARM_UP_MS = 2000;
const MEASURE_MS = 10_000;
const CHANNELS = 4096;
const BATCH = 512;

/** Runs in the page, and counts the frames that it paints. */
function countPaints() {
  const paint = CanvasRenderingContext2D.prototype.putImageData;
  window.paints = 0;
  CanvasRenderingContext2D.prototype.putImageData = function (...details) {
    window.paints++;
    paint.apply(this, details);
  };
}

/** @param {import("playwright-core").Page} page */
async function measure(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  async function read() {
    const { metrics } = await devtools.send("Performance.getMetrics");
    const seconds = (metric) => metrics.find(({ name }) => name === metric).value;
    return {
      script: seconds("ScriptDuration"),
      busy: seconds("TaskDuration"),
      paints: await page.evaluate(() => window.paints),
      time: performance.now(),
    };
  }
  await sleep(WARM_UP_MS);
  const before = await read();
  await sleep(MEASURE_MS);
  const after = await read();
  const paints = after.paints - before.paints;
  return {
    "frames/s": Math.round((1000 * paints) / (after.time - before.time)),
    "script ms/frame": Number(((1000 * (after.script - before.script)) / paints).toFixed(2)),
    "main thread %": Math.round((100_000 * (after.busy - before.busy)) / (after.time - before.time)),
  };
}

/**
 * Changes every one of a full table's channels, a batch at a time.
 * @param {Awaited<ReturnType<typeof startBench>>} bench
 */
function feedFullTable(bench) {
  let batch = 0;
  return setInterval(() => {
    const first = (batch++ * BATCH) % CHANNELS;
    void bench.send(Array.from({ length: BATCH }, (_, index) => `cell${first + index}:${batch % 97}`).join("\n"));
  }, 100);
}

const bench = await startBench({ after() {} });
/** @type {Record<string, object>} */
const results = {};
let feeder;
try {
  for (const view of ["game/invaders", "game/lander", "game/space94", "auto"]) {
    if (view === "auto") feeder = feedFullTable(bench);
    const page = await bench.open(`?view=${view}`, { before: (page) => page.addInitScript(countPaints) });
    await until(() => lastStatus(page));
    results[view === "auto" ? `${CHANNELS} channels` : view] = await measure(page);
    await page.close();
  }
} finally {
  clearInterval(feeder);
  await bench.close();
}
console.table(results);
