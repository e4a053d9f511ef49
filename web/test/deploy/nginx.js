// The documented nginx example, between a real browser and a real daemon. `.ci/deploy` runs it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";

import { clickOn, screenText, startBench, until } from "../support/index.js";

const EXAMPLE = new URL("../../../docs/examples/deploy/nginx.conf", import.meta.url);
const TOKEN = "behind-the-proxy";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startNginx(t, bench) {
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const file = path.join(bench.folder, "nginx.conf");
  writeFileSync(
    file,
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       access_log access.log; ${temporary.join(" ")}
       server {
         listen 127.0.0.1:${port};
         location / { return 404; }
         ${readFileSync(EXAMPLE, "utf8").replace("http://127.0.0.1:4025/", bench.url)}
       }
     }`,
  );
  const nginx = spawn("nginx", ["-e", "stderr", "-p", bench.folder, "-c", file]);
  t.after(() => nginx.kill());
  let errors = "";
  nginx.stderr.on("data", (text) => (errors += text));
  await once(nginx, "spawn");
  const url = `http://127.0.0.1:${port}/bench/`;
  await until(() => {
    assert.equal(nginx.exitCode, null, errors);
    return fetch(`${url}healthz`).catch(() => false);
  }, "nginx");
  return { url, logs: () => errors + readFileSync(path.join(bench.folder, "access.log"), "utf8") };
}

test("the viewer works under nginx at a sub-path", async (t) => {
  const bench = await startBench(t, { config: "[[channel]]\nname = 'rpm'\nalarm_high = 5000", token: TOKEN });
  const nginx = await startNginx(t, bench);
  assert.equal((await fetch(`${nginx.url}api/channels`)).status, 401);

  const page = await bench.open(`${nginx.url}?token=${TOKEN}`);
  const showing = (text) => until(async () => (await screenText(page)).includes(text), text);
  await bench.send("rpm:6000");
  await showing("rpm");
  await clickOn(page.locator("#acknowledge"));
  await until(async () => (await bench.get("api/alarms"))[0].acknowledged, "the acknowledgement");

  const cookies = await page.context().cookies();
  assert.deepEqual(
    cookies.map((cookie) => cookie.path),
    ["/bench"],
  );
  await page.goto(nginx.url);
  await bench.stop();
  assert.equal((await fetch(`${nginx.url}?token=${TOKEN}`)).status, 502);
  await bench.start();
  await bench.send("restarted:1");
  await showing("restarted");

  assert.equal(nginx.logs(), "", "a request left the sub-path, or the token reached a log");
});
