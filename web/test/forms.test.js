import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { reword } from "../src/setup/wording.js";
import { button, clickOn, lastStatus, startBench, until } from "./support/index.js";

async function openArrange(bench) {
  const page = await bench.open();
  await clickOn(button(page, "Arrange"));
  const dialog = page.getByRole("dialog");
  async function save() {
    await clickOn(button(dialog, "Save"));
    await dialog.waitFor({ state: "detached" });
  }
  return { page, dialog, save, field: (label) => dialog.getByLabel(label, { exact: true }) };
}

test("the browser makes trend, spectrum and XY pages, changes one, and sets the title", async (t) => {
  const bench = await startBench(t, { config: "# The rig\n" });
  await bench.send("throttle:1 thrust:2 amps:3");
  const { page, dialog, save, field } = await openArrange(bench);
  await page.getByLabel("Select thrust").check();
  await page.getByLabel("Select amps").check();
  for (const [kind, fill] of [
    ["Trend", () => field("Span").fill("2s")],
    ["Spectrum", () => field("Scale").selectOption("log")],
    ["XY", () => field("Against").selectOption("throttle")],
  ]) {
    await button(page, "Plot…").click();
    await field("Name").fill(kind);
    await dialog.getByRole("radio", { name: kind }).check();
    await fill();
    await save();
    await until(() => lastStatus(page).showing === `page/${kind}`);
  }
  await button(page, "Change or remove the page Trend").click();
  await field("Name").fill("tune");
  await field("Second channel").selectOption("");
  await field("Span").fill("soon");
  await clickOn(button(dialog, "Save"));
  await dialog.getByText(`“span” cannot be "soon": write it with a unit`).waitFor();
  await field("Span").fill("");
  await save();
  assert.deepEqual(
    (await bench.get("api/pages")).flatMap(({ keys }) => keys ?? []),
    [
      { name: "tune", trend: ["thrust"] },
      { name: "Spectrum", spectrum: "thrust", scale: "log" },
      { name: "XY", xy: { x: "throttle", y: ["thrust", "amps"] } },
    ],
  );

  await button(page, "Set the title").click();
  await field("Title").fill("Stand <b>2");
  await save();
  await page.getByRole("heading", { name: "Stand <b>2" }).waitFor();
  assert.match(readFileSync(bench.file, "utf8"), /# The rig/);
});

test("a CAN message, a range and a search each select channels, which change and move together", async (t) => {
  const dbc = readFileSync(new URL("../../docs/examples/pack.dbc", import.meta.url));
  const config = `[[udp]]\nlisten = "127.0.0.1:0"\ndbc = "pack.dbc"\nprefix = "bms"`;
  const bench = await startBench(t, { config, files: { "pack.dbc": dbc }, ownUdp: true });
  await bench.send("(1.0) can0 100#1027000041C80100\n(1.0) can0 18FF0101#00740E740E740E\n");
  await until(() => bench.channel("bms.Cell3"));
  const { page, save, field } = await openArrange(bench);
  await page.getByLabel("Select a CAN message…").selectOption("Pack");
  await page.getByText("5 selected").waitFor();
  await page.getByLabel("Move to…").selectOption("A new page…");
  await field("Name").fill("pack");
  await save();
  const pack = (await bench.get("api/pages")).find(({ page }) => page === "pack");
  assert.deepEqual(pack.channels, ["bms.Volts", "bms.Amps", "bms.Temp", "bms.Charge", "bms.Mode"]);
  await page.locator("#selected").waitFor({ state: "hidden" });

  await page.getByLabel("Select by name").fill("cell");
  await page.getByText("3 selected").waitFor();
  await bench.post("api/channels/edit", { channel: "bms.Cell1", set: { style: "number", warn_low: 3.2 } });
  await button(page, "Edit…").click();
  await field("Alarm below").fill("3");
  await save();
  const limits = (await bench.get("api/channels")).filter(({ settings }) => settings.alarm_low === 3);
  assert.deepEqual(
    limits.map(({ name, settings }) => [name, settings.style, settings.warn_low]),
    [
      ["bms.Cell1", "number", 3.2],
      ["bms.Cell2", null, null],
      ["bms.Cell3", null, null],
    ],
  );

  await button(page, "Clear").click();
  await page.getByLabel("Select bms.Amps").click();
  await page.getByLabel("Select bms.Charge").click({ modifiers: ["Shift"] });
  await button(page, "Hide").click();
  const hidden = async () => (await bench.get("api/channels")).flatMap(({ name, hidden }) => (hidden ? name : []));
  await until(async () => String(await hidden()) === "bms.Amps,bms.Temp,bms.Charge");
});

test("the source form keeps its values when the kind changes", async (t) => {
  const page = await (await startBench(t)).open();
  await clickOn(button(page, "Add a source"));
  const field = (label) => page.getByRole("dialog").getByLabel(label, { exact: true });
  const choose = (name) => page.getByRole("radio", { name }).check();
  await field("Port").fill("/dev/ttyUSB3");
  await field("Name").fill("scale");
  await field("It sends").selectOption("Binary frames");
  await field("Sync bytes").fill("AA 55");
  await field("Field").fill("grams");
  await choose("Modbus");
  await choose("TCP");
  const values = (...labels) => Promise.all(labels.map((label) => field(label).inputValue()));
  assert.deepEqual(await values("Name", "Sync bytes", "Field"), ["scale", "AA 55", "grams"]);
  assert.ok(await field("Sync bytes").isVisible());
  await field("Name").fill("balance");
  await choose("Serial");
  assert.deepEqual(await values("Port", "Name"), ["/dev/ttyUSB3", "balance"]);
});

test("no refusal of a form's change speaks TOML", async (t) => {
  const bench = await startBench(t);
  await bench.send("a:1");
  await until(() => bench.channel("a"));
  const table = (table, keys) => ["api/setup", { table, keys }];
  const channel = (set) => ["api/channels/edit", { channel: "a", set }];
  const page = (keys) => ["api/pages", { do: "add", page: "p", keys }];
  const [connect, listen] = ["127.0.0.1:0", "127.0.0.1:0"];
  for (const [route, body] of [
    ...["serial", "tcp", "mqtt", "modbus", "command"].map((kind) => table(kind, {})),
    table("modbus", { connect }),
    table("tcp", { listen, frame: { fields: ["a:u8"] } }),
    table("udp", { listen, frame: { sync: "AA" } }),
    table("udp", { listen, time: { unit: "ms" } }),
    table("command", { name: "Go" }),
    table("command", { name: "Go", to: "nowhere", send: "x" }),
    channel({ smooth: "soon" }),
    channel({ valid: [2, 1] }),
    channel({ on_alarm: "Stop" }),
    channel({ limits: [{ alarm_high: 1 }] }),
    channel({ style: "dial" }),
    page({ spectrum: "a", band: [5, 1] }),
    page({ trend: ["a", "b", "c", "d", "e"] }),
  ]) {
    const response = await fetch(new URL(route, bench.url), { method: "POST", body: JSON.stringify(body) });
    assert.equal(response.status, 400, JSON.stringify(body));
    assert.doesNotMatch(reword((await response.json()).error, {}), /[`[\]{}=]|quotes/);
  }
  const fields = { check: { label: "Checksum" }, check_sync: { label: "Covers the sync" } };
  assert.equal(
    reword(`it would pass with check = "CRC-16/MODBUS", check_sync = true`, fields),
    `it would pass with “checksum” "CRC-16/MODBUS", “covers the sync” on`,
  );
});
