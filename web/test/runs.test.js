// Named runs, from the Record button to the report.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  button,
  clickOn,
  downloadBy,
  lastStatus,
  screenText,
  startBench,
  until,
  untilReady,
  UPRIGHT,
} from "./support/index.js";

const CONFIG = `record = "runs"\n[[channel]]\nname = "amps"\nunit = "A"\nalarm_high = 1.1\nstale_after = "1h"\n`;
const ODD = `=<b onclick="x">SN/2</b> é`;
const untilShowing = (page, what) => until(() => lastStatus(page)?.showing.startsWith(what), what);

const untilListed = (page, names) =>
  until(async () => String(await page.locator("#run-rows th").allTextContents()) === String(names), String(names));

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
    await until(async () => /FAIL[^]*amps: 1\.5 A/.test(await screenText(page)));
    assert.match(await bench.text(), /amps: 1\.5 A, above alarm_high 1\.1/);

    await page.getByRole("link", { name: "Runs" }).click();
    await page.locator("#first-yield").getByText("50%").waitFor();
    await page.reload();
    await page.getByLabel("Find a run by its name").fill("sn/2");
    await page.locator("#first-yield").getByText("0 of 1 unit").waitFor();
    await untilListed(page, [ODD]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);

    await page.getByRole("link", { name: ODD }).click();
    const card = page.locator("#run-cards");
    const [report] = await Promise.all([page.waitForEvent("popup"), card.getByText("Report", { exact: true }).click()]);
    assert.equal(await report.locator("h1").textContent(), ODD);
    assert.equal(await report.locator("main").evaluate((main) => getComputedStyle(main).display), "grid");
    await report.close();
    const saved = await downloadBy(page, card.getByText("Save report"));
    assert.match(saved.name, /^0002-.*\.html$/);
    assert.match(String(saved.bytes), /FAIL/);
    await button(card, "Export").click();
    const table = await downloadBy(page, button(page, "Download"));
    assert.match(table.name, /^0002-[\w.-]*SN_2[\w.-]*\.csv$/);
    assert.match(String(table.bytes), /^time,amps \(A\)\n[^,]+,1\.5\n$/);
    await page.locator("#run-figures").getByRole("row", { name: "amps, highest (A) 1.5" }).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
    await card.getByText("History").click();
    await page.locator("#plot-events").getByText("amps: alarm at 1.5").waitFor();
    await page.locator("#plot-runs").getByText(`${ODD}: FAIL`).waitFor();
    await page.goBack();
    await card.getByText(ODD).waitFor();
  });
}

test("runs are sorted, compared and aligned, and a point of a chart leads to its run", async (t) => {
  const bench = await startBench(t, { config: CONFIG });
  for (const [name, amps] of Object.entries({ "SN-10": 0.5, "SN-9": 1.5, "SN-11": 0.75 }))
    await testUnit(bench, name, amps);
  await testUnit(bench, "SN-9", 1);
  const page = await bench.open("?view=runs");
  await page.locator("#first-yield").getByText("66.6%").waitFor();
  await page.locator("#final-yield").getByText("100%").waitFor();
  await page.locator("#runs-failures").getByText("amps · alarm_high").waitFor();
  await button(page, "Name").click();
  await untilListed(page, ["SN-9", "SN-9", "SN-10", "SN-11"]);
  await page.getByLabel("Verdict").selectOption("pass");
  await untilListed(page, ["SN-9", "SN-10", "SN-11"]);

  await page.getByLabel("Tick SN-10").check();
  assert.ok(await button(page, "Compare").isDisabled());
  await page.getByLabel("Tick SN-11").check();
  await button(page, "Compare").click();
  await page
    .locator("#run-measurements")
    .getByRole("row", { name: /amps mean.*0\.750* ?\+0\.25/ })
    .waitFor();
  await page.getByLabel("Align at", { exact: false }).first().selectOption("when:");
  await page.keyboard.type("amps > 0.6\n");
  await page.getByText("for lack of that moment: SN-10").waitFor();
  await page.reload();
  await page.getByText("for lack of that moment: SN-10").waitFor();

  await page.getByRole("link", { name: "All runs" }).click();
  const chart = page.locator("#measurement-cards > li").first();
  await chart.getByText("With fewer than 30 units").waitFor();
  const { x, y, width } = await chart.locator("canvas").boundingBox();
  // The unit that failed is the highest point, in the middle.
  await page.mouse.click(x + 38 + ((width - 38) * 0.8 - 8) / 2, y + 16);
  await page.locator("#run-cards").getByText("above alarm_high").waitFor();
});

test("runs in mA and in A are compared in the unit of the first", async (t) => {
  const bench = await startBench(t, { config: `record = "runs"\n[[channel]]\nname = "amps"\nalarm_high = 900\n` });
  await testUnit(bench, "SN-1", "0.5 A");
  await bench.post("api/channels/forget", { channel: "amps" });
  await testUnit(bench, "SN-2", "750 mA");
  const [second, first] = await bench.get("api/runs");
  assert.equal((await bench.get(`api/runs/${second.id}/outline`)).channels[0].unit, "mA");
  const page = await bench.open(`?view=runs&run=${first.id}&run=${second.id}`);
  for (const table of ["#run-measurements", "#run-figures"])
    await page
      .locator(table)
      .getByRole("row", { name: /amps,? mean \(A\).*0\.750* ?\+0\.25/ })
      .waitFor();
  await until(async () => /--lanes: 1;/.test(await page.locator("#run-plot canvas").getAttribute("style")), "one lane");
});

test("a note is added to a run or to a moment, and shows in both tabs as text", async (t) => {
  const bench = await startBench(t, { config: CONFIG });
  await testUnit(bench, "SN-1", 1);
  const [{ plot }] = await bench.get("api/runs");
  const page = await bench.open(plot);
  async function write(opener, text) {
    await button(page, opener).click();
    await page.getByRole("textbox", { name: "Note" }).fill(text);
    await clickOn(button(page.locator("#note"), "Save"));
    await page.locator("#note").waitFor({ state: "hidden" });
  }
  await write("Add a note", ODD);
  await page.locator("#run-notes").getByText(ODD).waitFor();
  await page.goto(new URL("?view=history&from=-10m", bench.url).href);
  await write("Note", "Door opened");
  const notes = page.locator("#plot-notes li");
  await until(async () => (await notes.count()) === 2, "both notes");
  await clickOn(button(notes.filter({ hasText: ODD }), "Delete"));
  await clickOn(button(page.locator("#question"), "Delete"));
  await until(async () => (await notes.count()) === 1, "one note");
  assert.deepEqual(
    (await bench.get("api/notes")).map(({ text }) => text),
    ["Door opened"],
  );
});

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

test("Runs and History name a new alarm, and have a button but no key that acknowledges it", async (t) => {
  const bench = await startBench(t, { config: CONFIG });
  for (const view of ["runs", "history"]) {
    const page = await bench.open(`?view=${view}`, UPRIGHT);
    await bench.send(`amps:1\namps:2`);
    const row = page.locator("#alarm-row canvas");
    await row.waitFor();
    const isLit = (canvas) => new Set(canvas.getContext("2d").getImageData(0, 0, canvas.width, 8).data).size > 4;
    await until(() => row.evaluate(isLit), "the bottom row");
    await untilReady(button(page, "Acknowledge"));
    await page.keyboard.press("a");
    await untilReady(button(page, "Acknowledge"));
    assert.equal((await bench.get("api/alarms"))[0].acknowledged, false);
    await clickOn(button(page, "Acknowledge"));
    await button(page, "Acknowledge").waitFor({ state: "hidden" });
    assert.equal((await bench.get("api/alarms"))[0].acknowledged, true);
    await bench.send("amps:0");
    await until(async () => (await bench.get("api/alarms")).length === 0, "the alarm to clear");
    await page.close();
  }
});
