//! Logs on the dashboard.

use std::net::{TcpListener, UdpSocket};

use serde_json::json;

use crate::support::*;

/// An hour in which `minute` counts the minutes.
fn hour() -> Launch {
    let rows: String = (0..=60)
        .map(|minute| format!("{},{minute}\n", 60 * minute))
        .collect();
    Launch::new().file("log.csv", &format!("time,minute\n{rows}"))
}

#[test]
fn a_replay_is_marked_and_follows_position_and_speed() {
    let replay = hour().replay(&["log.csv", "--paused"]);
    let seen = || replay.fields("/api/channels", &["value", "count", "max"]);
    assert_eq!(replay.seek(30 * 60_000)["duration_ms"], 3_600_000);
    assert_eq!(seen(), json!([[30.0, 31, 30.0]]));
    assert!(replay.screen("auto").to_lowercase().contains("replay"));
    replay.seek(10 * 60_000);
    assert_eq!(seen(), json!([[10.0, 11, 10.0]]));

    replay.post("/api/replay", json!({ "paused": false, "speed": 1e5 }));
    until("the end", || {
        replay.json("/api/bench")["replay"]["paused"] == true
    });
    assert_eq!(seen(), json!([[60.0, 61, 60.0]]));
}

#[test]
fn a_seek_in_a_long_log_gives_the_state_of_playing_from_its_start() {
    let rows = (0..150_000).map(|row| format!("{}.{:03},{row}\n", row / 1000, row % 1000));
    let log = format!("time,a\n{}", String::from_iter(rows));
    let replay = Launch::new()
        .file("log.csv", &log)
        .replay(&["log.csv", "--paused"]);
    until("the length", || {
        replay.json("/api/bench")["replay"]["duration_ms"] == 149_999
    });
    let seen_at = |millis| {
        replay.seek(millis);
        replay.fields("/api/channels", &["value", "count", "min"])
    };
    for millis in [140_000, 70_000, 3, 149_000] {
        assert_eq!(seen_at(millis), json!([[millis as f64, millis + 1, 0.0]]));
    }
    // An edit applies from the start, so it also changes the extremes before a checkpoint.
    let set = json!({ "calibrate": { "from": [0, 1], "to": [5, 6] } });
    let edit = replay.post("/api/channels/edit", json!({ "channel": "a", "set": set }));
    assert_eq!(edit.status, 200);
    assert_eq!(seen_at(100_000), json!([[100_005.0, 100_001, 5.0]]));
}

#[test]
fn controls_that_make_no_sense_are_refused() {
    let replay = hour().replay(&["log.csv"]);
    for wrong in [
        json!({ "speed": 0 }),
        json!({ "position_ms": -1 }),
        json!({ "rate": 2 }),
    ] {
        assert_eq!(replay.post("/api/replay", wrong).status, 400);
    }
    assert_eq!(
        replay
            .post("/api/recording", json!({ "active": true }))
            .status,
        409
    );
    assert_eq!(Daemon::start().post("/api/replay", json!({})).status, 409);
}

#[test]
fn an_unusable_file_is_refused_with_its_cause() {
    let launch = Launch::new().file("log.csv", "date,a\n01/02/2026,1\n02/03/2026,2\n");
    launch
        .run(&["replay", "--http", "0", "log.csv"])
        .is(2, &["log.csv", "line 2", "--dates dmy"]);
    launch
        .run(&["replay", "--http", "0", "gone.csv"])
        .is(2, &["gone.csv"]);
    let replay = launch.replay(&["log.csv", "--dates", "dmy"]);
    assert_eq!(replay.seek_to_end()["duration_ms"], 29 * 86_400_000_u64);
}

#[test]
fn neither_a_replay_nor_the_check_of_a_file_notifies_or_sends() {
    let hook = TcpListener::bind("127.0.0.1:0").unwrap();
    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    let bench_file = format!(
        "[[channel]]\nname = 'minute'\nalarm_high = 30\non_alarm = 'Stop'\n\
         [[command]]\nname = 'Stop'\nto = '{}'\nsend = 'stop'\n[[notify]]\nurl = 'http://{}/'",
        device.local_addr().unwrap(),
        hook.local_addr().unwrap(),
    );
    let launch = hour().file("bench.toml", &bench_file);
    let replay = launch.replay(&["log.csv", "--config", "bench.toml"]);
    replay.seek_to_end();
    assert_eq!(
        replay.fields("/api/alarms", &["channel"]),
        json!([["minute"]])
    );
    assert_ne!(
        replay
            .post("/api/commands", json!({ "name": "Stop" }))
            .status,
        200
    );
    launch.check(&["log.csv"]).is(1, &["minute failed"]);

    hook.set_nonblocking(true).unwrap();
    device.set_nonblocking(true).unwrap();
    assert!(hook.accept().is_err() && device.recv(&mut [0; 16]).is_err());
}

#[test]
fn a_limit_edited_in_a_replay_holds_after_going_back() {
    let daemon = Launch::new()
        .config("record = 'runs'\n[[channel]]\nname = 'a'\nalarm_high = 50")
        .start();
    daemon.post("/api/recording", json!({ "active": true }));
    daemon.feed("a", 9.0);
    let stopped = daemon
        .post("/api/recording", json!({ "active": false }))
        .json();
    assert!(
        stopped["files"].as_str().unwrap().contains("runs/0001-"),
        "{stopped}"
    );
    let replay = Launch::new().replay(&[daemon.launch.path("runs").to_str().unwrap(), "--paused"]);
    assert!(replay.json("/api/bench")["replay"]["start"].is_string());
    replay.seek_to_end();
    for set in [json!({ "alarm_high": 5 }), json!({ "label": "Oil" })] {
        replay.post("/api/channels/edit", json!({ "channel": "a", "set": set }));
    }
    replay.seek(0);
    replay.seek_to_end();
    assert_eq!(replay.channel("a")["label"], "Oil");
    assert_eq!(replay.json("/api/alarms")[0]["extreme"], 9.0);
}
