"""The component as a Linux program, the real daemon, and a cable between them that can fail."""

import contextlib
import io
import json
import os
import re
import socket
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

from PIL import Image

KEY = "correct horse battery"
PATIENCE = 60
LEFT, RIGHT, FIRE, BACK = range(4)


def until(what, look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.02)
    return found


def build_panel():
    """Builds host.yaml with ESPHome, and returns the program's path."""
    subprocess.run(["esphome", "--quiet", "compile", Path(__file__).with_name("host.yaml")], check=True)
    return Path(os.environ["ESPHOME_DATA_DIR"]) / "build/host-panel/.pioenvs/host-panel/program"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def in_rgb565(image):
    """Rounds each colour to the nearest of RGB565, expanded again as the snapshot display does."""
    table = [round(value * most / 255) * 255 // most for most in (31, 63, 31) for value in range(256)]
    return image.convert("RGB").point(table)


class Process:
    def __init__(self, command, folder, **variables):
        folder.mkdir()
        self.folder = folder
        environment = {"HOME": folder, **variables}
        with open(folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env={name: str(value) for name, value in environment.items()},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                bufsize=0,
            )

    def log(self):
        return (self.folder / "log").read_text()

    def close(self):
        self.process.kill()
        self.process.communicate()


class Panel(Process):
    def __init__(self, program, folder, size, port=None):
        self.port, self.ota_port, self.size = port or free_port(), free_port(), size
        variables = {"PORT": self.port, "OTA_PORT": self.ota_port, "WIDTH": size[0], "HEIGHT": size[1]}
        super().__init__([program], folder, ESPHOME_SNAPSHOT_DIR=folder, **variables)
        self.picture()

    def command(self, letter, first=0, second=0):
        self.process.stdin.write(bytes([ord(letter), first, second]))

    def press(self, button):
        self.command("b", button, 1)
        self.command("b", button, 0)

    def tap(self, x_percent, y_percent):
        self.command("t", x_percent, y_percent)

    def picture(self):
        path = self.folder / "screen.bmp"
        path.unlink(missing_ok=True)
        self.command("s")

        def written():
            assert self.process.poll() is None, self.log()
            with contextlib.suppress(OSError), Image.open(path) as image:
                # Pictures are equal only if their metadata is, so this leaves out the file's.
                return Image.frombytes("RGB", image.size, image.convert("RGB").tobytes())

        return until("a snapshot", written)


class Daemon(Process):
    def __init__(self, folder, bench):
        folder.with_suffix(".toml").write_text(bench)
        flags = ["--config", folder.with_suffix(".toml"), "--http", "0", "--udp", "0", "--state", "state.json"]
        super().__init__([os.environ["BLOCKGAUGE"], *flags], folder)
        self.udp_port = int(until("the daemon", lambda: re.search(r"udp://\S+:(\d+)\s", self.log()))[1])
        self.url = re.search(r"http://[\d.:]+", self.log())[0]

    def send(self, text):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(text.encode(), ("127.0.0.1", self.udp_port))

    def get(self, path):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url + path) as reply:
            return reply.read()

    def json(self, path):
        return json.loads(self.get(path))

    def picture(self, view, size):
        """Returns /screen.png in the middle of a panel of this size."""
        cells = f"{min(size[0] // 8, 40)}x{min(size[1] // 8, 25)}"
        screen = in_rgb565(Image.open(io.BytesIO(self.get(f"/screen.png?view={view}&size={cells}"))))
        _, background = max(screen.getcolors())
        picture = Image.new("RGB", size, background)
        picture.paste(screen, ((size[0] - screen.width) // 2, (size[1] - screen.height) // 2))
        return picture


class Cable:
    """A TCP proxy. Its `to_panel` and `to_daemon` return the bytes to pass on, or None to close the connection."""

    def __init__(self, panel_port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.to_panel = self.to_daemon = bytes
        threading.Thread(target=self.accept, args=[panel_port], daemon=True).start()

    def accept(self, panel_port):
        with contextlib.suppress(OSError):
            while True:
                daemon, _ = self.listener.accept()
                panel = socket.create_connection(("127.0.0.1", panel_port))
                for args in [(daemon, panel, "to_panel"), (panel, daemon, "to_daemon")]:
                    threading.Thread(target=self.carry, args=args, daemon=True).start()

    def carry(self, source, target, direction):
        with contextlib.suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(65536)) and (data := getattr(self, direction)(data)) is not None:
                target.sendall(data)
        # A cable that drops everything also drops the news that one end has closed.
        if getattr(self, direction) is not silence:
            with contextlib.suppress(OSError):
                target.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def silence(_):
    return b""
