import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { button, clickOn, downloadBy, lastStatus, startBench, until } from "./support/index.js";

const config = `# The oil pump\n[[channel]]\nname = "oil" # gallery\nmin = 0\nmax = 10\nwarn_low = 1\ntare = true\nstale_after = "1h"\n`;

async function openOil(t, options) {
  const bench = await startBench(t, options);
  await bench.send("oil:8\noil:2\noil:6");
  await until(() => bench.channel("oil").then((oil) => oil?.count === 3));
  const page = await bench.open("?view=channel/oil");
  await page.locator("#channel").getByText("Highest").waitFor();
  return { bench, page };
}

test("an edited limit shows for everyone, takes effect, and is saved with the comments kept", async (t) => {
  const { bench, page } = await openOil(t, { config });
  const other = await bench.open("?view=channel/oil");
  await other.getByLabel("Unit", { exact: true }).fill("bar");

  await page.getByLabel("Label").fill("Oil pressure");
  await page.getByLabel("Warn below").fill("");
  await page.getByLabel("Alarm above").fill("7.5");
  await page.keyboard.press("Enter");
  await page.getByText("Saved to the bench file.").waitFor();
  await other.getByRole("heading", { name: "Oil pressure" }).waitFor();
  assert.equal(await other.getByLabel("Alarm above").inputValue(), "7.5");
  assert.equal(await other.getByLabel("Unit", { exact: true }).inputValue(), "bar", "what was being typed stays");

  const saved = readFileSync(bench.file, "utf8");
  assert.match(saved, /^# The oil pump\n[^]*# gallery[^]*alarm_high = 7\.5/);
  assert.doesNotMatch(saved, /warn_low|unit/);
  await bench.send("oil:7.6");
  await until(async () => (await other.title()).includes("ALARM"));
});

test("an impossible edit is refused with its reason, and nothing typed is lost", async (t) => {
  const { bench, page } = await openOil(t, { config });
  await page.getByLabel("Minimum").fill("99");
  await clickOn(button(page, "Save"));
  await page.getByText(/^Not saved: .*min/).waitFor();
  assert.equal(await page.getByLabel("Minimum").inputValue(), "99");
  assert.equal(readFileSync(bench.file, "utf8"), config);
  await clickOn(button(page, "Revert"));
  assert.equal(await page.getByLabel("Minimum").inputValue(), "0");
});

test("the limits are in sight on a laptop, and one that is left unsaved is not dropped in silence", async (t) => {
  const { bench, page } = await openOil(t, { config });
  const { y, height } = await page.getByLabel("Alarm above").boundingBox();
  assert.ok(y + height <= page.viewportSize().height);
  await page.getByLabel("Alarm above").fill("7.5");
  await page.getByRole("link", { name: "Alarms" }).click();
  await page.getByText("Not saved: your changes to oil.").waitFor();
  assert.equal(readFileSync(bench.file, "utf8"), config);
});

test("a channel offers shelving only once it has a limit, and explains a unit as it is typed", async (t) => {
  const { page } = await openOil(t);
  const explanation = page.getByText("To rescale bare numbers");
  assert.deepEqual([await button(page, "Shelve…").isVisible(), await explanation.isVisible()], [false, false]);
  await page.getByLabel("Unit", { exact: true }).fill("bar");
  await explanation.waitFor();
  await page.getByLabel("Alarm below").fill("0");
  await clickOn(button(page, "Save"));
  await button(page, "Shelve…").waitFor();
});

test("the demo keeps nothing, and its edited set-up can be downloaded", async (t) => {
  const { page } = await openOil(t, { args: ["--demo"] });
  await page.getByLabel("Style").selectOption("number");
  await clickOn(button(page, "Save"));
  await page.getByText("Changed for everyone.").waitFor();
  const { name, bytes } = await downloadBy(page, page.getByRole("link", { name: "Download this set-up" }));
  assert.equal(name, "bench.toml");
  assert.match(String(bytes), /name = "oil"[^]*style = "number"/);
});

test("reset peaks and tare act on the channel", async (t) => {
  const { bench, page } = await openOil(t, { config });
  await clickOn(button(page, "Reset peaks"));
  await until(async () => (await bench.channel("oil")).max !== 8);

  const sender = setInterval(() => bench.send("oil:6"), 50);
  try {
    await until(async () => (await bench.channel("oil")).count > 40);
    await clickOn(button(page, "Tare"));
    await until(async () => (await bench.channel("oil")).value === 0);
    await clickOn(button(page, "Clear tare"));
    await until(async () => (await bench.channel("oil")).value === 6);
  } finally {
    clearInterval(sender);
  }
});

test("forgetting a channel asks first, and returns to the gauges", async (t) => {
  const { bench, page } = await openOil(t);
  await clickOn(button(page, "Forget…"));
  await page.keyboard.press("Escape");
  assert.ok(await bench.channel("oil"));
  await clickOn(button(page, "Forget…"));
  await clickOn(button(page, "Forget"));
  await until(() => lastStatus(page).view === "auto");
  assert.equal(await bench.channel("oil"), undefined);
});

test("a limit is read as it was typed, and a failed save says why where it can be seen", async (t) => {
  const { bench, page } = await openOil(t, { config });
  await page.setViewportSize({ width: 390, height: 600 });
  async function save(label, text, outcome) {
    await page.getByLabel(label).fill(text);
    await clickOn(button(page, "Save"));
    await page.getByText(outcome).waitFor();
  }
  await save("Warn below", "1,5", "Saved to the bench file.");
  assert.equal((await bench.channel("oil")).settings.warn_low, 1.5);
  await save("Alarm above", "1,500", "write 1500 or 1.500");
  await save("Alarm above", "1", "“warn below” (1.5) is above “alarm above” (1)");
  const { y, height } = await page.locator("#edit-error").boundingBox();
  assert.ok(y >= 0 && y + height <= 600);

  await page.route("**/edit", (route) => route.fetch().then(() => route.abort()));
  await save("Alarm above", "9", /^Not confirmed: /);
  assert.equal((await bench.channel("oil")).settings.alarm_high, 9);
});
