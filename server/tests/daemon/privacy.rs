//! What strangers may read: visitors under `public_view`, and the computer's other users.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::*;

const OWNER: [(&str, &str); 1] = [("authorization", "Bearer owner")];
const SECRET: &str = "hunter2";

fn owner_posts(daemon: &Daemon, path: &str, body: Value) -> Reply {
    daemon.request("POST", path, &OWNER, &body.to_string())
}

/// Starts a public daemon with a device called `psu`, which echoes every line, and types the secret to it.
fn with_typed_secret(keys: &str) -> Daemon {
    let device = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = device.local_addr().unwrap();
    std::thread::spawn(move || {
        let (link, _) = device.accept().unwrap();
        for line in BufReader::new(&link).lines().map_while(Result::ok) {
            writeln!(&link, "{line}").ok();
        }
    });
    let config =
        format!("public_view = true\n[[tcp]]\nname = 'psu'\nconnect = '{address}'\n{keys}");
    let flags = ["--token", "owner", "--setup", "--record", "runs"];
    let daemon = Launch::new().config(&config).args(flags).start();
    let typed = json!({"source": "psu", "text": format!("log in as {SECRET}.\n")});
    until("the device", || {
        owner_posts(&daemon, "/api/sources/send", typed.clone()).status == 200
    });
    daemon
}

#[test]
fn the_public_reads_no_poll_typed_line_or_echo() {
    let poll = format!("poll = [{{ send = \"{SECRET}?\\n\", name = 'v' }}]");
    for keys in ["", &poll] {
        let daemon = with_typed_secret(keys);
        for path in [
            "/api/stats",
            "/screen.txt?view=sources",
            "/api/history/events",
        ] {
            until(path, || {
                let shown = daemon.request("GET", path, &OWNER, "").text();
                shown.contains(SECRET)
            });
            let reply = daemon.get(path);
            assert_eq!(reply.status, 200);
            assert!(!reply.text().contains(SECRET), "{path}");
        }
        let _owner = daemon.try_viewer("view=sources", &OWNER).unwrap();
        let mut viewer = daemon.viewer("sources");
        viewer.read_until_text("psu");
        assert!(!viewer.text().contains(SECRET));
    }
}

#[test]
fn the_public_sees_a_verdict_but_no_serial_number_report_or_download() {
    let config = "public_view = true\nchannel = [{ name = 'amps', alarm_high = 5 }]";
    let daemon = Launch::new()
        .config(config)
        .args(["--token", "owner"])
        .start();
    let as_owner = |path: &str| daemon.request("GET", path, &OWNER, "");
    owner_posts(
        &daemon,
        "/api/recording",
        json!({"active": true, "name": "SN-7"}),
    );
    assert_eq!(as_owner("/api/bench").json()["recording"]["name"], "SN-7");
    assert!(!daemon.get("/api/bench").text().contains("SN-7"));
    daemon.feed("amps", 9.0);
    let run = owner_posts(&daemon, "/api/recording", json!({"active": false})).json();

    assert!(as_owner("/screen.txt").text().contains("SN-7"));
    let mut viewer = daemon.viewer("auto");
    viewer.read_until_text("FAIL");
    assert!(!viewer.text().contains("SN-7") && !daemon.screen("auto").contains("SN-7"));
    let [report, csv] = ["report", "csv"].map(|key| format!("/{}", run[key].as_str().unwrap()));
    let lists = [
        "/api/runs",
        "/api/runs/tally",
        "/api/history.csv?channel=amps",
    ];
    for path in lists.into_iter().chain([&*report, &*csv]) {
        assert_eq!(
            (daemon.get(path).status, as_owner(path).status),
            (401, 200),
            "{path}"
        );
    }
}
