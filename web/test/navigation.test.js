import assert from "node:assert/strict";
import { test } from "node:test";

import { button, lastStatus, startBench, until } from "./support/index.js";

const PAGES = `
[[page]]
name = "engine"
channels = ["rpm", "oil"]
[[page]]
name = "fuel & air"
channels = ["flow"]
`;
const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 3, hasTouch: true, isMobile: true };

async function openPages(t, address, options) {
  const bench = await startBench(t, { config: PAGES });
  await bench.send("rpm:1 oil:2 flow:3");
  await until(() => bench.channel("flow"));
  const page = await bench.open(address, options);
  await until(() => lastStatus(page));
  return page;
}

const untilShowing = (page, view) => until(() => lastStatus(page).showing === view, view);

/** The middle of a channel's gauge, from the canvas's corner. */
async function middleOf(page, channel) {
  const { x, y, width, height } = lastStatus(page).gauges.find((gauge) => gauge.channel === channel);
  const scale = await page.locator("#screen canvas").evaluate((canvas) => canvas.offsetWidth / canvas.width);
  return { x: (x + width / 2) * scale, y: (y + height / 2) * scale };
}

test("pages turn by button and by key, and the address follows", async (t) => {
  const page = await openPages(t);
  await button(page, "Next page").click();
  await untilShowing(page, "page/fuel & air");
  await until(() => new URL(page.url()).searchParams.get("view") === "page/fuel & air");
  await page.reload();
  await page.locator("[aria-current]", { hasText: "fuel & air" }).waitFor();
  await page.keyboard.press("ArrowLeft");
  await untilShowing(page, "page/engine");
  await page.goBack();
  await untilShowing(page, "page/fuel & air");
  await page.goForward();
  await untilShowing(page, "page/engine");
  await page.keyboard.press("2");
  await untilShowing(page, "alarms");
  await page.keyboard.press("Escape");
  await untilShowing(page, "page/engine");
});

test("?rotate= turns the pages", async (t) => {
  const page = await openPages(t, "?rotate=1s");
  await untilShowing(page, "page/fuel & air");
  await untilShowing(page, "page/engine");
  assert.equal(new URL(page.url()).search, "?rotate=1s");
});

test("?size= shows a small panel's layout, and stays through a turn", async (t) => {
  const page = await openPages(t, "?size=16x8");
  await button(page, "Next page").click();
  await untilShowing(page, "page/fuel & air");
  assert.deepEqual([lastStatus(page).size, lastStatus(page).gauges[0].width], ["16x8", 128]);
  assert.equal(new URL(page.url()).searchParams.get("size"), "16x8");
});

test("clicking a gauge opens its trend, with spans, and Back returns", async (t) => {
  const page = await openPages(t);
  await page.locator("#screen canvas").click({ position: await middleOf(page, "oil") });
  await untilShowing(page, "channel/oil");
  await page.getByRole("link", { name: "1 h" }).click();
  await until(() => lastStatus(page).span === "1h");
  await page.keyboard.press("ArrowRight");
  await until(() => new URL(page.url()).search === "?view=channel/oil&span=24h");
  await page.goBack();
  await untilShowing(page, "page/engine");
});

test("a trend opens from the table by keyboard", async (t) => {
  const page = await openPages(t);
  await page.getByRole("link", { name: "flow" }).press("Enter");
  await untilShowing(page, "channel/flow");
});

test("on a phone a swipe turns the page, a tap opens a trend, and nothing overflows", async (t) => {
  const page = await openPages(t, "", PHONE);
  const { y } = await page.locator("#screen canvas").boundingBox();
  const input = await page.context().newCDPSession(page);
  for (const [type, x] of [["touchStart", 300], ["touchMove", 200], ["touchMove", 100], ["touchEnd"]]) {
    await input.send("Input.dispatchTouchEvent", { type, touchPoints: x ? [{ x, y: y + 50 }] : [] });
  }
  await untilShowing(page, "page/fuel & air");
  // A tap that comes while the browser still counts the swipe as a fling only stops the fling.
  const position = await middleOf(page, "flow");
  await until(async () => {
    await page.locator("#screen canvas").tap({ position });
    return (await lastStatus(page)).showing === "channel/flow";
  }, "a tap to open the trend");
  await button(page, "Save").waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("full screen gives the screen the whole window, and gives it back", async (t) => {
  const page = await openPages(t);
  await button(page, "Full screen").click();
  await until(() => page.evaluate(() => document.fullscreenElement !== null));
  assert.deepEqual(await page.locator("#screen").boundingBox(), { x: 0, y: 0, width: 1280, height: 720 });
  await page.keyboard.press("f");
  await page.getByRole("table").waitFor();
  await until(() => page.evaluate(() => document.fullscreenElement === null));
});

test("the games menu picks a game", async (t) => {
  const page = await openPages(t);
  await page.getByRole("link", { name: "Games" }).click();
  await page.getByRole("link", { name: "Lunar Lander" }).click();
  await until(() => lastStatus(page).game?.name === "lander");
  assert.equal(await page.evaluate(() => document.activeElement.id), "screen");
});

test("on a phone the title keeps its room, numbers stay whole, and a trend opens in view", async (t) => {
  const config = `title = "Engine bench 2"\npublic_view = true\nrecord = "runs"`;
  const bench = await startBench(t, { config, token: "sesame" });
  await bench.send(Array.from({ length: 40 }, (_, index) => `c${index}:-1.2345e-5`).join("\n"));
  const page = await bench.open("", PHONE);
  await button(page, "View only").waitFor();
  assert.ok(await page.locator("#title").evaluate((title) => title.scrollWidth <= title.clientWidth));
  const linesOf = (cell) => {
    const text = new Range();
    text.selectNodeContents(cell);
    return text.getClientRects().length;
  };
  assert.equal(await page.getByRole("cell", { name: "-1.2345e-5" }).first().evaluate(linesOf), 1);

  await page.getByRole("link", { name: "c39" }).tap();
  await page.locator("#channel-facts").getByText("Highest").waitFor();
  assert.ok((await page.locator("#screen").boundingBox()).y >= 0);
});
