// Named runs, from the Record button to the report.

import assert from "node:assert/strict";
import { test } from "node:test";

import { button, clickOn, downloadBy, lastStatus, screenText, startBench, until, UPRIGHT } from "./support/index.js";

const CONFIG = `record = "runs"\n[[channel]]\nname = "amps"\nunit = "A"\nalarm_high = 1.1\nstale_after = "1h"\n`;
const ODD = `=<b onclick="x">SN/2</b> é`;
const untilShowing = (page, what) => until(() => lastStatus(page)?.showing.startsWith(what), what);

async function testUnit(bench, name, amps) {
  await bench.post("api/recording", { active: true, name });
  await bench.send(`amps:${amps}`);
  await bench.post("api/recording", { active: false });
}

for (const [size, options] of Object.entries({ desktop: {}, phone: UPRIGHT })) {
  test(`${size}: a scanned name starts a run, which ends in a verdict, a report, a table and a plot`, async (t) => {
    const bench = await startBench(t, { config: CONFIG });
    await testUnit(bench, "SN-1", 1);
    const page = await bench.open("", options);
    await clickOn(button(page, "Record"));
    // A scanner types at once. None of its keys is a shortcut.
    await page.keyboard.type(`${ODD}\n`);
    await button(page, "Recording").waitFor();
    await untilShowing(page, "page/");
    await bench.send("amps:1.5");
    await clickOn(button(page, "Recording"));
    await until(async () => /FAIL[^]*amps: 1\.5 A, above alarm_high 1\.1/.test(await screenText(page)));

    await page.getByRole("link", { name: "Runs" }).click();
    await page.getByText("50% passed").waitFor();
    await page.reload();
    await page.getByLabel("Find a run by its name").fill("sn/2");
    await page.getByText("0 of 1 run").waitFor();
    const card = page.locator("#run-list > li");
    await until(async () => (await card.count()) === 1);
    assert.equal(await card.locator("bdi").textContent(), ODD);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);

    const [report] = await Promise.all([page.waitForEvent("popup"), card.getByText("Report").click()]);
    assert.equal(await report.locator("h1").textContent(), ODD);
    assert.equal(await report.locator("main").evaluate((main) => getComputedStyle(main).display), "grid");
    await report.close();
    const saved = await downloadBy(page, card.getByText("Save"));
    assert.match(saved.name, /^0002-.*\.html$/);
    assert.match(String(saved.bytes), /FAIL/);
    const table = await downloadBy(page, card.getByText("CSV"));
    assert.match(table.name, /^0002-[\w.-]*SN_2[\w.-]*\.csv$/);
    assert.match(String(table.bytes), /^time,amps \(A\)\n[^,]+,1\.5\n$/);
    await card.getByText("Plot").click();
    await page.locator("#plot-events").getByText("amps: alarm at 1.5").waitFor();
    await page.goBack();
    await page.locator("#runs").waitFor();
  });
}

test("a press ends the verdict on every screen, but a watcher's only on their own", async (t) => {
  const bench = await startBench(t, { config: `public_view = true\n${CONFIG}`, token: "secret" });
  const [operator, watcher] = [await bench.open("?token=secret"), await bench.open()];
  await testUnit(bench, "SN-1", 1);
  await untilShowing(watcher, "verdict");
  await button(watcher, "View only").waitFor();
  assert.ok(await watcher.locator("#tab-runs").isHidden());
  await watcher.locator("#screen").click();
  await untilShowing(watcher, "page/");
  assert.match(await bench.text(), /PASS/);

  await testUnit(bench, "SN-2", 1);
  await untilShowing(watcher, "verdict");
  await clickOn(button(operator, "Dismiss"));
  await untilShowing(watcher, "page/");
  assert.doesNotMatch(await bench.text(), /PASS/);
});
