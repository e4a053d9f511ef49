"""TCP peers that answer, stall, close and vanish."""

import socket
import subprocess
import sys
import unittest

from support import HOST, Rig, example, free_port


class Tcp(Rig):
    def accept(self, server):
        connection = self.enterContext(server.accept()[0])
        connection.settimeout(60)
        return self.enterContext(connection.makefile("rwb", buffering=0)), connection

    def answer(self, line, volts):
        for query, reply in [(b"MEAS:VOLT?\n", volts), (b"MEAS:CURR?\n", b"0.5")]:
            self.assertEqual(line.readline(), query)
            line.write(reply + b"\n")

    def test_a_supply_is_polled_and_commanded_through_a_stall_and_a_close(self):
        server = self.enterContext(socket.create_server((HOST, 0)))
        server.settimeout(60)
        patient = example("guides/connect-an-instrument.md").replace("every", 'timeout = "2s"\nevery')
        self.start(patient.replace("psu.lab:5025", f"{HOST}:{server.getsockname()[1]}"))
        line, _ = self.accept(server)
        self.answer(line, b"+1.2E+01")
        self.wait_for(volts=12, amps=0.5)
        self.assertEqual(self.command(name="Off")[0], 200)
        self.until("the command", lambda: line.readline() == b"OUTP OFF\n")
        self.wait_for_detail("psu", "no answer to")
        line, connection = self.accept(server)
        self.answer(line, b"13")
        self.wait_for(volts=13)
        server.close()
        connection.shutdown(socket.SHUT_RDWR)
        self.wait_for_detail("psu", "refuses the connection")
        self.assertEqual(self.command(name="Off")[0], 502)
        self.assertEqual(self.history("volts"), [12, 13])

    def test_each_connection_has_its_own_header_and_half_line(self):
        port = free_port()
        self.start(f"[[tcp]]\nname = 'rigs'\nlisten = {port}\nallow = ['127.0.0.1']")
        first, second = (self.enterContext(socket.create_connection((HOST, port))) for _ in range(2))
        first.sendall(b"a,b\n1,2\n3,")
        self.wait_for(b=2)
        second.sendall(b"c,d\n5,6\n7,8")
        self.wait_for(d=6)
        first.sendall(b"4\n")
        self.wait_for(a=3, b=4)
        second.close()
        self.until("the cut line", lambda: "mid-line" in str(self.source("rigs")["reasons"]))
        self.assertEqual(self.history("d"), [6])
        with socket.create_connection((HOST, port), source_address=("127.0.0.2", 0)):
            self.until("the stranger", lambda: "allow" in str(self.source("rigs")["reasons"]))

    def test_a_peer_that_vanishes_is_noticed(self):
        """In a network namespace of its own, where packets can be made to go nowhere."""
        inside = ["unshare", "--map-root-user", "--net", sys.executable, __file__, "Vanishing.pull_the_cable"]
        subprocess.run(inside, check=True)


class Vanishing(Rig):
    def pull_the_cable(self):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        subprocess.run(["ip", "address", "add", "192.0.2.5/32", "dev", "lo"], check=True)
        server = self.enterContext(socket.create_server(("192.0.2.5", 5025)))
        self.start(None, "--tcp", "192.0.2.5:5025")
        self.enterContext(server.accept()[0]).sendall(b"a:1\n")
        self.wait_for(a=1)
        subprocess.run(["ip", "address", "delete", "192.0.2.5/32", "dev", "lo"], check=True)
        self.until("the loss", lambda: self.source("192.0.2.5:5025")["state"] == "lost")
        subprocess.run(["ip", "address", "add", "192.0.2.5/32", "dev", "lo"], check=True)
        self.enterContext(server.accept()[0]).sendall(b"a:2\n")
        self.wait_for(a=2)


if __name__ == "__main__":
    unittest.main()
