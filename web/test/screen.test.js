import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";

import { launch } from "./support/browser.js";
import {
  button,
  canvasPixels,
  downloadBy,
  lastStatus,
  openPty,
  screenText,
  startBench,
  until,
  untilCanvasIs,
  valueRow,
} from "./support/index.js";

/** Channels that stay fresh, so that the picture holds still to be compared. */
const STEADY = `[[channel]]\nname = "*"\nstale_after = "1h"\n`;

test("values sent by UDP and written to a pty appear, and the canvas equals /screen.png", async (t) => {
  const device = await openPty(t);
  const bench = await startBench(t, { config: STEADY, args: ["--serial", device.path] });
  const page = await bench.open();
  await until(() => lastStatus(page)?.showing === "welcome");
  const welcome = await canvasPixels(page);
  await until(async () => !welcome.equals(await canvasPixels(page)), "the example to move");
  const [udp] = (await bench.get("api/stats")).sources.filter(({ kind }) => kind === "udp");
  await page.getByText(`>/dev/udp/${udp.address.replace(":", "/")}`).waitFor();

  await bench.send("rpm:4250");
  // Gauges stand in the order of first sight, and the two sources are read by different threads.
  await until(async () => (await bench.get("api/channels")).length === 1);
  await until(async () => {
    device.write("torque=-37.5\n");
    return (await valueRow(page, "torque"))[1] === "-37.5";
  });
  assert.deepEqual(await valueRow(page, "rpm"), ["rpm", "4250", "", "good"]);
  assert.match(await screenText(page), /rpm[^]*torque/i);
  await untilCanvasIs(page, bench, "auto");

  for (let step = 0; step < 200; step++) await bench.send(`rpm:${20 * step} torque:${step - 100}`);
  await until(async () => (await valueRow(page, "torque"))[1] === "99");
  await untilCanvasIs(page, bench, "auto");
});

test("the test card holds the two rasterisers equal", async (t) => {
  const bench = await startBench(t);
  const registers = await bench.get("api/screen?view=testcard");
  assert.ok(registers.multicolor && registers.scroll.offset > 0 && registers.sprites.length > 1);
  await untilCanvasIs(await bench.open("?view=testcard"), bench, "testcard");
});

for (const [window, density] of [
  ["513,900", 2.625],
  ["1093,700", 1.25],
  ["1921,1181", 1],
]) {
  test(`a kiosk's picture is crisp and as large as fits, in a window of ${window} at density ${density}`, async (t) => {
    const bench = await startBench(t);
    // An emulated density only scales a page that was laid out for another.
    const browser = await launch([`--force-device-scale-factor=${density}`, `--window-size=${window}`]);
    t.after(() => browser.close());
    const page = await browser.newPage({ viewport: null });
    await page.goto(`${bench.url}?view=testcard&kiosk`);
    await untilCanvasIs(page, bench, "testcard");
    await page.locator("[data-link=live]").waitFor();

    const shot = PNG.sync.read(await page.screenshot());
    const most = Math.min(shot.width / 320, shot.height / 200);
    const scale = ((await page.locator("#screen canvas").boundingBox()).width * density) / 320;
    assert.ok(scale >= 0.9 * most && scale <= most + 0.01, `${scale} of ${most}`);
    if (Math.floor(most) >= 0.9 * most) assert.equal(Math.round(100 * scale), 100 * Math.floor(most));
    const colors = (rgba) => new Set(new Uint32Array(Uint8Array.from(rgba).buffer));
    assert.deepEqual(colors(shot.data), colors(await canvasPixels(page)), "nothing is blended, and nothing else shows");
  });
}

test("a frozen picture is marked, stays, and is what gets saved", async (t) => {
  const bench = await startBench(t, { config: STEADY });
  await bench.send("rpm:1000");
  const page = await bench.open();
  await until(() => lastStatus(page)?.gauges.length === 1);
  await untilCanvasIs(page, bench, "auto");
  await page.keyboard.press("p");
  await page.getByText(/^Frozen at/).waitFor();
  const frozen = await canvasPixels(page);

  await bench.send("rpm:7000 oil:3");
  await until(async () => (await valueRow(page, "oil")).length > 0 && /oil/i.test(await screenText(page)));
  await page.getByLabel("More").click();
  const { name, bytes } = await downloadBy(page, button(page, "Save the picture as PNG"));
  assert.match(name, /^blockgauge-.*\.png$/);
  const saved = PNG.sync.read(bytes);
  const enlarged = Buffer.alloc(1280 * 800 * 4).map((_, at) => {
    const [x, y] = [(at >> 2) % 1280, Math.floor((at >> 2) / 1280)];
    return frozen[4 * (320 * (y >> 2) + (x >> 2)) + (at & 3)];
  });
  assert.ok(saved.data.equals(enlarged));
  assert.ok(frozen.equals(await canvasPixels(page)));

  await page.getByText(/^Frozen at/).click();
  await untilCanvasIs(page, bench, "auto");
});

test("the page takes the bench's title and theme", async (t) => {
  const bench = await startBench(t, { config: `title = "Rig 7"\ntheme = "paper"` });
  const page = await bench.open();
  await page.getByRole("heading", { name: "Rig 7" }).waitFor();
  assert.equal(await page.title(), "Rig 7");
  await until(() => page.evaluate(() => getComputedStyle(document.body).colorScheme === "light"));
});
