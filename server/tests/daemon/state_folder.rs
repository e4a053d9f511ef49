//! The default state file: which bench it belongs to, and what a start says about it.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_renamed_folder_keeps_its_runs_tares_and_alarms() {
    let home = Launch::new();
    fs::create_dir(home.path("rig")).unwrap();
    let bench = "channel = [{ name = 'load', tare = true, alarm_high = 100 }]";
    let home = home.file("rig/bench.toml", bench);
    let daemon = home.clone().args(["--config", "rig/bench.toml"]).start();
    daemon.feed("load", 35.0);
    daemon.post("/api/channels/tare", json!({"channel": "load"}));
    daemon.post("/api/recording", json!({"active": true, "name": "SN-1"}));
    daemon.send("load:150");
    daemon.post("/api/recording", json!({"active": false}));
    daemon.stop();

    fs::rename(home.path("rig"), home.path("other")).unwrap();
    let daemon = home.args(["--config", "other/bench.toml"]).start();
    let runs = daemon.fields("/api/runs", &["name", "verdict"]);
    assert_eq!(runs, json!([["SN-1", "fail"]]));
    assert_eq!(
        daemon.fields("/api/alarms", &["channel"]),
        json!([["load"]])
    );
    daemon.send("load:40");
    daemon.wait_for_value("load", 5.0);
    until("the message", || daemon.log().contains("was moved from"));
}

#[test]
fn a_start_on_another_port_says_that_its_set_up_is_new() {
    let home = Launch::new();
    fs::create_dir(home.path("blockgauge")).unwrap();
    let daemon = home.file("blockgauge/port-4025.setup.toml", "").start();
    until("the message", || daemon.log().contains("new set-up"));
    assert!(daemon.log().contains("--http 4025 ("));
    let launch = daemon.stop().start().stop();
    assert!(!launch.read("stderr.log").contains("new set-up"));
}
