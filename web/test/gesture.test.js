// A control that acts never appears, moves or changes its meaning under a finger, and one gesture acts once.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  aimAt,
  button,
  clickOn,
  lastStatus,
  openPty,
  SIDEWAYS,
  startBench,
  startRig,
  tap,
  until,
  untilGestureEnds,
  untilReady,
  UPRIGHT,
} from "./support/index.js";

const LIMITS = `[[channel]]\nname = "*"\nwarn_high = 3\nalarm_high = 5\nstale_after = "200ms"\n`;
const COMMANDS = ["Start", "Purge", "Heater on", "Heater off", "STOP", "Mark"];
const unacknowledged = async (bench) =>
  (await bench.get("api/alarms")).filter((alarm) => !alarm.acknowledged).map((alarm) => alarm.channel);

async function openRig(t, top, address, options) {
  const rig = await startRig(t, ...COMMANDS);
  const bench = await startBench(t, { config: `${top}\n${LIMITS}${rig.config}` });
  const page = await bench.open(address, options);
  const posted = [];
  page.on("request", (request) => request.method() === "POST" && posted.push(request.url().split("/api/")[1]));

  /** Sends one more command, after which nothing else can be on its way, and checks all that came before it. */
  async function assertOnly(posts, commands = []) {
    await untilReady(button(page, "Mark"));
    await button(page, "Mark").press("Enter");
    await until(() => rig.received.includes("Mark"));
    assert.deepEqual(rig.received.splice(0), [...commands, "Mark"]);
    assert.deepEqual(posted.splice(0), [...posts, "commands"]);
  }
  return { bench, page, assertOnly };
}

/** Where each command is on the page. */
function places(page) {
  return page.locator("#commands button").evaluateAll((all) => all.map((one) => [one.offsetLeft, one.offsetTop]));
}

for (const [posture, phone] of Object.entries({ upright: UPRIGHT, sideways: SIDEWAYS })) {
  test(`${posture}: alarms come and go under a finger, and no command moves or is sent`, async (t) => {
    const { bench, page, assertOnly } = await openRig(t, "", "", phone);
    const acknowledge = page.locator("#acknowledge");
    await tap(page, await aimAt(button(page, "STOP")), { count: 2 });
    await assertOnly(["commands"], ["STOP"]);
    const before = await places(page);

    await bench.send("oil:9\noil:1");
    const place = await aimAt(acknowledge);
    assert.deepEqual(await places(page), before);
    await tap(page, place, { count: 2, between: () => acknowledge.waitFor({ state: "hidden" }) });
    await assertOnly(["alarms/ack"]);

    // Another viewer is quicker.
    await untilGestureEnds(page);
    await bench.send("oil:9\noil:1");
    await untilReady(acknowledge);
    await bench.post("api/alarms/ack", {});
    await acknowledge.waitFor({ state: "hidden" });
    await tap(page, place);
    await assertOnly([]);

    // The finger is on its way when the alarm comes. Sideways, the last command has scrolled the page.
    await page.evaluate(() => scrollTo(0, 0));
    await untilGestureEnds(page);
    const at = Date.now();
    await bench.send("oil:9\noil:1");
    await acknowledge.waitFor();
    await Promise.all([page.getByText("Nothing was done").waitFor(), tap(page, place, { at })]);
    await assertOnly([]);
    assert.deepEqual(await unacknowledged(bench), ["oil"]);
  });

  test(`${posture}: taps meant for a game reach no control when it leaves`, async (t) => {
    const { bench, page, assertOnly } = await openRig(t, `idle_after = "300ms"`, "", phone);
    /** Slow taps, each a gesture of its own, on where the game's buttons were. */
    async function tapEach(keys) {
      for (const key of keys) {
        await untilGestureEnds(page);
        await tap(page, key);
      }
    }
    await button(page, "Fire").tap();
    const pad = page.locator("#pad");
    const keys = [];
    for (const name of ["Left", "Right", "Fire"]) keys.push(await aimAt(button(pad, name)));
    const playing = await places(page);

    await bench.stop();
    await bench.start();
    await bench.send("oil:9");
    await page.locator("#acknowledge:enabled").waitFor();
    await pad.waitFor({ state: "hidden" });
    assert.deepEqual(await places(page), playing);
    await tap(page, keys[2], { count: 7 });
    await tapEach(keys);
    await assertOnly([]);
  });
}

test("a command's late answer does not hide that the next press did nothing", async (t) => {
  const { bench, page } = await openRig(t, "", "", UPRIGHT);
  const held = [];
  await page.route("**/api/commands", (route) => held.push(route));
  await tap(page, await aimAt(button(page, "Start")));
  await until(() => held.length === 1);

  const at = Date.now();
  await bench.send("oil:9\noil:1");
  await tap(page, await aimAt(page.locator("#acknowledge")), { at });
  await page.getByText("Nothing was done").waitFor();
  await Promise.all([page.waitForResponse("**/api/commands"), held[0].continue()]);
  await page.locator("#commands [data-outcome=sent]").waitFor();
  assert.match(await page.locator("#toast").textContent(), /Nothing was done/);
});

test("a double click or a held Enter acts once, on every kind of button", async (t) => {
  const device = await openPty(t);
  const top = `record = "runs"\n[[serial]]\nname = "scale"\npath = "${device.path}"`;
  const { bench, page, assertOnly } = await openRig(t, top, "?view=sources", {
    ...UPRIGHT,
    viewport: { width: 1280, height: 900 },
  });
  /** The second press comes once the first has had its effect. */
  const pressTwice = async (control, effect) =>
    tap(page, await aimAt(control), { count: 2, between: () => effect.waitFor() });

  await untilReady(button(page, "Start"));
  await button(page, "Start").dblclick();
  await button(page, "Purge").focus();
  for (let repeat = 0; repeat < 4; repeat++) {
    await page.keyboard.down("Enter");
    await page.waitForTimeout(300);
  }
  await page.keyboard.up("Enter");
  await assertOnly(["commands", "commands"], ["Start", "Purge"]);

  await untilReady(button(page, "Record"));
  await button(page, "Record").press("Enter");
  await pressTwice(button(page.locator("#run"), "Start"), button(page, "Recording"));
  await pressTwice(button(page, "Recording"), button(page, "Record"));
  await pressTwice(button(page, "Release the port"), button(page, "Retake the port"));
  await assertOnly(["recording", "recording", "sources/release"]);

  await bench.send("a:9 b:9\na:1 b:1");
  await page.keyboard.press("2");
  const cards = page.locator("#alarm-list");
  await pressTwice(button(cards, "Acknowledge").first(), cards.locator("li:only-child"));
  await assertOnly(["alarms/ack"]);
  assert.deepEqual(await unacknowledged(bench), ["b"]);
});

test("a spike that comes while the Shelve dialog is open stays unacknowledged", async (t) => {
  const { bench, page } = await openRig(t, "", "?view=alarms");
  await bench.send("oil:4");
  await clickOn(button(page, "Shelve…"));
  await bench.send("oil:9\noil:4");
  await until(() => lastStatus(page).alarms.level === "alarm");
  await clickOn(button(page, "1 h"));
  await page.getByText("oil has tripped in the meantime").waitFor();
  assert.deepEqual(await unacknowledged(bench), ["oil"]);
  assert.equal((await bench.channel("oil")).shelved_ms, null);
});

test("a slider gets the rule by being marked as a control", async (t) => {
  const { page } = await openRig(t, "", "", UPRIGHT);
  await untilReady(button(page, "STOP"));
  const at = Date.now();
  await page.evaluate(() => {
    const slider = Object.assign(document.createElement("input"), { type: "range", id: "added", value: "0" });
    slider.dataset.control = "";
    window.sent = [];
    slider.addEventListener("change", () => window.sent.push(slider.valueAsNumber));
    document.querySelector("#commands").append(slider);
  });
  const slider = page.locator("#added");
  const place = await aimAt(slider);
  await tap(page, place, { at });
  await page.getByText("Nothing was done").waitFor();
  assert.equal(await slider.inputValue(), "0");

  await slider.focus();
  for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down("ArrowRight");
  await page.keyboard.up("ArrowRight");
  await untilReady(slider);
  await tap(page, place);
  await until(() => page.evaluate(() => window.sent.length > 1));
  assert.deepEqual(await page.evaluate(() => window.sent.map((value) => Math.round(value / 5) * 5)), [5, 50]);
});

test("a chattering channel can be shelved", async (t) => {
  const { bench, page } = await openRig(t, "", "?view=alarms");
  const chatter = setInterval(() => bench.send("oil:4\noil:1"), 20);
  try {
    await clickOn(button(page, "Shelve…"));
    await page.getByText("This ends its warning. Too high: reached 4").waitFor();
    await clickOn(button(page, "1 h"));
    await button(page, "Unshelve").waitFor();
  } finally {
    clearInterval(chatter);
  }
});
