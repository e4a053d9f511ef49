// Retakes the pictures of layouts, styles, themes and plots in docs/reference/screen.md, and of a spectrum in
// docs/reference/history.md: node bench/screen-pictures.js, with the daemon in BLOCKGAUGE.

import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import UPNG from "upng-js";

import { startBench, until } from "../test/support/index.js";

const BORDER = 4;
const BORDER_RGBA = Buffer.from([60, 66, 80, 255]);
/** Long enough to fill a trend. */
const TREND_MS = 41_000;
/** By then the demo's engine is pulling at full throttle. */
const FULL_PULL_MS = 26_000;

const LAYOUTS = `title = "Test bench"
page = [
  { name = "one", channels = ["thrust"] },
  { name = "three", channels = ["thrust", "battery", "current"] },
  { name = "oven", channels = ["zone.*"] },
  { name = "pack", channels = ["cell.*", "current"] },
  { name = "five", channels = ["thrust", "speed", "battery", "current", "pressure"] },
]
channel = [
  { name = "thrust", label = "Thrust", unit = "N", min = 0, max = 50, decimals = 1, warn_high = 42, alarm_high = 46 },
  { name = "speed", label = "Speed", unit = "rpm", min = 0, max = 8000, decimals = 0, warn_high = 7000, alarm_high = 7400 },
  { name = "battery", label = "Battery", unit = "V", min = 12, max = 17, decimals = 2, alarm_low = 13.2 },
  { name = "current", label = "Current", unit = "A", min = -10, max = 40, decimals = 1, warn_high = 34 },
  { name = "pressure", label = "Pressure", unit = "bar", min = 0, max = 8, decimals = 2, setpoint = 6 },
  { name = "zone.*", unit = "°C", min = 0, max = 200, decimals = 1, warn_high = 175 },
  { name = "cell.*", unit = "V", min = 3, max = 4.4, decimals = 3, style = "column", warn_high = 4.2 },
]`;

const STATES = `title = "Engine bench"
channel = [
  { name = "Oil", unit = "bar", min = 0, max = 8, decimals = 2, alarm_low = 1.5, setpoint = 6 },
  { name = "Coolant", unit = "°C", min = 40, max = 120, decimals = 1, warn_high = 100 },
  { name = "Boost", unit = "bar", min = -1, max = 1.5, decimals = 2, alarm_high = 1.25 },
  { name = "Fuel", unit = "%", min = 0, max = 100, decimals = 0 },
  { name = "Intake", unit = "°C", min = 0, max = 80 },
  { name = "Torque", unit = "Nm", min = -100, max = 300, decimals = 1 },
  { name = "Exhaust", unit = "°C", min = 0, max = 1000, decimals = 0, alarm_high = 950 },
]`;

const closers = [];
const start = (options) => startBench({ after: (close) => closers.push(close) }, options);

async function shot(bench, query) {
  return PNG.sync.read(Buffer.from(await (await bench.fetch(`screen.png?${query}`)).arrayBuffer()));
}

/** A shot in which the blinking mark at the start of the bottom row is lit. */
function litShot(bench) {
  return until(async () => {
    const picture = await shot(bench, "view=auto");
    const pixel = (x, y) => picture.data.readUInt32LE(4 * (y * picture.width + x));
    return pixel(3, picture.height - 5) !== pixel(0, picture.height - 9) && picture;
  });
}

/** Saves screens of one size as a grid. */
function save(name, shots, columns = shots.length) {
  const [width, height] = [shots[0].width + 2 * BORDER, shots[0].height + 2 * BORDER];
  const sheet = new PNG({ width: width * columns, height: height * Math.ceil(shots.length / columns) });
  sheet.data.fill(BORDER_RGBA);
  for (const [index, part] of shots.entries()) {
    const [left, top] = [(index % columns) * width + BORDER, Math.floor(index / columns) * height + BORDER];
    PNG.bitblt(part, sheet, 0, 0, part.width, part.height, left, top);
  }
  const file = UPNG.encode([new Uint8Array(sheet.data).buffer], sheet.width, sheet.height, 0);
  writeFileSync(new URL(`../../docs/images/screen-${name}.png`, import.meta.url), Buffer.from(file));
}

/** Sends a record 20 times a second. `record` is given how far the time has gone, from 0 to 1. */
async function feed(bench, seconds, record) {
  for (let step = 0; step <= seconds * 20; step++, await sleep(50)) await bench.send(record(step / seconds / 20));
}

function layoutsRecord(share) {
  const swell = 1 + 0.2 * Math.sin(Math.PI * share);
  const swelling = Object.entries({ thrust: 27.9, speed: 5240, current: 18.9, pressure: 4.6 });
  return [
    ...swelling.map(([name, value]) => `${name}=${value * swell}`),
    "battery=15.34",
    ...Array.from({ length: 20 }, (_, at) => `zone.${at + 1}=${55 + 100 * Math.sin((at + 0.3) / 6.3)}`),
    ...Array.from({ length: 12 }, (_, at) => `cell.${at + 1}=${3.88 + 0.09 * Math.sin(at * 2.2)}`),
  ].join(" ");
}

const demo = await start({ args: ["--demo"] });
const trendIsFull = sleep(TREND_MS);

const layouts = await start({ config: LAYOUTS });
await feed(layouts, 3, layoutsRecord);
const page = (name) => shot(layouts, `view=page/${name}`);
save("page", [await shot(layouts, "view=page/five&scale=2")]);
save("densities", [await page("one"), await page("three"), await page("oven")]);
const columns = await page("pack");

const themes = [];
for (const theme of ["bench", "phosphor", "amber", "paper"]) {
  const bench = await start({ config: `theme = "${theme}"\n${STATES}` });
  await feed(bench, 0.5, () => "Fuel=62 Exhaust=812");
  await bench.post("api/alarms/shelve", { channel: "Exhaust", for: "10m" });
  await feed(bench, 4, () => "Oil=4.62 Coolant=104.5 Boost=1.31 Intake=nan Torque=327.5 Exhaust=812");
  themes.push(await litShot(bench));
}
save("themes", themes, 2);

await trendIsFull;
save("styles", [columns, await shot(demo, "view=page/services"), await shot(demo, "view=channel/rpm")]);
const engine = await start({ args: ["--demo"] });
await sleep(FULL_PULL_MS);
// Peak marks are kept only while a page is watched.
for (let frame = 0; frame < 30; frame++, await sleep(50)) await engine.text("page/vibration");
save("plots", [await shot(engine, "view=page/vibration"), await shot(engine, "view=page/curve")]);

const { now_ms } = await engine.get("api/history/channels");
const ago = (seconds) => new Date(now_ms - seconds * 1000).toISOString();
const range = `from=${ago(25)}&to=${ago(0)}&select=${ago(6)}/${ago(5)}`;
const address = `?view=history&channel=vibration&spectrum=log&${range}`;
const history = await engine.open(address, { viewport: { width: 1400, height: 740 } });
await history.locator("#figure canvas").waitFor();
await history.getByText("Std dev").waitFor();
writeFileSync(new URL("../../docs/images/history-spectrum.png", import.meta.url), await history.screenshot());
for (const close of closers) await close();
