//! The model-written cases in `data/input-cases.jsonl`, each sent to a daemon of its own.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::*;

/// Sent after a case. Once it shows, all before it has been read.
const END: &str = "end_of_case";

#[derive(Deserialize)]
struct Case {
    id: String,
    #[serde(default)]
    send: Vec<String>,
    #[serde(default)]
    send_hex: Vec<String>,
    expect: BTreeMap<String, Map<String, Value>>,
    why: String,
}

impl Case {
    fn all() -> Vec<Self> {
        let lines = include_str!("../data/input-cases.jsonl").lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn datagrams(&self) -> Vec<Vec<u8>> {
        let unhex = |hex: &String| {
            (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
                .collect()
        };
        let texts = self.send.iter().map(|text| text.clone().into_bytes());
        texts.chain(self.send_hex.iter().map(unhex)).collect()
    }

    fn check(&self, daemon: &Daemon) {
        daemon.wait_for_value(END, 1.0);
        let channels = daemon.json("/api/channels");
        let mut found: BTreeMap<_, _> = channels
            .as_array()
            .unwrap()
            .iter()
            .map(|channel| (channel["name"].as_str().unwrap(), channel))
            .collect();
        found.remove(END);
        let context = format!("{} ({}): {channels}", self.id, self.why);
        assert!(found.keys().eq(self.expect.keys()), "{context}");
        for (channel, expected) in found.values().zip(self.expect.values()) {
            assert_eq!(
                channel["value"].as_f64(),
                expected["value"].as_f64(),
                "{context}"
            );
            assert_eq!(
                channel["quality"] == "fault",
                expected["value"].is_null(),
                "{context}"
            );
            assert!(
                expected
                    .get("unit")
                    .is_none_or(|unit| *unit == channel["unit"]),
                "{context}"
            );
        }
    }
}

#[test]
fn every_case_through_a_udp_socket() {
    for case in Case::all() {
        let daemon = Daemon::start();
        case.datagrams()
            .iter()
            .for_each(|datagram| daemon.send(datagram));
        daemon.send(format!("{END}:1"));
        case.check(&daemon);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn every_case_through_a_pty_one_byte_at_a_time() {
    for case in Case::all() {
        let launch = Launch::new().args(["--serial", "port"]);
        let port = Pty::plug(&launch.path("port"));
        let daemon = launch.start();
        for mut record in case.datagrams() {
            // A stream has no datagram's end to stand in for a line end.
            if !record.ends_with(b"\n") && !record.ends_with(b"\r") {
                record.push(b'\n');
            }
            for byte in record {
                port.write([byte]);
                std::thread::sleep(std::time::Duration::from_micros(300));
            }
        }
        port.write(format!("{END}:1\n"));
        case.check(&daemon);
    }
}
