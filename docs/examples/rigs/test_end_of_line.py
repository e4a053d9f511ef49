"""Tests supplies through Blockgauge's routes. The script only steps the fixture: the limits are in the bench file."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any
from urllib.request import Request, urlopen

import pytest

SAMPLES_A_STEP = 10


def call(url: str, route: str, **body: Any) -> Any:
    """A POST of `body` if there is one, and otherwise a GET."""
    data = json.dumps(body).encode() if body else None
    with urlopen(Request(f"{url}/{route}", data, {"content-type": "application/json"}), timeout=15) as answer:
        return json.load(answer)


def wait_for(url: str, holds: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
    """The channel `step`, once `holds` is true of it."""
    deadline = time.monotonic() + 30
    while not holds(channel := call(url, "api/channels?name=step")[0]):
        assert time.monotonic() < deadline, "the fixture does not answer"
        time.sleep(0.02)
    return channel


def hold(url: str, step: int) -> None:
    """Sets the fixture to `step`, and lets it measure."""
    count = wait_for(url, lambda channel: channel["quality"] == "good")["count"]
    call(url, "api/commands", name="Step", value=step)
    # An alarm may switch the fixture off again before its step is seen here.
    count = wait_for(url, lambda channel: channel["value"] == step or channel["count"] > count + 100)["count"]
    wait_for(url, lambda channel: channel["count"] >= count + SAMPLES_A_STEP)


def run(url: str, serial_number: str, steps: Iterable[int] = (1, 2, 3)) -> dict[str, Any]:
    """Tests one unit, and gives its verdict."""
    hold(url, 0)
    call(url, "api/alarms/ack", channel=None)
    call(url, "api/recording", active=True, name=serial_number, timeout="2m")
    ruling = {"verdict": "incomplete", "reason": "the script did not finish its steps"}
    try:
        for step in steps:
            hold(url, step)
        ruling = {}
    finally:
        result = call(url, "api/recording", active=False, name=serial_number, **ruling)
        call(url, "api/commands", name="Off")
    return result


def test_a_good_unit_passes(url: str) -> None:
    result = run(url, "SN-0001")
    assert result["verdict"] == "pass", result["reason"]


@pytest.mark.parametrize(
    ("defect", "reason"),
    [
        ("leak", "above alarm_high 0.01"),
        ("sag", "below alarm_low 4.75 when Step is LOAD"),
        ("unlimited", "above alarm_high 1.5 when Step is SHORT"),
    ],
)
def test_a_bad_unit_fails(url: str, spoil: Callable[[str], None], defect: str, reason: str) -> None:
    spoil(defect)
    result = run(url, f"SN-{defect}")
    assert result["verdict"] == "fail"
    assert reason in result["reason"]


def test_a_skipped_step_is_no_pass(url: str) -> None:
    result = run(url, "SN-hurried", steps=(1, 2))
    assert result["verdict"] == "incomplete"
    assert "no value when Step is SHORT" in result["reason"]


def test_a_unit_is_found_again_by_its_serial_number(url: str) -> None:
    run(url, "SN-0002")
    [found] = call(url, "api/runs?search=SN-0002")
    assert found["verdict"] == "pass", found["reason"]
    with urlopen(f"{url}/{found['report']}") as report:
        assert "<h1>SN-0002</h1>" in report.read().decode()
    with urlopen(f"{url}/{found['csv']}") as table:
        assert table.readline() == b"time,volts (V),amps (A),step\n"
