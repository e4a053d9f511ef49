import assert from "node:assert/strict";
import { test } from "node:test";

import { button, clickOn, startBench, until, untilReady, valueRow } from "./support/index.js";

/** An hour in which `minute` counts the minutes. */
const LOG = `time,minute\n${Array.from({ length: 61 }, (_, minute) => `${60 * minute},${minute}\n`).join("")}`;

test("the record button starts and stops a recording, for every viewer", async (t) => {
  const bench = await startBench(t, { config: `record = "runs"` });
  const [page, other] = [await bench.open(), await bench.open()];
  await bench.send("before:1");
  await clickOn(button(page, "Record"));
  await page.getByLabel("Name of the run").press("Enter");
  await button(other, "Recording").waitFor();
  await bench.send("during:2.5");
  await until(() => bench.channel("during"));
  await clickOn(button(other, "Recording"));
  await button(page, "Record").waitFor();
  await other.getByText(/^Recorded \d samples? to .*runs.0001-/).waitFor();

  const [run] = await (await bench.fetch("api/runs")).json();
  const table = await (await bench.fetch(`${run.csv}?shape=long`)).text();
  assert.match(table, /^time,channel,value,unit\n[^,]+Z,during,2\.5,\n$/);
});

test("a live bench has no replay control", async (t) => {
  const bench = await startBench(t, { args: ["--demo"] });
  const page = await bench.open();
  await until(() => page.locator("#reset-all").isEnabled(), "the bench's description");
  assert.ok(await page.locator("#replay").isHidden());
});

test("a replay is marked, and follows pause, position and speed", async (t) => {
  const bench = await startBench(t, { files: { "log.csv": LOG }, replay: "log.csv" });
  const page = await bench.open();
  const untilMinute = (minute) => until(async () => (await valueRow(page, "minute"))[1] === minute, `minute ${minute}`);
  await page.locator("#marks").getByText("Replay", { exact: true }).waitFor();
  assert.match(await page.title(), /^Replay/);

  await clickOn(button(page, "Pause"));
  await page.locator("#marks").getByText("Replay, paused").waitFor();
  await page.getByText("/ 1:00:00").waitFor();
  const position = page.getByLabel("Position");
  await position.fill(String(30.5 * 60_000));
  await untilMinute("30");
  await page.getByText("30:30 / 1:00:00").waitFor();
  await position.press("Home");
  await untilMinute("0");

  await page.getByLabel("Speed").selectOption("600");
  await until(async () => (await bench.get("api/bench")).replay.speed === 600);
  await clickOn(button(page, "Play"));
  await untilMinute("60");
  await page.locator("#marks").getByText("Replay, ended").waitFor();
});

test("the slider shows the clock, and goes on after a drag that ends where it began", async (t) => {
  const log = "time,a\n2026-03-01T10:00:00Z,1\n2026-03-01T11:00:00Z,2\n";
  const bench = await startBench(t, { files: { "log.csv": log }, replay: "log.csv", args: ["--paused"] });
  const page = await bench.open("", { locale: "en-GB", timezoneId: "UTC" });
  const position = page.getByLabel("Position");
  await untilReady(position);
  const { x, y } = await position.boundingBox();
  await page.mouse.move(x + 8, y + 16);
  await page.mouse.down();
  await page.mouse.move(x + 200, y + 16);
  await page.mouse.move(x - 20, y + 16);
  await page.mouse.up();
  await bench.post("api/replay", { position_ms: 90_000 });
  await page.getByText("1 Mar 10:01:30").waitFor();
});
