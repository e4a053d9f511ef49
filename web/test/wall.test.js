import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";

import { bestGrid } from "../src/wall/grid.js";
import { button, clickOn, downloadBy, lastStatus, startBench, until } from "./support/index.js";

const config = `
[[channel]]\nname = "*"\nstale_after = "1h"\nmin = 0\nmax = 10\nalarm_high = 8
[[page]]\nname = "engine"\nchannels = ["rpm"]
[[page]]\nname = "fuel & <air>"\nchannels = ["flow"]
[[page]]\nname = "oil"\nchannels = ["oil"]`;

const untilTiles = (page, ...names) =>
  until(async () => {
    const labels = await page.locator(".wall-tile:visible").evaluateAll((tiles) => tiles.map((tile) => tile.ariaLabel));
    return String(labels) === String(names);
  }, `the tiles ${names}`);

/** Waits until a tile equals the daemon's own picture of its page, between the title row and the bottom row. */
function untilTileIs(page, bench, name) {
  return until(async () => {
    const response = await bench.fetch(`screen.png?${new URLSearchParams({ view: `page/${name}` })}`);
    const expected = PNG.sync.read(Buffer.from(await response.arrayBuffer())).data;
    const canvas = page.getByRole("link", { name }).locator("canvas");
    const shown = PNG.sync.read(Buffer.from((await canvas.evaluate((it) => it.toDataURL())).split(",")[1], "base64"));
    const body = (pixels) => pixels.subarray(4 * 320 * 8, 4 * 320 * 192);
    return body(shown.data).equals(body(expected));
  }, `the tile ${name} to equal its page`);
}

async function openWall(t, address, options) {
  const bench = await startBench(t, { config: `record = "runs"\n${config}` });
  await bench.send("rpm:1 flow:2 oil:3");
  return { bench, page: await bench.open(address, options) };
}

test("the wall shows every page live through one socket, marks an alarm, and opens a page", async (t) => {
  const sockets = [];
  const before = (page) => page.on("websocket", (socket) => sockets.push(socket));
  const { bench, page } = await openWall(t, "", { before });
  await page.getByRole("link", { name: "All pages" }).click();
  await untilTiles(page, "engine", "fuel & <air>", "oil");
  const sizes = await page
    .locator(".wall-tile:visible canvas")
    .evaluateAll((all) => all.map((one) => `${one.offsetWidth} ${one.offsetHeight}`));
  assert.equal(new Set(sizes).size, 1);

  await bench.send("rpm:7 oil:9 stray:1");
  await untilTiles(page, "engine", "fuel & <air>", "oil: new alarm", "other");
  await untilTileIs(page, bench, "engine");
  await clickOn(page.locator("#acknowledge"));
  await bench.post("api/pages", { do: "remove", page: "engine" });
  await untilTiles(page, "fuel & <air>", "oil: alarm", "other");
  await untilTileIs(page, bench, "other");

  await page.getByLabel("More").click();
  const { bytes } = await downloadBy(page, button(page, "Save the picture as PNG"));
  assert.ok(PNG.sync.read(bytes).width >= 2 * 320);

  await page.getByRole("link", { name: "fuel & <air>" }).click();
  await until(() => lastStatus(page).showing === "page/fuel & <air>");
  await page.keyboard.press("Escape");
  await untilTileIs(page, bench, "other");
  assert.equal(sockets.length, 1);
});

test("a kiosk keeps its pages, shows a verdict beside them and a lost link on each, and comes back", async (t) => {
  const before = (page) => page.clock.install();
  const { bench, page } = await openWall(t, "?view=wall&pages=oil,engine&kiosk", { before });
  await untilTiles(page, "oil", "engine");
  await page.getByRole("link", { name: "oil" }).click();
  await until(() => lastStatus(page).showing === "page/oil");
  await page.clock.fastForward(31_000);
  await untilTiles(page, "oil", "engine");
  assert.equal(new URL(page.url()).search, "?view=wall&pages=oil,engine&kiosk");

  await bench.post("api/recording", { active: true, name: "SN1" });
  await bench.post("api/recording", { active: false });
  await untilTiles(page, "oil", "engine", "The verdict");
  await bench.post("api/runs/dismiss", {});
  await untilTiles(page, "oil", "engine");

  const marks = () =>
    page
      .locator(".wall-tile:visible")
      .evaluateAll((tiles) => tiles.map((tile) => getComputedStyle(tile, "::after").content));
  await bench.stop();
  await until(async () => String(await marks()) === `"Link lost","Link lost"`);
  await bench.start();
  await bench.send("rpm:5 oil:6");
  await untilTileIs(page, bench, "oil");
  assert.deepEqual(await marks(), ["none", "none"]);
});

test("no other grid has larger tiles, and a wall scrolls only rather than go below the least scale", () => {
  const tile = { width: 320, height: 200 };
  assert.deepEqual(bestGrid(16, { width: 1920, height: 1080 }, tile, 0.75), {
    columns: 4,
    rows: 4,
    scale: 1.35,
    scrolls: false,
  });
  for (let count = 1; count <= 65; count++) {
    const room = { width: 320 + ((count * 977) % 3500), height: 280 + ((count * 613) % 1900) };
    const { columns, rows, scale } = bestGrid(count, room, tile, 0);
    const fitting = (scale) => Math.floor(room.width / 320 / scale) * Math.floor(room.height / 200 / scale);
    assert.ok(columns * rows >= count && fitting(scale * 0.999) >= count && fitting(scale * 1.001) < count);
    assert.equal(bestGrid(count, room, tile, 0.75).scrolls, scale < 0.75);
  }
});
