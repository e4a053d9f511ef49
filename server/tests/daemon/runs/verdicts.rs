//! What a run's verdict depends on beside its values: its caller, its sources and restarts.

use serde_json::{Value, json};

use crate::support::*;

/// No gap that a busy machine makes is too long for it.
const PATIENT: &str =
    "record = 'runs'\nmax_gap = '1h'\nchannel = [{ name = 'amps', alarm_high = 5 }]";

impl Daemon {
    /// Records a run of `lines`.
    fn run_of(&self, lines: &str) -> Value {
        self.switch(json!({"active": true, "name": "SN-1"}));
        self.send(lines);
        self.switch(json!({"active": false}))
    }
}

#[track_caller]
fn assert_verdict(run: &Value, verdict: &str, reason: &str) {
    let has_reason = run["reason"].as_str().is_some_and(|it| it.contains(reason));
    assert!(run["verdict"] == verdict && has_reason, "{run}");
}

#[test]
fn a_caller_can_make_a_verdict_worse_but_never_better() {
    let daemon = Daemon::with_config(PATIENT);
    for (amps, asked, verdict, reason) in [
        (1.0, "fail", "fail", "no firmware"),
        (2.0, "incomplete", "incomplete", "no firmware"),
        (9.0, "incomplete", "fail", "above alarm_high"),
    ] {
        daemon.switch(json!({"active": true, "name": "SN-1"}));
        daemon.feed("amps", amps);
        for wrong in [
            json!({"active": false, "verdict": "pass"}),
            json!({"active": false, "reason": "why"}),
            json!({"active": false, "timeout": "1s"}),
            json!({"active": true, "timeout": "soon"}),
            json!({"active": true, "verdict": "fail"}),
        ] {
            assert_eq!(daemon.post("/api/recording", wrong).status, 400);
        }
        let run =
            daemon.switch(json!({"active": false, "verdict": asked, "reason": "no firmware"}));
        assert_verdict(&run, verdict, reason);
    }
    let first = &daemon.launch.recorded(".jsonl")[0];
    daemon
        .launch
        .check(&[first.to_str().unwrap()])
        .is(1, &["FAIL: no firmware"]);
}

#[test]
fn a_timeout_ends_a_run_even_after_a_restart() {
    let daemon = Daemon::with_config(PATIENT);
    daemon.switch(json!({"active": true, "name": "SN-1", "timeout": "2s"}));
    let daemon = daemon.crash_and_restart();
    daemon.wait_for_runs(json!([["SN-1", "incomplete"]]));
    assert_verdict(&daemon.json("/api/runs")[0], "incomplete", "timeout");
}

#[test]
fn a_restart_within_max_gap_passes_and_is_stated() {
    let daemon = Daemon::with_config(PATIENT);
    daemon.switch(json!({"active": true, "name": "SN-1"}));
    daemon.feed("amps", 1.0);
    let daemon = daemon.stop().start();
    daemon.feed("amps", 2.0);
    assert_verdict(
        &daemon.switch(json!({"active": false})),
        "pass",
        "the daemon was restarted",
    );
}

#[test]
fn damaged_records_count_against_max_faults_and_messages_do_not() {
    let daemon = Daemon::with_config(PATIENT);
    let good = "amps: 1.0\n".repeat(99);
    let messages = "Connected to the access point\n[INFO] retry 3 of many\namps: now calibrating\n";
    assert_verdict(
        &daemon.run_of(&format!("{good}{messages}{messages}")),
        "pass",
        "",
    );
    for damaged in ["amps: 5.0\u{1}\n", "{\"amps\": 5.\n{}x\n", "amps: 5.@3\n"] {
        let run = daemon.run_of(&format!("{good}{}", damaged.repeat(3)));
        assert_verdict(&run, "incomplete", "Damaged records");
    }
    assert_verdict(
        &daemon.run_of(&format!("{good}amps: 5.0\u{1}\n")),
        "pass",
        "",
    );
}

#[test]
fn an_overload_in_any_spelling_fails_live_and_in_the_recording() {
    let daemon = Daemon::with_config(PATIENT);
    for overload in ["OL", "+OL", "ovf", "inf", "9.9E37", "+9.99999999E+37"] {
        let run = daemon.run_of(&format!("amps: 1\namps: {overload}\n"));
        assert_verdict(&run, "fail", "amps: overload, above alarm_high 5");
        assert_eq!(daemon.channel("amps")["level"], "alarm");
        assert_eq!(daemon.channel("amps")["quality"], "fault");
    }
    for fault in ["9.91E37", "nan", "-OL", "-inf"] {
        let run = daemon.run_of(&format!("amps: 1\namps: {fault}\n"));
        assert_verdict(&run, "incomplete", "1 of 2 samples were faults");
    }
}

#[test]
fn a_run_without_limits_is_saved_and_not_passed() {
    let daemon = Daemon::with_config("record = 'runs'");
    assert_verdict(&daemon.run_of("amps: 9"), "unjudged", "no limit");
    assert_eq!(daemon.json("/api/runs/tally")["unjudged"], 1);
    until("the gauges", || !daemon.screen("auto").contains("SAVED"));
}

#[cfg(unix)]
#[test]
fn a_lost_source_is_a_gap_even_for_a_channel_that_never_goes_stale() {
    let launch = Launch::new().config(
        "record = 'runs'
        serial = [{ name = 'meter', path = './meter' }]
        channel = [{ name = 'amps', alarm_high = 5, stale_after = 'never', max_gap = '1ms' }]",
    );
    let meter = Pty::plug(&launch.path("meter"));
    let daemon = launch.start();
    daemon.wait_until_open("meter");
    let begin = |amps: f64| {
        daemon.switch(json!({"active": true, "name": "SN-1"}));
        meter.write(format!("\namps: {amps}\n"));
        daemon.wait_for_value("amps", amps);
    };
    begin(1.0);
    assert_verdict(&daemon.switch(json!({"active": false})), "pass", "");
    begin(2.0);
    drop(meter);
    until("the loss to be recorded", || {
        launch.events("source").iter().any(|it| it["lost"] == true)
    });
    assert_verdict(
        &daemon.switch(json!({"active": false})),
        "incomplete",
        "its source was lost",
    );
}
