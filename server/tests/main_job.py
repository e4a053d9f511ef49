"""The main job, done through any build or installation of the daemon.

    PYTHONPATH=server/python python3 server/tests/main_job.py PROGRAM [ARGS...]

The words start the daemon, and may begin with an emulator. They run in a temporary folder, and the daemon is given only
relative paths. It needs nothing but the standard library and the client.
"""

import base64
import csv
import io
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

from blockgauge import Bench

HOST = "127.0.0.1"
PATIENCE = 120
BENCH_FILE = """
record = "runs"

[[tcp]]
name = "meter"
connect = "{host}:{port}"

[[channel]]
name = "speed"
unit = "rpm"
alarm_high = 6000
optional = true
stale_after = "never"

[[channel]]
name = "volts"
unit = "V"
stale_after = "never"

[[channel]]
name = "leak"
unit = "mA"
alarm_high = 0.5
"""


def until(what, look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return found


def done(what):
    print("ok:", what, flush=True)


def first_frame(port):
    """Returns the first binary message of a WebSocket."""
    key = base64.b64encode(os.urandom(16)).decode()
    with socket.create_connection((HOST, port), PATIENCE) as peer, peer.makefile("rb") as stream:
        peer.sendall(
            f"GET /ws HTTP/1.1\r\nHost: {HOST}:{port}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n\r\n".encode()
        )
        status = stream.readline()
        assert b" 101 " in status, status
        while stream.readline().strip():
            pass
        while True:
            kind, length = stream.read(2)
            if length >= 126:
                length = int.from_bytes(stream.read(2 if length == 126 else 8), "big")
            payload = stream.read(length)
            if kind & 0x0F == 2:
                return payload


def main_job(folder, http_port, udp_port, instrument):
    url = f"http://{HOST}:{http_port}/"
    bench, opener = Bench(url), urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        with opener.open(url + path, timeout=PATIENCE) as response:
            return response.read().decode()

    def send_udp(text):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            sender.sendto(text.encode(), (HOST, udp_port))

    send_udp("speed: 4250 rpm")
    until("the gauge of the UDP value", lambda: "4250" in get("screen.txt"))
    done("a value by UDP has a gauge")

    # The pauses outlast the daemon's read time-out, after which a connection must still work.
    for volts in (11.25, 12.75):
        time.sleep(1)
        instrument.sendall(f"volts: {volts} V\n".encode())
        bench.wait(f"volts == {volts}", PATIENCE)
    until("the gauge of the TCP value", lambda: re.search(r"12\.(75|8|7)", get("screen.txt")))
    done("a value by TCP has a gauge")

    assert "<canvas" in get("") and "import" in get("assets/main.js")
    assert len(first_frame(http_port)) > 100
    done("the viewer loads, and its WebSocket gives a frame")

    with bench.run("SN-0041") as good:
        bench.send(leak=(20, "µA"))
    assert good.verdict == "pass", good
    with bench.run("SN-0042") as bad:
        bench.send(leak=0.03)
        send_udp("speed: 6500 rpm")
        bench.wait("speed > 6000", PATIENCE)
        alarms = [(it["channel"], it["level"], it["extreme"]) for it in bench.request("api/alarms")]
        assert alarms == [("speed", "alarm", 6500)], alarms
    done("a limit trips")
    assert bad.verdict == "fail" and "speed" in bad.reason, bad
    done("one named run passes, and the next fails")

    def history():
        return [float(row["value"]) for row in csv.DictReader(io.StringIO(get("api/history.csv?channel=speed")))]

    until("the history", lambda: history() == [4250, 6500])
    done("the history has each value")

    report = bad.report()
    assert "SN-0042" in report and "FAIL" in report and "6500" in report
    done("the report opens")

    def check_download():
        cells = {cell for row in csv.reader(io.StringIO(bad.csv())) for cell in row}
        assert {"0.03", "6500"} <= cells, cells

    check_download()
    done("the CSV downloads")

    runs = folder / "runs"
    until("Parquet", lambda: list(runs.glob(f"{bad.id}.*.parquet")) and not list(runs.glob("*.csv")))
    assert next(runs.glob(f"{bad.id}.*.parquet")).read_bytes().startswith(b"PAR1")
    check_download()
    done("the recording has become Parquet, and reads the same")


def main(words):
    # Paths that are relative to the caller's folder must still work in the temporary one.
    command = [os.path.abspath(word) if os.sep in word and os.path.exists(word) else word for word in words]
    command += ["--config", "bench.toml", "--state", "state.json", "--http", "0", "--udp", "0"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, socket.create_server((HOST, 0)) as listener:
        Path(folder, "bench.toml").write_text(BENCH_FILE.format(host=HOST, port=listener.getsockname()[1]))
        listener.settimeout(PATIENCE)
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as daemon:
            watchdog = threading.Timer(5 * PATIENCE, daemon.kill)
            watchdog.start()
            try:
                printed = (daemon.stdout.readline() for _ in range(2))
                ports = [int(port) for line in printed for port in re.findall(rb"://[\d.]+:(\d+)", line)]
                assert len(ports) == 2, "the daemon did not print its addresses"
                with listener.accept()[0] as instrument:
                    main_job(Path(folder), *ports, instrument)
            finally:
                daemon.terminate()
                daemon.wait()
                watchdog.cancel()
    print("the main job is done")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
