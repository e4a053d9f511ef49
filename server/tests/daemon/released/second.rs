//! The files of release 956e5fa, as `kill -9` left them: a history, two runs and a state file.

use serde_json::json;

use super::stored_by;
use crate::support::Daemon;

const WHOLE_DAY: &str = "from=2027-01-02T00:00:00Z&to=2027-01-03T00:00:00Z";
const FAILED_RUN: &str = "0002-20270102T143253Z";

fn start() -> Daemon {
    let files = ["--config", "bench.toml", "--state", "state.json"];
    stored_by("956e5fa").args(files).start()
}

fn noise(index: u64) -> u64 {
    (index * index * 2_654_435_761 + index * 40_503) % 1_000_003
}

/// Asserts that the history has `count` samples of `channel` with the values that were `sent`,
/// and that the CRC-32 of their times is the one that the release itself gave.
#[track_caller]
fn assert_samples(daemon: &Daemon, channel: &str, count: u64, times: u32, sent: fn(u64) -> f64) {
    let csv = daemon.get(&format!("/api/history.csv?channel={channel}&{WHOLE_DAY}"));
    let mut reader = csv::Reader::from_reader(&csv.body[..]);
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len() as u64, count);
    for (index, row) in (0..).zip(&rows) {
        assert_eq!(row[2], sent(index).to_string(), "sample {index}");
    }
    let all_times: String = rows.iter().map(|row| &row[0]).collect();
    assert_eq!(crc32fast::hash(all_times.as_bytes()), times);
}

/// Each of the short channels has one chunk, and its last samples in the journal.
#[test]
fn its_history_reads_back_in_each_chunk_encoding() {
    let daemon = start();
    let (even, jittered) = (4_260_712_719, 3_272_678_030);
    let bit_packed = |index| (noise(index) % 256) as f64 / 100.0;
    assert_samples(&daemon, "h.noisy", 8300, even, bit_packed);
    let floats = |index| (index % 7) as f64 / 3.0;
    assert_samples(&daemon, "h.floats", 8300, even, floats);
    let integers = |index| f64::from(noise(index).is_multiple_of(50));
    assert_samples(&daemon, "h.quiet", 8300, jittered, integers);
    let with_faults = |index| match index % 1000 {
        500 => f64::NAN,
        _ => (index / 100) as f64,
    };
    assert_samples(&daemon, "h.faulty", 8300, jittered, with_faults);
}

#[test]
fn its_history_reads_back_through_a_group_of_summaries() {
    let daemon = start();
    let steps = |index| (index / 10_000) as f64;
    assert_samples(&daemon, "h.long", 280_000, 970_203_443, steps);
    let plot = daemon.json(&format!(
        "/api/history?channel=h.long&columns=1&{WHOLE_DAY}"
    ));
    let plot = &plot["channels"][0];
    assert_eq!(
        (&plot["min"][0], &plot["max"][0]),
        (&json!(0.0), &json!(27.0))
    );
    assert_eq!(
        (&plot["count"], &plot["mean"]),
        (&json!(280_000), &json!(13.5))
    );
}

#[test]
fn its_history_keeps_its_units_and_alarms() {
    let daemon = start();
    let plot = daemon.json(&format!("/api/history?channel=volts&{WHOLE_DAY}"));
    let volts = &plot["channels"][0];
    assert_eq!(json!([volts["unit"], volts["count"]]), json!(["V", 6]));
    let notes = daemon.json(&format!("/api/history/events?{WHOLE_DAY}"));
    let trip = &notes["events"][0];
    assert_eq!(
        json!([trip["kind"], trip["channel"], trip["value"]]),
        json!(["trip", "volts", 5.5])
    );
    assert_eq!(notes["alarms"][0]["from_ms"], 1_798_900_373_622.929);
}

#[test]
fn its_state_file_keeps_its_alarm_and_tare() {
    let daemon = start();
    assert_eq!(
        daemon.fields(
            "/api/alarms",
            &["channel", "first_out", "extreme", "extreme_at", "unit"]
        ),
        json!([["volts", true, 5.5, "2027-01-02T14:32:53.622929Z", "V"]])
    );
    daemon.send("load:350");
    daemon.wait_for_value("load", 2.5);
}

#[test]
fn its_runs_keep_their_verdicts_reports_and_samples() {
    let daemon = start();
    assert_eq!(
        daemon.fields("/api/runs", &["name", "verdict", "reason", "samples"]),
        json!([
            ["SN-2", "fail", "volts: 5.5 V, above alarm_high 5.25", 9],
            ["SN-1", "pass", "no limit was broken", 9]
        ])
    );
    let stored = format!("state.recordings/{FAILED_RUN}");
    let report = daemon.get(&format!("/api/runs/{FAILED_RUN}/report"));
    assert_eq!(
        report.text(),
        daemon.launch.read(&format!("{stored}.report.html"))
    );

    let events = format!("{stored}.events.jsonl");
    daemon
        .launch
        .run(&["export", &events])
        .is(0, &["time,volts,", "2027-01-02T14:32:53.622929Z,5.5,"]);
    daemon.launch.check(&[&events]).is(1, &["FAIL", "5.5"]);
}
