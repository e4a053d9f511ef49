// The Export dialog, from a channel and from the History tab. `runs.test.js` opens it from a run.

import assert from "node:assert/strict";
import { test } from "node:test";

import { button, downloadBy, startBench, until, UPRIGHT } from "./support/index.js";

async function benchWithSamples(t, options) {
  const bench = await startBench(t, options);
  await bench.send("oil:8\noil:2\noil:5");
  await until(() => bench.channel("oil").then((oil) => oil?.count === 3));
  return bench;
}

test("a channel's export has its samples, and the choices stay for the next one", async (t) => {
  const page = await (await benchWithSamples(t)).open("?view=channel/oil&span=1h");
  const dialog = page.locator("#export");
  await button(page, "Export").click();
  await dialog.getByText("The last 1 h of oil").waitFor();
  assert.ok(await dialog.getByLabel("Value").isDisabled());
  const samples = await downloadBy(page, button(page, "Download"));
  assert.match(String(samples.bytes), /^time,oil\n[^,]+Z,8\n[^,]+Z,2\n[^,]+Z,5\n$/);
  await dialog.waitFor({ state: "hidden" });

  await button(page, "Export").click();
  await dialog.getByLabel("Shape").selectOption("long");
  await dialog.getByLabel("Samples").selectOption("1h");
  await dialog.getByLabel("Time", { exact: true }).selectOption("elapsed");
  assert.equal(String((await downloadBy(page, button(page, "Download"))).bytes), "time,channel,value,unit\n0,oil,5,\n");
  await dialog.waitFor({ state: "hidden" });
  await button(page, "Export").click();
  assert.equal(await dialog.getByLabel("Samples").inputValue(), "1h");
});

test("the History tab exports Parquet on a phone, and shows how far it has come", async (t) => {
  const page = await (await benchWithSamples(t)).open("?view=history&channel=oil", UPRIGHT);
  // So few samples are written at once, so the answer of a long export stands in.
  await page.route("**/api/exports/*", (route) => route.fulfill({ json: { stage: "writing", fraction: 0.42 } }));
  await button(page, "Export").click();
  await page.getByLabel("Format").selectOption("parquet");
  const { name, bytes } = await downloadBy(page, button(page, "Download"));
  assert.deepEqual([name, String(bytes.subarray(-4))], ["history.parquet", "PAR1"]);
  await page.getByText("Writing, 42%").waitFor();
  await page.unroute("**/api/exports/*");
  await page.locator("#export").waitFor({ state: "hidden" });
});

test("a refusal is shown in the dialog", async (t) => {
  const page = await (await benchWithSamples(t, { config: "history = false" })).open("?view=channel/oil");
  await button(page, "Export").click();
  await button(page, "Download").click();
  await page.getByText("The export failed: history is off").waitFor();
  assert.ok(await button(page, "Download").isEnabled());
});
