"""[[forward]] to Debian's VictoriaMetrics and InfluxDB, through an outage and a restart."""

import json
import os
import subprocess
import urllib.parse

from support import HOST, ROOT, Rig, fetch, free_port

SERVERS = ROOT / "target/servers/usr/bin"
NAME = "oil, front=1"


class Forward(Rig):
    def serve(self, command, probe, **variables):
        server = self.spawn(command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def answers():
            try:
                return fetch(self.server_port, probe)[0] < 300
            except OSError:
                return False

        self.until("the server", answers)
        return server

    def feed(self, values):
        self.send("\n".join(json.dumps({NAME: value}) for value in values))
        self.until("the samples", lambda: self.channel(NAME).get("value") == values[-1])

    def through_an_outage(self, path, serve, stored):
        url = f"http://{HOST}:{self.server_port}{path}"
        bench_file = f"[[forward]]\nurl = '{url}'\nevery = 'sample'\n[[forward]]\nurl = '{url}'\n"
        self.start(bench_file)
        server = serve()
        self.feed([1, 2, 99, 3])
        self.until("the first samples", lambda: stored("max") and len(stored("value")) == 4)
        server.terminate()
        server.wait()
        self.feed([4, -50])
        self.until("the notice", lambda: "not forwarded" in fetch(self.http, "/screen.txt")[1].lower())
        self.daemon.terminate()
        self.daemon.wait()
        self.start(bench_file)
        self.feed([5])
        serve()
        self.until("all", lambda: len(stored("value")) >= 7 and 5 in stored("max") and -50 in stored("min"))
        self.assertEqual(sorted(stored("value")), [-50, 1, 2, 3, 4, 5, 99])
        self.assertEqual(max(stored("max")), 99)
        self.until("calm", lambda: [each["error"] for each in self.get("/api/stats")["forward"]] == [None, None])

    def test_victoria_metrics(self):
        self.server_port = port = free_port()
        command = [SERVERS / "victoria-metrics", f"-httpListenAddr={HOST}:{port}", "-storageDataPath=data"]

        def stored(field):
            fetch(port, "/internal/force_flush")
            query = urllib.parse.urlencode({"match[]": f'blockgauge_{field}{{channel="{NAME}"}}'})
            rows = fetch(port, f"/api/v1/export?{query}")[1].splitlines()
            return [value for row in rows for value in json.loads(row)["values"]]

        self.through_an_outage("/write", lambda: self.serve(command, "/health"), stored)

    def test_influxdb(self):
        self.server_port = port = free_port()
        settings = f"""
            reporting-enabled = false
            bind-address = "{HOST}:{free_port()}"
            meta = {{ dir = "meta" }}
            data = {{ dir = "data", wal-dir = "wal" }}
            http = {{ bind-address = "{HOST}:{port}" }}
        """
        (self.folder / "influx.conf").write_text(settings)

        def ask(query):
            return json.loads(fetch(port, "/query", urllib.parse.urlencode({"db": "bench", "q": query}).encode())[1])

        def serve():
            server = self.serve([SERVERS / "influxd", "-config", "influx.conf"], "/ping")
            ask("CREATE DATABASE bench")
            return server

        def stored(field):
            result = ask(f"""SELECT "{field}" FROM blockgauge WHERE channel = '{NAME}'""")["results"][0]
            return [value for series in result.get("series", []) for _, value in series["values"]]

        self.through_an_outage("/write?db=bench", serve, stored)
