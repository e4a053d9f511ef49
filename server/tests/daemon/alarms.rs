//! Alarms through the routes, and across a crash.

use std::fs;

use serde_json::json;

use crate::support::*;

const LIMITED: &str =
    "[[channel]]\nname = 'p*'\nmin = 0\nmax = 100\nwarn_high = 60\nalarm_high = 80\ntare = true\n";

#[test]
fn one_sample_in_a_million_is_never_missed_and_survives_a_crash() {
    let daemon = Daemon::with_config(LIMITED);
    let calm = "p:10|g\n".repeat(1000);
    for datagram in 1..=1000 {
        daemon.send(if datagram == 500 {
            calm.replacen("p:10", "p:95", 1)
        } else {
            calm.clone()
        });
        // As fast as the daemon takes them, without overflowing a stock receive buffer.
        if datagram % 10 == 0 {
            until("the samples", || {
                daemon.channel("p")["count"] == datagram * 1000
            });
        }
    }
    let channel = daemon.channel("p");
    assert_eq!(
        (&channel["value"], &channel["max"]),
        (&json!(10.0), &json!(95.0))
    );
    let trend = daemon.get("/api/trend.csv?channel=p&span=10m").text();
    assert_eq!(
        trend
            .lines()
            .filter(|row| row.ends_with("Z,10.0,95.0"))
            .count(),
        1,
        "{trend}"
    );

    let alarms = daemon.json("/api/alarms");
    let fields = [
        "channel",
        "level",
        "active",
        "acknowledged",
        "first_out",
        "extreme",
    ]
    .map(|field| alarms[0][field].clone());
    assert_eq!(
        json!(fields),
        json!(["p", "alarm", false, false, true, 95.0])
    );
    let daemon = daemon.crash_and_restart();
    assert_eq!(daemon.json("/api/alarms"), alarms);
    assert!(daemon.screen("alarms").contains("95"));
}

#[test]
fn a_spike_between_two_frames_moves_the_peak_mark() {
    let bar_row = |samples: &str| {
        let daemon = Daemon::with_config("[[channel]]\nname = 'p'\nmin = 0\nmax = 100");
        let mut viewer = daemon.viewer("page/1");
        let is_bar = |row: &&str| row.starts_with("████·");
        daemon.send(samples);
        viewer.read_until("the bar", |viewer| {
            viewer.text().lines().any(|row| is_bar(&row))
        });
        viewer.text().lines().find(is_bar).unwrap().to_owned()
    };
    let (calm, spiked) = (bar_row("p:10"), bar_row("p:10\np:96\np:10"));
    let differing = calm
        .chars()
        .zip(spiked.chars())
        .enumerate()
        .filter(|(_, (calm, spiked))| calm != spiked);
    assert_eq!(
        differing.map(|(column, _)| column).collect::<Vec<_>>(),
        [38],
        "{calm}\n{spiked}"
    );
}

#[test]
fn an_acknowledgement_covers_only_what_was_shown() {
    let daemon = Daemon::with_config(LIMITED);
    let mut viewer = daemon.viewer("auto");
    daemon.send("p1:90\np1:1");
    viewer.read_until("the alarm", |viewer| {
        viewer.receiver.header().is_some_and(|header| header.alarm)
    });
    daemon.feed("p2", 70.0);

    let up_to = viewer.receiver.header().unwrap().last_event;
    assert_eq!(
        daemon
            .post("/api/alarms/ack", json!({ "chanel": "p1" }))
            .status,
        400
    );
    assert_eq!(
        daemon
            .post("/api/alarms/ack", json!({ "up_to": up_to }))
            .json()["acknowledged"],
        1
    );
    let alarms = daemon.json("/api/alarms");
    assert_eq!(
        (
            &alarms[0]["channel"],
            &alarms[0]["acknowledged"],
            &alarms[1]
        ),
        (&json!("p2"), &json!(false), &json!(null))
    );
    assert_eq!(daemon.json("/api/alarms/events")[0]["kind"], "acknowledge");
}

#[test]
fn shelves_and_tares_survive_a_crash() {
    let daemon = Daemon::with_config(LIMITED);
    daemon.feed("p1", 90.0);
    daemon.feed("p2", 12.0);
    assert_eq!(
        daemon
            .post(
                "/api/alarms/shelve",
                json!({ "channel": "p1", "for": "1h" })
            )
            .status,
        200
    );
    assert_eq!(
        daemon
            .post("/api/channels/tare", json!({ "channel": "p2" }))
            .json()["tare"],
        12.0
    );

    let daemon = daemon.crash_and_restart();
    daemon.send("p1:99 p2:15");
    daemon.wait_for_value("p2", 3.0);
    assert_eq!(daemon.json("/api/alarms"), json!([]));
    assert!(
        daemon
            .screen("auto")
            .lines()
            .last()
            .unwrap()
            .to_lowercase()
            .contains("shelved")
    );
    daemon.post(
        "/api/alarms/shelve",
        json!({ "channel": "p1", "for": "0s" }),
    );
    assert_eq!(daemon.json("/api/alarms")[0]["extreme"], 99.0);
}

#[test]
fn a_state_file_of_version_1_opens_whole() {
    let launch = Launch::new()
        .config(LIMITED)
        .args(["--state", "state.json"]);
    fs::write(
        launch.path("state.json"),
        include_str!("../data/state-1.json"),
    )
    .unwrap();
    let daemon = launch.start();
    daemon.send("p2:15 p3:99");
    daemon.wait_for_value("p2", 3.0);
    let alarms = daemon.json("/api/alarms");
    assert_eq!(
        (&alarms[0]["since"], &alarms[0]["extreme"], &alarms[1]),
        (&json!("2026-03-01T02:30:00Z"), &json!(95.0), &json!(null))
    );
    assert_eq!(daemon.json("/api/alarms/events")[0]["number"], 7);
}

#[test]
fn a_failed_save_shows_on_the_bottom_row_until_it_works() {
    let launch = Launch::new()
        .config(LIMITED)
        .args(["--state", "folder/state.json"]);
    fs::write(launch.path("folder"), "a file in the folder's way").unwrap();
    let daemon = launch.start();
    daemon.feed("p", 1.0);
    daemon.post("/api/channels/tare", json!({ "channel": "p" }));
    daemon.wait_for_text("auto", "State not saved");
    fs::remove_file(launch.path("folder")).unwrap();
    until("a save", || !daemon.screen("auto").contains("not saved"));
    assert!(launch.path("folder/state.json").exists());
}

#[test]
fn a_second_daemon_does_not_overwrite_the_state_of_the_first() {
    let first = Launch::new()
        .config(LIMITED)
        .args(["--state", "state.json"])
        .start();
    let state = first.launch.path("state.json");
    let second = Launch::new()
        .config(LIMITED)
        .args(["--state".as_ref(), state.as_os_str()])
        .start();
    let saved = || fs::read_to_string(&state).unwrap_or_default();
    first.feed("p.first", 95.0);
    until("a save", || saved().contains("p.first"));
    second.feed("p.second", 95.0);
    until("the warning", || second.log().contains("another daemon"));
    assert!(saved().contains("p.first"));
    first.stop();
    until("the second's turn", || saved().contains("p.second"));
}

#[test]
fn an_alarm_whose_channel_never_returns_can_be_ended() {
    let daemon = Daemon::with_config(LIMITED);
    daemon.feed("p", 95.0);
    daemon.post("/api/alarms/ack", json!({}));
    let daemon = daemon.crash_and_restart();
    assert_eq!(daemon.fields("/api/alarms", &["active"]), json!([[true]]));
    daemon.post("/api/channels/forget", json!({ "channel": "p" }));
    assert_eq!(daemon.json("/api/alarms"), json!([]));
    assert_eq!(daemon.json("/api/channels"), json!([]));
}

#[test]
fn a_counter_does_not_fall_when_a_rejected_line_proves_to_be_a_header() {
    let daemon = Daemon::start();
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for (line, rejected) in [("volts,amps", 1), ("12,3", 0)] {
        socket.send_to(line.as_bytes(), daemon.udp[0]).unwrap();
        until("the count", || {
            daemon.json("/api/stats")["rejected"] == rejected
        });
        assert!(
            daemon
                .get("/metrics")
                .text()
                .contains("rejected_records_total 1")
        );
    }
}

#[test]
fn peaks_can_be_reset_and_a_channel_forgotten() {
    let daemon = Daemon::start();
    daemon.send("a:9\na:1");
    daemon.wait_for_value("a", 1.0);
    assert_eq!(
        daemon
            .post("/api/channels/tare", json!({ "channel": "a" }))
            .status,
        409
    );
    daemon.post("/api/channels/reset", json!({}));
    assert_eq!(daemon.channel("a")["max"], 1.0);
    assert_eq!(
        daemon
            .post("/api/channels/forget", json!({ "channel": "a" }))
            .status,
        200
    );
    assert_eq!(
        daemon
            .post("/api/channels/forget", json!({ "channel": "a" }))
            .status,
        404
    );
}

#[test]
fn metrics_keep_awkward_names_as_text_and_leave_out_faults() {
    let daemon = Daemon::with_config(LIMITED);
    daemon.send(r#"{"say \"hi\\": 1.5, "broken": null, "p": 70}"#);
    daemon.wait_for_value("p", 70.0);
    let metrics = daemon.get("/metrics").text();
    for line in [
        r#"blockgauge_channel_value{channel="say \"hi\\",unit=""} 1.5"#,
        r#"blockgauge_channel_quality{channel="broken"} 2"#,
        r#"blockgauge_channel_alarm_level{channel="p"} 1"#,
        "blockgauge_samples_total 3",
    ] {
        assert!(
            metrics.lines().any(|found| found == line),
            "no {line} in\n{metrics}"
        );
    }
    assert!(!metrics.contains(r#"value{channel="broken""#));
}

#[test]
fn both_sides_their_times_and_the_unit_survive_a_crash() {
    let daemon = Daemon::with_config(&format!("{LIMITED}alarm_low = 0\ndecimals = 2"));
    for value in [65.0, 153.7, -20.0] {
        daemon.send(format!("p:{value} bar"));
        daemon.wait_for_value("p", value);
    }
    let alarms = daemon.json("/api/alarms");
    let (entry, low) = (&alarms[0], &alarms[0]["other_side"]);
    assert_eq!(
        json!([
            entry["extreme"],
            entry["unit"],
            low["cause"],
            low["extreme"]
        ]),
        json!([153.7, "bar", "low", -20.0])
    );
    let times = [&entry["since"], &entry["level_since"], &low["extreme_at"]];
    let times = times.map(|time| time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    assert_eq!(entry["extreme_at"], entry["level_since"]);

    let daemon = daemon.crash_and_restart();
    assert_eq!(daemon.json("/api/alarms"), alarms);
    let screen = daemon.wait_for_text("alarms", "ALARM high 153.70 bar");
    assert!(screen.contains("ALARM low -20.00 bar"), "{screen}");
}

#[test]
fn a_shelf_is_listed_and_can_be_ended_without_its_channel() {
    let daemon = Daemon::with_config(&format!("{LIMITED}label = 'Pump'"));
    daemon.feed("p", 95.0);
    daemon.post("/api/alarms/shelve", json!({ "channel": "p", "for": "1h" }));
    let daemon = daemon.crash_and_restart();
    let shelves = || daemon.fields("/api/alarms/shelves", &["channel", "label"]);
    assert_eq!(shelves(), json!([["p", "Pump"]]));
    daemon.post("/api/alarms/shelve", json!({ "channel": "p", "for": "0s" }));
    assert_eq!(shelves(), json!([]));
}

#[test]
fn a_new_label_reaches_the_list_without_a_bench_file() {
    let daemon = Daemon::start();
    daemon.feed("p", 95.0);
    for set in [json!({ "alarm_high": 80 }), json!({ "label": "Pump" })] {
        daemon.post("/api/channels/edit", json!({ "channel": "p", "set": set }));
    }
    assert_eq!(daemon.json("/api/alarms")[0]["label"], "Pump");
    daemon.wait_for_text("alarms", "ALARM Pump high 95");
}

#[test]
fn a_tare_does_not_outlast_a_calibration_that_changed_during_a_stop() {
    let daemon = Daemon::with_config(LIMITED);
    daemon.feed("p", 50.0);
    daemon.post("/api/channels/tare", json!({ "channel": "p" }));
    let in_kg = format!("{LIMITED}calibrate = {{ from = [0, 1000], to = [0, 1] }}");
    let daemon = daemon.stop().file("bench.toml", &in_kg).start();
    daemon.send("p:150");
    daemon.wait_for_value("p", 0.15);
}
