//! The bench file under a running daemon: starting, reloading and editing.

use std::fs;

use serde_json::json;

use crate::support::{Daemon, Launch, blockgauge, until};

const FIRST: &str = "\
title = 'First'

[[channel]]
name = 'oil'
max = 10
alarm_high = 8  # from the data sheet
stale_after = 'never'
";

fn save(daemon: &Daemon, text: &str) {
    fs::write(daemon.launch.path("bench.toml"), text).unwrap();
}

fn saved(daemon: &Daemon) -> String {
    fs::read_to_string(daemon.launch.path("bench.toml")).unwrap()
}

fn highest_in_trend(daemon: &Daemon) -> f64 {
    let csv = daemon.get("/api/trend.csv?channel=oil&span=1h").text();
    let cells = csv.split([',', '\r', '\n']);
    cells
        .filter_map(|cell| cell.parse().ok())
        .fold(0.0, f64::max)
}

#[test]
fn a_reload_keeps_values_peaks_history_and_alarms() {
    let daemon = Daemon::with_config(FIRST);
    for value in [9.5, 1.0, 4.0] {
        daemon.feed("oil", value);
    }
    let mut alarms = daemon.json("/api/alarms");
    assert_eq!(alarms[0]["extreme"], 9.5);

    let relabelled = FIRST.replace("First", "Second") + "label = 'Oil pressure'";
    for (text, title) in [
        (&*relabelled, "SECOND"),
        ("title = 'No channels'", "NO CHANNELS"),
    ] {
        let copy = daemon.launch.path(".bench.toml.swp");
        fs::write(&copy, text).unwrap();
        fs::rename(copy, daemon.launch.path("bench.toml")).unwrap();
        daemon.wait_for_text("auto", title);
        let oil = daemon.channel("oil");
        let kept = json!([oil["value"], oil["min"], oil["max"], oil["count"]]);
        assert_eq!(kept, json!([4.0, 1.0, 9.5, 3]));
        assert_eq!(highest_in_trend(&daemon), 9.5);
        alarms[0]["label"] = oil["label"].clone();
        assert_eq!(daemon.json("/api/alarms"), alarms);
    }
}

#[test]
fn a_broken_file_leaves_the_last_good_one_and_shows_its_line() {
    let daemon = Daemon::with_config(FIRST);
    daemon.feed("oil", 1.0);
    save(
        &daemon,
        &FIRST
            .replace("First", "Second")
            .replace("alarm_high", "alarm_hihg"),
    );
    let screen = daemon.wait_for_text("auto", "line 6");
    assert!(
        screen.contains("FIRST") && screen.contains("alarm_high"),
        "{screen}"
    );
    daemon.feed("oil", 9.0);
    assert_eq!(daemon.json("/api/alarms")[0]["level"], "alarm");

    save(&daemon, FIRST);
    until("the error to go", || {
        daemon.json("/api/bench")["error"].is_null()
    });
    assert!(!daemon.screen("auto").contains("line 6"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_limits_hold_while_a_writer_pauses_half_way() {
    use std::io::Write;

    let daemon = Daemon::with_config(FIRST);
    let second = FIRST.replace("First", "Second");
    let (start, end) = second.split_at(second.find("alarm_high").unwrap());
    let mut file = fs::File::create(daemon.launch.path("bench.toml")).unwrap();
    file.write_all(start.as_bytes()).unwrap();
    until("the complaint", || {
        daemon.json("/api/bench")["error"].is_string()
    });
    daemon.feed("oil", 9.0);
    assert_eq!(daemon.json("/api/alarms")[0]["level"], "alarm");
    assert_eq!(daemon.json("/api/bench")["title"], "First");

    file.write_all(end.as_bytes()).unwrap();
    drop(file);
    daemon.wait_for_text("auto", "SECOND");
}

#[test]
fn an_unusable_file_stops_the_start_with_one_line() {
    let launch = Launch::new().config("\n[[channel]]\nname = 'a'\nmin = 5\nmax = 1");
    for (name, expected) in [
        (
            "bench.toml",
            "bench.toml, line 5: in \"a\", `min` (5) must be below `max` (1)",
        ),
        ("missing.toml", "missing.toml: the file cannot be read"),
    ] {
        let mut command = blockgauge();
        command.args(["--http", "0", "--udp", "0", "--config"]);
        let output = command.arg(launch.path(name)).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), error.lines().count()), (Some(2), 1));
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_edit_is_in_force_and_saved_when_it_is_answered() {
    let daemon = Daemon::with_config(FIRST);
    let edit = |set| {
        daemon.post(
            "/api/channels/edit",
            json!({ "channel": "oil", "set": set }),
        )
    };
    for refused in [json!({ "min": 11 }), json!({ "on_alarm": "Stop" })] {
        assert_eq!(edit(refused).status / 100, 4);
    }
    assert_eq!(saved(&daemon), FIRST);

    assert_eq!(edit(json!({ "alarm_high": 6 })).status, 200);
    assert_eq!(saved(&daemon), FIRST.replace("= 8", "= 6"));
    daemon.feed("oil", 7.0);
    assert_eq!(daemon.json("/api/alarms")[0]["level"], "alarm");
}

#[test]
fn edits_from_several_viewers_at_once_are_all_kept() {
    let daemon = Daemon::with_config(FIRST);
    let names = ["a", "b", "c", "d"];
    for name in names {
        daemon.feed(name, 1.0);
    }
    std::thread::scope(|scope| {
        for name in names {
            let (daemon, body) = (&daemon, json!({ "channel": name, "set": { "max": 5 } }));
            scope.spawn(move || assert_eq!(daemon.post("/api/channels/edit", body).status, 200));
        }
    });
    assert_eq!(saved(&daemon).matches("max = 5").count(), names.len());
}

#[test]
fn the_downloaded_set_up_starts_the_same_bench() {
    let first = Daemon::start();
    first.feed("rpm", 1200.0);
    first.feed("oil", 4.0);
    let edit = json!({ "channel": "oil", "set": { "label": "Oil", "alarm_low": 2 } });
    assert_eq!(first.post("/api/channels/edit", edit).status, 200);

    let second = Daemon::with_config(&first.get("/bench.toml").text());
    let set_up = |daemon: &Daemon| {
        let channels = daemon.json("/api/channels");
        [0, 1].map(|index| json!([channels[index]["name"], channels[index]["settings"]]))
    };
    assert_eq!(set_up(&second), set_up(&first));
}

#[test]
fn an_edit_neither_moves_a_gauge_nor_keeps_it_from_being_forgotten() {
    let daemon = Daemon::with_config(FIRST);
    let names = |daemon: &Daemon| daemon.fields("/api/channels", &["name"]);
    daemon.feed("a", 1.0);
    daemon.feed("b", 1.0);
    for channel in ["b", "oil"] {
        let edit = json!({ "channel": channel, "set": { "label": "Edited" } });
        assert_eq!(daemon.post("/api/channels/edit", edit).status, 200);
    }

    let daemon = daemon.crash_and_restart();
    daemon.feed("a", 1.0);
    daemon.feed("b", 1.0);
    assert_eq!(names(&daemon), json!([["oil"], ["a"], ["b"]]));
    for channel in ["b", "oil"] {
        let forget = json!({ "channel": channel });
        assert_eq!(daemon.post("/api/channels/forget", forget).status, 200);
    }
    assert_eq!(names(&daemon), json!([["oil"], ["a"]]));
    daemon.feed("b", 2.0);
    assert_eq!(daemon.channel("b")["label"], "Edited");
}

#[test]
fn without_a_file_a_new_label_reaches_the_alarm_list() {
    let daemon = Daemon::start();
    daemon.feed("t1", 90.0);
    let edit = json!({ "channel": "t1", "set": { "label": "Exhaust", "alarm_high": 80 } });
    assert_eq!(daemon.post("/api/channels/edit", edit).status, 200);
    assert!(daemon.screen("alarms").contains("Exhaust"));
}

#[test]
fn a_dbc_is_read_again_for_an_editors_save_and_not_for_a_channels_edit() {
    let text = "setup = true\n[[tcp]]\nlisten = '127.0.0.1:0'\ndbc = 'car.dbc'\n";
    let dbc = "BO_ 1 M: 8 E\n SG_ S : 0|8@1+ (1,0) [0|255] \"V\" E\n";
    let daemon = Launch::new().config(text).file("car.dbc", dbc).start();
    daemon.feed("oil", 1.0);
    // From here on, any attempt to read it fails.
    fs::remove_file(daemon.launch.path("car.dbc")).unwrap();

    let edit = json!({ "channel": "oil", "set": { "label": "Oil" } });
    assert_eq!(daemon.post("/api/channels/edit", edit).status, 200);
    assert_eq!(daemon.channel("oil")["label"], "Oil");
    let undo = json!({ "change": daemon.json("/api/bench")["setup"]["undo"]["change"] });
    assert_eq!(daemon.post("/api/setup/undo", undo).status, 200);
    assert_eq!(saved(&daemon), text);
    assert_eq!(daemon.json("/api/setup")["sources"][1]["in_file"], true);

    save(&daemon, &format!("{text}# saved again\n"));
    until("the error", || {
        let error = daemon.json("/api/bench")["error"].to_string();
        error.contains("car.dbc cannot be read")
    });
}
