import assert from "node:assert/strict";
import { test } from "node:test";

import { button, clickOn, lastStatus, startBench, until, untilCanvasIs, untilReady, UPRIGHT } from "./support/index.js";

const config = `title = "Rig"\n[[channel]]\nname = "*"\nalarm_high = 5\nstale_after = "1h"`;
const listed = async (bench) => (await bench.get("api/alarms")).map((alarm) => alarm.channel).join();

test("acknowledging in one of two viewers shows in both", async (t) => {
  const bench = await startBench(t, { config });
  const viewers = [await bench.open(), await bench.open("?view=alarms")];
  await bench.send("oil:9\noil:1");
  for (const page of viewers) await until(async () => (await page.title()) === "⚠ ALARM (1) · Rig");
  await viewers[1].getByText("Too high: reached 9").waitFor();

  await clickOn(viewers[0].locator("#acknowledge"));
  for (const page of viewers) await until(async () => (await page.title()) === "Rig");
  await viewers[1].getByText("No alarms.").waitFor();
  await viewers[1].getByText("oil: acknowledged").waitFor();
  assert.equal(await listed(bench), "");
});

test("nobody acknowledges an alarm that their picture has not shown", async (t) => {
  const bench = await startBench(t, { config });
  await bench.send("seen:9\nseen:1");
  const page = await bench.open();
  await page.locator("#acknowledge").waitFor();
  await untilCanvasIs(page, bench, "auto");
  await page.keyboard.press("p");

  await bench.send("unseen:9\nunseen:1");
  await until(async () => (await page.title()).includes("ALARM (2)"));
  await untilReady(page.locator("#acknowledge"));
  await page.keyboard.press("a");
  await page.getByText("only what the frozen picture shows").waitFor();
  assert.equal(await listed(bench), "unseen");
});

test("a toast keeps off the Acknowledge button", async (t) => {
  const bench = await startBench(t, { config });
  await bench.send("oil:9");
  // In both, the bar is at the foot of the display.
  for (const options of [
    { viewport: { width: 900, height: 600 } },
    { ...UPRIGHT, viewport: { width: 390, height: 420 } },
  ]) {
    const page = await bench.open("", options);
    await page.locator("#acknowledge").waitFor();
    await page.evaluate(async () =>
      (await import("./assets/controls/dialogs.js")).toast("Not sent: no link.", "failed"),
    );
    const [toast, control] = await Promise.all(["#toast", "#acknowledge"].map((id) => page.locator(id).boundingBox()));
    assert.ok(toast.y >= 0 && toast.y + toast.height <= control.y, JSON.stringify({ toast, control }));
  }
});

test("the list acknowledges one alarm, releases a latched one, shelves and unshelves", async (t) => {
  const bench = await startBench(t, { config: `${config}\n[[channel]]\nname = "oil"\nlatch = true` });
  await bench.send("oil:9 heat:9");
  const page = await bench.open("?view=alarms");
  const card = (name) => page.locator("#alarm-list li", { hasText: name });

  await clickOn(button(card("oil"), "Acknowledge"));
  await card("oil").getByText("acknowledged").waitFor();
  await bench.send("oil:1");
  await card("oil").getByText("latched").waitFor();
  await clickOn(button(card("oil"), "Acknowledge"));
  await until(async () => (await listed(bench)) === "heat");
  assert.equal((await bench.get("api/alarms"))[0].acknowledged, false);

  await clickOn(button(card("heat"), "Shelve…"));
  await clickOn(button(page, "1 h"));
  await page.getByText(/(59|60) min left/).waitFor();
  await clickOn(button(page, "Unshelve"));
  await until(async () => (await bench.channel("heat")).shelved_ms === null);
});

test("a player's stray key acknowledges nothing", async (t) => {
  const bench = await startBench(t, { config });
  const page = await bench.open("?view=game/invaders");
  await page.getByText("Press Space to play").waitFor();
  await page.keyboard.press("Space");
  await until(() => lastStatus(page).game.playing);
  await bench.send("oil:9\noil:1");
  await until(() => lastStatus(page).game.paused);
  await untilReady(page.locator("#acknowledge"));
  const posted = [];
  page.on("request", (request) => request.method() === "POST" && posted.push(request.url()));
  await page.keyboard.press("a");
  await page.keyboard.press("2");
  await page.getByText("Too high: reached 9").waitFor();
  assert.deepEqual(posted, []);
});

test("an unacknowledged alarm sounds only once sound is on", async (t) => {
  const bench = await startBench(t, { config });
  const countTones = () => {
    const start = OscillatorNode.prototype.start;
    window.tones = 0;
    OscillatorNode.prototype.start = function (...when) {
      window.tones++;
      start.apply(this, when);
    };
  };
  const page = await bench.open("", { before: (page) => page.addInitScript(countTones) });
  const tones = () => page.evaluate(() => window.tones);
  await bench.send("oil:9");
  await page.locator("#acknowledge").waitFor();
  assert.equal(await tones(), 0);

  await clickOn(button(page, "Sound"));
  await until(async () => (await tones()) >= 2, "the tone to repeat");
  await clickOn(page.locator("#acknowledge"));
  await until(() => lastStatus(page).alarms.unacknowledged === 0);
  await page.locator("#acknowledge").waitFor({ state: "hidden" });
  const sounded = await tones();
  await page.waitForTimeout(2500);
  assert.equal(await tones(), sounded);
});

test("an alarm whose channel did not return after a restart can be ended from the list", async (t) => {
  const bench = await startBench(t, { config });
  await bench.send("gone:9");
  await until(() => listed(bench));
  await bench.post("api/alarms/ack", {});
  await bench.stop();
  await bench.start();
  const page = await bench.open("?view=alarms");
  await clickOn(button(page, "Forget…"));
  await clickOn(button(page, "Forget"));
  await page.getByText("No alarms.").waitFor();
});

test("a card has its true times, both sides and its unit, also after a restart, and every shelf has one", async (t) => {
  const limits = `label = "Oil"\ndecimals = 1\nalarm_low = 0\nwarn_high = 60\nalarm_high = 80`;
  const bench = await startBench(t, { config: `title = "Rig"\n[[channel]]\nname = "oil*"\n${limits}` });
  await bench.send("oil: 65 °C");
  await until(async () => (await bench.channel("oil"))?.age_ms > 1100);
  await bench.send("oil: 153.7 °C\noil: -20 °C\noil: 20 °C\noil2: 99");
  await until(() => bench.channel("oil2"));
  await bench.post("api/alarms/shelve", { channel: "oil2", for: "1h" });
  const [alarm] = await bench.get("api/alarms");
  await bench.stop();
  await bench.start();

  const page = await bench.open("?view=alarms", { locale: "en-GB", timezoneId: "UTC" });
  const clock = (time) => time.slice(11, 19);
  await page.getByText(`Too high: reached 153.7 °C at ${clock(alarm.extreme_at)}`).waitFor();
  await page.getByText("Too low: reached -20.0 °C").waitFor();
  await page.getByText(`Tripped at ${clock(alarm.level_since)}, listed since ${clock(alarm.since)}`).waitFor();
  await clickOn(button(page, "Unshelve"));
  await until(async () => (await bench.get("api/alarms/shelves")).length === 0);
});

test("the tab's title tells warnings from alarms", async (t) => {
  const bench = await startBench(t, { config: `${config}\nwarn_high = 3` });
  const page = await bench.open();
  const untilTitled = (title) => until(async () => (await page.title()) === title, title);
  await bench.send("oil:9 heat:4");
  await untilTitled("⚠ ALARM (1), WARNING (1) · Rig");
  await bench.post("api/alarms/ack", { channel: "oil" });
  await untilTitled("⚠ WARNING (1) · 1 alarm, acknowledged · Rig");
  await bench.post("api/alarms/ack", {});
  await untilTitled("1 alarm, 1 warning, acknowledged · Rig");
});
