import assert from "node:assert/strict";
import { test } from "node:test";

import { startFullBench } from "./support/full-bench.js";
import { button, lastStatus, startBench, until } from "./support/index.js";
import { layoutFaults } from "./support/layout.js";

const PHONE = { hasTouch: true, isMobile: true };
const PHONES = ["320x568", "375x553", "390x664", "568x280", "844x390", "720x1024"];
const DESKTOPS = ["320x600", "1024x600", "1440x900"];
const VIEWS = ["auto", "wall", "channel/oil", "history", "alarms", "runs", "sources", "game/invaders"];
/** What must be in sight without scrolling, where it is shown at all. */
const IN_SIGHT = "header :is(a, button, summary), #pad button, #test-abort, #acknowledge, #commands button:first-child";

/** Resizes the window, and waits until the screen has the columns that go with it. */
async function resize(page, size) {
  const [width, height] = size.split("x").map(Number);
  await page.setViewportSize({ width, height });
  const isWhole = () => /^(game|wall)/.test(lastStatus(page).view);
  const columns = () => (isWhole() || width > height ? 40 : Math.min(40, Math.floor(width / 14)));
  const canvasWidth = () => page.locator("#screen canvas").evaluate((canvas) => canvas.width);
  await until(async () => lastStatus(page) && (await canvasWidth()) === 8 * columns(), `the columns for ${size}`);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** Shows a long toast, and lists the faults of the layout. */
async function faultsAt(page, size, place) {
  await resize(page, size);
  await page.evaluate(async () => {
    scrollTo(0, 0);
    const { toast } = await import("./assets/controls/dialogs.js");
    toast("Nothing was done: the page had just changed. Look, and press again.", "failed");
  });
  const isModal = await page.locator("dialog[open], #menu[open]").count();
  const faults = await page.evaluate(layoutFaults, isModal ? "" : IN_SIGHT);
  return faults.map((fault) => `${size}, ${place}: ${fault}`);
}

/** Goes to a view, and waits until its panel has what it polls for. */
async function show(page, view) {
  await page.evaluate(async (view) => {
    const link = Object.assign(document.createElement("a"), { href: `?view=${view}` });
    document.body.append(link);
    link.click();
    link.remove();
    await (await import("./assets/polling.js")).refresh();
  }, view);
  await until(() => ["history", "runs"].includes(view) || lastStatus(page).view === view, view);
}

for (const [device, sizes, options] of [
  ["phones", PHONES, PHONE],
  ["desktops", DESKTOPS, {}],
]) {
  test(`on ${device}, no control is cut off or covered on any tab, in a game or in a form`, async (t) => {
    const page = await (await startFullBench(t)).open("", options);
    await page.locator("#dials form").first().waitFor();
    await page.locator("#test-abort").waitFor();
    const faults = [];
    async function check(place) {
      for (const size of sizes) faults.push(...(await faultsAt(page, size, place)));
    }
    for (const view of VIEWS) {
      await show(page, view);
      await check(view);
    }
    await page.locator("#screen").press("Space");
    await until(() => lastStatus(page).game?.playing);
    await check("a game being played");

    await show(page, "auto");
    await page.getByLabel("More").press("Enter");
    await check("the menu");
    await button(page, "Arrange the gauges").press("Enter");
    await page.getByLabel("Select all on motor").press("Space");
    await check("Arrange");
    for (const opener of ["Edit…", "Plot…"]) {
      await button(page, opener).press("Enter");
      await check(opener);
      await page.keyboard.press("Escape");
    }
    assert.ok(faults.length === 0, faults.join("\n"));
  });
}

test("the finder reports a control that is covered, clipped or too narrow", async (t) => {
  const page = await (await startBench(t)).open();
  await until(() => lastStatus(page));
  await page.evaluate(() => {
    const style = (selector, properties) => Object.assign(document.querySelector(selector).style, properties);
    style("#sound", { marginLeft: "-1rem" });
    style("header nav", { width: "15rem", overflow: "hidden" });
    style("#tab-gauges", { flex: "none", width: "1rem", padding: "0" });
  });
  const faults = String(await page.evaluate(layoutFaults));
  for (const fault of ["#freeze is covered", "#tab-games is clipped", "#tab-gauges is too narrow"])
    assert.ok(faults.includes(fault), `${fault} in ${faults}`);
});

test("on a phone the picture fills nine tenths of a side, and upright its text is as large as the page's", async (t) => {
  const bench = await startBench(t);
  await bench.send("rpm:4250");
  for (const deviceScaleFactor of [2, 3]) {
    const page = await bench.open("", { ...PHONE, deviceScaleFactor });
    for (const size of PHONES) {
      await resize(page, size);
      const [window, box] = [page.viewportSize(), await page.locator("#screen canvas").boundingBox()];
      assert.ok(Math.max(box.width / window.width, box.height / window.height) >= 0.9, JSON.stringify({ size, box }));
      if (window.width < window.height) assert.ok(box.height / 25 >= 14, JSON.stringify({ size, box }));
    }
  }
});

test("on a phone, Start test is in sight above the sliders", async (t) => {
  const bench = await startFullBench(t);
  await bench.post("api/tests/abort", {});
  const page = await bench.open("", PHONE);
  await resize(page, "390x720");
  await button(page, "Start test").waitFor();
  assert.deepEqual(await page.evaluate(layoutFaults, "#test-start :is(input, button), #commands button"), []);
});

test("a channel's Save is in sight on a laptop", async (t) => {
  const bench = await startBench(t);
  await bench.send("rpm:4250");
  const page = await bench.open("?view=channel/rpm", { viewport: { width: 1440, height: 700 } });
  await page.locator("#channel-facts").getByText("Highest").waitFor();
  assert.deepEqual(await page.evaluate(layoutFaults, "#edit .primary"), []);
});
