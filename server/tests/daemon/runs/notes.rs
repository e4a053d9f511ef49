//! Notes on a run or a moment.

use std::fs;

use serde_json::json;

use super::PLAIN;
use crate::support::{Daemon, Launch};

#[test]
fn notes_survive_a_restart_show_in_the_report_and_change_no_verdict() {
    let daemon = Daemon::with_config(PLAIN);
    let add = |note| daemon.post("/api/notes", note);
    add(json!({"text": "Before", "time": "-1h"}));
    daemon.switch(json!({"active": true, "name": "SN-1"}));
    daemon.feed("amps", 1.0);
    let during = add(json!({"text": "Door opened"})).json();
    let id = daemon.switch(json!({"active": false}))["id"].take();
    let saved = daemon.launch.recorded(".verdict.json").pop().unwrap();
    let verdict = fs::read(&saved).unwrap();
    add(json!({"text": "<b>Reworked</b>\nby hand", "run": id}));
    for (note, status) in [
        (json!({"text": " "}), 400),
        (json!({"text": "x".repeat(2001)}), 400),
        (json!({"text": "x", "time": "soon"}), 400),
        (json!({"text": "x", "run": "../state"}), 404),
    ] {
        assert_eq!(add(note).status, status);
    }

    let daemon = daemon.crash_and_restart();
    let route = format!("/api/runs/{}/report", id.as_str().unwrap());
    let report = daemon.get(&route).text();
    assert!(
        report.contains("&lt;b&gt;Reworked&lt;/b&gt;<br>by hand") && report.contains("Door opened")
    );
    assert!(!report.contains("Before"));
    let marks = daemon.json("/api/runs/marks?from=-30m");
    assert_eq!(marks["runs"][0]["name"], "SN-1");
    assert_eq!(marks["notes"].as_array().unwrap().len(), 2);
    for status in [200, 404] {
        assert_eq!(
            daemon
                .post("/api/notes/delete", json!({"id": during["id"]}))
                .status,
            status
        );
    }
    assert!(!daemon.get(&route).text().contains("Door opened"));
    assert_eq!(fs::read(&saved).unwrap(), verdict);

    // A file that cannot be read is never written over.
    fs::write(daemon.launch.path("runs/notes.json"), "[{").unwrap();
    assert!(
        daemon
            .post("/api/notes", json!({"text": "x"}))
            .text()
            .contains("notes.json")
    );
    assert_eq!(daemon.launch.read("runs/notes.json"), "[{");
    assert_eq!(daemon.get(&route).status, 200);
}

#[test]
fn a_viewer_without_the_token_sees_no_run_and_no_note() {
    let launch = Launch::new().config(&format!("public_view = true\n{PLAIN}"));
    let daemon = launch.args(["--token", "owner"]).start();
    for route in [
        "notes",
        "runs.csv",
        "runs/summary",
        "runs/values",
        "runs/marks",
        "runs/1",
        "runs/1/plot",
    ] {
        assert_eq!(daemon.get(&format!("/api/{route}")).status, 401, "{route}");
    }
    assert_eq!(daemon.post("/api/notes", json!({"text": "x"})).status, 401);
}
