import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A loopback proxy that serves the daemon under `/rig/` only. Setting `delayMs` holds back all that the daemon sends,
 * as a congested link does, and `drop()` cuts every connection.
 */
export async function startProxy(t, bench) {
  const proxy = { delayMs: 0, strays: [] };
  const sockets = new Set();
  const server = createServer((browser) => {
    const daemon = connect(Number(new URL(bench.url).port), "127.0.0.1");
    for (const socket of [browser, daemon]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => [browser, daemon].forEach((end) => end.destroy()));
    }
    browser.on("data", (bytes) => {
      const text = bytes.toString("latin1").replace(/^(GET|POST) (\S+)/, (_, method, path) => {
        if (!path.startsWith("/rig/")) proxy.strays.push(path);
        return `${method} ${path.slice("/rig".length)}`;
      });
      daemon.write(text, "latin1");
    });
    let queue = Promise.resolve();
    daemon.on("data", (bytes) => {
      const due = new Promise((resolve) => setTimeout(resolve, proxy.delayMs));
      queue = queue.then(() => due).then(() => browser.write(bytes));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.drop = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => {
    server.close();
    proxy.drop();
  });
  proxy.url = `http://127.0.0.1:${server.address().port}/rig/`;
  return proxy;
}
