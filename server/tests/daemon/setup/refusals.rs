use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};

use super::{add, described, done, edit, refused, undo};
use crate::support::{Daemon, Launch, Pty, Reply, until};

const TOKEN: &str = "sesame";
const BENCH: &str = "[[channel]]\nname = 'oil'\n";

fn post(daemon: &Daemon, route: &str, body: &Value) -> Reply {
    let bearer = format!("Bearer {TOKEN}");
    daemon.request(
        "POST",
        route,
        &[("authorization", &bearer)],
        &body.to_string(),
    )
}

/// One request of each kind that needs set-up. Where that is open, none changes anything.
fn guarded() -> [(&'static str, Value); 5] {
    [
        ("/api/setup", json!({ "table": "serial", "keys": {} })),
        ("/api/setup", json!({ "table": "command", "keys": {} })),
        (
            "/api/setup/preview",
            json!({ "id": 1, "source": { "table": "tcp", "keys": {} } }),
        ),
        (
            "/api/sources/send",
            json!({ "source": "none", "text": "x" }),
        ),
        (
            "/api/channels/edit",
            json!({ "channel": "oil", "set": { "on_alarm": "none" } }),
        ),
    ]
}

#[test]
fn set_up_is_open_only_on_loopback_without_a_token_and_a_file_or_when_asked_for() {
    let token = || Launch::new().args(["--token", TOKEN]);
    let own_token = r#"{"version":1,"token":"sesame","alarms":{"listed":{},"shelved_until":{},"events":[],"last_event":0},"tares":{}}"#;
    let abroad = Launch::new().file("state.json", own_token);
    for (launch, is_open) in [
        (Launch::new(), true),
        (token(), false),
        (
            abroad.args(["--http", "0.0.0.0:0", "--state", "state.json"]),
            false,
        ),
        (Launch::new().config(BENCH), false),
        (token().args(["--setup"]), true),
        (Launch::new().config(BENCH).args(["--setup"]), true),
        (token().config("setup = true"), true),
    ] {
        let daemon = launch.start();
        let get = |route: &str| daemon.get(&format!("{route}?token={TOKEN}"));
        assert_eq!(get("/api/bench").json()["setup"]["open"], is_open);
        assert_eq!(get("/api/setup").status, if is_open { 200 } else { 403 });
        for (route, body) in guarded() {
            let reply = post(&daemon, route, &body);
            match is_open {
                true => assert!([400, 404].contains(&reply.status), "{}", reply.text()),
                false => refused(reply, 403, "--setup"),
            }
        }
        assert_eq!(
            get("/api/stats").json()["refused"]["setup"].is_null(),
            is_open
        );
        done(post(
            &daemon,
            "/api/pages",
            &json!({ "do": "add", "page": "mine" }),
        ));
        let computed = json!({ "channel": "two", "set": { "expr": "2", "hidden": true } });
        done(post(&daemon, "/api/channels/edit", &computed));
    }
}

#[test]
fn the_public_sees_and_changes_nothing_of_it() {
    let launch = Launch::new().config("public_view = true\nsetup = true");
    let daemon = launch.args(["--token", TOKEN]).start();
    assert!(described(&daemon).is_null());
    assert_eq!(daemon.get("/api/setup").status, 401);
    let others = [
        "/api/pages",
        "/api/setup/undo",
        "/api/setup/afresh",
        "/api/expression",
    ];
    for (route, body) in guarded()
        .into_iter()
        .chain(others.map(|route| (route, json!({}))))
    {
        assert_eq!(daemon.post(route, body).status, 401, "{route}");
    }
}

#[test]
fn closing_set_up_also_closes_undo_and_afresh_for_what_needed_it() {
    let stop = "[[command]]\nname = 'Stop'\nto = 'port'\nsend = 'x'\n[[serial]]\nname = 'port'\npath = 'port'\n";
    let launch = Launch::new().args(["--state", "state.json", "--token", TOKEN]);
    let daemon = launch.clone().file("state.setup.toml", stop).start();
    refused(
        post(&daemon, "/api/setup/afresh", &json!({})),
        403,
        "--setup",
    );
    drop(daemon);

    // Starting afresh takes `setup = true` away, and no viewer may put it back.
    let daemon = launch.file("state.setup.toml", "setup = true").start();
    done(post(&daemon, "/api/setup/afresh", &json!({})));
    refused(
        post(&daemon, "/api/setup/undo", &json!({ "change": 1 })),
        403,
        "--setup",
    );
    done(post(
        &daemon,
        "/api/pages",
        &json!({ "do": "add", "page": "mine" }),
    ));
    done(post(&daemon, "/api/setup/afresh", &json!({})));
}

#[test]
fn a_replay_is_closed_whatever_its_file_says() {
    let launch = Launch::new()
        .file("log.csv", "time,oil\n0,1\n1,2\n")
        .file("bench.toml", "setup = true");
    let replay = launch.replay(&["log.csv", "--config", "bench.toml"]);
    for (route, body) in guarded() {
        refused(replay.post(route, body), 403, "replay");
    }
}

#[test]
fn no_viewer_names_a_file_or_a_device_that_is_no_serial_port() {
    let daemon = Launch::new()
        .config(BENCH)
        .args(["--setup"])
        .file("notes", "x")
        .start();
    let at = |name: &str| daemon.launch.path(name);
    nix::unistd::mkfifo(&at("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    std::os::unix::fs::symlink(at("notes"), at("ttyUSB0")).unwrap();
    let (_port, _terminal) = (Pty::plug(&at("port")), Pty::plug(&at("terminal")));
    let both = |table: &str, keys: Value, words: &str| {
        let source = json!({ "table": table, "keys": keys });
        refused(
            daemon.post("/api/setup/preview", json!({ "id": 1, "source": source })),
            400,
            words,
        );
        refused(daemon.post("/api/setup", source), 400, words);
    };
    for path in [
        at("notes"),
        at("pipe"),
        at("ttyUSB0"),
        at("missing"),
        at(""),
        "/dev/null".into(),
        "port".into(),
    ] {
        both("serial", json!({ "path": path }), "not a serial port");
        both("modbus", json!({ "path": path }), "not a serial port");
    }
    let mut shell = Command::new("setsid");
    let terminal = std::fs::File::open(at("terminal")).unwrap();
    let mut shell = shell
        .args(["--ctty", "sleep", "600"])
        .stdin(terminal)
        .spawn()
        .unwrap();
    until("the terminal to be refused", || {
        let reply = add(
            &daemon,
            "serial",
            json!({ "path": at("terminal"), "baud": 0 }),
        );
        reply.text().contains("not a serial port")
    });
    shell.kill().and_then(|()| shell.wait()).unwrap();

    both(
        "serial",
        json!({ "path": at("port"), "dbc": "notes" }),
        "cannot set `dbc`",
    );
    both(
        "mqtt",
        json!({ "ca_file": "notes" }),
        "cannot set `ca_file`",
    );
    both(
        "command",
        json!({ "name": "a", "to": at("notes"), "send": "x" }),
        "no source",
    );
    for table in [
        "setup", "record", "font", "history", "lcd", "notify", "forward", "can", "channel",
    ] {
        both(table, json!({}), "a viewer cannot change");
    }
    refused(
        edit(&daemon, "oil", json!({ "setup": true })),
        400,
        "cannot change `setup`",
    );
    assert_eq!(daemon.launch.read("bench.toml"), BENCH);

    let name = "x\"\nsetup = true";
    refused(
        add(
            &daemon,
            "serial",
            json!({ "path": at("port"), "name": name }),
        ),
        400,
        "line end",
    );
    done(add(&daemon, "serial", json!({ "path": at("port") })));
    done(undo(&daemon));
    assert_eq!(daemon.launch.read("bench.toml"), BENCH);
}

#[test]
fn a_password_is_never_shown_and_goes_to_no_other_broker() {
    let brokers = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [first, second] = brokers
        .each_ref()
        .map(|it| format!("mqtt://{}", it.local_addr().unwrap()));
    let daemon = Launch::new().args(["--state", "state.json"]).start();
    let keys = |url: &str, topic: &str| json!({ "url": url, "topics": [topic], "username": "me" });
    let mut secret = keys(&first, "a");
    secret["password"] = "hunter2".into();
    done(add(&daemon, "mqtt", secret));
    for route in ["/api/setup", "/api/bench", "/api/stats", "/bench.toml"] {
        assert!(!daemon.get(route).text().contains("hunter2"), "{route}");
    }
    let change = |was, keys| {
        daemon.post(
            "/api/setup",
            json!({ "table": "mqtt", "was": was, "keys": keys }),
        )
    };
    done(change(keys(&first, "a"), keys(&first, "b")));
    assert!(daemon.launch.read("state.setup.toml").contains("hunter2"));
    refused(
        change(keys(&first, "a"), keys(&first, "c")),
        400,
        "meanwhile",
    );
    done(change(keys(&first, "b"), keys(&second, "b")));
    assert!(!daemon.launch.read("state.setup.toml").contains("hunter2"));
}
