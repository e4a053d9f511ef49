"""Gives each fuzz target valid inputs to start from."""

import json
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).parent


def save(target: str, inputs: Iterable[bytes]) -> None:
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for index, data in enumerate(inputs):
        (folder / f"seed-{index}").write_bytes(data)


def reader_input(case: dict) -> bytes:
    texts = [text.encode() for text in case.get("send", [])]
    raw = [bytes.fromhex(text) for text in case.get("send_hex", [])]
    # The first byte asks for the default options.
    return b"\x0f" + b"\n".join(texts + raw)


def viewer_input(view: str) -> bytes:
    messages = [
        {"type": "view", "view": view, "span": "10m"},
        {"type": "buttons", "held": ["fire", "left"]},
        {"type": "turn", "by": -1},
        {"type": "whole"},
    ]
    return "\n".join(map(json.dumps, messages)).encode()


cases = (HERE / "../tests/data/input-cases.jsonl").read_bytes().splitlines()
save("reader", (reader_input(json.loads(case)) for case in cases))
views = ["page/one", "channel/cell.1", "alarms", "sources", "game/lander", "testcard"]
save("viewer", map(viewer_input, views))
# A whole frame and a difference, both of version 1 and otherwise all zeros.
save("wire", (bytes([1, kind]) + bytes(10 + 4 * kind) for kind in range(2)))
