//! Setting a bench up through the routes that the viewer uses.

mod independence;
mod own_file;
mod pages;
mod refusals;
mod sources;
mod test_form;

use serde_json::{Value, json};

use crate::support::{Daemon, Reply};

#[track_caller]
fn done(reply: Reply) -> Value {
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply.json()
}

#[track_caller]
fn refused(reply: Reply, status: u16, words: &str) {
    let is_as_wanted = reply.status == status && reply.text().contains(words);
    assert!(is_as_wanted, "{} {}", reply.status, reply.text());
}

fn add(daemon: &Daemon, table: &str, keys: Value) -> Reply {
    daemon.post("/api/setup", json!({ "table": table, "keys": keys }))
}

fn edit(daemon: &Daemon, channel: &str, set: Value) -> Reply {
    daemon.post(
        "/api/channels/edit",
        json!({ "channel": channel, "set": set }),
    )
}

fn described(daemon: &Daemon) -> Value {
    daemon.json("/api/bench")["setup"].take()
}

fn undo(daemon: &Daemon) -> Reply {
    let change = &described(daemon)["undo"]["change"];
    daemon.post("/api/setup/undo", json!({ "change": change }))
}
