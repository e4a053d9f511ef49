// Retakes the README's and the manual's pictures of the demo: node bench/pictures.js, with the daemon in BLOCKGAUGE.

import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import UPNG from "upng-js";

import { button, clickOn, startBench } from "../test/support/index.js";

const FILM_FRAMES = 150;
const FRAME_MS = 40;
const HISTORY_MS = 60_000;

/** @param {string} name */
const place = (name) => fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url));

let close = async () => {};
const bench = await startBench({ after: (then) => (close = then) }, { args: ["--demo"] });
const started = Date.now();
await sleep(14_000);

const shots = [];
for (const start = Date.now(); shots.length < FILM_FRAMES; await sleep(start + shots.length * FRAME_MS - Date.now())) {
  shots.push(await (await bench.fetch("screen.png?scale=2")).arrayBuffer());
}
const frames = shots.map((shot) => new Uint8Array(PNG.sync.read(Buffer.from(shot)).data).buffer);
writeFileSync(place("gauges"), Buffer.from(UPNG.encode(frames, 640, 400, 0, Array(FILM_FRAMES).fill(FRAME_MS))));

const page = await bench.open("", { viewport: { width: 1400, height: 740 } });
await sleep(4000);
await page.screenshot({ path: place("viewer") });

await sleep(started + HISTORY_MS - Date.now());
const channels = ["rpm", "boost", "servo.wanted", "servo.position"].map((name) => `channel=${name}`);
await page.goto(`${bench.url}?view=history&from=-55s&${channels.join("&")}`);
await sleep(2000);
await page.click("#plot-follow");
await page.mouse.move(640, 300);
await sleep(500);
await page.screenshot({ path: place("history") });

await page.goto(bench.url);
await clickOn(button(page, "Start test"));
await page.getByText("torque at 75").waitFor();
await page.screenshot({ path: place("test") });
await clickOn(button(page, "Dismiss"));

// An alarm that stands, so that the picture shows how one is marked.
await bench.post("api/channels/edit", { channel: "coolant", set: { warn_high: 70, alarm_high: 80 } });
await bench.post("api/channels/edit", { channel: "servo.current", set: { warn_high: null } });
await page.setViewportSize({ width: 2010, height: 866 });
await page.emulateMedia({ reducedMotion: "reduce" });
await bench.post("api/alarms/ack", {});
await page.goto(`${bench.url}?view=wall&kiosk`);
await sleep(2000);
await page.screenshot({ path: place("wall") });
await close();
