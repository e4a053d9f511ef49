import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";

import { parsePlotQuery } from "../src/history/plot-view.js";
import { button, downloadBy, startBench, until } from "./support/index.js";

const START = Date.parse("2026-03-01T03:00:00Z");
const RANGE = "from=2026-03-01T03:00:00Z&to=2026-03-01T03:00:04Z";

/** Four seconds at 1 kHz. The wave has 50 Hz and then 120 Hz, a fault in its last second, and the load has two steps. */
const LOG = Array.from({ length: 4000 }, (_, step) => {
  const wave = 1 + Math.SQRT2 * Math.sin((2 * Math.PI * (step < 2000 ? 50 : 120) * step) / 1000);
  const load = Math.floor(step / 1000) % 2;
  return `${new Date(START + step).toISOString()},${step === 3500 ? "nan" : wave.toFixed(6)},${load},${step}\n`;
}).reduce((all, row) => all + row, "time,accel (g),load,turn\n");

async function startReplay(t, log, last) {
  const bench = await startBench(t, { files: { "log.csv": log }, replay: "log.csv", args: ["--paused"] });
  await until(async () => (await bench.get("api/history/channels")).last_ms === START + last, "the whole file");
  return bench;
}

const placeOf = (page) => parsePlotQuery(new URL(page.url()).search);
const figure = (page, name) => page.locator("#figure").getByRole("img", { name }).waitFor();

test("a selection has a spectrum, a deviation and an RMS, and a range with a fault says why it has none", async (t) => {
  const bench = await startReplay(t, LOG, 3999);
  const page = await bench.open(
    `?view=history&channel=accel&${RANGE}&select=2026-03-01T03:00:02Z/2026-03-01T03:00:03Z`,
  );
  await page.getByText("Std dev 1.0005").waitFor();
  await page.getByText("RMS 1.4142").waitFor();
  await button(page, "Spectrum").click();
  await figure(page, "accel strongest 120 Hz, 1 RMS");

  const { x, y, width } = await page.locator("#figure canvas").boundingBox();
  await page.mouse.move(x + width * 0.6, y + 80);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.9, y + 80);
  const zoomed = page.waitForRequest(/spectrum.*low=[23]\d\d.*high=4\d\d/);
  await page.mouse.up();
  await zoomed;
  await button(page, "All frequencies").click();

  await button(page, "Clear").click();
  await figure(page, "no spectrum: some samples are faults");
  await until(() => placeOf(page).spectrum === "linear");
});

test("a channel can be the x axis, which the address keeps", async (t) => {
  const bench = await startReplay(t, LOG, 3999);
  const page = await bench.open(`?view=history&channel=load&${RANGE}`);
  await page.getByLabel("What to plot against").selectOption("Against turn");
  await until(() => placeOf(page).x === "turn");
  await page.reload();
  await figure(page, "turn; load");

  const [{ x, y }] = (await bench.get("api/history/xy?x=turn&channel=load")).channels;
  assert.ok(x.length > 1000 && x.every((turn, index) => y[index] === Math.floor(turn / 1000) % 2));
  const [accel] = (await bench.get("api/history/xy?x=turn&channel=accel")).channels;
  assert.equal(accel.x.filter((value) => value === null).length, 1, "the fault breaks the path");
});

test("Next goes from one moment at which an expression turns true to the next, and round again", async (t) => {
  const bench = await startReplay(t, LOG, 3999);
  const page = await bench.open(`?view=history&channel=load&${RANGE}`);
  await page.getByLabel("load").waitFor();
  const field = page.getByLabel("Find when");
  await field.fill("load > 0");
  for (const expected of [1000, 3000, null, 1000]) {
    await field.press("Enter");
    if (expected) await until(() => placeOf(page).at === START + expected, `the moment ${expected}`);
    else await page.getByText("It does not turn true after").waitFor();
  }
  for (const [text, message] of [
    ["load >", "a value is missing after `>`"],
    ["lod > 0", 'no channel "lod"'],
  ]) {
    await field.fill(text);
    await button(page, "Next").click();
    await page.locator("#plot-search-note").getByText(message).waitFor();
  }

  // A window is full from the first moment that is searched, so what is true all along is not found.
  const find = (expr) => bench.get(`api/history/find?${new URLSearchParams({ expr, from: "2026-03-01T03:00:01.5Z" })}`);
  assert.equal((await find("rate(turn) > 0 and min_over(max(lo*), '1s') >= 0")).time, null);
  const { time_ms } = await find("peak_frequency(accel, '200ms') > 100");
  assert.ok(time_ms > START + 2050 && time_ms < START + 2200, String(time_ms - START));
});

test("64 channels are plotted at once, and the saved picture has a key for them", async (t) => {
  const cells = Array.from({ length: 70 }, (_, index) => index);
  const row = (step) => [new Date(START + step * 1000).toISOString(), ...cells.map((cell) => cell + step)];
  const log = [["time", ...cells.map((cell) => `cell.${cell} (V)`)], ...[0, 1, 2].map(row)].join("\n");
  const page = await (await startReplay(t, `${log}\n`, 2000)).open("?view=history");
  const loaded = page.waitForResponse((response) => response.ok() && response.url().split("channel=").length === 65);
  await button(page, "Plot all").click();
  await loaded;
  const plot = await page.locator("#plot canvas").evaluate(({ height }) => height);
  await until(async () => PNG.sync.read((await downloadBy(page, button(page, "PNG"))).bytes).height > plot + 100);
});
