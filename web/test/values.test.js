import assert from "node:assert/strict";
import { test } from "node:test";

import { button, clickOn, downloadBy, lastStatus, startBench, until, valueRow } from "./support/index.js";

test("a channel named with HTML is text everywhere", async (t) => {
  const name = `<img src=x onerror=alert(1)><b>&amp;#?`;
  const config = `title = "<i>T</i>"\n[[channel]]\nname = "*"\nunit = "<u>"\nalarm_high = 1`;
  const bench = await startBench(t, { config });
  await bench.send(JSON.stringify({ [name]: 5 }));
  const page = await bench.open();
  const assertNoMarkup = async () => assert.equal(await page.locator("img, b, i, u").count(), 0);

  await until(async () => (await valueRow(page, name)).length > 0);
  assert.deepEqual((await valueRow(page, name)).slice(0, 3), [name, "5", "<u>"]);
  await page.locator("#values-tripped").getByRole("link", { name }).click();
  await until(() => lastStatus(page).view === `channel/${name}`);
  await page.reload();
  await page.getByRole("heading", { name }).waitFor();
  await clickOn(button(page, "Forget…"));
  await page.getByRole("heading", { name: `Forget ${name}?` }).waitFor();
  await clickOn(button(page, "Cancel"));
  for (const tab of ["Alarms", "Sources"]) {
    await page.getByRole("link", { name: tab }).click();
    await page.locator(`#${tab.toLowerCase()}`).getByText(name).first().waitFor();
  }
  await assertNoMarkup();
});

test("a selection survives updates, is marked as held, and lets go afterwards", async (t) => {
  const bench = await startBench(t);
  await bench.send("a:111 b:222");
  const page = await bench.open();
  await page.getByRole("cell", { name: "111" }).selectText();

  await bench.send("a:333 b:444 c:555");
  await until(async () => (await valueRow(page, "c")).length > 0);
  assert.equal((await valueRow(page, "b"))[1], "444");
  assert.equal(await page.evaluate(() => getSelection().toString()), "111");
  assert.ok((await page.locator(".held").allTextContents()).includes("111"));

  await page.evaluate(() => getSelection().removeAllRanges());
  await until(async () => (await valueRow(page, "a"))[1] === "333");
});

test("stale values and faults say so", async (t) => {
  const bench = await startBench(t, {
    config: `[[channel]]\nname = "old"\nstale_after = "100ms"\n[[channel]]\nname = "broken"\nvalid = [4, 20]\nstale_after = "1h"`,
  });
  await bench.send("old:1 broken:0");
  const page = await bench.open();
  await until(async () => /^stale \d+ s$/.test((await valueRow(page, "old"))[3]));
  assert.deepEqual(await valueRow(page, "broken"), ["broken", "–", "", "fault"]);
});

test("of thousands of channels the table lists a part, and filters, saves and lists them all on request", async (t) => {
  const bench = await startBench(t);
  for (let first = 0; first < 2000; first += 500) {
    await bench.send(Array.from({ length: 500 }, (_, index) => `cell${first + index}:${first + index}`).join("\n"));
    await until(() => bench.channel(`cell${first + 499}`));
  }
  const page = await bench.open();
  const rows = page.locator("#values-rows tr");
  await button(page, "List all 2,000 channels").waitFor();
  assert.equal(await rows.count(), 250);

  const lines = String((await downloadBy(page, page.locator("#values-save"))).bytes)
    .trim()
    .split("\r\n");
  assert.equal(lines.length, 2001);
  assert.match(lines[2000], /^"cell1999",,1999,,1999,1999,1,/);

  await page.locator("#values-filter").fill("CELL199");
  assert.equal(await rows.count(), 11);
  await page.locator("#values-filter").fill("");
  await page.locator("#values-all").click();
  assert.equal(await rows.count(), 2000);
});
