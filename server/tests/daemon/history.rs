//! The history through its routes.

#[cfg(unix)]
mod damage;
#[cfg(unix)]
mod forwarding;
#[cfg(unix)]
mod stretches;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{Daemon, Launch, until};

/// Sends `values` of one channel, and waits until all are taken.
pub fn send_all(daemon: &Daemon, name: &str, values: impl IntoIterator<Item = f64>) {
    let lines: Vec<_> = values
        .into_iter()
        .map(|value| format!("{name}:{value}|g\n"))
        .collect();
    let mut count = daemon.channel(name)["count"].as_u64().unwrap_or(0);
    for datagram in lines.chunks(2000) {
        daemon.send(datagram.concat());
        count += datagram.len() as u64;
        until("the samples", || daemon.channel(name)["count"] == count);
    }
}

/// The one channel of a plot.
pub fn plot(daemon: &Daemon, query: &str) -> Value {
    daemon.json(&format!("/api/history?channel={query}"))["channels"][0].take()
}

/// The values of a channel's CSV.
pub fn values(daemon: &Daemon, name: &str) -> Vec<f64> {
    let csv = daemon
        .get(&format!("/api/history.csv?channel={name}"))
        .text();
    let value = |row: &str| row.split(',').nth(2).unwrap().parse().unwrap();
    csv.lines().skip(1).map(value).collect()
}

/// The rows of a channel's CSV after the time and the name, such as `1.5,V`.
#[cfg(unix)]
fn rows(daemon: &Daemon, name: &str) -> Vec<String> {
    let csv = daemon
        .get(&format!("/api/history.csv?channel={name}"))
        .text();
    let rest = |row: &str| row.splitn(3, ',').last().unwrap().to_owned();
    csv.lines().skip(1).map(rest).collect()
}

/// Values that take more than two bytes each in the file.
#[cfg(unix)]
fn noise(count: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| f64::from(random.u32(..))).collect()
}

fn time(millis: &Value) -> Timestamp {
    Timestamp::from_microsecond((millis.as_f64().unwrap() * 1000.0).round() as i64).unwrap()
}

#[test]
fn every_value_of_a_burst_of_frames_is_kept_in_its_order() {
    let daemon = Daemon::with_config(
        "[[udp]]\nlisten = '127.0.0.1:0'\nframe = { fields = ['up:u8', 'down:u8'] }",
    );
    let frames = Vec::from_iter((0..=255_u8).flat_map(|number| [number, !number]));
    frames.chunks(200).for_each(|burst| daemon.send(burst));
    daemon.wait_for_value("up", 255.0);
    let up = Vec::from_iter((0..=255).map(f64::from));
    assert_eq!(values(&daemon, "up"), up);
    assert!(values(&daemon, "down").iter().eq(up.iter().rev()));
}

#[test]
fn calibrated_and_computed_values_are_plotted_with_their_faults_and_limits() {
    let daemon = Daemon::with_config(
        r#"
        [[channel]]
        name = "amps"
        label = "Motor"
        unit = "A"
        calibrate = { from = [0, 1], to = [0, 10] }
        valid = [0, 100]
        alarm_high = 50
        stale_after = "1h"
        [[channel]]
        name = "watts"
        expr = "amps * 2"
        [[channel]]
        name = "silent"
        "#,
    );
    send_all(&daemon, "amps", [1.0]);
    send_all(&daemon, "amps", [3.0]);
    send_all(&daemon, "amps", [999.0]);
    let amps = plot(&daemon, "amps&columns=2");
    let expected = json!({
        "name": "amps", "label": "Motor", "unit": "A", "min": [null, 10.0], "max": [null, 30.0],
        "count": 2, "mean": 20.0, "faults": [1], "thinned": [], "gap_ms": 3_600_000.0,
        "before": null, "after": null, "scale": "linear",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(amps[key], *value, "{key}");
    }
    assert_eq!(amps["limits"]["alarm_high"], 50.0);
    assert_eq!(amps["samples"]["value"], json!([10.0, 30.0, null]));
    assert_eq!(plot(&daemon, "amps&columns=1")["samples"], Value::Null);
    assert_eq!(plot(&daemon, "watts&columns=1")["max"], json!([60.0]));
    assert_eq!(plot(&daemon, "silent&columns=1")["max"], json!([null]));

    let times = &amps["samples"]["time_ms"];
    let (from, to) = (time(&times[1]), time(&times[2]));
    let middle = plot(&daemon, &format!("amps&from={from}&to={to}&columns=1"));
    assert_eq!(middle["samples"]["value"], json!([30.0]));
    assert_eq!(middle["before"], json!([times[0], 10.0]));
    assert_eq!(middle["after"], json!([times[2], null]));
}

#[test]
fn the_csv_has_every_sample_in_order_and_guards_its_text() {
    let daemon = Daemon::start();
    let sent: Vec<_> = (0..20_000).map(|number| f64::from(number) / 4.0).collect();
    send_all(&daemon, "a", sent.clone());
    daemon.send(r#"{"=b,c": 7}"#);
    daemon.wait_for_value("=b,c", 7.0);
    daemon.feed("a", 1.0);
    assert_eq!(values(&daemon, "a"), [sent, vec![1.0]].concat());
    let csv = daemon
        .get("/api/history.csv?channel=%3Db,c&channel=a")
        .text();
    let rows: Vec<_> = csv.lines().collect();
    assert_eq!((rows[0], rows.len()), ("time,channel,value,unit", 20_003));
    assert!(
        rows[20_001].ends_with(r#"Z,"'=b,c",7,"#),
        "{}",
        rows[20_001]
    );
    assert!(rows[1..].is_sorted_by_key(|row| &row[..27]));
}

#[test]
fn a_bad_request_is_told_why() {
    let daemon = Daemon::start();
    daemon.feed("a", 1.0);
    let many = "channel=a&".repeat(65);
    for (query, status, cause) in [
        ("", 400, "name a channel"),
        ("channel=b", 404, r#"no channel "b""#),
        ("channel=a&columns=0", 400, "1 to 4096"),
        ("channel=a&columns=4097", 400, "1 to 4096"),
        ("channel=a&from=yesterday", 400, "`from` cannot be"),
        ("channel=a&to=2026-03-01T02:00:00", 400, "`to` cannot be"),
        ("channel=a&from=-99999years", 400, "`from` cannot be"),
        ("channel=a&from=-1m&to=-2m", 400, "must be before"),
        (&many, 400, "at most 64"),
    ] {
        for route in ["history", "history.csv"] {
            let reply = daemon.get(&format!("/api/{route}?{query}"));
            assert_eq!(reply.status, status, "{query}");
            let error = reply.json()["error"].take();
            assert!(error.as_str().unwrap().contains(cause), "{error}");
        }
    }
    for range in [
        "from=0001-01-01T00:00:00+02:00&to=9999-01-01T00:00:00Z",
        "from=now-1h&to=+1s",
    ] {
        assert_eq!(plot(&daemon, &format!("a&{range}"))["count"], 1);
    }
}

#[test]
fn it_can_be_turned_off_or_moved() {
    let by_flag = Launch::new().args(["--history", "off"]).start();
    for daemon in [by_flag, Daemon::with_config("history = false")] {
        for route in ["?channel=a", ".csv?channel=a", "/channels", "/events"] {
            let reply = daemon.get(&format!("/api/history{route}"));
            assert_eq!(reply.status, 404);
            assert!(reply.text().contains("history is off"));
        }
        assert!(!daemon.launch.path("off").exists());
    }
    let moved = Daemon::with_config(r#"history = { dir = "past" }"#);
    assert!(moved.launch.path("past/history.sqlite").exists());
    let demo = Launch::new().args(["--demo", "--state", "s.json"]).start();
    until("the demo's history", || {
        demo.json("/api/history/channels")["last_ms"].is_f64()
    });
    assert!(!demo.launch.path("s.history").exists());
}

#[cfg(unix)]
#[test]
fn a_clean_stop_loses_nothing_and_the_past_is_no_live_reading() {
    let device = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let daemon = Daemon::with_config(&format!(
        "[[channel]]\nname = 'o*'\nwarn_high = 5\nalarm_high = 10\n\
         [[command]]\nname = 'Stop'\nto = '{}'\nsend = 'x'",
        device.local_addr().unwrap()
    ));
    daemon.send("gone: 4 bar");
    daemon.wait_for_value("gone", 4.0);
    assert_eq!(plot(&daemon, "gone")["unit"], "bar");
    daemon.post("/api/channels/forget", json!({ "channel": "gone" }));
    for value in [1.0, 7.0, 12.0, 2.0, 6.0] {
        daemon.feed("oil", value);
    }
    assert_eq!(
        daemon
            .post("/api/commands", json!({ "name": "Stop" }))
            .status,
        200
    );
    let before = daemon.json("/api/history/events");
    let field = |list: &Value, key: &str| -> Value {
        list.as_array()
            .unwrap()
            .iter()
            .map(|item| item[key].clone())
            .collect()
    };
    assert_eq!(
        field(&before["events"], "kind"),
        json!(["trip", "trip", "clear", "trip", "command"])
    );
    assert_eq!(before["events"][4]["name"], "Stop");
    assert_eq!(
        field(&before["alarms"], "level"),
        json!(["warning", "alarm", "warning"])
    );
    assert_eq!(before["alarms"][0]["to_ms"], before["alarms"][1]["from_ms"]);
    assert_eq!(before["alarms"][2]["to_ms"], Value::Null);

    let daemon = daemon.stop().start();
    assert_eq!(values(&daemon, "oil"), [1.0, 7.0, 12.0, 2.0, 6.0]);
    assert_eq!(daemon.channel("oil")["value"], Value::Null);
    let after = daemon.json("/api/history/events");
    assert_eq!(after["events"][4], before["events"][4]);
    assert_eq!(after["alarms"][1], before["alarms"][1]);
    assert!(after["alarms"][2]["to_ms"].is_f64());
    let listed = daemon.json("/api/history/channels")["channels"].take();
    assert_eq!(field(&listed, "name"), json!(["gone", "oil"]));
    assert_eq!(field(&listed, "unit"), json!(["bar", null]));
}

#[test]
fn a_replay_serves_its_whole_file_from_the_start() {
    let launch = Launch::new();
    let rows = (0..3000).map(|second| {
        let time = Timestamp::from_second(1_700_000_000 + second).unwrap();
        format!("{time},{}\n", if second == 2500 { 99 } else { 1 })
    });
    let log = format!("time,rpm\n{}", rows.collect::<String>());
    std::fs::write(launch.path("log.csv"), log).unwrap();
    let daemon = launch.replay(&["log.csv", "--paused"]);
    until("the whole file", || {
        daemon.json("/api/history/channels")["last_ms"] == 1_700_002_999_000.0
    });
    let listed = daemon.json("/api/history/channels");
    for key in ["first_ms", "start_ms", "now_ms"] {
        assert_eq!(listed[key], 1_700_000_000_000.0, "{key}");
    }
    let rpm = plot(&daemon, "rpm&columns=3");
    assert_eq!(
        (&rpm["max"], &rpm["count"]),
        (&json!([1.0, 1.0, 99.0]), &json!(3000))
    );
    assert_eq!(rpm["gap_ms"], 5000.0);
}

#[cfg(unix)]
#[test]
fn after_a_restart_the_trend_is_back_until_its_channel_is_forgotten() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'oil'");
    send_all(&daemon, "oil", [3.0, 77.0, 4.0]);
    let daemon = daemon.stop().start();
    let trend = || daemon.get("/api/trend.csv?channel=oil&span=1h").text();
    until("the trend", || trend().contains(",3.0,77.0\n"));
    let oil = daemon.channel("oil");
    assert_eq!(
        json!([oil["value"], oil["max"], oil["quality"]]),
        json!([null, null, "stale"])
    );
    daemon.post("/api/channels/forget", json!({ "channel": "oil" }));
    assert!(!trend().contains("77.0"));
    assert_eq!(values(&daemon, "oil").len(), 3);
}

#[test]
fn what_has_been_written_outlives_a_kill_and_a_damaged_file_is_set_aside() {
    let daemon = Launch::new().args(["--history", "past"]).start();
    let (file, log) = (
        daemon.launch.path("past/history.sqlite"),
        daemon.launch.path("past/history.sqlite-wal"),
    );
    send_all(&daemon, "marker", [1.0, 2.0]);
    // The log of writes has the name once the samples are on the disk.
    until("a write", || {
        std::fs::read(&log).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"marker").is_some())
    });
    send_all(&daemon, "later", [1.0]);
    until("the next", || {
        std::fs::read(&log).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"later").is_some())
    });
    let daemon = daemon.crash_and_restart();
    assert_eq!(values(&daemon, "marker"), [1.0, 2.0]);

    let launch = daemon.launch.clone();
    drop(daemon);
    std::fs::remove_file(log).unwrap();
    std::fs::write(
        file,
        "not a database, but long enough to be taken for one".repeat(99),
    )
    .unwrap();
    let daemon = launch.start();
    daemon.wait_for_text("auto", "set aside");
    daemon.feed("marker", 5.0);
    assert_eq!(values(&daemon, "marker"), [5.0]);
    assert!(launch.path("past/damaged.sqlite").exists());
}
