import assert from "node:assert/strict";
import { test } from "node:test";

import { button, clickOn, openPty, startBench, until } from "./support/index.js";

async function openScale(t) {
  const device = await openPty(t);
  const config = `
[[serial]]
name = "scale"
path = "${device.path}"
[[command]]
name = "Zero"
to = "scale"
send = "Z\\r\\n"
`;
  const bench = await startBench(t, { config });
  const page = await bench.open("?view=sources");
  return { device, bench, page, card: page.locator("#source-list > li", { hasText: "scale" }) };
}

test("a command arrives at a pty, and its button shows whether it went", async (t) => {
  const { device, page, card } = await openScale(t);
  await clickOn(button(page, "Zero"));
  await page.getByText("Sent: Zero").waitFor();
  await until(() => device.received());
  await page.keyboard.press("Space");

  await clickOn(button(card, "Release the port"));
  await card.getByText("released", { exact: true }).waitFor();
  assert.equal(device.received(), "Z\r\n", "once: a space after a click does not send it again");
  await clickOn(button(page, "Zero"));
  await page.getByText(/^Failed: .*released/).waitFor();
  assert.equal(await button(page, "Zero").getAttribute("data-outcome"), "failed");
});

test("the panel shows raw lines and rejects, and releases and retakes a port", async (t) => {
  const { device, bench, card } = await openScale(t);
  const untilRead = (value) =>
    until(async () => {
      device.write(`Booting up\nweight:${value}\n`);
      return (await bench.channel("weight"))?.value === value;
    });
  const daemonState = async () => (await bench.get("api/stats")).sources.find(({ name }) => name === "scale").state;

  await untilRead(25);
  await card.getByText("receiving", { exact: true }).waitFor();
  await card.locator("details", { hasText: "Last lines" }).getByText("weight:25").waitFor();
  await card
    .locator("details", { hasText: "Last rejected" })
    .getByText(/Booting up\s+↳ \w/)
    .waitFor();

  await clickOn(button(card, "Release the port"));
  await button(card, "Retake the port").waitFor();
  assert.equal(await daemonState(), "released");
  await clickOn(button(card, "Retake the port"));
  await untilRead(26);
});

test("two ports that print one name are shown in conflict, and the preview offers a prefix", async (t) => {
  const [left, right] = [await openPty(t), await openPty(t)];
  const config = `setup = true
    serial = [{ name = "left", path = "${left.path}" }, { name = "right", path = "${right.path}" }]`;
  const bench = await startBench(t, { config });
  const page = await bench.open("?view=sources");
  const printUntil = (shown) => until(() => (left.write("temp:20\n"), right.write("temp:90\n"), shown.isVisible()));
  await printUntil(page.getByText("left and right both feed temp").first());

  await button(page, "Change…").last().click();
  await button(page, "Preview").click();
  await printUntil(page.getByText("The source left already feeds temp"));
  await button(page, "Put right. before each name").click();
  await printUntil(page.locator(".preview").getByText("right.temp"));
  await clickOn(button(page.locator("dialog.source"), "Save"));
  await until(async () => (right.write("temp:91\n"), (await bench.channel("right.temp"))?.value === 91));
});

test("one press makes a state channel of a key whose values are words, and another adds a new word", async (t) => {
  const { device, bench, card } = await openScale(t);
  const row = card.locator(".words li", { hasText: "<b>mode" });
  const send = (word) => device.write(`{"<b>mode":"${word}","weight":1}\n`);
  const untilListed = (words) =>
    until(async () => {
      words.forEach(send);
      return (await row.allTextContents()).some((text) => words.every((word) => text.includes(word)));
    });
  const untilState = (word) =>
    until(async () => {
      send(word);
      return (await bench.channel("<b>mode"))?.state === word;
    });

  await untilListed(["idle", "off"]);
  await clickOn(button(row, "Make a state channel"));
  await untilState("idle");
  await untilState("off");
  await row.waitFor({ state: "detached" });

  await untilListed(["zeroing"]);
  await clickOn(button(row, "Make a state channel"));
  await untilState("zeroing");
  const [mode] = await bench.get(`api/channels?name=${encodeURIComponent("<b>mode")}`);
  assert.deepEqual(mode.keys.states, { 0: "off", 1: "idle", 2: "zeroing" });
});
