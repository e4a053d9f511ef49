import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

import { COLUMNS } from "../../src/screen/frame.js";
import { Receiver } from "../../src/screen/wire.js";
import { DEADLINE_MS, until } from "./wait.js";

const FLAGS = ["--disable-gpu", "--disable-quic"];
const heard = new WeakMap();

/** The program that `variable` names, or else the first of `names` on the PATH. */
export function findBrowser(variable, names) {
  const onPath = process.env.PATH.split(path.delimiter).flatMap((dir) => names.map((name) => path.join(dir, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  if (!found) throw new Error(`The browser tests need ${names[0]}: put it on PATH, or name it in ${variable}.`);
  return found;
}

export function launch(flags = []) {
  const executablePath = findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: [...FLAGS, ...flags] });
}

/** A page with its own cookies and storage. Script errors and breaches of the security policy go to `errors`. */
export async function newPage(browser, options, errors) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.setDefaultTimeout(DEADLINE_MS);
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && errors.push(message.text()));

  const last = { receiver: new Receiver(), status: null };
  heard.set(page, last);
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload !== "string") last.receiver.apply(payload);
      else if (JSON.parse(payload).type === "status") last.status = JSON.parse(payload);
    }),
  );
  return page;
}

/** The last status message that the page received, or null. */
export function lastStatus(page) {
  return heard.get(page).status;
}

/** The last frame that the page received, as 25 lines with `#` for each glyph that is not ASCII. */
export async function screenText(page) {
  const codes = heard.get(page).receiver.frame.subarray(0, 25 * COLUMNS);
  const text = String.fromCharCode(...codes).replace(/[^ -~]/g, "#");
  return text.match(/.{40}/g).join("\n");
}

/** The canvas's own pixels, as RGBA. */
export async function canvasPixels(page) {
  const base64 = await page.locator("#screen canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
  });
  return Buffer.from(base64, "base64");
}

/** The texts of a channel's row in the table of values, or an empty list. */
export function valueRow(page, name) {
  return page.locator("#values-rows").evaluate((rows, name) => {
    const row = [...rows.children].find((row) => row.querySelector("a").title === name);
    return [...(row?.children ?? [])].map((cell) => cell.textContent);
  }, name);
}

/** Clicks `control`, and gives the name and bytes of the file that this downloads. */
export async function downloadBy(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** Waits until the canvas equals the daemon's own picture of a view, pixel for pixel. */
export function untilCanvasIs(page, bench, view) {
  return until(async () => {
    const response = await bench.fetch(`screen.png?${new URLSearchParams({ view })}`);
    const expected = PNG.sync.read(Buffer.from(await response.arrayBuffer()));
    return expected.data.equals(await canvasPixels(page));
  }, `the canvas to equal /screen.png of ${view}`);
}

export function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}
