"""The component, built by ESPHome for its host platform, against the real daemon."""

import contextlib
import hmac
import os
import random
import signal
import socket
import struct
import time
from pathlib import Path

import pytest
from esphome import espota2
from rig import BACK, FIRE, KEY, LEFT, PATIENCE, RIGHT, Cable, Daemon, Panel, silence, until

BENCH = """
channel = [{ name = '*', min = 0, max = 100, stale_after = '1h' }, { name = 'oil', alarm_high = 90 }]
page = [
    { name = 'one', channels = ['rpm*'] },
    { name = 'two', channels = ['oil'] },
    { name = 'three', channels = ['t'] },
]
"""
CYD = (320, 240)


@pytest.fixture
def start_panel(program, folders, keep):
    return lambda size=CYD, port=None: keep(Panel(program, next(folders), size, port))


@pytest.fixture
def start_daemon(folders, keep):
    def start(port, view="page/one", key=KEY):
        table = f"[[lcd]]\nconnect = '127.0.0.1:{port}'\nkey = '{key}'\nview = '{view}'"
        daemon = keep(Daemon(next(folders), BENCH + table))
        daemon.send("rpm1:20\nrpm2:55\nrpm3:80\noil:30\nt:21")
        until("the values", lambda: b"rpm3" in daemon.get("/api/channels"))
        return daemon

    return start


def save(picture, name):
    if folder := os.environ.get("PICTURES"):
        picture.save(Path(folder) / f"esphome-{name}.png")


def wait_for_view(panel, daemon, view="page/one"):
    """Waits until the panel equals /screen.png, and returns its picture."""
    return until(view, lambda: (shown := panel.picture()) == daemon.picture(view, panel.size) and shown)


def is_marked_old(picture):
    """Whether a 320 x 240 picture has the warning in its top row, and a line through each of the next 23."""
    amber = sum(count for count, (red, _, blue) in picture.crop((0, 20, 320, 28)).getcolors() if red > blue + 100)
    lines = [picture.crop((0, y, 320, y + 1)).getcolors() for y in range(31, 211, 8)]
    return amber > 300 and all(len(line) == 1 and line[0][1] != picture.getpixel((0, 0)) for line in lines)


def wait_for_mark(panel):
    return until("the mark", lambda: is_marked_old(shown := panel.picture()) and shown)


class Client:
    """The daemon's end of a connection, for sending what a daemon would not."""

    def __init__(self, panel, key=KEY, host="127.0.0.1"):
        self.socket = socket.create_connection(("127.0.0.1", panel.port), PATIENCE, (host, 0))
        self.input = self.socket.makefile("rb")
        self.greeting = self.input.read(22)
        self.key, self.nonce, self.number = key.encode(), os.urandom(16), 0

    def send(self, body):
        signed = self.greeting[6:] + self.nonce + struct.pack("<BQ", 0, self.number) + body
        message = struct.pack("<H", len(body)) + body + hmac.digest(self.key, signed, "sha256")[:16]
        self.socket.sendall(message if self.number else self.nonce + message)
        self.number += 1

    def receive(self):
        """Returns the next message's body, or None if the panel has closed the connection."""
        with contextlib.suppress(ConnectionResetError):
            if length := self.input.read(1):
                return self.input.read(1 + length[0] + 16)[1:-16]

    def prove(self):
        self.send(b"")
        assert self.receive() == struct.pack("<BHH", 0x80, *CYD)
        return self

    def close(self):
        self.input.close()
        self.socket.close()


@pytest.mark.parametrize("size", [CYD, (240, 135), (128, 64), (480, 320)])
@pytest.mark.parametrize("view", ["testcard", "page/one"])
def test_the_panel_equals_the_screen(start_panel, start_daemon, size, view):
    panel = start_panel(size)
    assert len(panel.picture().getcolors()) == 2
    save(panel.picture(), "unlinked")
    daemon = start_daemon(panel.port, view)
    save(wait_for_view(panel, daemon, view), f"{view.replace('/', '-')}-{size[0]}x{size[1]}")
    daemon.process.kill()
    until("the loss", lambda: "Lost the link" in panel.log())
    save(panel.picture(), f"lost-{view.replace('/', '-')}-{size[0]}x{size[1]}")


def test_damage_in_either_direction_is_repaired(start_panel, start_daemon, keep):
    panel = start_panel()
    cable = keep(Cable(panel.port))
    daemon = start_daemon(cable.port)
    noise = random.Random(1)

    def flip(data, at):
        return data[:at] + bytes([data[at] ^ 0x80]) + data[at + 1 :]

    for direction, damage in [
        ("to_panel", lambda data: flip(data, 1)),
        ("to_panel", lambda data: flip(data, len(data) // 2)),
        ("to_panel", lambda data: data[:-5]),
        ("to_panel", lambda data: data + data),
        ("to_panel", lambda data: None),
        ("to_daemon", lambda data: flip(data, 2)),
    ]:
        wait_for_view(panel, daemon)
        links = panel.log().count("Linked to")

        def once(data, direction=direction, damage=damage):
            setattr(cable, direction, bytes)
            return damage(data)

        setattr(cable, direction, once)
        daemon.send("\n".join(f"rpm{n}:{noise.randrange(100)}" for n in range(1, 13)))
        until("a new link", lambda links=links: panel.log().count("Linked to") > links)
    wait_for_view(panel, daemon)


@pytest.mark.parametrize("direction", ["to_panel", "to_daemon"])
def test_a_silent_link_marks_the_picture_until_it_returns(start_panel, start_daemon, keep, direction):
    panel = start_panel()
    cable = keep(Cable(panel.port))
    daemon = start_daemon(cable.port)
    assert not is_marked_old(wait_for_view(panel, daemon))
    setattr(cable, direction, silence)
    wait_for_mark(panel)
    setattr(cable, direction, bytes)
    wait_for_view(panel, daemon)


def test_a_slow_link_ends_on_the_newest_picture(start_panel, start_daemon, keep):
    panel = start_panel()
    cable = keep(Cable(panel.port))
    bytes_per_second = 5000
    cable.to_panel = lambda data: time.sleep(len(data) / bytes_per_second) or data
    daemon = start_daemon(cable.port)
    wait_for_view(panel, daemon)
    for value in range(60):
        daemon.send(f"rpm1:{value}\nrpm2:{value * 37 % 100}")
        time.sleep(0.01)
    until("the last value", lambda: b"59" in daemon.get("/screen.txt?view=page/one"))
    wait_for_view(panel, daemon)


def test_either_end_can_restart(start_panel, start_daemon):
    panel = start_panel()
    daemon = start_daemon(panel.port, "testcard")
    wait_for_view(panel, daemon, "testcard")
    daemon.process.send_signal(signal.SIGSTOP)
    wait_for_mark(panel)
    daemon.close()
    daemon = start_daemon(panel.port)
    wait_for_view(panel, daemon)
    panel.close()
    wait_for_view(start_panel((240, 135), panel.port), daemon)


def test_buttons_and_touches_turn_pages_and_acknowledge(start_panel, start_daemon):
    places = {LEFT: (10, 50), RIGHT: (90, 50), FIRE: (50, 70), BACK: (50, 10)}
    for press in [Panel.press, lambda panel, button: panel.tap(*places[button])]:
        panel = start_panel()
        daemon = start_daemon(panel.port)
        wait_for_view(panel, daemon)
        for button, view in [(RIGHT, "page/two"), (LEFT, "page/one"), (BACK, "alarms")]:
            press(panel, button)
            wait_for_view(panel, daemon, view)
        daemon.send("oil:95")
        assert not until("the alarm", lambda daemon=daemon: daemon.json("/api/alarms"))[0]["acknowledged"]
        until("the list", lambda daemon=daemon: b"oil" in daemon.get("/screen.txt?view=alarms"))
        wait_for_view(panel, daemon, "alarms")
        press(panel, FIRE)
        until("the acknowledgement", lambda daemon=daemon: daemon.json("/api/alarms")[0]["acknowledged"])


def test_a_peer_without_the_key_draws_nothing(start_panel, start_daemon, keep):
    panel = start_panel()
    blank = panel.picture()
    stranger = start_daemon(panel.port, key="another key, as long")
    until("the refusal", lambda: "has another key" in stranger.log())
    stranger.close()
    assert panel.picture() == blank

    cable, overheard = keep(Cable(panel.port)), bytearray()
    cable.to_panel = lambda data: overheard.extend(data) or data
    daemon = start_daemon(cable.port)
    wait_for_view(panel, daemon)
    daemon.close()
    old = wait_for_mark(panel)
    replay = keep(Client(panel))
    replay.socket.sendall(overheard)
    assert not replay.receive()
    assert panel.picture() == old
    assert KEY.encode() not in overheard and KEY not in panel.log()


def test_other_peers_neither_block_nor_displace_the_daemon(start_panel, start_daemon, keep):
    panel = start_panel()

    def crowd():
        return [keep(Client(panel, host="127.0.0.2")) for _ in range(6)]

    crowd()
    slow = keep(Client(panel))
    crowd()
    slow.prove().close()

    crowd()
    daemon = start_daemon(panel.port)
    wait_for_view(panel, daemon)
    links = panel.log().count("Linked to")
    assert all(client.greeting[5] == 1 and client.receive() is None for client in crowd())
    second = start_daemon(panel.port, "testcard")
    until("the refusal", lambda: "is linked to another daemon" in second.log())
    wait_for_view(panel, daemon)
    assert panel.log().count("Linked to") == links


def test_a_bad_command_ends_the_link_and_no_command_ends_the_program(start_panel):
    panel, noise = start_panel(), random.Random(2)
    fill, run = struct.Struct("<BBHHHHH").pack, struct.Struct("<BBHH").pack
    plain, many = b"\x01\xff\xff", b"\x10" + bytes(64)
    bad = [
        b"",
        b"\x09",
        fill(2, 0, 1, 0, 320, 1, 0),
        fill(2, 0, 0, 0, 0, 1, 0),
        fill(2, 0, 0, 0, 8, 8, 0)[:-1],
        run(2, 1, 0, 233) + plain,
        run(2, 17, 0, 0) + 17 * plain,
        run(2, 1, 0, 0) + b"\x00",
        run(2, 1, 0, 0) + b"\x11" + bytes(99),
        run(2, 1, 0, 0) + many[:-1],
        b"\x02" + bytes(1400),
    ]
    good = run(2, 16, 192, 232) + 16 * many + fill(2, 0, 0, 0, 320, 20, 7)[1:]
    mutated = [bytes(noise.randrange(20) if noise.random() < 0.01 else byte for byte in good) for _ in range(40)]
    for links, body in enumerate([good, *bad, *mutated], 1):
        with contextlib.closing(Client(panel)) as client:
            client.prove().send(body)
            if body not in mutated:
                assert client.receive() == (b"\x81" if body == good else None), body
        until("the loss", lambda links=links: panel.log().count("Lost the link") == links)
    assert panel.picture().getpixel((0, 0)) != (0, 0, 0)


def test_an_update_marks_the_picture(start_panel, start_daemon):
    panel = start_panel()
    wait_for_view(panel, start_daemon(panel.port))
    # The upload ends before its first byte, so the panel goes on with its old program.
    with socket.create_connection(("127.0.0.1", panel.ota_port), PATIENCE) as upload, upload.makefile("rb") as replies:
        for request in [bytes(espota2.MAGIC_BYTES), b"\0"]:
            upload.sendall(request)
            replies.read(2)
        upload.sendall(struct.pack(">I", 1000))
        assert replies.read(1)[0] == espota2.RESPONSE_UPDATE_PREPARE_OK
        assert "Lost the link" in panel.log()
