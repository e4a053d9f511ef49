//! A channel's name and settings never depend on what else is connected.

use serde_json::{Value, json};

use super::{done, edit, refused, undo};
use crate::support::{Daemon, Launch, Pty, wait_for};

#[test]
fn a_preview_lists_the_names_that_another_source_feeds() {
    let launch = Launch::new();
    let (a, b) = (Pty::plug(&launch.path("a")), Pty::plug(&launch.path("b")));
    let daemon = launch.args(["--serial", "a"]).start();
    daemon.wait_until_open("a");
    a.write("temp:20\n");
    daemon.wait_for_value("temp", 20.0);
    let conflicts = |keys: Value, name: &str| {
        let request = json!({ "id": 1, "source": { "table": "serial", "keys": keys } });
        wait_for("the channel", || {
            b.write("temp:90\n");
            let mut status = done(daemon.post("/api/setup/preview", request.clone()));
            (status["channels"][0]["name"] == name).then(|| status["conflicts"].take())
        })
    };
    let path = daemon.launch.path("b");
    assert_eq!(
        conflicts(json!({ "path": path }), "temp"),
        json!([{ "channel": "temp", "source": "a" }])
    );
    assert_eq!(
        conflicts(json!({ "path": path, "prefix": "b" }), "b.temp"),
        json!([])
    );
}

#[test]
fn forgetting_a_computed_channel_removes_it_unless_an_expression_reads_it() {
    let daemon = Daemon::start();
    let forget = |channel| daemon.post("/api/channels/forget", json!({ "channel": channel }));
    daemon.feed("volts", 2.0);
    done(edit(&daemon, "double", json!({ "expr": "volts * 2" })));
    done(edit(&daemon, "triple", json!({ "expr": "double + volts" })));
    daemon.feed("volts", 3.0);
    refused(forget("double"), 400, "an expression of triple reads");
    done(forget("triple"));
    daemon.feed("volts", 4.0);
    assert_eq!(daemon.channel_names(), ["volts", "double"]);
    done(undo(&daemon));
    daemon.feed("volts", 5.0);
    daemon.wait_for_value("triple", 15.0);
}
