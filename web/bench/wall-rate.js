// Watches a wall of 16 pages whose 96 channels all change 100 times a second, and prints its frame rate as JSON:
// node bench/wall-rate.js, with a release build of the daemon in BLOCKGAUGE.

import { setTimeout as sleep } from "node:timers/promises";

import { startBench } from "../test/support/index.js";

const PAGES = 16;
const GAUGES = 6;
const WARM_UP_MS = 2000;
const WATCH_MS = 6000;

/** Runs in the page, and counts the paints of tiles and the messages that carry them. */
function countPaints() {
  Object.assign(globalThis, { paints: 0, messages: 0, bytes: 0 });
  globalThis.WebSocket = class extends WebSocket {
    /** @param {string | URL} url */
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => {
        if (typeof data === "string" || new Uint8Array(data)[0] !== 0) return;
        globalThis.messages += 1;
        globalThis.bytes += data.byteLength;
      });
    }
  };
  const { prototype } = globalThis.CanvasRenderingContext2D;
  const paint = prototype.putImageData;
  prototype.putImageData = function (...args) {
    globalThis.paints += Number(this.canvas.height === 192);
    paint.apply(this, args);
  };
}

const pages = Array.from({ length: PAGES }, (_, page) => `[[page]]\nname = "p${page}"\nchannels = ["p${page}.*"]\n`);
let close = async () => {};
const bench = await startBench({ after: (then) => (close = then) }, { config: pages.join("") });
const sender = setInterval(() => {
  const sample = (_, index) =>
    `p${index % PAGES}.v${Math.floor(index / PAGES)}:${(50 + 45 * Math.sin(Date.now() / 400 + index)).toFixed(2)}`;
  void bench.send(Array.from({ length: PAGES * GAUGES }, sample).join(" "));
}, 10);

const before = (page) => page.addInitScript(countPaints);
const page = await bench.open("?view=wall&kiosk", { before, viewport: { width: 1920, height: 1080 } });
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable", { timeDomain: "threadTicks" });
async function read() {
  const { metrics } = await tools.send("Performance.getMetrics");
  const script = metrics.find(({ name }) => name === "ScriptDuration").value;
  const counts = () => ({ paints: globalThis.paints, messages: globalThis.messages, bytes: globalThis.bytes });
  return { script, ms: performance.now(), ...(await page.evaluate(counts)) };
}
await sleep(WARM_UP_MS);
const first = await read();
await sleep(WATCH_MS);
const last = await read();
clearInterval(sender);
await close();

const perSecond = (key) => (1000 * (last[key] - first[key])) / (last.ms - first.ms);
const frames = perSecond("paints") / PAGES;
console.log(
  JSON.stringify({
    frames_sent_a_second: perSecond("messages"),
    frames_painted_a_second: frames,
    script_ms_a_frame: (1000 * perSecond("script")) / frames,
    kilobytes_a_second: perSecond("bytes") / 1000,
  }),
);
