//! The files and wire messages of release 9354cdc.

use std::fs;

use blockgauge_gauges::wire::Receiver;
use serde_json::json;

use super::stored_by;

const BENCH: &str = include_str!("../../data/released/9354cdc/bench.toml");

#[test]
fn its_bench_file_and_state_file_give_the_same_bench() {
    let launch = stored_by("9354cdc").config(BENCH);
    let daemon = launch.args(["--state", "state.json"]).start();
    let alarms = daemon.json("/api/alarms");
    let listed = alarms.as_array().unwrap().iter();
    let listed = listed.map(|it| json!([it["channel"], it["acknowledged"], it["since"]]));
    assert_eq!(
        listed.collect::<Vec<_>>(),
        [
            json!(["cell.0", true, "2026-12-26T11:25:52.364403Z"]),
            json!(["oil", false, "2026-12-26T11:25:52.364403Z"])
        ]
    );
    // The file's shelf has run out since, which is a newer event.
    let events = daemon.json("/api/alarms/events");
    let kinds = [&events[0]["kind"], &events[1]["kind"]];
    assert_eq!(kinds, ["unshelve", "acknowledge"]);

    daemon.send("rpm:900 oil:12 load:130 mode:1 cell.0:4 cell.1:3.5");
    for (name, value) in [("oil", 5.0), ("load", 30.0), ("spread", 0.5)] {
        daemon.wait_for_value(name, value);
    }
    daemon.wait_for_text("page/pump", "RUN");
    let bench = daemon.json("/api/bench");
    let bench = json!([bench["title"], bench["theme"], bench["commands"]]);
    assert_eq!(bench, json!(["Pump rig", "amber", ["Zero"]]));
    let scale = &daemon.json("/api/stats")["sources"][1];
    assert_eq!(
        json!([scale["name"], scale["kind"], scale["address"]]),
        json!(["scale", "serial", "no-such-port 2400 7E1"])
    );
}

#[test]
fn its_recording_exports_with_its_calibration_tare_and_expression() {
    stored_by("9354cdc").run(&["export", "runs"]).is(
        0,
        &[
            "time,rpm,oil,load,mode,cell.0,cell.1,spread",
            "2026-12-26T11:25:51.942030Z,900,5,100,1,4,3.5,0.5",
            ",25,1,4.5,3.5,1",
            "2026-12-26T11:25:52.566868Z,1200,5,50,0,4.25,3.5,0.75",
        ],
    );
}

#[test]
fn a_replay_obeys_only_what_judges_and_draws() {
    let launch = stored_by("9354cdc");
    let copy = launch.recorded(".toml").remove(0);
    let unasked = "font = 'missing.png'\npublic_view = true\n";
    let unknown = "[[transport_of_a_later_release]]\nconnect = '127.0.0.1:9'\n";
    fs::write(copy, format!("{unasked}{BENCH}{unknown}")).unwrap();
    let replay = launch.replay(&["runs", "--paused"]);
    replay.seek_to_end();
    assert_eq!(replay.channel("spread")["value"], 0.75);
    assert_eq!(replay.json("/api/stats")["sources"], json!([]));
    let bench = replay.json("/api/bench");
    let bench = json!([bench["title"], bench["commands"], bench["recording"]]);
    assert_eq!(bench, json!(["Pump rig", [], null]));
}

#[test]
fn its_wire_messages_give_the_same_frame() {
    let mut receiver = Receiver::new();
    for line in include_str!("../../data/released/9354cdc/wire.hex").lines() {
        let message = data_encoding::HEXLOWER.decode(line.as_bytes()).unwrap();
        receiver.apply(&message).unwrap();
    }
    let frame = receiver.frame();
    let text = blockgauge::testing::views::text(frame, blockgauge_gauges::Grid::FULL);
    assert!(text.contains("PUMP RIG") && text.contains("1200"), "{text}");
    let cells = [
        &frame.codes[..],
        &frame.colors,
        frame.charset.as_flattened(),
    ]
    .concat();
    assert_eq!(crc32fast::hash(&cells), 3_558_562_701);
}
