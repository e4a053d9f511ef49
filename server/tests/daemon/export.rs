//! Calibrated tables, and the stored recording that every later version must open whole.

mod choices;

use std::fs;

use serde_json::json;

use crate::support::*;

/// A copy of the stored recording, in `runs`.
fn version_1() -> Launch {
    let launch = Launch::new();
    fs::create_dir(launch.path("runs")).unwrap();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/recording-1");
    for file in fs::read_dir(stored).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), launch.path("runs").join(file.file_name())).unwrap();
    }
    launch
}

/// The table without its times.
fn cells(table: &str) -> Vec<&str> {
    table
        .lines()
        .map(|line| line.split_once(',').unwrap().1)
        .collect()
}

const TABLE: [&str; 8] = [
    "oil,load,work,'=flow",
    "5,100,500,",
    "7.5,100,750,",
    ",,,2.5",
    "10,20,200,",
    "NaN,10,NaN,",
    "2.5,-10,-25,",
    "10,0,0,",
];

#[test]
fn a_recording_of_version_1_exports_calibrated_tared_and_computed() {
    let outcome = version_1().run(&["export", "runs"]);
    assert_eq!(
        (cells(&outcome.stdout), &*outcome.stderr),
        (TABLE.to_vec(), "")
    );
}

#[test]
fn a_recording_of_version_1_replays_with_its_alarms() {
    let replay = version_1().replay(&["runs"]);
    replay.seek_to_end();
    assert_eq!(
        replay.fields("/api/alarms/events", &["channel", "kind", "level"]),
        json!([
            ["oil", "trip", "alarm"],
            ["oil", "clear", "alarm"],
            ["oil", "acknowledge", "alarm"],
            ["oil", "trip", "alarm"],
            ["oil", "trip", "warning"],
        ])
    );
}

#[test]
fn a_last_line_that_is_cut_anywhere_gives_no_wrong_value() {
    let launch = version_1();
    let (samples, events) = (&launch.recorded(".csv")[0], &launch.recorded(".jsonl")[0]);
    let (rows, notes) = (fs::read(samples).unwrap(), fs::read(events).unwrap());
    fs::write(events, &notes[..notes.len() - 9]).unwrap();
    let last_line = rows
        .trim_ascii_end()
        .iter()
        .rposition(|&byte| byte == b'\n')
        .unwrap()
        + 1;
    for length in last_line..rows.len() {
        fs::write(samples, &rows[..length]).unwrap();
        let outcome = launch.run(&["export", "runs"]);
        outcome.is(0, &["has no stop"]);
        let table = cells(&outcome.stdout);
        assert_eq!(table[..7], TABLE[..7]);
        assert!(
            matches!(table[7..], ["10,0,0,"] | ["10,,-100,"]),
            "{length}: {table:?}"
        );
    }
}

#[test]
fn a_later_version_is_refused_and_a_later_kind_of_event_is_not() {
    let launch = version_1();
    let events = &launch.recorded(".jsonl")[0];
    let notes = fs::read_to_string(events).unwrap();
    fs::write(events, notes.replace("\"trip\"", "\"photo\"")).unwrap();
    assert_eq!(cells(&launch.run(&["export", "runs"]).stdout), TABLE);
    fs::write(events, notes.replace("\"version\":1", "\"version\":3")).unwrap();
    launch.run(&["export", "runs"]).is(2, &["version 3"]);
}

#[test]
fn another_bench_file_calibrates_anew_and_no_output_is_overwritten() {
    let launch = version_1().file("raw.toml", "");
    let args = [
        "export",
        "runs",
        "--config",
        "raw.toml",
        "--units",
        "-o",
        "table.csv",
    ];
    launch.run(&args).is(0, &[]);
    let table = launch.read("table.csv");
    assert_eq!(cells(&table)[..2], ["oil (mA),load,'=flow", "12,100,"]);
    launch.run(&args).is(2, &["table.csv"]);
    assert_eq!(
        launch.run(&["export", "table.csv", "--units"]).stdout,
        table
    );
}

#[test]
fn a_calibrated_value_has_no_stray_digits_and_a_raw_one_has_all_of_its_own() {
    let launch = Launch::new()
        .config("channel = [{ name = 'level', calibrate = { from = [4, 20], to = [0, 100] } }]")
        .file("log.csv", "time,level,raw\n0,8.96,0.12345678901234566\n");
    let export = launch.run(&["export", "log.csv", "--config", "bench.toml"]);
    export.is(0, &["0,31,0.12345678901234566"]);
}
