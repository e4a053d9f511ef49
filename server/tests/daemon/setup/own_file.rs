use std::fs;
use std::net::UdpSocket;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{add, described, done, edit, refused, undo};
use crate::support::{Daemon, Launch, until};

const OWN: &str = "state.setup.toml";

fn launch() -> Launch {
    Launch::new().args(["--state", "state.json"])
}

#[test]
fn changes_outlive_a_crash_until_the_user_starts_afresh() {
    let daemon = launch().start();
    let file = daemon.launch.path(OWN);
    assert!(described(&daemon)["path"].as_str().unwrap().ends_with(OWN) && !file.exists());
    daemon.feed("oil", 1.0);
    assert_eq!(
        done(edit(&daemon, "oil", json!({ "alarm_high": 5 })))["saved"],
        true
    );
    done(daemon.post("/api/pages", json!({ "do": "add", "page": "pump" })));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o77, 0);

    let daemon = daemon.crash_and_restart();
    daemon.feed("oil", 6.0);
    assert_eq!(daemon.channel("oil")["level"], "alarm");
    let text = daemon.launch.read(OWN);
    done(daemon.post("/api/setup/afresh", json!({})));
    assert!(daemon.channel("oil")["settings"]["alarm_high"].is_null());
    assert!(!daemon.launch.read(OWN).contains("pump"));
    done(undo(&daemon));
    assert_eq!(daemon.launch.read(OWN), text);
}

#[test]
fn record_has_a_folder_and_the_demo_keeps_nothing() {
    let daemon = launch().start();
    done(daemon.post("/api/recording", json!({ "active": true })));
    assert!(daemon.launch.path("state.recordings").is_dir());
    assert!(!daemon.get("/bench.toml").text().contains("record"));

    let demo = Launch::new().args(["--demo"]).start();
    until("the demo", || !demo.channel("rpm").is_null());
    assert_eq!(
        done(edit(&demo, "rpm", json!({ "label": "Revs" })))["saved"],
        false
    );
    done(demo.post(
        "/api/pages",
        json!({ "do": "rename", "page": "engine", "to": "motor" }),
    ));
    demo.wait_for_text("page/motor", "Revs");
    done(undo(&demo));
    demo.wait_for_text("page/engine", "Revs");
    done(demo.post("/api/recording", json!({ "active": true })));
    let runs = std::path::PathBuf::from(described(&demo)["recordings"].as_str().unwrap());
    assert!(runs.is_dir());
    assert!(!demo.stop().path("blockgauge").exists() && !runs.exists());
}

#[test]
fn undo_takes_back_neither_an_editors_save_nor_another_viewers_change() {
    let text = "# Rig\n[[channel]]\nname = 'oil' # the pump\n";
    let daemon = Daemon::with_config(text);
    done(edit(&daemon, "oil", json!({ "max": 5 })));
    let first = json!({ "change": described(&daemon)["undo"]["change"] });
    done(edit(&daemon, "oil", json!({ "smooth": "1s" })));
    refused(
        daemon.post("/api/setup/undo", first.clone()),
        409,
        "changed again",
    );
    done(undo(&daemon));
    done(daemon.post("/api/setup/undo", first));
    assert_eq!(daemon.launch.read("bench.toml"), text);

    done(edit(&daemon, "oil", json!({ "max": 5 })));
    let last = json!({ "change": described(&daemon)["undo"]["change"] });
    daemon.save_config("title = 'Mine'\n");
    refused(daemon.post("/api/setup/undo", last), 409, "changed again");
    assert_eq!(daemon.launch.read("bench.toml"), "title = 'Mine'\n");
    refused(
        daemon.post("/api/setup/afresh", json!({})),
        409,
        "own bench file",
    );
}

#[test]
fn a_page_without_gauges_says_what_it_waits_for_unless_they_are_hidden() {
    let daemon = Daemon::with_config(
        "page = [{ name = 'raw', channels = ['raw.*'] }, { name = 'engine', channels = ['rpm', 'oil'] }]
        channel = [{ name = 'raw.*', hidden = true }]",
    );
    daemon.feed("speed", 1.0);
    daemon.wait_for_text("auto", "raw.*");
    daemon.feed("raw.a", 1.0);
    assert!(
        daemon
            .wait_for_text("auto", "rpm, oil")
            .contains("Waiting for")
    );
    done(edit(&daemon, "raw.a", json!({ "hidden": false })));
    daemon.wait_for_text("auto", "raw.a");
}

#[test]
fn a_hidden_channel_is_off_the_pages_and_still_judged() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'raw.*'\nhidden = true\nalarm_high = 5");
    for name in ["raw.a", "raw.b", "speed"] {
        daemon.feed(name, 1.0);
    }
    assert!(!daemon.wait_for_text("auto", "speed").contains("raw"));
    done(edit(&daemon, "raw.b", json!({ "hidden": false })));
    assert!(!daemon.wait_for_text("auto", "raw.b").contains("raw.a"));
    daemon.feed("raw.a", 9.0);
    daemon.wait_for_text("auto", "raw.a");
    assert_eq!(
        daemon.fields("/api/alarms", &["channel"]),
        json!([["raw.a"]])
    );
}

#[test]
fn a_source_that_cannot_start_leaves_the_viewer_to_remove_it() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let keys = json!({ "name": "busy", "listen": taken.local_addr().unwrap() });
    let daemon = launch().start();
    done(add(&daemon, "udp", keys.clone()));
    let daemon = daemon.crash_and_restart();
    assert_eq!(daemon.source("busy")["state"], "lost");
    daemon.feed("rpm", 1.0);
    done(daemon.post("/api/setup", json!({ "table": "udp", "was": keys })));
    assert!(daemon.source("busy").is_null());

    fs::write(daemon.launch.path(OWN), "broken").unwrap();
    until("the error", || {
        !daemon.json("/api/bench")["error"].is_null()
    });
    done(daemon.post("/api/setup/afresh", json!({})));
    assert!(daemon.json("/api/bench")["error"].is_null());
}

#[test]
fn an_expression_is_checked_before_it_is_saved() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'watts'\nexpr = 'volts * 2'");
    daemon.feed("volts", 12.0);
    let check = |text: &str, computes: &str| {
        done(daemon.post(
            "/api/expression",
            json!({ "text": text, "computes": computes }),
        ))
    };
    assert_eq!(check("watts + 1", "new"), json!({ "value": 25.0 }));
    assert!(
        check("vols", "new")["warning"]
            .to_string()
            .contains("did you mean")
    );
    assert!(
        check("watts", "volts")["error"]
            .to_string()
            .contains("cycle")
    );
    assert!(check("volts *", "new")["error"].is_string());
}
