//! What is stored about a run stays its own, and damage to it is never hidden.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

pub const BENCH: &str = "record = { dir = 'runs', max_file_size = '1kB' }
[[channel]]
name = 'amps'
stale_after = '1h'
alarm_high = 50
";

#[track_caller]
pub fn start_run(daemon: &Daemon, name: &str) {
    let reply = daemon.post("/api/recording", json!({"active": true, "name": name}));
    assert_eq!(reply.status, 200, "{}", reply.text());
}

pub fn stop_run(daemon: &Daemon) -> Value {
    daemon
        .post("/api/recording", json!({"active": false}))
        .json()
}

fn test_unit(daemon: &Daemon, name: &str, amps: f64) -> Value {
    start_run(daemon, name);
    daemon.feed("amps", amps);
    stop_run(daemon)
}

fn is_recording(daemon: &Daemon) -> bool {
    daemon.json("/api/bench")["recording"]["active"] == true
}

#[track_caller]
fn wait_for_verdicts(daemon: &Daemon, expected: Value) {
    until(&format!("the runs {expected}"), || {
        daemon.fields("/api/runs", &["name", "verdict"]) == expected
    });
}

#[test]
fn a_station_resumes_its_own_run_in_a_shared_folder() {
    let launch = Launch::new().config(BENCH);
    let [first, second] =
        ["a.json", "b.json"].map(|state| launch.clone().args(["--state", state]).start());
    start_run(&first, "SN-A");
    first.feed("amps", 1.0);
    test_unit(&second, "SN-B", 1.0);
    assert_eq!(
        second.fields("/api/runs", &["name", "active", "verdict"]),
        json!([["SN-B", false, "pass"], ["SN-A", true, null]])
    );
    let first = first.crash_and_restart();
    first.feed("amps", 70.0);
    assert_eq!(stop_run(&first)["name"], "SN-A");
    wait_for_verdicts(&second, json!([["SN-B", "pass"], ["SN-A", "fail"]]));
    assert!(launch.recorded(".lock").is_empty());
}

#[test]
fn a_second_daemon_leaves_a_live_run_alone() {
    let first = Daemon::with_config(BENCH);
    start_run(&first, "SN-1");
    first.feed("amps", 1.0);
    let second = first.launch.start();
    assert!(!is_recording(&second));
    second.stop();
    assert_eq!(stop_run(&first)["verdict"], "pass");
    wait_for_verdicts(&first, json!([["SN-1", "pass"]]));
}

#[test]
fn an_outdated_state_file_reopens_no_run() {
    let daemon = Launch::new()
        .config(BENCH)
        .args(["--state", "state.json"])
        .start();
    start_run(&daemon, "SN-1");
    let during = wait_for("the save", || {
        let saved = fs::read_to_string(daemon.launch.path("state.json"));
        saved.ok().filter(|state| state.contains("runs/"))
    });
    daemon.feed("amps", 1.0);
    stop_run(&daemon);
    let daemon = daemon.stop().file("state.json", &during).start();
    assert!(!is_recording(&daemon));
    wait_for_verdicts(&daemon, json!([["SN-1", "pass"]]));
}

#[test]
fn a_run_is_listed_as_active_from_its_start_to_its_first_rows() {
    let daemon = Daemon::with_config(BENCH);
    start_run(&daemon, "SN-1");
    daemon.send("amps:1");
    loop {
        let is_written = daemon.json("/api/bench")["recording"]["written"] == 1;
        assert_eq!(daemon.fields("/api/runs", &["active"]), json!([[true]]));
        if is_written {
            break;
        }
    }
}

#[test]
fn a_damaged_run_keeps_its_name_and_verdict_and_gives_no_short_table() {
    for ending in [".jsonl", ".parquet", ".toml"] {
        let daemon = Daemon::with_config(BENCH);
        let table = format!(
            "/{}",
            test_unit(&daemon, "SN-1", 70.0)["csv"].as_str().unwrap()
        );
        assert!(daemon.get(&table).text().ends_with(",70\n"));
        daemon.launch.wait_until_converted();
        let launch = daemon.stop();
        let file = &launch.recorded(ending)[0];
        let bytes = fs::read(file).unwrap();
        fs::write(file, &bytes[..bytes.len().min(100) / 2]).unwrap();

        let daemon = launch.start();
        wait_for_verdicts(&daemon, json!([["SN-1", "fail"]]));
        assert_eq!(daemon.json("/api/runs/tally")["failed"], 1);
        let reply = daemon.get(&table);
        assert_eq!(reply.status, 409, "{ending}");
        assert!(reply.text().contains("damaged"), "{}", reply.text());
    }
}

#[test]
fn a_copy_of_the_bench_file_is_as_private_as_the_original() {
    for (mode, is_private) in [(0o600, true), (0o640, true), (0o644, false)] {
        let launch = Launch::new().config(BENCH).file("plain", "");
        fs::set_permissions(launch.path("bench.toml"), fs::Permissions::from_mode(mode)).unwrap();
        test_unit(&launch.start(), "SN-1", 1.0);
        let mode_of = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        let expected = if is_private {
            0o600
        } else {
            mode_of(launch.path("plain"))
        };
        assert_eq!(mode_of(launch.recorded(".toml").remove(0)), expected);
    }
}
