//! Each limit on viewers, at it and past it, with the daemon's memory capped.

use std::io::{Read, Write};
use std::net::TcpStream;

use nix::sys::signal::Signal;
use rlimit::Resource;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::support::*;

const KIB_64: usize = 64 << 10;

fn limit(daemon: &Daemon, resource: Resource, most: u64) {
    rlimit::prlimit(daemon.pid() as i32, resource, Some((most, most)), None).unwrap();
}

/// An allocation past the cap ends the daemon, and so the test. The cap also counts the 48 MiB that the history
/// reserves for a burst and never touches here.
fn capped() -> Daemon {
    rlimit::increase_nofile_limit(8192).unwrap();
    let daemon = Daemon::start();
    limit(&daemon, Resource::DATA, 176 << 20);
    daemon
}

fn refused(daemon: &Daemon, guard: &str) -> u64 {
    daemon.json("/api/stats")["refused"][guard]
        .as_u64()
        .unwrap_or(0)
}

#[test]
fn two_thousand_viewers_fit_and_the_next_is_refused() {
    let daemon = capped();
    let mut viewers: Vec<_> = (0..2000).map(|_| daemon.viewer("auto")).collect();
    assert_eq!(daemon.try_viewer("", &[]).err(), Some(503));
    assert_eq!(
        (
            refused(&daemon, "viewers"),
            &daemon.json("/api/bench")["full"]
        ),
        (1, &json!(true))
    );
    daemon.send("a:1234");
    viewers.pop().unwrap().read_until_text("1234");
    until("a free seat", || daemon.try_viewer("", &[]).is_ok());
}

#[test]
fn sixty_four_games_fit_and_the_next_player_is_told() {
    let daemon = capped();
    let press_fire = || {
        let mut viewer = daemon.viewer("game/invaders");
        viewer.say(json!({ "type": "buttons", "held": ["fire"] }));
        viewer
    };
    let _players: Vec<_> = (0..64).map(|_| press_fire()).collect();
    until("every game", || daemon.json("/api/stats")["games"] == 64);
    press_fire().read_until("the refusal", |viewer| {
        viewer
            .refusals
            .iter()
            .any(|reason| reason.contains("64 games"))
    });
    assert_eq!(refused(&daemon, "games"), 1);
}

#[test]
fn a_message_or_a_body_may_have_64_kib_and_no_more() {
    let daemon = capped();
    let padded = |json: &str, length: usize| json.to_owned() + &" ".repeat(length - json.len());
    assert_eq!(
        daemon
            .request("POST", "/api/alarms/ack", &[], &padded("{}", KIB_64))
            .status,
        200
    );
    assert_eq!(
        daemon
            .request("POST", "/api/alarms/ack", &[], &padded("{}", KIB_64 + 1))
            .status,
        413
    );
    assert_eq!(refused(&daemon, "body_size"), 1);

    let (mut viewer, message) = (daemon.viewer("auto"), r#"{"type":"view","view":"alarms"}"#);
    viewer
        .socket
        .send(Message::text(padded(message, KIB_64)))
        .unwrap();
    viewer.read_until("the view", |viewer| viewer.status["view"] == "alarms");
    // The daemon may hang up before the last byte.
    let _ = viewer
        .socket
        .send(Message::text(padded(message, KIB_64 + 1)));
    until("the refusal", || refused(&daemon, "message_size") == 1);
    until("a free seat", || daemon.json("/api/stats")["viewers"] == 0);
}

#[test]
fn a_full_table_refuses_new_names_by_name_and_serves_the_rest() {
    let daemon = capped();
    for hundred in 0..41 {
        let names: String = (0..100)
            .map(|index| format!("c{}:1\n", hundred * 100 + index))
            .collect();
        daemon.send(names);
    }
    until("the refusals", || {
        daemon.json("/api/stats")["rejected"] == 4
    });
    let stats = daemon.json("/api/stats");
    assert_eq!(
        (&stats["channels"], &stats["samples"]),
        (&json!(4096), &json!(4096))
    );
    assert!(
        stats["sources"][0]["reasons"]
            .to_string()
            .contains("max_channels")
    );
    daemon.feed("c0", 2.0);
    assert_eq!(daemon.get("/metrics").status, 200);
}

#[test]
fn clients_that_never_read_their_large_responses_cannot_fill_the_memory() {
    let daemon = capped();
    daemon.send(
        (0..4000)
            .map(|index| format!("c{index}:1\n"))
            .collect::<String>(),
    );
    until("the channels", || {
        daemon.json("/api/stats")["channels"] == 4000
    });
    let mut stalled = Vec::new();
    while refused(&daemon, "unread_responses") == 0 {
        assert!(stalled.len() < 40, "over 64 MiB are unread");
        let mut stream = TcpStream::connect(daemon.http).unwrap();
        stream
            .write_all(b"GET /api/channels HTTP/1.1\r\nHost: localhost\r\n\r\n")
            .unwrap();
        stream.read_exact(&mut [0]).unwrap();
        stalled.push(stream);
    }
    assert_eq!(daemon.get("/api/channels?name=c0").status, 200);
    drop(stalled);
    until("room again", || daemon.get("/api/channels").status == 200);
}

#[test]
fn requests_that_never_finish_time_out() {
    let daemon = capped();
    let beginnings = [
        "",
        "GET / HTTP/1.1\r\nHo",
        "POST /api/alarms/ack HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    ];
    let streams = beginnings.map(|beginning| {
        let mut stream = TcpStream::connect(daemon.http).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(beginning.as_bytes()).unwrap();
        stream
    });
    for mut stream in streams {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    assert_eq!(refused(&daemon, "slow_request"), 1);
}

#[test]
fn running_out_of_descriptors_is_survived() {
    let daemon = capped();
    let mut viewer = daemon.viewer("auto");
    limit(&daemon, Resource::NOFILE, 40);
    let crowd: Vec<_> = (0..100)
        .map(|_| TcpStream::connect(daemon.http).unwrap())
        .collect();
    daemon.send("a:1234");
    viewer.read_until("the value and a second", |viewer| {
        viewer.text().contains("1234") && viewer.heartbeats >= 2
    });
    drop(crowd);
    assert!(refused(&daemon, "descriptors") > 0);
}

#[test]
fn a_suspended_daemon_goes_on_and_knows_that_time_has_passed() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'a'\nstale_after = '1s'");
    let mut viewer = daemon.viewer("auto");
    daemon.feed("a", 1.0);
    daemon.signal(Signal::SIGSTOP);
    std::thread::sleep(std::time::Duration::from_millis(1500));
    daemon.signal(Signal::SIGCONT);
    assert_eq!(daemon.channel("a")["quality"], "stale");
    daemon.send("a:1234");
    viewer.read_until_text("1234");
}
