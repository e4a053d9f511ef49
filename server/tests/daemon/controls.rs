//! Commands that take a value or send bytes.

use std::net::UdpSocket;
use std::path::Path;

use blockgauge::testing::parse_config;
use serde_json::{Value, json};

use crate::support::{Daemon, Launch, PATIENCE, until};

#[test]
fn only_a_number_in_range_is_sent() {
    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    device.set_read_timeout(Some(PATIENCE)).unwrap();
    let to = device.local_addr().unwrap();
    let daemon = Daemon::with_config(&format!(
        r#"command = [
            {{ name = "Kp", to = "{to}", send = "KP {{value}}\n", value = {{ min = 0, max = 1, step = 0.005 }}, readback = "kp" }},
            {{ name = "Plain", to = "{to}", send = "{{value}}" }},
            {{ name = "Reset", to = "{to}", send_hex = "AA 55 00ff", confirm = true }},
        ]"#
    ));
    let send = |body: Value| {
        assert_eq!(daemon.post("/api/commands", body).status, 200);
        let mut bytes = [0; 64];
        let length = device.recv(&mut bytes).unwrap();
        bytes[..length].to_vec()
    };
    for value in [
        json!(1.01),
        json!(-1),
        json!("0.5"),
        json!("1\nARM"),
        json!(true),
        json!([1]),
        json!(null),
    ] {
        let reply = daemon.post("/api/commands", json!({"name": "Kp", "value": value}));
        assert_eq!(reply.status, 400, "{value}");
    }
    let reply = daemon.post("/api/commands", json!({"name": "Plain", "value": 1}));
    assert!(reply.text().contains("takes no value"));

    assert_eq!(send(json!({"name": "Kp", "value": 0.125})), b"KP 0.125\n");
    assert_eq!(send(json!({"name": "Kp", "value": 1})), b"KP 1\n");
    assert_eq!(send(json!({"name": "Kp", "value": -0.0})), b"KP 0\n");
    assert_eq!(
        send(json!({"name": "Kp", "value": 1e-7})),
        b"KP 0.0000001\n"
    );
    assert_eq!(send(json!({"name": "Plain"})), b"{value}");
    assert_eq!(send(json!({"name": "Reset"})), b"\xAA\x55\x00\xFF");

    let bench = daemon.json("/api/bench");
    assert_eq!(bench["commands"], json!(["Kp", "Plain", "Reset"]));
    let range = json!({"min": 0.0, "max": 1.0, "step": 0.005});
    assert_eq!(
        bench["controls"][0],
        json!({"name": "Kp", "value": range, "readback": "kp", "confirm": false})
    );
    assert_eq!(bench["controls"][2]["confirm"], true);
}

#[test]
fn each_sending_is_kept_with_its_value() {
    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    let to = device.local_addr().unwrap();
    let launch = Launch::new().config(&format!(
        r#"record = "runs"
        channel = [{{ name = "amps", alarm_high = 5, on_alarm = "Stop" }}]
        command = [
            {{ name = "Kp", to = "{to}", send = "{{value}}", value = {{ min = 0, max = 1 }}, readback = "amps" }},
            {{ name = "Stop", to = "{to}", send = "S", confirm = true }},
        ]"#
    ));
    let daemon = launch.start();
    daemon.post("/api/recording", json!({"active": true}));
    daemon.post("/api/commands", json!({"name": "Kp", "value": 0.125}));
    daemon.post("/api/commands", json!({"name": "Kp", "value": 2}));
    daemon.feed("amps", 9.0);
    let sendings = |events: &[Value]| {
        let commands = events.iter().filter(|event| event["kind"] == "command");
        Value::from_iter(commands.map(|event| json!([event["name"], event["value"]])))
    };
    let in_history = |daemon: &Daemon| {
        let history = daemon.json("/api/history/events?from=-1h");
        let mut events = history["events"].as_array().unwrap().clone();
        events.sort_by_key(|event| event["name"].to_string());
        sendings(&events)
    };
    let expected = json!([["Kp", 0.125], ["Stop", null]]);
    until("the history", || in_history(&daemon) == expected);
    let standing = &daemon.json("/api/commands")[0];
    assert_eq!(standing["sent"], 0.125);
    assert_eq!(standing["reading"]["value"], 9.0);
    daemon.feed("amps", 1.0);
    daemon.stop();
    assert_eq!(sendings(&launch.events("command")), expected);

    let replay = launch.replay(&["runs"]);
    replay.seek_to_end();
    until("the replay's history", || in_history(&replay) == expected);
}

#[test]
fn a_mistake_in_a_command_is_named_with_its_line() {
    const VALUE: &str = "value = { min = 0, max = 1 }";
    for (keys, expected) in [
        (
            format!("send = 'KP'\n{VALUE}"),
            "line 4: `send` has no place for the value",
        ),
        (
            format!("send_hex = '00'\n{VALUE}"),
            "line 4: `send_hex` has no place",
        ),
        (
            "send = 'a'\nsend_hex = '00'".into(),
            "line 5: `send_hex` cannot go with `send`",
        ),
        (
            "send_hex = 'A 55'".into(),
            "line 4: `send_hex` must be bytes",
        ),
        (
            "send = '{value}'\nvalue = { min = 1, max = 1 }".into(),
            "line 5: `max` must be above",
        ),
        (
            "send = '{value}'\nvalue = { min = 0, max = 1, step = 0 }".into(),
            "line 5: `step` must be above 0",
        ),
        (
            format!("send = '{{value}}'\n{VALUE}\n[[channel]]\nname = 'a'\non_alarm = 'Kp'"),
            "line 8: `on_alarm` names a command that takes a value",
        ),
    ] {
        let text = format!("[[command]]\nname = 'Kp'\nto = 9000\n{keys}");
        let error = parse_config(&text, Path::new("")).unwrap_err().short();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_delayed_request_is_refused_after_a_later_command_or_an_alarms() {
    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    device.set_read_timeout(Some(PATIENCE)).unwrap();
    let to = device.local_addr().unwrap();
    let other = UdpSocket::bind("127.0.0.1:0").unwrap();
    let other = other.local_addr().unwrap();
    let daemon = Daemon::with_config(&format!(
        r#"channel = [{{ name = "amps", alarm_high = 5, on_alarm = "Stop" }}]
        command = [
            {{ name = "T", to = "{to}", send = "T {{value}}", value = {{ min = 0, max = 100 }} }},
            {{ name = "Stop", to = "{to}", send = "STOP" }},
            {{ name = "Start", to = "{to}", send = "START" }},
            {{ name = "Lamp", to = "{other}", send = "L" }},
        ]"#
    ));
    let clock = || daemon.json("/api/stats")["uptime_ms"].as_u64().unwrap();
    // Returns a time that is well after all that has happened, and well before all that follows.
    let moment = || {
        let time = clock() + 100;
        until("the daemon's clock", || clock() > time + 100);
        Some(time)
    };
    let send = |name: &str, value: Option<u8>, issued_ms: Option<u64>| {
        let body = json!({ "name": name, "value": value, "issued_ms": issued_ms });
        daemon.post("/api/commands", body).status
    };
    let receive = || {
        let mut bytes = [0; 64];
        let length = device.recv(&mut bytes).unwrap();
        String::from_utf8(bytes[..length].to_vec()).unwrap()
    };

    let (first, second, third) = (moment(), moment(), moment());
    assert_eq!(send("T", Some(27), first), 200);
    assert_eq!(send("Stop", None, third), 200);
    assert_eq!(send("T", Some(95), second), 409);
    assert_eq!(send("Lamp", None, second), 200);
    assert_eq!([receive(), receive()], ["T 27", "STOP"]);

    let before_the_alarm = moment();
    daemon.feed("amps", 6.0);
    assert_eq!(receive(), "STOP");
    assert_eq!(send("T", Some(96), before_the_alarm), 409);
    assert_eq!(send("Start", None, before_the_alarm), 409);

    let before_the_program = moment();
    assert_eq!(send("T", Some(10), None), 200);
    assert_eq!(send("T", Some(97), before_the_program), 409);
    assert_eq!(send("Stop", None, before_the_program), 200);
    // A time in the future locks nobody out.
    assert_eq!(send("T", Some(11), Some(u64::MAX)), 200);
    assert_eq!(send("T", Some(12), moment()), 200);
    assert_eq!(
        [receive(), receive(), receive(), receive()],
        ["T 10", "STOP", "T 11", "T 12"]
    );
}
