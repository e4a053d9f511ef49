//! What a start needs, and what it remembers.

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use super::*;
use crate::support::until;

#[test]
fn a_start_is_refused_with_its_cause_and_sends_nothing() {
    let device = Device::new();
    let daemon = device.launch(&endless("fields = ['lot']")).start();
    let refused = |body, status, words| {
        let reply = daemon.post("/api/tests/start", body);
        assert_says(&reply.json()["error"], words);
        assert_eq!(reply.status, status);
    };
    refused(json!({ "test": "U" }), 404, "has no test");
    refused(
        json!({ "test": "T", "fields": { "lto": "7" } }),
        400,
        "it has lot",
    );
    refused(
        json!({ "test": "T", "fields": { "lot": "7".repeat(257) } }),
        400,
        "256 bytes",
    );

    daemon.feed("temp", 200.0);
    refused(json!({ "test": "T" }), 409, "temp has an active alarm");
    daemon.feed("temp", 60.0);

    daemon.post("/api/recording", json!({ "active": true, "name": "SN-1" }));
    refused(
        json!({ "test": "T", "name": "SN-1" }),
        409,
        "is being recorded",
    );
    daemon.post("/api/recording", json!({ "active": false }));
    device.expect_only(&[]);

    start(&daemon);
    refused(json!({ "test": "T" }), 409, "a test is running");
}

#[test]
fn a_refused_start_replaces_the_last_verdict_with_its_reason() {
    let device = Device::new();
    let (daemon, id) = soaking(&device, "");
    // This one must not hide the verdict of the running test.
    assert_eq!(try_start(&daemon).status, 409);
    daemon.post("/api/tests/abort", json!({}));
    judged(&daemon, &id);
    daemon.wait_for_text("auto", "INCOMPLETE");
    assert!(daemon.json("/api/tests")["refusal"].is_null());

    daemon.post("/api/tests/start", json!({ "test": "U" }));
    until("the verdict to go", || {
        !daemon.screen("auto").contains("INCOMPLETE")
    });
    let tests = daemon.json("/api/tests");
    assert_says(&tests["refusal"], "has no test");
    assert!(tests["last"].is_null());
    start(&daemon);
    assert!(daemon.json("/api/tests")["refusal"].is_null());
}

#[test]
fn a_disconnected_source_blocks_a_start_only_if_an_on_alarm_needs_it() {
    let cut_out = "alarm_high = 3, on_alarm = 'Stop'";
    for (channel, is_refused) in [
        (format!("name = 'amps', {cut_out}"), true),
        (
            format!("name = 'watts', expr = 'amps * 2', {cut_out}"),
            true,
        ),
        (format!("name = 'amps', {cut_out}, optional = true"), false),
        ("name = 'amps', alarm_high = 3".to_owned(), false),
    ] {
        let (device, meter) = (Device::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let address = meter.local_addr().unwrap();
        let rest = format!(
            "[[tcp]]\nname = 'dmm'\nconnect = '{address}'\n{}",
            endless("")
        );
        let channels = format!("channel = [{{ {channel}, stale_after = '20ms' }},");
        let daemon =
            Daemon::with_config(&device.bench_file(&rest).replace("channel = [", &channels));
        let (mut link, _) = meter.accept().unwrap();
        until("a sample", || {
            link.write_all(b"amps:1\n").unwrap();
            daemon.channel_names().contains(&"amps".to_owned())
                && daemon.channel("amps")["count"].as_u64() > Some(0)
        });
        // Silence alone blocks nothing.
        start(&daemon);
        daemon.post("/api/tests/abort", json!({}));

        drop((meter, link));
        daemon.source_when("dmm", "lost", |it| it["state"] == "lost");
        let reply = try_start(&daemon);
        assert_eq!(
            reply.status,
            if is_refused { 409 } else { 200 },
            "{channel}"
        );
        assert_eq!(reply.text().contains("dmm is disconnected"), is_refused);
    }
}

#[test]
fn an_envelope_is_refused_once_its_channel_has_another_unit() {
    let device = Device::new();
    let test = "[[test]]\nname = 'T'\nstep = [{ name = 's', send = 'On', hold = '1ms' }]\n";
    let measured = test.replace(
        "'1ms'",
        "'1ms', measure = [{ name = 'a', of = 'amps', take = 'max' }]",
    );
    let amps = "channel = [{ name = 'amps', unit = 'A', max_gap = '1m' },";
    let daemon = Daemon::with_config(&device.bench_file(&measured).replace("channel = [", amps));
    let id = start(&daemon);
    wait_for_phase(&daemon, "hold");
    daemon.feed("amps", 1.0);
    judged(&daemon, &id);
    let make = |margin: f64, slack: &str| {
        let recipe = json!({ "test": "T", "runs": [id], "channels": ["amps"], "margin": margin, "slack": slack });
        daemon.post("/api/envelopes", recipe).text()
    };
    assert_says(make(1e308, "1s"), "`margin` must be 0 to 1e15");
    assert_says(make(1.0, "2 days"), "a day at most");
    assert_says(make(1.0, "1s"), "t-envelope-1");
    let edit = json!({ "channel": "amps", "set": { "unit": "mA" } });
    assert_eq!(daemon.post("/api/channels/edit", edit).status, 200);
    for refusal in [try_start(&daemon).text(), make(1.0, "1s")] {
        assert_says(refusal, "amps is in mA, and its band is in A");
    }
    device.expect_only(&["on"]);
}

#[test]
fn the_alarm_of_a_unit_that_has_gone_silent_only_needs_acknowledging() {
    let device = Device::new();
    let text = device
        .bench_file(&endless(""))
        .replace("warn_high = 50", "stale_after = '20ms'");
    let daemon = Daemon::with_config(&text);
    daemon.feed("temp", 200.0);
    until("silence", || daemon.channel("temp")["quality"] == "stale");
    assert_eq!(try_start(&daemon).status, 409);
    daemon.post("/api/alarms/ack", json!({}));
    let id = start(&daemon);
    device.expect(&["on", "load 1"]);
    wait_for_phase(&daemon, "hold");
    // The next unit has the same fault, which is no new trip.
    daemon.send("temp:200");
    assert_eq!(judged(&daemon, &id)["verdict"], "fail");
    device.expect_only(&["off"]);
}

#[test]
fn a_test_whose_finally_cannot_be_stored_does_not_start() {
    let device = Device::new();
    let launch = device.launch(&endless("")).args(["--state", "state.json"]);
    let daemon = launch
        .file("state.tests", "a file in the folder's place")
        .start();
    assert_says(try_start(&daemon).text(), "cannot keep the test's state");
    assert_eq!(daemon.json("/api/bench")["recording"]["active"], false);
    device.expect_only(&[]);
}

#[test]
fn fields_are_remembered_through_a_restart_and_hidden_from_the_public() {
    let device = Device::new();
    let text = device.bench_file(&endless("fields = ['operator', 'lot']"));
    let launch = Launch::new().config(&format!("public_view = true\n{text}"));
    let daemon = launch.start();
    let fields = json!({ "operator": "Ann", "lot": "L7" });
    daemon.post("/api/tests/start", json!({ "test": "T", "fields": fields }));
    daemon.post("/api/tests/abort", json!({}));

    let daemon = daemon.crash_and_restart();
    assert_eq!(daemon.json("/api/tests")["fields"], fields);
    let reply = daemon.post(
        "/api/tests/start",
        json!({ "test": "T", "fields": { "lot": "L8" } }),
    );
    daemon.post("/api/tests/abort", json!({}));
    let run = judged(&daemon, reply.json()["id"].as_str().unwrap());
    assert_eq!(run["fields"], json!({ "operator": "Ann", "lot": "L8" }));

    drop(daemon);
    let daemon = launch.args(["--token", "secret"]).start();
    assert_eq!(try_start(&daemon).status, 401);
    daemon.post(
        "/api/tests/start?token=secret",
        json!({ "test": "T", "name": "SN-9" }),
    );
    let public = daemon.json("/api/tests");
    assert_eq!(public["running"]["test"], "T");
    assert!(
        !["SN-9", "Ann", "L8"]
            .iter()
            .any(|it| public.to_string().contains(it)),
        "{public}"
    );
}
