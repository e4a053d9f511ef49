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
        {"type": "pause"},
        {"type": "keys", "keys": "gamepad"},
        {"type": "resume"},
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
can = b"(1.5) can0 100#8813000000000000\n  can0  18FF0101  [7]  01 54 0B 74 0E 74 0E\nt1008FFFFFF9C41C80100\r"
records = [
    b"\xaa\x55" + bytes(14),
    b"\1\5\5\2\2" + bytes(11),
    b"\1\2\7\0",
    b"\xdb\xdc\1\xc1\xc0",
    can,
    b"\1\3\2\0\1\x79\x84",
]
can_logs = [
    (
        b"date Tue Feb 17 10:15:00.000 am 2026\nbase dec  timestamps relative\n0.5 1 256 Rx d 2 1 2\n"
        b"0.1 CANFD 1 Rx 100 Pack 1 0 2 2 0a 01\n0.1 1 ErrorFrame\n"
    ),
    b";$FILEVERSION=2.1\n;$STARTTIME=46070.5\n;$COLUMNS=N,O,T,B,I,d,R,L,D\n1 1.5 DT 1 0100 Rx - 2 01 02\n",
    b"1) 15 0100 2 01 02\n",
    b"(000.000000) can0 100 [2] 01 02\n(000.200000) can0 100#0102\n(000.100000) can1 7FF#R\n",
]
dbc = (HERE / "../../docs/examples/pack.dbc").read_bytes()
dbc += b'VAL_ 256 Temp 255 "SNA";\nBA_ "ProtocolType" "J1939";\nSG_MUL_VAL_ 2566848769 Cell1 Group 0-3;\n'
devices = [bytes([source, 7]) + record for source, record in enumerate(records)]
heartbeats = bytes.fromhex("fd090000000101000000000000000203510403e71e") * 3
devices += [b"\6\7" + heartbeats, b"\7\7\xff\x86\1\0\x79\xff\xab\xb5\2\2\2", b"\xff\0" + dbc]
save("devices", devices + [b"\xfe\0" + log for log in can_logs])
logs = [
    "Run 7\ntime,a (V),b\n0,1.5,-2\n90,3,OL\nMean,2,1\n",
    "Rec#;Date;Time;ms;a\n1;13.03.2026;10:00:00;250;1,5\n2;13.03.2026;10:00:01;0;2\n",
    '"Step Time,Point Time,a"\n"0,2026-03-01-10-00-00,1"\n',
    "entity_id,state,last_changed\na,3,2026-03-01T10:01:30Z\n",
    "Delta_X\t90\nX_Value\ta\tComment\n\t1,5\n",
    "X,a,Start,Increment\nSequence,V,0,1e-3\n0,1.5\n",
    "10:00:00.250 -> a:1.5,b:-2\n",
    "$GPZDA,000001,03,03,2026,,*4F\n$SDDPT,4.2,0.0*51\n",
]
save("logs", (text.encode() for text in logs))
