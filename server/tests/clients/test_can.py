"""CAN frames, against cantools and python-can. `DBC_FOLDER` names a folder of more files to compare on."""

import collections
import csv
import io
import math
import os
import random
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import can
import cantools
from cantools.database.can import Database, Message, Signal
from cantools.database.conversion import BaseConversion
from support import BINARY, EXAMPLES, Rig, example


def random_message(chance, number):
    """Signals of every width, sign and order, some of them floats and some multiplexed."""
    length, order = chance.choice([3, 8, 8, 24, 64]), chance.choice(["little_endian", "big_endian"])

    def signal(name, at, bits, **more):
        return Signal(name, at if order == "little_endian" else at ^ 7, bits, order, **more)

    signals = [signal(f"Mux{number}", 0, 2, is_multiplexer=True)] if number % 3 == 0 else []
    for branch in range(4) if signals else [None]:
        at = 2 + chance.randrange(3)
        while at < 8 * length:
            bits = min(chance.choice([1, 32, 64, chance.randint(1, 64), chance.randint(1, 16)]), 8 * length - at)
            scale, offset = chance.choice([(1, 0), (0.1, -40), (0.03125, 0), (-2, 7)])
            is_float = bits in (32, 64) and chance.random() < 0.5
            conversion = BaseConversion.factory(scale, offset, is_float=is_float)
            mux = {} if branch is None else {"multiplexer_ids": [branch], "multiplexer_signal": f"Mux{number}"}
            name = "Shared" if not signals else f"S{number}_{len(signals)}"
            signals.append(signal(name, at, bits, is_signed=chance.random() < 0.5, conversion=conversion, **mux))
            at += bits + chance.randrange(3)
    is_extended = chance.random() < 0.5
    return Message(
        number // 2 + (0x18FF0000 if number % 2 else 0),
        f"M{number}",
        length,
        signals,
        is_extended_frame=is_extended or number % 2 == 1,
    )


def agrees(found, value):
    """Whether an exported cell is cantools' value. A number of 9.9E37 or more is an overload, and exported as NaN."""
    return math.isclose(found, value, rel_tol=1e-12, abs_tol=1e-12) if abs(value) < 9.9e37 else math.isnan(found)


class AgainstCantools(Rig):
    def compare(self, path):
        database, chance = cantools.database.load_file(path), random.Random(2)
        uses = collections.Counter(signal.name for message in database.messages for signal in message.signals)
        lines, expected = [], []
        for message in filter(lambda message: message.signals, database.messages):
            frames = 0
            for _ in range(20_000):
                data = chance.randbytes(message.length)
                try:
                    values = message.decode(data, decode_choices=False)
                except cantools.database.DecodeError:
                    continue
                digits, fd = 8 if message.is_extended_frame else 3, "#0" * (message.length > 8)
                lines.append(
                    f"({1700000000 + len(lines)}.000000) can0 {message.frame_id:0{digits}X}#{fd}{data.hex()}\n"
                )
                expected.append(
                    {name if uses[name] == 1 else f"{message.name}.{name}": value for name, value in values.items()}
                )
                if (frames := frames + 1) == 30:
                    break
        if not uses:
            return
        (self.folder / "can.log").write_text("".join(lines))
        table = subprocess.check_output([BINARY, "export", self.folder / "can.log", "--dbc", path], text=True)
        rows = list(csv.DictReader(io.StringIO(table)))
        self.assertEqual(len(rows), len(expected))
        self.assertTrue(rows)
        for line, row, values in zip(lines, rows, expected):
            found = {name: float(cell) for name, cell in row.items() if cell and name != "time"}
            self.assertEqual(found.keys(), values.keys(), line)
            for name, value in values.items():
                self.assertTrue(agrees(found[name], value), (line, name, found[name], value))

    def test_random_frames_of_every_message(self):
        chance = random.Random(1)
        made = self.folder / "random.dbc"
        made.write_text(Database([random_message(chance, number) for number in range(40)]).as_dbc_string())
        more = Path(os.environ["DBC_FOLDER"]).glob("*.dbc") if "DBC_FOLDER" in os.environ else []
        for path in [EXAMPLES / "pack.dbc", made, *more]:
            with self.subTest(path.name):
                self.compare(path)


class AgainstPythonCan(Rig):
    def messages(self, database):
        """Data frames, some of them short, among remote and error frames."""
        chance = random.Random(3)
        for number in range(600):
            message, kind = chance.choice(database.messages), chance.randrange(20)
            length = chance.randint(1, 3) if kind == 2 else message.length
            yield can.Message(
                timestamp=1_770_000_000 + number / 8,
                arbitration_id=message.frame_id,
                is_extended_id=message.is_extended_frame,
                is_error_frame=kind == 0,
                is_remote_frame=kind == 1,
                is_fd=kind > 1 and (length > 8 or kind == 3),
                is_rx=chance.random() < 0.5,
                data=chance.randbytes(length) if kind > 1 else None,
            )

    def test_its_logs_give_what_it_and_cantools_read_from_them(self):
        chance = random.Random(1)
        database, dbc = Database([random_message(chance, number) for number in range(1, 30)]), self.folder / "a.dbc"
        dbc.write_text(database.as_dbc_string())
        for name in ["a.asc", "a.log", "a.trc", "old.trc"]:
            with self.subTest(name):
                path = self.folder / name
                with can.Logger(path) as writer:
                    if name == "old.trc":
                        writer.file_version = can.TRCFileVersion.V1_0
                    for message in self.messages(database):
                        if path.suffix != ".trc" or (message.data and not message.is_fd):
                            writer(message)
                with can.LogReader(path, relative_timestamp=False) as reader:
                    self.compare(path, dbc, database, [frame for frame in reader if frame.data])

    def compare(self, path, dbc, database, frames):
        known, expected = {(it.frame_id, it.is_extended_frame): it for it in database.messages}, []
        for frame in frames:
            message = known[frame.arbitration_id, frame.is_extended_id]
            if values := message.decode(bytes(frame.data), allow_truncated=True):
                expected.append((frame.timestamp, values))
        table = subprocess.run([BINARY, "export", path, "--dbc", dbc], capture_output=True, text=True, check=True)
        rows = list(csv.reader(io.StringIO(table.stdout)))
        self.assertEqual(len(rows) - 1, len(expected))
        self.assertGreater(len(expected), 100)
        for (time, *cells), (timestamp, values) in zip(rows[1:], expected):
            is_dated = "T" in time
            seconds = datetime.fromisoformat(time).timestamp() if is_dated else float(time) + expected[0][0]
            self.assertAlmostEqual(seconds, timestamp, places=5)
            found = {name.split(".")[-1]: float(cell) for name, cell in zip(rows[0][1:], cells) if cell}
            self.assertEqual(found.keys(), values.keys())
            for name, value in values.items():
                self.assertTrue(agrees(found[name], value), (time, name))


class Live(Rig):
    def setUp(self):
        super().setUp()
        shutil.copy(EXAMPLES / "pack.dbc", self.folder)

    def test_an_slcan_adapter_is_set_up_and_the_dbc_names_but_never_judges(self):
        adapter = self.plug("ttyACM0")
        self.start(example("reference/can.md"))
        self.assertEqual(b"".join(adapter.read(1) for _ in range(7)), b"C\rS6\rO\r")
        adapter.write(b"\a\r\rt1008FFFFFF9C41C80100\rt7FF0\rT18FF0101701540B740E740E\r")
        self.wait_for(Volts=655.35, Amps=-10, Temp=25, Cell4=2.9)
        self.assertEqual((self.channel("Mode")["state"], self.channel("Amps")["unit"]), ("CHARGING", "A"))
        self.assertEqual([alarm["channel"] for alarm in self.get("/api/alarms")], ["Cell4"])
        self.assertEqual(self.source("pack")["rejected"], 0)

    def test_the_set_up_is_repeated_for_an_adapter_that_missed_it(self):
        adapter = self.plug("ttyACM0")
        self.start(example("reference/can.md").replace("500000", "750000\nlisten_only = true"))
        self.assertEqual(b"".join(adapter.read(1) for _ in range(14)), b"C\rS7\rL\r" * 2)
        adapter.write(b"\a\r\rt10028813\r")
        self.wait_for(Volts=50)

    def test_candump_lines_are_narrowed_and_a_short_frame_gives_what_fits(self):
        self.start("[[udp]]\nname = 'bus'\nlisten = 0\ndbc = 'pack.dbc'\nsignals = ['Volts']\nprefix = 'a.'")
        self.send("  can0  100   [1]  10\n")
        self.wait_for_detail("bus", "Pack has 8 bytes in the DBC, and the frame 1")
        self.send("  can0  100   [2]  88 13\n")
        self.wait_for(**{"a.Volts": 50})
        self.assertEqual((len(self.get("/api/channels")), self.history("a.Volts")), (1, [50]))

    def test_a_missing_interface_is_named_and_a_mistake_has_its_line(self):
        self.start("[[can]]\ninterface = 'nocan0'\ndbc = 'pack.dbc'")
        self.wait_for_detail("nocan0", "CAN")
        dbc = self.folder / "pack.dbc"
        dbc.write_text(dbc.read_text().replace("32|8@1+", "32|8@"))
        said = subprocess.run(
            [BINARY, "--config", "bench.toml"], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(said.returncode, 2)
        self.assertIn("pack.dbc, line 12", said.stderr)
