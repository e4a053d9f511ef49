//! Values that a program posts, and its waits. The Python client's tests cover more of both.

use serde_json::{Map, Value, json};

use crate::support::{Daemon, Launch, until};

const BENCH: &str = "record = 'runs'\nchannel = [{ name = 'leak', alarm_high = 0.5 }]";

impl Daemon {
    #[track_caller]
    fn post_values(&self, values: Value) -> Value {
        let reply = self.post("/api/samples", json!({ "values": values }));
        assert_eq!(reply.status, 200, "{}", reply.text());
        reply.json()
    }

    #[track_caller]
    fn assert_refusal(&self, path: &str, body: Value, status: u16, cause: &str) {
        let reply = self.post(path, body);
        assert_eq!(reply.status, status, "{}", reply.text());
        assert!(reply.text().contains(cause), "{}", reply.text());
    }
}

#[test]
fn a_posted_value_is_judged_before_the_response() {
    let daemon = Daemon::with_config(BENCH);
    let judged = &daemon.post_values(json!({ "leak": {"value": 0.9, "unit": "mA"} }))[0];
    assert_eq!(
        json!([judged["value"], judged["unit"], judged["level"]]),
        json!([0.9, "mA", "alarm"])
    );
}

#[test]
fn a_posted_value_lasts_for_its_run_also_in_a_check_and_a_replay() {
    let launch = Launch::new().config(BENCH);
    let daemon = launch.start();
    daemon.switch(json!({"active": true, "name": "SN-1"}));
    // The same pace by UDP shows when the value would have gone stale.
    for _ in 0..10 {
        daemon.post_values(json!({ "leak": 0.02 }));
        daemon.feed("sent", 1.0);
    }
    until("the sent value to go stale", || {
        daemon.channel("sent")["quality"] == "stale"
    });
    daemon.post_values(json!({ "last": 1 }));
    assert_eq!(daemon.channel("leak")["quality"], "good");
    assert_eq!(daemon.switch(json!({"active": false}))["verdict"], "pass");
    until("the posted value to go stale", || {
        daemon.channel("leak")["quality"] == "stale"
    });

    let events = launch.recorded(".jsonl").remove(0);
    let events = events.to_str().unwrap();
    launch.check(&[events]).is(0, &["PASS"]);
    let replay = launch.replay(&[events]);
    let end = replay.seek_to_end()["duration_ms"].as_u64().unwrap();
    replay.seek(end - 1);
    assert_eq!(replay.channel("leak")["quality"], "good");
    replay.assert_refusal("/api/samples", json!({"values": {"a": 1}}), 409, "replay");
    let wait = json!({"until": "1", "timeout": "0s"});
    replay.assert_refusal("/api/wait", wait, 409, "replay");
}

#[test]
fn a_value_for_a_run_that_has_ended_is_refused() {
    let daemon = Daemon::with_config(BENCH);
    let first = daemon.switch(json!({"active": true}));
    let late = json!({"values": {"leak": 9}, "run": first["id"]});
    daemon.switch(json!({"active": false}));
    daemon.switch(json!({"active": true}));
    daemon.assert_refusal("/api/samples", late, 409, "is not being recorded");
    assert_eq!(daemon.channel("leak")["count"], 0);
}

#[test]
fn requests_beyond_the_limits_are_refused() {
    let daemon = Daemon::with_config(&format!("max_channels = 10\n{BENCH}"));
    let many = |count| -> Map<_, _> { (0..count).map(|n| (format!("c{n}"), json!(1))).collect() };
    for (values, status, cause) in [
        (json!({}), 400, "empty"),
        (json!({ "a": [1] }), 400, "write a number"),
        (json!({ "x".repeat(129): 1 }), 400, "1 to 128 bytes"),
        (many(9000).into(), 413, ""),
        (many(11).into(), 409, "channels"),
    ] {
        daemon.assert_refusal("/api/samples", json!({ "values": values }), status, cause);
    }
    for (until, timeout, cause) in [("1", "8d", "7 days"), (&"1+".repeat(3000), "0s", "4096")] {
        let wait = json!({"until": until, "timeout": timeout});
        daemon.assert_refusal("/api/wait", wait, 400, cause);
    }
}

#[test]
fn a_wait_says_whether_it_was_met_and_with_which_values() {
    let daemon = Daemon::with_config(BENCH);
    daemon.switch(json!({"active": true}));
    daemon.post_values(json!({ "leak": 0.25 }));
    for (until, met) in [("leak > 0.2", true), ("leak > 0.3", false)] {
        let wait = json!({"until": until, "timeout": "10ms"});
        let waited = daemon.post("/api/wait", wait).json();
        assert_eq!(waited["met"], met);
        assert_eq!(waited["values"], json!({"leak": 0.25}));
    }
}

#[test]
fn optional_excuses_a_value_that_is_not_posted_but_no_posted_fault() {
    let launch = Launch::new().config(&BENCH.replace("0.5", "0.5, optional = true"));
    let daemon = launch.start();
    daemon.switch(json!({"active": true}));
    let misspelled = json!({"values": {"Leak": 5}});
    daemon.assert_refusal("/api/samples", misspelled, 400, "spells it");
    daemon.post_values(json!({ "leak": null }));
    let stopped = daemon.switch(json!({"active": false}));
    assert_eq!(stopped["verdict"], "incomplete", "{stopped}");
    let events = launch.recorded(".jsonl").remove(0);
    (launch.check(&[events.to_str().unwrap()])).is(1, &["INCOMPLETE"]);
}

#[test]
fn a_stop_waits_for_the_first_sample_of_a_slow_channel() {
    let daemon = Daemon::with_config(&BENCH.replace("0.5", "0.5, stale_after = '1h'"));
    daemon.feed("leak", 0.1);
    daemon.feed("leak", 0.2);
    daemon.switch(json!({"active": true}));
    let stopped = std::thread::scope(|scope| {
        let stop = scope.spawn(|| daemon.switch(json!({"active": false})));
        std::thread::sleep(std::time::Duration::from_millis(300));
        daemon.feed("leak", 0.3);
        stop.join().unwrap()
    });
    assert_eq!(stopped["verdict"], "pass", "{stopped}");
}

#[test]
fn a_limit_for_a_test_s_step_leaves_a_run_without_a_test_complete() {
    let daemon = Daemon::with_config(&format!(
        "{}\ntest = [{{ name = 't', step = [{{ name = 'idle', hold = '1s' }}] }}]",
        BENCH.replace(
            "0.5",
            "0.5, limits = [{ step = 'idle', alarm_high = 0.01 }]"
        )
    ));
    daemon.switch(json!({"active": true}));
    daemon.post_values(json!({ "leak": 0.1 }));
    assert_eq!(daemon.switch(json!({"active": false}))["verdict"], "pass");
}
