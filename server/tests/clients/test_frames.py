"""A C program's own packed structs, the manual's sensors, and MAVLink."""

import random
import struct
import subprocess

from support import EXAMPLES, Rig, example

SIZE = 23
# Heartbeats in MAVLink 1 and 2, made with pymavlink.
HEARTBEATS = [
    bytes.fromhex("fe09000101000000000002035104037ddd"),
    bytes.fromhex("fd090000000101000000000000000203510403e71e"),
]


class Frames(Rig):
    def frames(self, count):
        subprocess.run(
            ["cc", "-Wall", "-Werror", EXAMPLES / "senders/frames.c", "-o", "frames"], cwd=self.folder, check=True
        )
        data = subprocess.check_output([self.folder / "frames", str(count)])
        return [data[at : at + SIZE] for at in range(0, len(data), SIZE)]

    def test_damage_on_a_port_costs_only_the_frames_that_it_touches(self):
        device, chance = self.plug("ttyACM0"), random.Random(1)
        self.start(example("reference/frames.md"))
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
        text = example("reference/frames.md").replace("serial", "udp").replace('path = "./ttyACM0"', "listen = 0")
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


class Sensors(Rig):
    def start_example(self, name):
        """Starts the example bench file `name`, and returns the device's end of its port."""
        device = self.plug("ttyUSB0")
        self.start((EXAMPLES / f"{name}.toml").read_text().replace("/dev/", "./"))
        return device

    def test_a_pms5003_sums_its_sync_in_16_bits(self):
        def frame(pm2_5):
            start = struct.pack(">2s14H", b"BM", 28, 1, 2, 3, 4, pm2_5, 6, *[0xFFEE] * 6, 0x9700)
            return start + struct.pack(">H", sum(start))

        device = self.start_example("pms5003")
        self.wait_until_open("pms5003")
        device.write(frame(11) + frame(12)[:20] + frame(13)[:-1] + b"\0" + frame(14))
        self.wait_for(pm2_5=14, pm1=4, pm10=6)
        self.assertEqual(self.history("pm2_5"), [11, 14])

    def test_an_mh_z19_negates_a_sum_without_its_first_byte(self):
        device = self.start_example("mh-z19")
        self.assertEqual(b"".join(device.read(1) for _ in range(9)).hex(), "ff0186000000000079")
        device.write(bytes.fromhex("ff86026047000000d1"))
        self.wait_for(co2=608)

    def test_an_sds011_ends_in_a_tail(self):
        device = self.start_example("sds011")
        self.wait_until_open("sds011")
        device.write(bytes.fromhex("aac0d5043a0aa1601eac aac0d4043a0aa1601dab"))
        self.wait_for(pm2_5=123.6, pm10=261.8)
        self.assertEqual(self.history("pm2_5"), [123.6])
        self.assertIn("does not end in its `tail`", str(self.source("sds011")["reasons"]))


class Misfits(Rig):
    def test_mavlink_is_named_and_only_a_serial_port_has_a_baud_rate(self):
        device = self.plug("ttyUSB0")
        self.start("[[udp]]\nname = 'net'\nlisten = 0\n[[serial]]\nname = 'port'\npath = './ttyUSB0'")
        self.wait_until_open("port")
        self.send(b"a\x01b\x02\n")
        for heartbeat in HEARTBEATS:
            self.send(heartbeat)
        self.until("three rejections", lambda: self.source("net")["rejected"] == 3)
        self.assertIn("MAVLink", self.source("net")["detail"])
        self.assertNotIn("baud", str(self.source("net")))
        self.send("a:1")
        self.wait_until_open("net")

        device.write(b"a\x01b\x02\n" * 2)
        self.until("advice", lambda: "baud rate" in str(self.source("port")["reasons"]))
        device.write(HEARTBEATS[1][5:] + HEARTBEATS[1] * 3)
        self.wait_for_detail("port", "MAVLink")
