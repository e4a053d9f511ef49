import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";

import { parsePlotQuery } from "../src/history/plot-view.js";
import { button, downloadBy, startBench, until } from "./support/index.js";

const START = Date.parse("2026-03-01T03:00:00Z");
const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };
const config = `[[channel]]\nname = "amps"\nlabel = "<b>Current</b>"\nunit = "A"\nalarm_high = 30\n`;

/** Two minutes at 100 Hz: a ramp of a volt a second, and a current with one brief spike at 03:01:12. */
const LOG = Array.from({ length: 12_000 }, (_, step) => {
  const amps = step >= 7200 && step < 7203 ? 42.5 : 10 + (step % 2);
  return `${new Date(START + step * 10).toISOString()},${amps},${step / 100}\n`;
}).reduce((all, row) => all + row, "time,amps,volts (V)\n");

const startReplay = (t) => startBench(t, { config, files: { "log.csv": LOG }, replay: "log.csv", args: ["--paused"] });
const placeOf = (page) => parsePlotQuery(new URL(page.url()).search);
const untilPlace = (page, holds) => until(() => holds(placeOf(page)) && placeOf(page), String(holds));
const valueOf = (page, name) => page.locator("#plot-channels li", { has: page.getByTitle(name) }).locator("output");
const untilValue = (page, name, text) => until(async () => (await valueOf(page, name).textContent()) === text, text);
const plotOf = (query) => `?view=history&channel=amps&channel=volts&${query}`;

/** Where a share of the plot's width is on the page. */
async function pointOf(page, share) {
  const { x, y, width } = await page.locator("#plot canvas").boundingBox();
  const left = width < 600 ? 44 : 56;
  return { x: x + left + share * (width - left - 12), y: y + 80 };
}

async function drag(page, from, to) {
  const [start, end] = [await pointOf(page, from), await pointOf(page, to)];
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(end.x, end.y, { steps: 3 });
  await page.mouse.up();
}

async function exportLong(page) {
  await button(page, "Export").click();
  await page.locator("#export").getByLabel("Shape").selectOption("long");
  return downloadBy(page, button(page, "Download"));
}

test("with no set-up it follows the present, says when values stop, and has them after a restart", async (t) => {
  const bench = await startBench(t);
  const page = await bench.open("?view=history");
  await page.getByText("Nothing has been measured yet").waitFor();
  for (const value of ["12.5", "13.5"]) {
    await until(async () => {
      await bench.send(`volts: ${value} V`);
      return (await valueOf(page, "volts").textContent())?.endsWith(`${value} V`);
    });
  }
  await untilValue(page, "volts", "no data");
  assert.deepEqual((await untilPlace(page, (place) => place.span)).channels, ["volts"]);

  bench.signal("SIGTERM");
  await page.getByText("No link to Blockgauge").waitFor();
  await bench.stop();
  await bench.start();
  await page.locator("#plot-note").waitFor({ state: "hidden" });
  await button(page, "10 min").click();
  const { bytes } = await exportLong(page);
  assert.match(String(bytes), /Z,volts,12\.5,V[^]*Z,volts,13\.5,V/);
});

test("an alarm links to its moment, where each sample can be read", async (t) => {
  const bench = await startReplay(t);
  await bench.post("api/replay", { position_ms: 110_000 });
  const page = await bench.open("?view=alarms");
  await page.locator("#alarm-list").getByRole("link", { name: "Plot" }).click();
  const { end, span, channels } = await untilPlace(page, (place) => place.span);
  assert.deepEqual(channels, ["amps", "volts"]);
  assert.ok(span < 5000 && Math.abs(end - span / 2 - (START + 72_015)) < 1, page.url());

  const { x, y } = await pointOf(page, 0.5 - 5 / span);
  await page.mouse.move(x, y);
  await untilValue(page, "amps", "42.5 A");
  await untilValue(page, "volts", "72.01 V");
  await page.locator("#plot-events").getByText("<b>Current</b>: alarm at 42.5 A").waitFor();

  await page.keyboard.press("a");
  await page.goBack();
  await page.locator("#alarm-list").getByText("42.5").waitFor();
  assert.equal((await bench.get("api/alarms"))[0].acknowledged, false);
});

test("the whole file shows a three-sample spike, and the mouse and keys move through it", async (t) => {
  const bench = await startReplay(t);
  const page = await bench.open(plotOf("from=2026-03-01T03:00:00Z&to=2026-03-01T03:02:00Z"));
  await page.locator("#plot-events a").waitFor();
  // Beside the spike, the upper half of its lane is empty.
  await until(async () => {
    const { width, height, data } = PNG.sync.read((await downloadBy(page, button(page, "PNG"))).bytes);
    const spike = Math.round(56 + 0.6 * (width - 68));
    const isTrace = (x) => data[4 * (Math.round(height / 6) * width + x) + 2] > 130;
    const hasTrace = (x) => [-1, 0, 1].some((step) => isTrace(x + step));
    return hasTrace(spike) && !hasTrace(spike + 20);
  }, "the spike in the picture");

  const { x, y } = await pointOf(page, 0.5);
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -200);
  const near = (time, seconds) => Math.abs(time - START - seconds * 1000) < 300;
  await untilPlace(page, ({ span, end }) => Math.round(span) === 60_000 && near(end, 90));
  await drag(page, 0.25, 0.75);
  await untilPlace(page, ({ end }) => near(end, 60));
  await page.keyboard.press("+");
  await page.keyboard.press("ArrowRight");
  const place = await untilPlace(page, ({ span, end }) => Math.round(span) === 30_000 && near(end, 51));

  await page.reload();
  await page.getByLabel("volts").uncheck();
  assert.deepEqual(await untilPlace(page, ({ channels }) => channels.length === 1), { ...place, channels: ["amps"] });
});

test("a selection gives its change, lowest, highest and mean, and a click moves the replay", async (t) => {
  const bench = await startReplay(t);
  const page = await bench.open(plotOf("select=2026-03-01T03:01:10Z/2026-03-01T03:01:20Z"));
  await page.getByText("Selected: 10 s").waitFor();
  const cells = () => page.locator("#selection td").allTextContents();
  const expected = "+1 10 42.5 10.5965 Std dev 1.8208 RMS 10.752 +9.99 70 79.99 74.995 Std dev 2.8882 RMS 75.051";
  await until(async () => (await cells()).join(" ") === expected, expected);

  await button(page, "Zoom").click();
  await untilPlace(page, ({ span, selection }) => span === 10_000 && !selection);
  const { x, y } = await pointOf(page, 0.5);
  await page.mouse.click(x, y);
  await until(async () => Math.abs((await bench.get("api/bench")).replay.position_ms - 75_000) < 50);

  await page.keyboard.down("Shift");
  await drag(page, 0.8, 0.3);
  await untilPlace(page, ({ selection }) => selection && Math.abs(selection.to - selection.from - 5000) < 50);
});

test("an unknown channel in the address is named, and the others are plotted", async (t) => {
  const bench = await startReplay(t);
  const page = await bench.open(plotOf("channel=typo&from=2026-03-01T03:00:00Z&to=2026-03-01T03:00:01Z"));
  await page.getByText('There is no channel "typo"').waitFor();
  const { x, y } = await pointOf(page, 0.5);
  await page.mouse.move(x, y);
  await untilValue(page, "volts", "0.5 V");
  const { bytes } = await exportLong(page);
  assert.match(String(bytes), /Z,volts,0\.5,V/);
});

test("on a phone it fits, and two fingers zoom", async (t) => {
  const bench = await startReplay(t);
  const page = await bench.open(plotOf("from=2026-03-01T03:00:00Z&to=2026-03-01T03:02:00Z"), PHONE);
  await page.locator("#plot-events a").waitFor();
  assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 390);

  const tools = await page.context().newCDPSession(page);
  const touch = async (type, ...shares) => {
    const touchPoints = await Promise.all(shares.map(async (share, id) => ({ id, ...(await pointOf(page, share)) })));
    await tools.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  await touch("touchStart", 0.4, 0.6);
  await touch("touchMove", 0.3, 0.7);
  await touch("touchMove", 0.1, 0.9);
  await touch("touchEnd");
  await untilPlace(page, ({ span }) => Math.abs(span - 30_000) < 1000);
  assert.equal((await bench.get("api/bench")).replay.position_ms, 0, "a pinch is no tap");
});

test("the narrowest phone shows every span's button whole", async (t) => {
  const bench = await startBench(t);
  const page = await bench.open("?view=history", { ...PHONE, viewport: { width: 320, height: 640 } });
  await button(page, "7 d").waitFor();
  const row = await page.locator("#plot-spans").boundingBox();
  for (const span of await page.locator("#plot-spans button").all()) {
    const { x, width } = await span.boundingBox();
    assert.ok(x + width <= row.x + row.width + 0.5, await span.textContent());
  }
});

test("with the history off, the tab says so", async (t) => {
  const bench = await startBench(t, { args: ["--history", "off"] });
  const page = await bench.open("?view=history");
  await page
    .locator("#plot-note")
    .getByText(/history is (switched |turned )?off/i)
    .waitFor();
});
