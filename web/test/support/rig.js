import { createSocket } from "node:dgram";
import { once } from "node:events";

/** A listener for commands at `to`. `config` declares one for each name, and `received` lists what has arrived. */
export async function startRig(t, ...names) {
  const socket = createSocket("udp4");
  const received = [];
  socket.on("message", (bytes) => received.push(String(bytes)));
  await once(socket.bind(0, "127.0.0.1"), "listening");
  t.after(() => socket.close());
  const to = `127.0.0.1:${socket.address().port}`;
  const config = names.map((name) => `[[command]]\nname = "${name}"\nto = "${to}"\nsend = "${name}"\n`).join("");
  return { config, to, received };
}
