import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { until } from "./wait.js";

/** A device on a real pty, made by socat. `path` is the port; `received()` is all that was sent to the device. */
export async function openPty(t) {
  const folder = mkdtempSync(path.join(tmpdir(), "blockgauge-"));
  const port = path.join(folder, "port");
  const socat = spawn("socat", [`pty,rawer,link=${port}`, "stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => {
    socat.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  await once(socat, "spawn");
  let received = "";
  socat.stdout.on("data", (text) => (received += text));
  await until(() => existsSync(port), "socat's pty");
  return { path: port, write: (text) => socat.stdin.write(text), received: () => received, output: socat.stdout };
}
