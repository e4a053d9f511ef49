//! Building and editing a test, as the viewer's form does.

use serde_json::{Value, json};

use super::{add, done, refused, undo};
use crate::support::{Daemon, Reply};

const FILE: &str = r#"setup = true

[[test]]
name = "Supply"
finally = ["Off"]  # always

# The first thing to do.
[[test.step]]
name = "idle"
send = ["Off", { command = "Load", value = 0 }]
hold = "1s"  # long enough

[[test.step.measure]]
name = "output"
of = "volts"
take = "mean"

# Up to the rating.
[[test.step]]
name = "load"
sweep = { command = "Load", values = [1, 2] }
hold = "1s"

[[channel]]
name = "volts"
limits = [{ step = "load", alarm_low = 4 }]

[[command]]
name = "Off"
to = "127.0.0.1:9"
send = "off"

[[command]]
name = "Load"
to = "127.0.0.1:9"
send = "load {value}"
value = { min = 0, max = 2 }
"#;

fn change(daemon: &Daemon, table: &str, index: usize, edit: impl FnOnce(&mut Value)) -> Reply {
    let was = daemon.json("/api/setup")[format!("{table}s")][index].take();
    let mut keys = was.clone();
    edit(&mut keys);
    daemon.post(
        "/api/setup",
        json!({ "table": table, "was": was, "keys": keys }),
    )
}

fn file(daemon: &Daemon) -> String {
    daemon.launch.read("bench.toml")
}

#[test]
fn an_edit_changes_only_its_own_lines_and_can_be_undone() {
    let daemon = Daemon::with_config(FILE);
    done(change(&daemon, "test", 0, |keys| {
        keys["step"][0]["hold"] = "2s".into();
        keys["step"][1]["name"] = "full load".into();
    }));
    let edited = FILE.replace("\"1s\"  # long", "\"2s\"  # long");
    assert_eq!(file(&daemon), edited.replace("\"load\"", "\"full load\""));
    done(undo(&daemon));
    assert_eq!(file(&daemon), FILE);
}

#[test]
fn a_moved_step_takes_its_comments_and_measurements_along() {
    let daemon = Daemon::with_config(FILE);
    let mut wanted = Value::Null;
    done(change(&daemon, "test", 0, |keys| {
        let steps = keys["step"].as_array_mut().unwrap();
        steps.reverse();
        steps.insert(1, json!({ "name": "lamp", "ask": "Is it \"green\"?" }));
        wanted = keys.clone();
    }));
    assert_eq!(daemon.json("/api/setup")["tests"][0], wanted);
    let text = file(&daemon);
    let order = [
        "# Up to",
        "\"load\"",
        "\"lamp\"",
        "# The first",
        "\"idle\"",
        "\"output\"",
        "[[channel]]",
    ];
    assert!(
        order.map(|words| text.find(words).unwrap()).is_sorted(),
        "{text}"
    );
}

#[test]
fn tests_follow_a_renamed_command() {
    let daemon = Daemon::with_config(FILE);
    done(change(&daemon, "command", 0, |keys| {
        keys["name"] = "Stop".into()
    }));
    done(change(&daemon, "command", 1, |keys| {
        keys["name"] = "Sink".into()
    }));
    assert_eq!(
        file(&daemon),
        FILE.replace("\"Off\"", "\"Stop\"")
            .replace("\"Load\"", "\"Sink\"")
    );
}

#[test]
fn a_new_test_is_checked_and_needs_set_up_to_be_open() {
    let test = |step: Value| json!({ "name": "New", "step": [step] });
    let good = test(json!({ "name": "on", "send": ["Off"] }));
    let daemon = Daemon::with_config(FILE);
    let mut with_file = good.clone();
    with_file["envelope"] = "other.csv".into();
    for (keys, words) in [
        (
            test(json!({ "name": "on", "until": "volts > 1" })),
            "timeout",
        ),
        (
            test(json!({ "name": "on", "send": ["Of"] })),
            "names no command",
        ),
        (test(json!(7)), "step"),
        (with_file, "envelope"),
    ] {
        refused(add(&daemon, "test", keys), 400, words);
    }
    assert_eq!(file(&daemon), FILE);
    done(add(&daemon, "test", good.clone()));
    assert_eq!(daemon.json("/api/setup")["tests"][1], good);
    assert!(file(&daemon).contains("[[test]]\nname = \"New\"\n\n[[test.step]]\nname = \"on\"\n"));

    let closed = Daemon::with_config(&FILE.replace("setup = true", ""));
    refused(add(&closed, "test", good), 403, "--setup");
}
