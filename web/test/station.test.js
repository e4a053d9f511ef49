// Running a test from the viewer, and building one in its form.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { button, clickOn, SIDEWAYS, startBench, startRig, until, untilReady, UPRIGHT } from "./support/index.js";

const TEST = `
[[test]]
name = "Supply"
fields = ["operator"]
finally = ["Off"]

[[test.step]]
name = "idle"
send = ["On"]
hold = "100ms"
measure = [{ name = "output", of = "volts", take = "mean", low = 4.9, high = 5.1 }]

[[test.step]]
name = "lamp"
ask = "Is the <b>lamp</b> green?"

[[test]]
name = "Soak"
finally = ["Off"]
step = [{ name = "wait", settle = "1h" }]
`;
const VOLTS = `[[channel]]\nname = "volts"\nunit = "V"\nstale_after = "1h"\n`;

/** Starts a bench whose supply gives `supply.volts`. */
async function startStation(t, { tests = TEST, top = "", ...options } = {}) {
  const rig = await startRig(t, "On", "Off");
  const supply = { volts: 5 };
  const feeder = setInterval(() => bench?.send(`volts:${supply.volts}`), 30);
  t.after(() => clearInterval(feeder));
  let bench = null;
  bench = await startBench(t, { config: `record = "runs"\n${top}\n${VOLTS}${rig.config}${tests}`, ...options });
  return { bench, rig, supply };
}

const outcome = (page, word) => page.locator("#test-outcome").getByText(word, { exact: true }).waitFor();

/** Presses a key by itself, until the question has gone. */
async function answerWith(page, key) {
  await untilReady(button(page, "Yes"));
  await until(async () => {
    await page.waitForTimeout(700);
    if (await page.locator("#test-question").isHidden()) return true;
    await page.keyboard.press(key);
  }, "the answer");
}

test("units are scanned, answered and judged without a mouse, and another viewer follows", async (t) => {
  const { bench, rig, supply } = await startStation(t);
  const [page, other] = [await bench.open(), await bench.open()];
  await page.getByLabel("operator").focus();
  // A scanner may send Enter twice.
  await page.keyboard.type("Ada\nSN-1\n\n");
  await other.getByText("Is the <b>lamp</b> green?").waitFor();
  await other.locator("#test-steps .pass").getByText("5.000 V").waitFor();

  // A scan that comes too early has letters that would answer, acknowledge and change the view.
  await untilReady(button(page, "Yes"));
  await page.keyboard.type("NY-a3h\n");
  await answerWith(page, "y");
  await Promise.all([page, other].map((viewer) => outcome(viewer, "PASS")));
  assert.equal(await other.getByLabel("operator").inputValue(), "Ada");

  supply.volts = 4.5;
  await until(async () => (await bench.channel("volts")).value === 4.5);
  await page.locator("#screen").focus();
  await page.keyboard.type("<i>2</i>\n");
  await answerWith(page, "y");
  await outcome(page, "FAIL");
  await page.locator("#test-steps ul .fail").getByText("4.500 V").waitFor();
  assert.equal(await page.locator("#test-run bdi").textContent(), "<i>2</i>");
  const names = (await bench.get("api/runs")).map(({ name }) => name);
  assert.deepEqual(names, ["<i>2</i>", "SN-1"]);
  assert.deepEqual(rig.received, ["On", "Off", "On", "Off"]);
});

/** Types with given times, so that a busy computer cannot stretch a scan. Each part follows a pause of a second. */
async function typeParts(page, ...parts) {
  const session = await page.context().newCDPSession(page);
  for (const [keys, gap] of parts) {
    let timestamp = Date.now() / 1000 + 1;
    // The times must lie within the page's life.
    await page.waitForTimeout(1000 + 1000 * gap * keys.length);
    for (const key of keys) {
      const press = key === "\n" ? { key: "Enter" } : { key, text: key };
      await session.send("Input.dispatchKeyEvent", { type: "keyDown", timestamp: (timestamp += gap), ...press });
      await session.send("Input.dispatchKeyEvent", { type: "keyUp", timestamp, key: press.key });
    }
  }
}

test("stray keys stay out of a scanned name, and Y answers after a click on the name's field", async (t) => {
  const { bench } = await startStation(t, { tests: TEST.replace(`fields = ["operator"]`, "") });
  const page = await bench.open();
  const unit = page.getByLabel("Name of the unit");
  const [scanner, person] = [0.005, 0.2];
  await unit.focus();
  for (const [name, ...parts] of [
    ["P40-1", ["yy", person], ["P40-1\n", scanner]],
    ["P40-22", ["P40", person], ["-22\n", person]],
    ["P40-333", ["P40", scanner], ["-333\n", scanner]],
  ]) {
    await typeParts(page, ...parts);
    await untilReady(button(page, "Yes"));
    assert.equal((await bench.get("api/tests")).running.name, name);
    await unit.click();
    await page.waitForTimeout(700);
    await page.keyboard.type("NY-1\n");
    await answerWith(page, "y");
    await outcome(page, "PASS");
    await unit.fill("");
  }
});

test("a refused start takes the last verdict off every viewer, and its reason stays", async (t) => {
  const { bench } = await startStation(t);
  const [page, other] = [await bench.open(), await bench.open()];
  await page.getByLabel("operator").focus();
  await page.keyboard.type("Ada\nSN-1\n");
  await answerWith(page, "y");
  await outcome(other, "PASS");
  await outcome(page, "PASS");
  await bench.post("api/recording", { active: true });
  await page.getByLabel("Name of the unit").fill("SN-2");
  await page.keyboard.press("Enter");
  await other.reload();
  for (const viewer of [page, other]) {
    await viewer.locator("#test-refusal").getByText("Nothing was started: a recording is running").waitFor();
    await viewer.locator("#test-run").waitFor({ state: "hidden" });
  }
  await bench.post("api/recording", { active: false });
  await bench.post("api/tests/start", { test: "Soak" });
  for (const viewer of [page, other]) await viewer.locator("#test-refusal").waitFor({ state: "hidden" });
});

test("Abort acts at once on every tab, in a kiosk, on a scrolled phone and over a dialog", async (t) => {
  const { bench, rig } = await startStation(t);
  const places = [
    ["?view=history", {}],
    ["?view=runs", SIDEWAYS],
    ["?kiosk", {}],
    ["", UPRIGHT, (page) => page.evaluate(() => scrollTo(0, 9999))],
    ["", {}, (page) => page.keyboard.press("?").then(() => page.locator("#keys").waitFor())],
  ];
  for (const [index, [address, options, prepare]] of places.entries()) {
    const page = await bench.open(address, options);
    await page.locator("#test").waitFor({ state: "attached" });
    await prepare?.(page);
    await until(() => bench.post("api/tests/start", { test: "Soak" }).catch(() => null), "the start");
    // The press comes as soon as the button does, and goes to whatever is on top there.
    await button(page, "Abort test").waitFor();
    const { x, y, width, height } = await button(page, "Abort test").boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await until(() => rig.received.length === index + 1, `the abort at ${address}`);
    await button(page, "Abort test").waitFor({ state: "hidden" });
    await page.close();
  }
});

test("a phone answers over a dialog, and a watcher sees the steps but no name and no control", async (t) => {
  const { bench } = await startStation(t, { top: "public_view = true", token: "secret" });
  const [phone, watcher] = [await bench.open("?token=secret", UPRIGHT), await bench.open()];
  await phone.locator("#test").waitFor();
  await phone.keyboard.press("?");
  await bench.post("api/tests/start", { test: "Supply", name: "SN-1", fields: { operator: "Ada" } });
  await watcher.locator("#test-steps .running").getByText("lamp").waitFor();
  assert.doesNotMatch(await watcher.content(), /SN-1|Ada/);
  for (const name of ["Abort test", "Yes", "Start test"]) assert.ok(await button(watcher, name).isHidden());
  await clickOn(button(phone, "No"));
  await outcome(phone, "FAIL");
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), UPRIGHT.viewport.width);
});

test("a test is built in the form, run, changed and changed back", async (t) => {
  const { bench, rig } = await startStation(t, { tests: "# The end.\n", top: "setup = true" });
  const page = await bench.open("?view=sources");
  await button(page, "Add a test").click();
  assert.ok(await page.locator("#test").isHidden());
  const form = page.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).first().fill("Quick");
  await form.getByLabel("Step name").fill("on");
  for (const part of ["Send", "Wait", "Measure"]) await button(form, part).click();
  await form.getByLabel("Wait until").fill("volts > 4");
  await form.getByLabel("Hold for").fill("0,1");
  const measure = form.getByRole("group", { name: "Measure" }).first();
  await measure.getByLabel("Name").fill("output");
  await measure.getByLabel("Channel or expression").fill("volts");
  await measure.getByLabel("Low limit").fill("4,9");
  const end = form.getByRole("group", { name: "Send at the end" });
  await button(end, "Add a command").click();
  await end.getByLabel("Command").selectOption("Off");
  await clickOn(button(form, "Add"));
  await form.getByText("Not saved: step 1: fill in “time limit”, or remove it").waitFor();
  await form.getByRole("textbox", { name: "Time limit" }).fill("30s");
  await clickOn(button(form, "Add"));
  await form.waitFor({ state: "detached" });
  const saved = readFileSync(bench.file, "utf8");
  const step = `name = "on"\nsend = ["On"]\nuntil = "volts > 4"\ntimeout = "30s"\nhold = "0.1s"\n`;
  assert.ok(
    saved.includes(`# The end.\n\n[[test]]\nname = "Quick"\nfinally = ["Off"]\n\n[[test.step]]\n${step}`),
    saved,
  );

  await page.getByRole("link", { name: "Gauges" }).first().click();
  await clickOn(button(page, "Start test"));
  await outcome(page, "PASS");
  assert.deepEqual(rig.received, ["On", "Off"]);

  await button(page, "Change this test").click();
  await form.locator(".steps summary").click();
  await button(form, "Remove Send").click();
  await clickOn(button(form, "Save"));
  await form.waitFor({ state: "detached" });
  assert.equal(readFileSync(bench.file, "utf8"), saved.replace(`send = ["On"]\n`, ""));
  await page.locator("#menu summary").click();
  await clickOn(button(page.locator("#menu"), "Undo changing Quick"));
  await until(() => readFileSync(bench.file, "utf8") === saved);
});
