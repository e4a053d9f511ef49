"""A real daemon in a folder of its own, for each test."""

import csv
import io
import json
import os
import pty
import re
import socket
import subprocess
import tempfile
import time
import tty
import unittest
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "docs/examples"
BINARY = os.environ.get("BLOCKGAUGE", ROOT / "target/debug/blockgauge")
HOST = "127.0.0.1"


def example(page):
    """The first bench file on a page of the manual, with its ports in the test's folder."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1].replace("/dev/", "./")


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def fetch(port, path, body=None):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"http://{HOST}:{port}{path}", body, timeout=60) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Rig(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, bench_file=None, *flags):
        if bench_file is not None:
            (self.folder / "bench.toml").write_text(bench_file)
            flags += ("--config", "bench.toml")
        self.daemon = self.spawn(
            [BINARY, "--http", "0", "--udp", "0", "--state", "state", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.http, self.port = (int(re.search(rb"://[\d.]+:(\d+)", self.daemon.stdout.readline())[1]) for _ in range(2))

    def spawn(self, command, **options):
        process = subprocess.Popen(command, cwd=self.folder, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def plug(self, name):
        """Makes a serial port, and gives the device's end."""
        device, port = pty.openpty()
        tty.setraw(port)
        (self.folder / name).symlink_to(os.ttyname(port))
        self.addCleanup(os.close, port)
        return self.enterContext(open(device, "r+b", buffering=0))

    def until(self, what, look):
        deadline = time.monotonic() + 90
        while not (found := look()):
            if time.monotonic() > deadline:
                self.fail(f"waited in vain for {what}: {self.get('/api/stats')}")
            time.sleep(0.05)
        return found

    def get(self, path):
        return json.loads(fetch(self.http, path)[1])

    def command(self, **body):
        return fetch(self.http, "/api/commands", json.dumps(body).encode())

    def send(self, text):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            sender.sendto(text if isinstance(text, bytes) else text.encode(), (HOST, self.port))

    def channel(self, name):
        return next((each for each in self.get("/api/channels") if each["name"] == name), {})

    def wait_for(self, **values):
        for name, value in values.items():
            self.until(f"{name} = {value}", lambda name=name, value=value: self.channel(name).get("value") == value)

    def source(self, name):
        return next(each for each in self.get("/api/stats")["sources"] if each["name"] == name)

    def wait_for_detail(self, name, text):
        self.until(text, lambda: text in (self.source(name)["detail"] or ""))

    def wait_until_open(self, name):
        self.until(name, lambda: self.source(name)["detail"] is None)

    def history(self, name):
        text = fetch(self.http, "/api/history.csv?" + urllib.parse.urlencode({"channel": name}))[1]
        return [float(row["value"]) for row in csv.DictReader(io.StringIO(text))]
