"""A C program's own packed structs."""

import random
import subprocess

from support import EXAMPLES, Rig, example

SIZE = 23


class Frames(Rig):
    def frames(self, count):
        subprocess.run(
            ["cc", "-Wall", "-Werror", EXAMPLES / "senders/frames.c", "-o", "frames"], cwd=self.folder, check=True
        )
        data = subprocess.check_output([self.folder / "frames", str(count)])
        return [data[at : at + SIZE] for at in range(0, len(data), SIZE)]

    def test_damage_on_a_port_costs_only_the_frames_that_it_touches(self):
        device, chance = self.plug("ttyACM0"), random.Random(1)
        self.start(example("frames.md"))
        self.wait_until_open("motor")
        stream, whole = bytearray(), []
        for number, frame in enumerate(self.frames(2000)):
            at, damage = chance.randrange(SIZE), chance.randrange(30) if number < 1999 else None
            if damage == 0:
                frame = frame[:at] + bytes([frame[at] ^ 1 << chance.randrange(8)]) + frame[at + 1 :]
            elif damage == 1:
                frame = frame[: min(at, SIZE - 2)]
            else:
                whole.append(number)
                stream += chance.randbytes(at) if damage == 2 else b""
            stream += frame
        while stream:
            del stream[: device.write(stream[: chance.randint(1, 60)])]
        self.wait_for(speed=1999 / 4)
        self.assertEqual(self.history("cell.0"), whole)
        self.assertEqual(self.history("amps"), [-number / 100 for number in whole])
        names = [channel["name"] for channel in self.get("/api/channels")]
        self.assertEqual(names, ["speed", "cell.0", "cell.1", "cell.2", "cell.3", "amps"])
        self.assertIn("fails its check", str(self.source("motor")["reasons"]))

    def test_a_datagram_holds_many_frames_and_a_misfit_is_explained(self):
        frames = self.frames(20)
        text = example("frames.md").replace("serial", "udp").replace('path = "./ttyACM0"', "listen = 0")
        self.start(text.replace("IBM-3740", "MODBUS"))
        self.send(frames[3])
        self.wait_for_detail("motor", "would pass with")
        self.assertIn("CRC-16/IBM-3740", self.source("motor")["detail"])
        self.assertTrue(self.source("motor")["lines"][-1].startswith("AA 55 B8 0B"))
        (self.folder / "bench.toml").write_text(text)
        self.wait_until_open("motor")
        self.send(frames[3] + b"\0")
        self.wait_for_detail("motor", "24 bytes came, and a frame has 23. A C struct has padding")
        self.send(b"".join(frames))
        self.wait_for(amps=-0.19)
        self.assertEqual(self.history("cell.0"), list(range(20)))
