"""The pytest plugin, in real sessions of pytest."""

import os
import subprocess
import sys
import urllib.request
from pathlib import Path
from xml.etree import ElementTree

from support import BINARY, HOST, Rig

BENCH = 'record = "runs"\nchannel = [{ name = "leak", alarm_high = 0.5 }]'
INI = "[pytest]\nblockgauge_config = bench.toml\nblockgauge_args = --udp 0 --http 0"
TESTS = """
import unittest, pytest

@pytest.fixture
def broken(bench):
    raise OSError("no probe")

@pytest.fixture
def power(bench):
    yield
    bench.send(leak=9)

def test_good(bench, power): bench.send(leak=0.1)
def test_limit(bench): bench.send(leak=0.9)
def test_silent(bench): pass
def test_setup(broken): pass
def test_skip(bench): pytest.skip("no unit")
def test_plain(): pass

def test_assert(bench):
    bench.send(leak=0.1)
    assert 1 == 2

@pytest.mark.xfail
def test_expected(bench): bench.send(leak=0.9)

def test_subtests(bench, subtests):
    with subtests.test():
        bench.send(leak=0.1)
    bench.send(leak=0.9)

@pytest.mark.usefixtures("bench")
class Old(unittest.TestCase):
    def test_unittest(self): self.fail()
"""


class Plugin(Rig):
    def pytest(self, tests, *flags):
        (self.folder / "test_unit.py").write_text(tests)
        (self.folder / "bench.toml").write_text(BENCH)
        (self.folder / "pytest.ini").write_text(INI)
        ended = subprocess.run(
            [sys.executable, "-m", "pytest", "-p", "blockgauge.pytest_plugin", "--junitxml", "junit.xml", *flags],
            cwd=self.folder,
            env={**os.environ, "PATH": f"{Path(BINARY).parent}{os.pathsep}{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            check=False,
        )
        return ended.stdout + ended.stderr

    def test_each_test_is_a_run_with_a_report(self):
        printed, found = self.pytest(TESTS), {}
        for case in ElementTree.parse(self.folder / "junit.xml").iter("testcase"):
            properties = {it.get("name"): it.get("value") for it in case.iter("property")}
            outcome = next((it.tag for it in case if it.tag != "properties"), "passed")
            found[case.get("name")] = (outcome, properties.get("blockgauge_verdict"))
            if report := properties.get("blockgauge_report"):
                self.assertIn(report, printed)
                with urllib.request.urlopen(report) as page:
                    self.assertIn(case.get("name"), page.read().decode())
        expected = {
            "test_good": ("passed", "pass"),
            "test_limit": ("failure", "fail"),
            "test_silent": ("failure", "incomplete"),
            "test_setup": ("error", "incomplete"),
            "test_skip": ("skipped", "incomplete"),
            "test_plain": ("passed", None),
            "test_assert": ("failure", "fail"),
            "test_expected": ("skipped", "fail"),
            "test_subtests": ("failure", "fail"),
            "test_unittest": ("failure", "fail"),
        }
        self.assertEqual(found, expected, printed)
        self.assertIn("1 passed", self.pytest(TESTS, "-k", "test_good"))

    def test_it_leaves_other_tests_alone(self):
        printed = self.pytest("import pytest\n@pytest.fixture\ndef bench(): return 1\ndef test(bench): assert bench")
        self.assertIn("1 passed", printed)
        self.assertNotIn("blockgauge", printed + (self.folder / "junit.xml").read_text())
        self.assertFalse((self.folder / "blockgauge-runs").exists())

    def test_it_joins_a_daemon_and_ends_the_run_on_ctrl_c(self):
        self.start(BENCH)
        tests = "def test(bench):\n    bench.send(leak=0.1)\n    raise KeyboardInterrupt"
        self.pytest(tests, f"--blockgauge-url=http://{HOST}:{self.http}", "--blockgauge-unit=SN-1")
        runs = [(it["name"], it["test"], it["verdict"]) for it in self.get("/api/runs")]
        self.assertEqual(runs, [("SN-1", "test_unit.py::test", "incomplete")])

    def test_the_yield_counts_units_and_not_their_tests(self):
        self.start(BENCH)
        for unit, leak in [("SN-1", 0.9), ("SN-2", 0.2), ("SN-1", 0.3), ("SN-3", 0.9), ("", 0.1)]:
            tests = f"def test_a(bench): bench.send(leak={leak})\ndef test_b(bench): bench.send(leak=0.1)"
            self.pytest(tests, f"--blockgauge-url=http://{HOST}:{self.http}", f"--blockgauge-unit={unit}")
        summary = self.get("/api/runs/summary")
        self.assertEqual([summary[key] for key in ("units", "first_pass_yield", "final_yield")], [3, 1 / 3, 2 / 3])
        means = {it["test"]: round(it["mean"], 3) for it in summary["measurements"] if it["name"] == "leak max"}
        self.assertEqual(means, {"test_unit.py::test_a": 0.667, "test_unit.py::test_b": 0.1})

    def test_a_daemon_that_does_not_start_says_why(self):
        printed = self.pytest("def test(bench): pass", "--blockgauge-config=missing.toml")
        self.assertRegex(printed, "the daemon did not start: .*missing.toml")
