import assert from "node:assert/strict";
import { test } from "node:test";

import {
  aimAt,
  button,
  clickOn,
  lastStatus,
  slide,
  startBench,
  tapOn,
  until,
  untilReady,
  UPRIGHT,
  valueRow,
} from "./support/index.js";

async function openArranged(t, config, options) {
  const bench = await startBench(t, { config });
  await bench.send("a:1\nb:2\nc:3");
  const page = await bench.open("", options);
  await clickOn(button(page, "Arrange"));
  await button(page, "Move c").waitFor();
  const listed = (list) =>
    list.evaluateAll((cards) =>
      cards.map((card) => [...card.querySelectorAll("ul span")].map((name) => name.textContent).join("")),
    );
  const untilListed = (...pages) =>
    until(async () => String(await listed(page.locator("#arrange-pages > li"))) === String(pages), pages.join("|"));
  const untilShown = (order) =>
    until(
      () =>
        lastStatus(page)
          .gauges.map(({ channel }) => channel)
          .join("") === order,
      order,
    );
  return { bench, page, untilListed, untilShown };
}

async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

async function above(control) {
  const { x, y } = await aimAt(control);
  return { x, y: y - 12 };
}

test("a mouse orders gauges in the list and on the screen, and the pages outlive a restart", async (t) => {
  const { bench, page, untilListed, untilShown } = await openArranged(t);
  await drag(page, await aimAt(button(page, "Move c")), await above(button(page, "Move a")));
  await untilListed("cab", "");
  await untilShown("cab");

  const picture = await page.locator("#picture").boundingBox();
  const gauge = (name) => {
    const { y, height } = lastStatus(page).gauges.find(({ channel }) => channel === name);
    return { x: picture.x + picture.width / 2, y: picture.y + ((y + height / 2) * picture.height) / 200 };
  };
  await drag(page, gauge("c"), gauge("a"));
  await untilShown("acb");
  assert.equal(lastStatus(page).view, "auto", "a drag is no click");

  await clickOn(button(page, "Add a page"));
  await page.getByRole("dialog").getByLabel("Name").fill("<b>spare");
  await clickOn(button(page, "Save"));
  await untilListed("acb", "", "");
  await drag(page, gauge("b"), await aimAt(page.locator("#choice-list").getByText("<b>spare")));
  await untilListed("ac", "b", "");

  await bench.stop();
  await bench.start();
  await bench.send("c:3\nb:2\na:1");
  await until(async () => (await bench.get("api/stats")).channels === 3);
  const pages = (await bench.get("api/pages")).map(({ page, channels }) => `${page}:${channels}`);
  assert.deepEqual(pages, ["main:a,c", "<b>spare:b", "null:"]);
});

const TWO_PAGES = `[[page]]\nname = "one"\nchannels = ["a", "b"]\n[[page]]\nname = "two"\nchannels = ["c"]\n`;

test("the keyboard moves gauges and pages, and Escape and Ctrl+Z take a move back", async (t) => {
  const { page, untilListed, untilShown } = await openArranged(t, TWO_PAGES);
  async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  }
  await button(page, "Move b").focus();
  await press("Space", "ArrowUp", "Escape", "Space", "ArrowDown", "Space");
  await untilListed("a", "bc", "");
  await until(() => page.evaluate(() => document.activeElement.ariaLabel === "Move b"));

  await button(page, "Move the page two").focus();
  await press("Enter", "ArrowUp", "Enter");
  await untilShown("bc");
  await page.getByTitle("Undo moving the page two").first().waitFor({ state: "attached" });
  await untilReady(button(page, "Undo"));
  await press("Control+z");
  await untilListed("a", "bc", "");

  await page.locator("#arrange").getByRole("link", { name: "two" }).click();
  await clickOn(button(page, "Rename or remove the page two"));
  await page.getByRole("dialog").getByLabel("Name").fill("pump");
  await clickOn(button(page, "Save"));
  await until(() => lastStatus(page).showing === "page/pump");
  await clickOn(button(page, "Rename or remove the page pump"));
  await clickOn(button(page, "Remove"));
  await untilListed("a", "bc");
  await untilShown("a");
});

test("on a phone a finger moves a gauge, and a hidden one leaves the screen and the table", async (t) => {
  const { page, untilListed, untilShown } = await openArranged(t, TWO_PAGES, UPRIGHT);
  await page.evaluate(() => scrollBy(0, 250));
  await slide(page, await aimAt(button(page, "Move c")), await above(button(page, "Move b")));
  await untilListed("acb", "", "");
  await tapOn(button(page, "Hide a"));
  await untilShown("cb");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await tapOn(button(page, "Done"));
  await until(async () => (await valueRow(page, "b")).length > 0 && (await valueRow(page, "a")).length === 0);
});

test("a phone lists a long name to its end", async (t) => {
  const name = "zigbee2mqtt.greenhouse_north_wall.soil_probe.temperature";
  const { page } = await openArranged(t, `[[channel]]\nname = "${name}"\n`, UPRIGHT);
  const label = page.locator("#arrange-pages").getByText(name);
  assert.ok(await label.evaluate((span) => span.scrollWidth <= span.clientWidth));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
});
