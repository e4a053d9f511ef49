import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";

import { bytesOf, framesOf, guessSync } from "../src/setup/bytes.js";
import { button, clickOn, openPty, startBench, tapOn, until, UPRIGHT, valueRow } from "./support/index.js";

const ownFile = (bench) => readFileSync(path.join(bench.folder, "state.setup.toml"), "utf8");

/** Called before the bench starts, so that it stops first. Gives a function that sets what is sent. */
function sender(t) {
  let send;
  const timer = setInterval(() => send?.(), 30);
  t.after(() => clearInterval(timer));
  return (next) => (send = next);
}

async function listen(t, onConnection) {
  const server = createServer((socket) => onConnection(socket.on("error", () => {}).unref())).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

async function addSource(bench, kind, options) {
  const page = await bench.open("", options);
  await clickOn(button(page, "Add a source"));
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("radio", { name: kind }).check();
  const field = (label) => dialog.getByLabel(label, { exact: true });
  return { page, dialog, field, preview: dialog.getByRole("region", { name: "Preview" }) };
}

test("a board is previewed, added, typed to and given a command, and all outlives a restart", async (t) => {
  const keepSending = sender(t);
  const [device, bench] = [await openPty(t), await startBench(t)];
  // The system lists no pty among its ports.
  const ports = [{ path: device.path, device: "/dev/ttyUSB7", usb: "Arduino <b>Uno" }];
  const before = (page) =>
    page.route("**/api/setup", (route) =>
      route
        .fetch()
        .then(async (response) => route.fulfill({ response, json: { ...(await response.json()), ports } }))
        .catch(() => {}),
    );
  const { page, dialog, field, preview } = await addSource(bench, "Serial", { before });
  await dialog.getByText("restarts an Arduino").waitFor();
  await field("Port").fill(bench.folder);
  await clickOn(button(dialog, "Preview"));
  await preview.getByText("is not a serial port").waitFor();
  await dialog.getByRole("button", { name: "Arduino <b>Uno" }).click();
  await field("Name").fill("scale");
  keepSending(() => device.write("weight: 25 g\r\n"));
  await preview.getByText("115200 8N1, found").waitFor();
  await preview.getByRole("definition").getByText("25 g").waitFor();
  assert.deepEqual([await bench.get("api/channels"), device.received()], [[], ""]);
  await clickOn(button(dialog, "Add"));
  await until(async () => (await valueRow(page, "weight"))[1] === "25");

  await page.getByRole("link", { name: "Sources" }).click();
  await page.getByLabel("Type to scale").fill("CAL 5");
  await clickOn(button(page, "Send"));
  await clickOn(button(page, "Add a command"));
  await field("Name").fill("Zero");
  await field("What to send").fill("\\x02Z");
  await field("As").selectOption("crlf");
  await clickOn(button(dialog, "Add"));
  await clickOn(button(page, "Change Zero"));
  assert.equal(await field("What to send").inputValue(), "\\x02Z");
  await clickOn(button(dialog, "Cancel"));

  await bench.stop();
  await bench.start();
  await until(() => bench.channel("weight"));
  await clickOn(button(page, "Zero"));
  await until(() => device.received() === "CAL 5\n\x02Z\r\n");

  await page.locator("#sources").getByText("state.setup.toml").waitFor();
  await clickOn(button(page, "Start afresh…"));
  await clickOn(button(page, "Start afresh"));
  await page.getByLabel("Type to scale").waitFor({ state: "detached" });
  await clickOn(button(page.locator("#sources"), "Undo starting afresh"));
  await button(page, "Zero").waitFor();
});

test("binary frames are laid out in the preview, on a phone too", async (t) => {
  const keepSending = sender(t);
  let count = 0;
  const [device, bench] = [await openPty(t), await startBench(t)];
  const { page, dialog, field, preview } = await addSource(bench, "Serial", UPRIGHT);
  await field("Port").fill(device.path);
  await field("Baud rate").selectOption("115200");
  await tapOn(button(dialog, "Preview"));
  keepSending(() => device.write(Buffer.from([0xaa, 0x55, count++ & 0xff, 0x9c, 0xff])));
  await until(async () => (await preview.locator("pre").innerText()).split("AA").length > 12);
  await tapOn(button(preview, "Lay out its fields"));
  assert.equal(await field("Sync bytes").inputValue(), "AA 55");
  await field("Field").fill("count");
  await tapOn(button(dialog, "Add a field"));
  await field("Field").last().fill("amps");
  await field("Type").last().selectOption("i16");
  await field("Times").last().fill("0,01");
  await preview.getByRole("definition").getByText("-1", { exact: true }).waitFor();
  assert.equal(await preview.locator(".field-1").last().textContent(), "9C FF");
  assert.ok(await dialog.locator(".body").evaluate((body) => body.scrollWidth <= body.clientWidth));
  await tapOn(button(dialog, "Add"));
  await until(async () => (await bench.channel("amps"))?.value === -1);

  const saved = ownFile(bench);
  await page.getByRole("link", { name: "Sources" }).tap();
  await tapOn(button(page.locator("#source-list > li", { hasText: "Serial" }), "Change…"));
  await field("Field").first().fill("n");
  await tapOn(button(dialog, "Save"));
  await until(() => bench.channel("n"));
  assert.equal(ownFile(bench), saved.replace("count:u8", "n:u8"));
});

test("a Modbus device is read, and written to by an added control", async (t) => {
  const registers = [215, 0];
  const address = await listen(t, (socket) =>
    socket.on("data", (asked) => {
      const [code, at] = [asked[7], asked.readUInt16BE(8)];
      if (code !== 3) registers[at] = asked.readUInt16BE(asked.length - 2);
      const body = code === 3 ? [2, registers[at] >> 8, registers[at] & 0xff] : asked.subarray(8, 12);
      socket.write(Buffer.from([...asked.subarray(0, 5), body.length + 2, asked[6], code, ...body]));
    }),
  );
  const bench = await startBench(t);
  const { page, dialog, field, preview } = await addSource(bench, "Modbus");
  await field("Address").fill(address);
  await field("Channel").fill("temp");
  await field("Number").fill("0");
  await field("Times").fill("0.1");
  await page.keyboard.press("Enter");
  await preview.getByRole("definition").getByText("21.5").waitFor();
  await clickOn(button(dialog, "Add"));
  await until(() => bench.channel("temp"));

  await page.getByRole("link", { name: "Sources" }).click();
  await page.locator("#source-list > li", { hasText: "Modbus" }).getByText("Change…").waitFor();
  await clickOn(button(page, "Add a command"));
  await field("Name").fill("Set");
  await field("Number").fill("1");
  await field("It takes a value, from a slider").check();
  await field("From").fill("0");
  await field("Up to").fill("90");
  await clickOn(button(dialog, "Add"));
  await button(page, "Change Set").waitFor();
  await bench.post("api/commands", { name: "Set", value: 40 });
  assert.equal(registers[1], 40);
});

test("an instrument on TCP is polled", async (t) => {
  const address = await listen(t, (socket) =>
    socket.on("data", (asked) => String(asked) === "V?\n" && socket.write("4.5\n")),
  );
  const bench = await startBench(t);
  const { dialog, field, preview } = await addSource(bench, "TCP");
  await field("Address").fill(address);
  await dialog.getByText("It answers only when asked").click();
  await field("Ask").fill("V?\\n");
  await field("Call the answer").fill("volts");
  await clickOn(button(dialog, "Preview"));
  await preview.getByRole("term").getByText("volts").waitFor();
  await clickOn(button(dialog, "Add"));
  await until(async () => (await bench.channel("volts"))?.value === 4.5);
});

test("a broker and a UDP port are previewed and added, and a source is removed", async (t) => {
  const address = await listen(t, (socket) =>
    socket.on("data", (asked) => {
      const published = Buffer.from("\x30\x0e\x00\x08lab/temp21.5", "latin1");
      if (asked[0] === 0x10) socket.write(Buffer.from([0x20, 2, 0, 0]));
      if (asked[0] === 0x82) socket.write(Buffer.from([0x90, 3, asked[2], asked[3], 0, ...published]));
    }),
  );
  const bench = await startBench(t);
  const { page, dialog, field, preview } = await addSource(bench, "MQTT");
  await field("Broker").fill(address);
  await clickOn(button(dialog, "Preview"));
  await preview.getByRole("definition").getByText("21.5").waitFor();
  await clickOn(button(dialog, "Add"));
  await until(async () => (await bench.get("api/channels"))[0]?.value === 21.5);

  await page.getByRole("link", { name: "Sources" }).click();
  await clickOn(button(page, "Add a source"));
  await dialog.getByRole("radio", { name: "UDP" }).check();
  await field("Listen on").fill("0");
  await field("Name").fill("wifi");
  await clickOn(button(dialog, "Preview"));
  const port = Number((await preview.getByText(/^127\.0\.0\.1:[1-9]/).textContent()).split(":")[1]);
  const socket = createSocket("udp4");
  socket.send("rssi:-60", port, "127.0.0.1", () => socket.close());
  await preview.getByRole("definition").getByText("-60").waitFor();
  await clickOn(button(dialog, "Add"));
  await clickOn(button(page.locator("#source-list > li", { hasText: "wifi" }), "Change…"));
  await clickOn(button(dialog, "Remove"));
  await page.locator("#source-list > li", { hasText: "wifi" }).waitFor({ state: "detached" });
  assert.doesNotMatch(ownFile(bench), /udp/);
});

test("a computed channel is added, and given names for its values and limits for a step", async (t) => {
  const bench = await startBench(t, { config: '[[channel]]\nname = "*"\nstale_after = "1h"\n' });
  await bench.send("volts:12,step:2");
  const page = await bench.open();
  await clickOn(button(page, "Arrange"));
  await clickOn(button(page, "Add a computed channel"));
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("twice");
  await dialog.getByLabel("Compute it as").fill("volts * 2");
  await dialog.getByText("Now 24").waitFor();
  await clickOn(button(dialog, "Save"));
  await button(page, "Move twice").waitFor();

  await page.goto(`${bench.url}?view=channel/twice`);
  await page.getByText("Limits for each step of a test").click();
  await clickOn(button(page, "Add a step"));
  const step = page.getByRole("group", { name: "Limits for each step", exact: true });
  await step.getByLabel("While").fill("step == 2");
  await step.getByLabel("Alarm above").fill("25");
  await page.getByText("Formula, names and visibility").click();
  await clickOn(button(page, "Add a name for a value"));
  await page.getByLabel("When it is").fill("26");
  await page.getByLabel("Show the word").fill("FULL");
  await page.keyboard.press("Enter");
  await page.getByText("Saved to the bench file.").waitFor();
  await bench.send("volts:13,step:2");
  await until(() => bench.channel("twice").then(({ level, state }) => level === "alarm" && state === "FULL"));
});

test("a scale is calibrated by two live readings, and the rare keys are saved", async (t) => {
  let raw = 8000;
  const [keepSending, bench] = [sender(t), await startBench(t)];
  keepSending(() => bench.send(`load:${raw}`));
  const page = await bench.open("?view=channel/load");
  await page.getByText("Calibration and sensor").click();
  await clickOn(button(page, "Calibrate with the live reading…"));
  const dialog = page.getByRole("dialog");
  async function read(step) {
    await clickOn(button(dialog, "Take the reading").nth(step));
    await dialog.locator(".taken").nth(step).waitFor();
  }
  await read(0);
  await read(1);
  await dialog.getByLabel("It should show").last().fill("500");
  await dialog.getByLabel("Its unit").fill("g");
  await clickOn(button(dialog, "Save"));
  await dialog.getByText("cannot be told apart").waitFor();
  raw = 9000;
  await until(async () => (await bench.channel("load")).value === raw);
  await read(1);
  await clickOn(button(dialog, "Save"));
  await dialog.waitFor({ state: "detached" });
  raw = 8500;
  await until(async () => (await bench.channel("load")).value === 250);
  await until(async () => (await page.getByLabel("Shown as").last().inputValue()) === "500");

  await page.getByText("How alarms behave").click();
  for (const [typed, verdict] of [
    ["load >", ".alarm"],
    ["laod > 1", ".warning"],
    ["load > 1", ":text('Now true')"],
  ]) {
    await page.getByLabel("Limits apply only while").fill(typed);
    await page.locator(`#edit .verdict${verdict}`).waitFor();
  }
  await page.getByLabel("Hold an alarm until").check();
  await page.getByLabel("Trip only after").fill("soon");
  await clickOn(button(page, "Save"));
  await page.getByText("Not saved: “trip only after” cannot be").waitFor();
  await page.getByLabel("Trip only after").fill("2s");
  await clickOn(button(page, "Save"));
  await until(() =>
    ["latch = true", 'on_delay = "2s"', 'armed_when = "load > 1"', 'unit = "g"'].every((line) =>
      ownFile(bench).includes(line),
    ),
  );
});

test("a closed set-up says how to open it, and somebody who only watches sees none of it", async (t) => {
  const bench = await startBench(t, { config: "public_view = true\n", token: "sesame" });
  const owner = await bench.open("?view=sources&token=sesame");
  await owner.locator("#sources").getByText("--setup").waitFor();
  assert.equal(await owner.locator("#sources").getByRole("button").count(), 0);

  const watcher = await bench.open("?view=sources");
  await button(watcher, "View only").waitFor();
  assert.doesNotMatch(await watcher.locator("body").innerText(), /setup|bench\.toml|Add a|Record/);
  await watcher.getByRole("link", { name: "Gauges" }).click();
  await watcher.getByText("No channels yet").waitFor();
  assert.equal(await watcher.locator("#values").getByRole("button").count(), 0);
});

test("a sync is found, also where it turns up inside the data", () => {
  const frame = (count) => `AA55${count % 4 ? "0000" : "AA55"}${(count * 37 + 256).toString(16).slice(-2)}00`;
  const bytes = bytesOf(Array.from({ length: 30 }, (_, count) => frame(count)).join("")).slice(3);
  assert.equal(guessSync(bytes), "AA 55");
  assert.deepEqual(new Set(framesOf(bytes, ["AA", "55"], "").frames.map(({ length }) => length)), new Set([6]));
  assert.equal(guessSync(bytesOf("0123456789ABCDEF")), null);
});
