//! Plot pages, the title, and changes to several channels at once.

use serde_json::{Value, json};

use crate::support::*;

fn post(daemon: &Daemon, path: &str, body: Value) {
    let reply = daemon.post(path, body);
    assert_eq!(reply.status, 200, "{}", reply.text());
}

fn listed(daemon: &Daemon) -> Value {
    let pages = daemon.json("/api/pages");
    let pages = pages.as_array().unwrap().iter();
    pages
        .map(|it| json!([it["kind"], it["channels"]]))
        .collect()
}

fn undo(daemon: &Daemon) {
    let change = daemon.json("/api/bench")["setup"]["undo"]["change"].clone();
    post(daemon, "/api/setup/undo", json!({ "change": change }));
}

#[test]
fn plot_pages_are_added_and_changed_and_the_title_is_set() {
    let daemon = Daemon::start();
    daemon.send("a:1 b:2");
    daemon.wait_for_value("b", 2.0);
    for (page, keys) in [
        ("tune", json!({"trend": ["a", "b"], "span": "2s"})),
        ("shake", json!({"spectrum": "a"})),
        ("curve", json!({"xy": {"x": "b", "y": ["a"]}})),
    ] {
        post(
            &daemon,
            "/api/pages",
            json!({"do": "add", "page": page, "keys": keys}),
        );
    }
    let keys = json!({"name": "step", "trend": ["b"], "span": null});
    post(
        &daemon,
        "/api/pages",
        json!({"do": "change", "page": "tune", "keys": keys}),
    );
    post(&daemon, "/api/title", json!({"title": "Rig \"7\""}));
    let wrong = json!({"do": "move", "channel": "a", "from": "main", "to": "shake"});
    assert_eq!(daemon.post("/api/pages", wrong).status, 400);
    assert_eq!(
        daemon.post("/api/title", json!({"title": "a\nb"})).status,
        400
    );

    let daemon = daemon.crash_and_restart();
    let expected = json!([
        ["channels", ["a", "b"]],
        ["trend", ["b"]],
        ["spectrum", ["a"]],
        ["xy", ["b", "a"]],
        ["channels", []],
    ]);
    assert_eq!(listed(&daemon), expected);
    assert_eq!(
        daemon.json("/api/pages")[1]["keys"],
        json!({"name": "step", "trend": ["b"]})
    );
    daemon.wait_for_text("page/main", "RIG \"7\"");
    post(&daemon, "/api/title", json!({"title": ""}));
    assert_eq!(daemon.json("/api/bench")["title"], json!(null));
}

#[test]
fn several_channels_change_and_move_in_one_step_or_not_at_all() {
    let pages = "[[page]]\nname = 'all'\nchannels = ['*']\n[[page]]\nname = 'cells'\nchannels = []";
    let daemon = Daemon::with_config(&format!("[[channel]]\nname = 'c'\nmin = 5\n{pages}"));
    daemon.send("a:1 b:2 c:3");
    daemon.wait_for_value("b", 2.0);
    let maxima = || ["a", "b", "c"].map(|name| daemon.channel(name)["settings"]["max"].as_f64());
    let edit = |channels: Value| json!({"channels": channels, "set": {"max": 4}});
    assert_eq!(
        daemon
            .post("/api/channels/edit", edit(json!(["a", "c"])))
            .status,
        400
    );
    assert_eq!(
        daemon
            .post("/api/channels/edit", edit(json!(["a", "z"])))
            .status,
        404
    );
    assert_eq!(
        daemon
            .post("/api/channels/edit", edit(json!(vec!["a"; 1001])))
            .status,
        400
    );
    assert_eq!(maxima(), [None; 3]);
    post(&daemon, "/api/channels/edit", edit(json!(["a", "b"])));
    assert_eq!(maxima(), [Some(4.0), Some(4.0), None]);
    undo(&daemon);
    assert_eq!(maxima(), [None; 3]);

    let before = listed(&daemon);
    post(
        &daemon,
        "/api/pages",
        json!({"do": "gather", "channels": ["b", "a"], "to": "cells"}),
    );
    let expected = json!([
        ["channels", ["c"]],
        ["channels", ["b", "a"]],
        ["channels", []]
    ]);
    assert_eq!(listed(&daemon), expected);
    undo(&daemon);
    assert_eq!(listed(&daemon), before);
}
