//! The rigs in `docs/examples/rigs`, each with its own bench file and its simulated device.
//! `docs/guides/example-rigs.md` tells users to run the same files.
//!
//! The devices need Python 3.10, so this suite runs only when named: `cargo test --test rigs`.

mod battery_soak;
mod end_of_line;
#[allow(dead_code, unused_imports, reason = "the daemon suite uses the rest")]
#[path = "../daemon/support/mod.rs"]
mod support;
mod thermal_chamber;
mod thrust_stand;
mod vacuum_chamber;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use support::{Daemon, Launch, Webhook, until, wait_for};

const RIGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/examples/rigs");

fn bench_file(rig: &str) -> String {
    fs::read_to_string(Path::new(RIGS).join(format!("{rig}.toml"))).unwrap()
}

/// The rig's bench file as it is documented, but for its ports.
fn launch(rig: &str, udp_port: u16, webhook: &Webhook) -> Launch {
    let text = bench_file(rig).replace("127.0.0.1:4025", &format!("127.0.0.1:{udp_port}"));
    Launch::new().config(&text.replace("http://127.0.0.1:4026", &webhook.url))
}

/// A simulated device, which is switched off when dropped.
struct Device(Child);

impl Device {
    /// Starts it in the daemon's folder.
    fn start(rig: &str, daemon: &Daemon, args: &[&str]) -> Self {
        let mut child = Command::new("python3")
            .arg("-B")
            .arg(Path::new(RIGS).join(format!("{rig}.py")))
            .args(args)
            .current_dir(daemon.launch.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the simulated devices need python3");
        let mut greeting = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut greeting)
            .unwrap();
        assert!(greeting.starts_with("Running"), "{rig}.py did not start");
        Self(child)
    }

    fn type_in(&self, mishap: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{mishap}").unwrap();
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Daemon {
    #[track_caller]
    fn press(&self, command: &str) {
        let reply = self.post("/api/commands", json!({ "name": command }));
        assert_eq!(reply.status, 200, "{}", reply.text());
    }

    /// Starts a test, and returns the route of its run.
    #[track_caller]
    fn start_test(&self, request: Value) -> String {
        let reply = self.post("/api/tests/start", request);
        assert_eq!(reply.status, 200, "{}", reply.text());
        format!("/api/runs/{}", reply.json()["id"].as_str().unwrap())
    }

    /// Says yes to every question until the test has ended, and returns its judged run.
    #[track_caller]
    fn finish_test(&self, route: &str) -> Value {
        wait_for("the test's verdict", || {
            let running = self.json("/api/tests")["running"].take();
            if let Some(question) = running["question"]["number"].as_u64() {
                self.post(
                    "/api/tests/answer",
                    json!({ "question": question, "yes": true }),
                );
            }
            let run = self.get(route).json();
            (running.is_null() && run["verdict"].is_string()).then_some(run)
        })
    }

    #[track_caller]
    fn wait_for_range(&self, name: &str, low: f64, high: f64) {
        until(&format!("{name} between {low} and {high}"), || {
            let value = self.channel(name)["value"].as_f64();
            value.is_some_and(|value| (low..=high).contains(&value))
        });
    }

    /// Its entry in the alarm list, once that has the level `alarm` for this `cause`.
    #[track_caller]
    fn wait_for_alarm(&self, name: &str, cause: &str) -> Value {
        let fits = |alarm: &&Value| {
            alarm["channel"] == name && alarm["level"] == "alarm" && alarm["cause"] == cause
        };
        wait_for(&format!("a {cause} alarm of {name}"), || {
            self.json("/api/alarms")
                .as_array()?
                .iter()
                .find(fits)
                .cloned()
        })
    }
}

/// The values of a run's measurements of this name.
fn measured(run: &Value, name: &str) -> Vec<f64> {
    let all = run["measurements"].as_array().unwrap().iter();
    let named = all.filter(|measurement| measurement["name"] == name);
    named.map(|it| it["value"].as_f64().unwrap()).collect()
}

impl Webhook {
    /// Accepts posts up to the one that tells of a trip of `name`, by itself or in a summary.
    #[track_caller]
    fn accept_trip(&self, name: &str) -> Value {
        let tells = |post: &Value| {
            (post["event"] == "trip" && post["channel"] == name)
                || post["channels"][name]["trips"].as_u64() > Some(0)
        };
        wait_for(&format!("a post about {name}"), || {
            Some(self.accept()).filter(tells)
        })
    }
}
