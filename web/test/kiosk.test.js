import assert from "node:assert/strict";
import { test } from "node:test";

import { button, lastStatus, screenText, startBench, until } from "./support/index.js";

const config = `[[channel]]\nname = "oil"\nalarm_high = 5\nstale_after = "1h"`;
const untilShowing = (page, view) => until(() => lastStatus(page)?.showing === view, view);

test("a kiosk waits for its channel, with the alarms on show, and comes back to it after a touch", async (t) => {
  const bench = await startBench(t, { config });
  const page = await bench.open("?view=channel/rpm&kiosk", { before: (page) => page.clock.install() });
  await bench.send("oil:9");
  await until(async () => /Waiting for the channel[^]*rpm[^]*oil.*$/.test(await screenText(page)));
  assert.ok(await page.locator("#notice").isHidden());
  await bench.send("rpm:1");
  await untilShowing(page, "channel/rpm");

  await page.locator("#screen").click();
  await untilShowing(page, "page/1");
  await page.clock.fastForward(31_000);
  await untilShowing(page, "channel/rpm");

  await bench.post("api/channels/forget", { channel: "rpm" });
  await untilShowing(page, "waiting");
});

test("as Safari on iOS needs, the wake lock is asked for again on a click, and sound is playback", async (t) => {
  const actAsSafari = () => {
    window.calls = [];
    navigator.wakeLock.request = async () => {
      const inGesture = window.event?.type === "click";
      window.calls.push(inGesture ? "lock" : "lock refused");
      if (!inGesture) throw new DOMException("Permission was denied", "NotAllowedError");
      return Object.assign(new EventTarget(), { release: async () => {} });
    };
    navigator.audioSession = Object.defineProperty({}, "type", {
      set(type) {
        window.calls.push(type);
      },
    });
    const { resume } = AudioContext.prototype;
    AudioContext.prototype.resume = function () {
      window.calls.push("resume");
      return resume.call(this);
    };
  };
  const bench = await startBench(t);
  const page = await bench.open("?kiosk", { before: (page) => page.addInitScript(actAsSafari) });
  const calls = async (pattern) => (await page.evaluate(() => window.calls)).filter((call) => pattern.test(call));
  await untilShowing(page, "welcome");
  await page.locator("#screen").click();
  await page.locator("#screen").click();
  assert.deepEqual(await calls(/lock/), ["lock refused", "lock"]);

  await page.goto(bench.url);
  await button(page, "Sound").click();
  assert.deepEqual((await calls(/./)).slice(0, 3), ["auto", "playback", "resume"]);
});
