// The Make envelope dialog, from ticked runs to a later unit that fails.

import assert from "node:assert/strict";
import { test } from "node:test";

import { button, clickOn, startBench, startRig, until, UPRIGHT } from "./support/index.js";

const CONFIG = `
record = "runs"
max_gap = "never"
[[test]]
name = "t"
[[test.step]]
name = "load"
hold = "100ms"
`;

async function testUnit(bench, name, amps) {
  const { id } = await (await bench.post("api/tests/start", { test: "t", name })).json();
  await until(async () => (await bench.get("api/tests")).running === null || void (await bench.send(`amps:${amps}`)));
  return until(async () => {
    const run = await bench.get(`api/runs/${id}`);
    return run.verdict && run;
  });
}

test("an envelope is previewed on past runs, judges the next, and can be removed", async (t) => {
  const measure = `measure = [{ name = "current", of = "amps", take = "mean", high = 9 }]`;
  const bench = await startBench(t, { config: CONFIG + measure });
  for (const [name, amps] of Object.entries({ A: 1.01, B: 1.02, "<b>odd</b>": 2.5 })) await testUnit(bench, name, amps);
  const page = await bench.open("?view=runs", UPRIGHT);
  const [opener, dialog] = [button(page.locator("#runs-actions"), "Make envelope"), page.getByRole("dialog")];
  await page.getByLabel("Tick A", { exact: true }).waitFor();
  assert.equal(await opener.isDisabled(), true);
  for (const name of ["A", "B"]) await page.getByLabel(`Tick ${name}`, { exact: true }).check();
  await opener.click();
  await dialog.getByText("It would have failed 1 of 1 other run.").waitFor();
  await dialog.getByRole("link", { name: "<b>odd</b>" }).waitFor();
  await dialog.getByLabel("Margin").fill("2");
  await dialog.getByText("It would have failed none of 1 other run.").waitFor();
  await dialog.getByLabel("Margin").fill("-1");
  await dialog.getByText("No envelope: “margin” must be 0 to").waitFor();
  await dialog.getByLabel("Margin").fill("0,5");
  await dialog.getByText("± 0.5 and").waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
  await clickOn(button(dialog, "Make envelope"));
  await dialog.waitFor({ state: "detached" });

  const late = await testUnit(bench, "C", 2);
  assert.match(late.reason, /^load: envelope of amps: 0\.48 above the band/);
  assert.equal((await bench.get(`api/runs/${late.id}/outline`)).bands[0].channel, "amps");
  assert.match(await (await bench.fetch(late.report)).text(), /<path class="envelope"/);

  const station = await bench.open();
  await station.locator("#test-steps ul .fail").getByText("envelope of amps").waitFor();
  await station.close();

  const run = await bench.open(`?view=runs&run=${late.id}`);
  await run.locator("#align").selectOption("step:load");
  await run.waitForURL(/align=step/);
  await run.close();

  await page.getByLabel("Tick A", { exact: true }).check();
  await opener.click();
  await clickOn(button(dialog, "Remove the present one"));
  await until(async () => (await bench.get("api/tests")).tests[0].envelope === null);
});

test("an envelope begins with the measured channels, and a comparison with those that failed", async (t) => {
  const rig = await startRig(t);
  const command = `[[command]]\nname = "Load"\nto = "${rig.to}"\nsend = "{value}"\nvalue = { min = 0, max = 2 }\n`;
  const measures = ["x", "y", "z", "amps"].map((of) => `{ name = "${of}", of = "${of}", take = "mean", high = 9 }`);
  const sweep = `sweep = { command = "Load", values = [1, 2] }\nmeasure = [${measures}]\n`;
  const bench = await startBench(t, { config: CONFIG + sweep + command });
  const others = "a:1 b:1 c:1 x:1 y:1 z:1";
  await bench.send(others);
  for (const [name, amps] of Object.entries({ A: 1, B: 10 })) await testUnit(bench, name, `${amps} ${others}`);
  const page = await bench.open("?view=runs");
  const pressed = async (parent) =>
    String((await parent.getByRole("button", { pressed: true }).allTextContents()).sort());
  await page.getByLabel("Tick A", { exact: true }).check();
  await until(async () => String(await page.locator("#runs-test option").allTextContents()) === "All tests,t", "tests");
  await button(page.locator("#runs-actions"), "Make envelope").click();
  await until(async () => (await pressed(page.getByRole("dialog"))) === "x,y,z", "the measured channels");
  await page.keyboard.press("Escape");
  await page.getByLabel("Tick B", { exact: true }).check();
  await button(page, "Compare").click();
  await until(async () => (await pressed(page.locator("#run-channels"))) === "amps,x,y", "the failed channel");
  await page.locator("#run-sweeps .axis").getByText("Load").first().waitFor();
});
