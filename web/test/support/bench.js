import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { launch, newPage } from "./browser.js";
import { until } from "./wait.js";

const DAEMON = process.env.BLOCKGAUGE ?? fileURLToPath(new URL("../../../target/debug/blockgauge", import.meta.url));

/**
 * Starts the real daemon on free loopback ports, in a folder of its own, and stops it after the test.
 *
 * `config` is the text of a bench file, `files` are more files for the folder, `args` more flags, and `replay` names
 * a file to replay in place of live input. With `ownUdp`, the bench file declares the UDP source.
 */
export async function startBench(t, options = {}) {
  const bench = new Bench(options);
  t.after(() => bench.close());
  await bench.start();
  return bench;
}

class Bench {
  folder = mkdtempSync(path.join(tmpdir(), "blockgauge-"));
  file = path.join(this.folder, "bench.toml");
  #http = "0";
  #udp = "0";
  #socket = createSocket("udp4");
  #errors = [];
  #options;
  #process;
  #browser;

  constructor({ config, files = {}, args = [], token, replay, ownUdp }) {
    if (config !== undefined) {
      files = { ...files, "bench.toml": config };
      args = [...args, "--config", this.file];
    }
    for (const [name, text] of Object.entries(files)) writeFileSync(path.join(this.folder, name), text);
    this.#options = { args, token, replay, ownUdp };
  }

  /** Starts the daemon. After `stop`, it comes back on the same ports. */
  async start({ token = this.#options.token } = {}) {
    assert.ok(existsSync(DAEMON), `${DAEMON} is missing: run cargo build, or name the binary in BLOCKGAUGE`);
    const { args, replay, ownUdp } = Object.assign(this.#options, { token });
    const input = replay ? ["replay", replay] : [...(ownUdp ? [] : ["--udp", this.#udp]), "--state", "state.json"];
    const all = [...input, "--http", this.#http, ...args, ...(token ? ["--token", token] : [])];
    this.#process = spawn(DAEMON, all, { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    let [output, log] = ["", ""];
    this.#process.stdout.on("data", (text) => (output += text));
    this.#process.stderr.on("data", (text) => (log += text));
    const port = (scheme) =>
      until(() => {
        assert.equal(this.#process.exitCode, null, `the daemon ended: ${log}`);
        return output.match(new RegExp(`${scheme}://[\\d.]+:(\\d+)\\D`))?.[1];
      }, `the ${scheme} address`);
    this.#http = await port("http");
    if (!replay) this.#udp = await port("udp");
    this.url = `http://127.0.0.1:${this.#http}/`;
  }

  signal(name) {
    this.#process.kill(name);
  }

  async stop() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  /** Sends one datagram. */
  send(text) {
    return promisify(this.#socket.send).call(this.#socket, text, Number(this.#udp), "127.0.0.1");
  }

  async fetch(route, options = {}) {
    const { token } = this.#options;
    const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(new URL(route, this.url), { ...options, headers });
    if (!response.ok) assert.fail(`${route} gave ${response.status}: ${await response.text()}`);
    return response;
  }

  async get(route) {
    return (await this.fetch(route)).json();
  }

  post(route, body) {
    return this.fetch(route, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  }

  async text(view = "auto") {
    return (await this.fetch(`screen.txt?${new URLSearchParams({ view })}`)).text();
  }

  async channel(name) {
    return (await this.get("api/channels")).find((channel) => channel.name === name);
  }

  /** Opens the viewer. `before` gets the page first; the other options are Playwright's. */
  async open(address = "", { before, ...options } = {}) {
    this.#browser ??= launch();
    const page = await newPage(await this.#browser, options, this.#errors);
    await before?.(page);
    await page.goto(new URL(address, this.url).href);
    return page;
  }

  async close() {
    this.#socket.close();
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
    await (await this.#browser)?.close();
    assert.deepEqual(this.#errors, [], "the page had errors");
  }
}
