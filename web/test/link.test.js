import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { test } from "node:test";

import {
  button,
  clickOn,
  lastStatus,
  startBench,
  startProxy,
  until,
  untilCanvasIs,
  valueRow,
} from "./support/index.js";

const STEADY = `[[channel]]\nname = "*"\nstale_after = "1h"\n`;
const MAX_VIEWERS = 2000;
const notice = (page, text) => page.locator("#notice").getByText(text, { exact: true });

test("a lost link is said over the picture and in the table, and comes back by itself", async (t) => {
  const bench = await startBench(t, { config: STEADY });
  await bench.send("rpm:1");
  const page = await bench.open("?view=page/1");
  await until(async () => (await valueRow(page, "rpm"))[3] === "good");

  await bench.stop();
  await notice(page, "Link lost").waitFor();
  assert.deepEqual(await valueRow(page, "rpm"), ["rpm", "1", "", "not live"]);
  assert.match(await page.title(), /^Link lost/);

  await bench.start();
  await bench.send("rpm:2");
  await notice(page, "Link lost").waitFor({ state: "hidden" });
  await until(async () => (await valueRow(page, "rpm")).join() === "rpm,2,,good");
  await untilCanvasIs(page, bench, "page/1");
  assert.equal(lastStatus(page).view, "page/1");
});

/** Runs in a page: counts the messages of its WebSockets in `window.messages`. */
function countMessages() {
  window.messages = 0;
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener("message", () => window.messages++);
    }
  };
}

test("a daemon that hangs with its socket open counts as lost within 3 s", async (t) => {
  const bench = await startBench(t);
  const page = await bench.open("", {
    async before(page) {
      await page.clock.install();
      await page.addInitScript(countMessages);
    },
  });
  await page.getByText("Live", { exact: true }).waitFor();
  // Playwright refuses to pause in the past, which on a busy machine this time may be when the call arrives.
  const pauseSoon = async () => page.clock.pauseAt((await page.evaluate(() => Date.now())) + 1000);
  await until(
    () =>
      pauseSoon().then(
        () => true,
        () => false,
      ),
    "the page's clock to pause",
  );
  await page.getByText("Live", { exact: true }).waitFor();

  bench.signal("SIGSTOP");
  // A message that was already on its way starts the 3 s again, so only a stretch without one counts.
  await until(async () => {
    const before = await page.evaluate(() => window.messages);
    await page.clock.runFor(3000);
    const isLost = await notice(page, "Link lost").isVisible();
    const wasSilent = (await page.evaluate(() => window.messages)) === before;
    assert.ok(isLost || !wasSilent, "3 s of silence were not noticed");
    return isLost;
  }, "the link to count as lost");

  // The two clocks now disagree by seconds, as after a pause of a virtual machine, and that must heal too.
  await page.clock.resume();
  bench.signal("SIGCONT");
  await page.getByText("Live", { exact: true }).waitFor();
});

test("it works under a proxy's sub-path, and a delayed picture is marked as late", async (t) => {
  const bench = await startBench(t, { config: STEADY, token: "sesame" });
  const proxy = await startProxy(t, bench);
  await bench.send("rpm:1");
  const page = await bench.open(`${proxy.url}?token=sesame`);
  await until(async () => (await valueRow(page, "rpm"))[3] === "good");
  assert.equal(page.url(), proxy.url);
  assert.deepEqual(proxy.strays, []);

  proxy.delayMs = 3000;
  await page.getByText(/^Late: \d s behind/).waitFor();
  assert.equal((await valueRow(page, "rpm"))[3], "not live");
  proxy.delayMs = 0;
  await page.getByText("Live", { exact: true }).waitFor();
});

test("an unknown view is named, with a way back", async (t) => {
  const bench = await startBench(t);
  const page = await bench.open("?view=page/nowhere");
  await notice(page, "No such view").waitFor();
  await page.getByRole("link", { name: "Show the gauges" }).click();
  await until(() => lastStatus(page)?.view === "auto");
  await page.locator("#notice").waitFor({ state: "hidden" });
});

test("a full daemon is named, and the viewer takes the first free place", async (t) => {
  const bench = await startBench(t);
  const headers = {
    connection: "upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": `${"A".repeat(22)}==`,
  };
  const sockets = [];
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  while (sockets.length < MAX_VIEWERS) {
    const upgrades = Array.from({ length: 50 }, () =>
      once(get(`${bench.url}ws?view=testcard`, { headers }), "upgrade"),
    );
    for (const [, socket] of await Promise.all(upgrades)) sockets.push(socket.on("error", () => {}));
  }
  const page = await bench.open();
  await notice(page, "Too many viewers").waitFor();
  sockets.pop().destroy();
  await page.getByText("Live", { exact: true }).waitFor();
});

test("a changed token is asked for, and unlocks the page", async (t) => {
  const bench = await startBench(t, { token: "first" });
  const page = await bench.open("?token=first");
  await page.getByText("Live", { exact: true }).waitFor();
  await bench.stop();
  await bench.start({ token: "second" });
  await notice(page, "Token needed").waitFor();

  await clickOn(button(page, "Enter the token"));
  await page.locator("#token input").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("did not accept that token").waitFor();
  await page.locator("#token input").fill("second");
  await page.keyboard.press("Enter");
  await page.getByText("Live", { exact: true }).waitFor();
});

test("a public viewer can watch, and has no control until it gives the token", async (t) => {
  const config = `public_view = true\n[[channel]]\nname = "oil"\nalarm_high = 5`;
  const bench = await startBench(t, { config, token: "sesame" });
  await bench.send("oil:9");
  const page = await bench.open("?view=channel/oil");
  await button(page, "View only").waitFor();
  await page.locator("#acknowledge").waitFor();
  for (const control of ["#acknowledge", "#reset", "#forget", "#shelve", "[name=alarm_high]"]) {
    assert.ok(await page.locator(control).isDisabled(), control);
  }

  await clickOn(button(page, "View only"));
  await page.locator("#token input").fill("sesame");
  await clickOn(button(page, "Unlock"));
  // Unlocking brings more controls, which must have settled.
  await button(page, "Record").waitFor();
  await clickOn(page.locator("#acknowledge"));
  await until(async () => (await bench.get("api/alarms"))[0].acknowledged);
});

test("without the token the address asks for it, and keeps its view", async (t) => {
  const bench = await startBench(t, { token: "a&b" });
  const page = await bench.open("?view=sources&token=old");
  await page.getByText("did not accept that token").waitFor();
  await page.getByLabel("Token").fill("a&b");
  await page.keyboard.press("Enter");
  await until(() => lastStatus(page)?.view === "sources");
  await page.goto(`${bench.url}?view=alarms&token=old`);
  await until(() => lastStatus(page).view === "alarms");
});
