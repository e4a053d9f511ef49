//! Tests of the bench file, run by the real daemon against a device on a real socket.

mod crashes;
mod endings;
mod manual;
mod starting;
mod without_daemon;

use std::net::UdpSocket;

use serde_json::{Value, json};

use crate::support::{Daemon, Launch, PATIENCE, Reply, wait_for};

/// A test that stays in its second step until something ends it.
const ENDLESS: &str = "
[[test]]
name = 'T'
finally = ['Off']
KEYS
[[test.step]]
name = 'on'
send = 'On'
[[test.step]]
name = 'soak'
send = { command = 'Load', value = 1 }
hold = '1h'
[[test.step]]
name = 'never'
send = { command = 'Load', value = 2 }
";

fn endless(keys: &str) -> String {
    ENDLESS.replace("KEYS", keys)
}

/// Returns a bench file whose commands go `to` a device, followed by `rest`.
fn bench_file(to: impl std::fmt::Display, rest: &str) -> String {
    format!(
        r#"record = "runs"
channel = [
  {{ name = "temp", warn_high = 50, alarm_high = 100, optional = true }},
  {{ name = "rpm", alarm_high = 100, on_alarm = "Stop", optional = true }},
]
command = [
  {{ name = "On", to = "{to}", send = "on\n" }},
  {{ name = "Off", to = "{to}", send = "off\n" }},
  {{ name = "Stop", to = "{to}", send = "stop\n" }},
  {{ name = "Load", to = "{to}", send = "load {{value}}\n", value = {{ min = 0, max = 1000 }} }},
]
{rest}"#
    )
}

struct Device(UdpSocket);

impl Device {
    fn new() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(socket)
    }

    fn bench_file(&self, rest: &str) -> String {
        bench_file(self.0.local_addr().unwrap(), rest)
    }

    fn launch(&self, rest: &str) -> Launch {
        Launch::new().config(&self.bench_file(rest))
    }

    fn next(&self) -> String {
        let mut bytes = [0; 64];
        let length = self.0.recv(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes[..length]).trim().to_owned()
    }

    #[track_caller]
    fn expect(&self, commands: &[&str]) {
        for command in commands {
            assert_eq!(self.next(), *command);
        }
    }

    /// Returns the commands that have come and not been read.
    fn unread(&self) -> Vec<String> {
        self.0
            .send_to(b"end", self.0.local_addr().unwrap())
            .unwrap();
        Vec::from_iter(std::iter::repeat_with(|| self.next()).take_while(|it| it != "end"))
    }

    #[track_caller]
    fn expect_only(&self, commands: &[&str]) {
        assert_eq!(self.unread(), commands);
    }
}

fn try_start(daemon: &Daemon) -> Reply {
    daemon.post("/api/tests/start", json!({ "test": "T", "name": "SN-1" }))
}

/// Starts the test `T`, and returns the ID of its run.
#[track_caller]
fn start(daemon: &Daemon) -> String {
    let reply = try_start(daemon);
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply.json()["id"].as_str().unwrap().to_owned()
}

/// Starts the daemon and [`ENDLESS`], and waits until that is in its second step.
fn soaking(device: &Device, keys: &str) -> (Daemon, String) {
    let daemon = device.launch(&endless(keys)).start();
    let id = start(&daemon);
    device.expect(&["on", "load 1"]);
    wait_for_phase(&daemon, "hold");
    (daemon, id)
}

#[track_caller]
fn wait_for_phase(daemon: &Daemon, phase: &str) -> Value {
    wait_for(phase, || {
        Some(daemon.json("/api/tests")["running"].clone()).filter(|it| it["phase"] == phase)
    })
}

/// Waits until the test is over and its run judged, and returns the run.
#[track_caller]
fn judged(daemon: &Daemon, id: &str) -> Value {
    wait_for("the verdict", || {
        let is_over = daemon.json("/api/tests")["running"].is_null();
        let run = daemon.json(&format!("/api/runs/{id}"));
        (is_over && !run["verdict"].is_null()).then_some(run)
    })
}

#[track_caller]
fn assert_says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no {words:?} in {text}");
}
