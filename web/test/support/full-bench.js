// A bench that has everything at once: alarms, commands, sliders, a past run and a running test.

import { startBench } from "./bench.js";
import { startRig } from "./rig.js";
import { until } from "./wait.js";

const cells = Array.from({ length: 8 }, (_, index) => `cell${index + 1}:${(3.6 + index / 40).toFixed(3)}V`);

export async function startFullBench(t) {
  const rig = await startRig(t, "Start", "Stop", "Load off");
  const slider = (name) => `
    [[command]]
    name = "${name}"
    to = "${rig.to}"
    send = "${name} {value}"
    value = { min = 0, max = 100, step = 5 }
    readback = "amps"`;
  const config = `
    title = "Motor endurance rig 2"
    record = "runs"
    setup = true
    channel = [
      { name = "*", stale_after = "1h" },
      { name = "oil", label = "Oil pressure", warn_low = 2, alarm_low = 1.5, tare = true },
      { name = "winding", warn_high = 90 },
      { name = "cell*", style = "column" },
    ]
    page = [
      { name = "motor", channels = ["rpm", "amps", "oil", "winding"] },
      { name = "battery cells", channels = ["cell*"] },
      { name = "response of the speed", trend = ["rpm", "amps"] },
      { name = "lubrication", channels = ["oil"] },
    ]
    ${rig.config} ${slider("Throttle")} ${slider("Brake load")}
    [[test]]
    name = "Endurance"
    keep_going = true
    [[test.step]]
    name = "soak"
    hold = "1h"
    measure = [{ name = "speed", of = "rpm", take = "mean", low = 100 }]`;
  const bench = await startBench(t, { config });
  await bench.send(`rpm:4250rpm amps:12.5A oil:4.2bar winding:71.5degC\n${cells.join("\n")}`);
  await until(() => bench.channel("cell8"));
  await bench.post("api/recording", { active: true, name: "SN-2027-000123" });
  await bench.send("oil:4.1bar winding:72degC");
  await bench.post("api/recording", { active: false });
  await bench.post("api/runs/dismiss", {});
  await bench.post("api/tests/start", { test: "Endurance", name: "SN-2027-000124" });
  await bench.send("oil:0.9bar winding:96degC");
  await until(async () => (await bench.get("api/alarms")).length === 2);
  return bench;
}
