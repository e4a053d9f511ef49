use std::io::Read;

use serde_json::{Value, json};
use serial2::{KeepSettings, SerialPort};

use super::{add, done, edit, refused};
use crate::support::{Daemon, Launch, Pty, until};

fn preview(daemon: &Daemon, keys: &Value) -> Value {
    let source = json!({ "table": "serial", "keys": keys });
    done(daemon.post("/api/setup/preview", json!({ "id": 7, "source": source })))
}

#[track_caller]
fn expect(port: &Pty, bytes: &[u8]) {
    let mut heard = vec![0; bytes.len()];
    (&port.device).read_exact(&mut heard).unwrap();
    assert_eq!(heard, bytes);
}

#[test]
fn a_preview_reaches_no_gauge_and_tries_layouts_on_one_opening_of_the_port() {
    let daemon = Daemon::start();
    let path = daemon.launch.path("port");
    let port = Pty::plug(&path);
    let as_type = |kind: &str| json!({ "path": path, "frame": { "sync": "AA 55", "fields": [format!("x:{kind}")] } });
    for (kind, value) in [("u16", 65_534.0), ("i16", -2.0)] {
        until("the value", || {
            port.write([0xAA, 0x55, 0xFE, 0xFF]);
            preview(&daemon, &as_type(kind))["channels"][0]["value"] == value
        });
    }
    assert!(
        preview(&daemon, &as_type("i16"))["bytes"][0]
            .as_str()
            .unwrap()
            .ends_with("AA55FEFF")
    );
    assert_eq!(daemon.log().matches("port: reading").count(), 1);
    assert_eq!(daemon.json("/api/stats")["channels"], 0);

    done(add(&daemon, "serial", as_type("i16")));
    until("the gauge", || {
        port.write([0xAA, 0x55, 0xFE, 0xFF]);
        daemon.channel("x")["value"] == -2.0
    });
}

#[test]
fn an_abandoned_preview_gives_the_port_back() {
    let launch = Launch::new();
    let path = launch.path("port");
    let _port = Pty::plug(&path);
    let daemon = launch.args(["--serial", path.to_str().unwrap()]).start();
    assert_eq!(preview(&daemon, &json!({ "path": path }))["borrows"], true);
    assert_eq!(daemon.source("port")["state"], "released");
    daemon.wait_until_open("port");
}

#[test]
fn what_is_typed_or_added_as_a_command_reaches_the_port_and_the_history() {
    let daemon = Daemon::start();
    let path = daemon.launch.path("port");
    let port = Pty::plug(&path);
    let (old, new) = (
        json!({ "path": path, "name": "a" }),
        json!({ "path": path, "name": "esc" }),
    );
    done(add(&daemon, "serial", old.clone()));
    done(add(
        &daemon,
        "command",
        json!({ "name": "Stop", "to": "a", "send": "STOP\r\n" }),
    ));
    done(daemon.post(
        "/api/setup",
        json!({ "table": "serial", "was": old, "keys": new }),
    ));
    daemon.wait_until_open("esc");

    let send = |body| daemon.post("/api/sources/send", body);
    done(send(json!({ "source": "esc", "text": "KP 0.5\n" })));
    done(send(json!({ "source": "esc", "hex": "aa 01" })));
    refused(
        send(json!({ "source": "esc", "hex": "a" })),
        400,
        "two hexadecimal digits",
    );
    refused(
        send(json!({ "source": "esc", "text": "x".repeat(1025) })),
        400,
        "1024",
    );
    daemon.feed("amps", 1.0);
    done(edit(
        &daemon,
        "amps",
        json!({ "alarm_high": 5, "on_alarm": "Stop" }),
    ));
    daemon.feed("amps", 6.0);
    expect(&port, b"KP 0.5\n\xAA\x01STOP\r\n");
    until("the event", || {
        daemon
            .get("/api/history/events")
            .text()
            .contains("esc < KP 0.5")
    });
    refused(
        daemon.post("/api/setup", json!({ "table": "serial", "was": new })),
        400,
        "leads nowhere",
    );
}

#[test]
fn auto_finds_the_rate_sends_nothing_meanwhile_and_follows_a_change() {
    let launch = Launch::new();
    let path = launch.path("port");
    let port = Pty::plug(&path);
    let line = SerialPort::open(&path, KeepSettings).unwrap();
    let daemon = launch.args(["--serial", "port@auto"]).start();
    let send = || {
        daemon.post(
            "/api/sources/send",
            json!({ "source": "port", "text": "hi" }),
        )
    };
    refused(send(), 502, "not been found");
    for rate in [57_600, 9600] {
        until("the rate", || {
            let is_right = line.get_configuration().unwrap().get_baud_rate().unwrap() == rate;
            match is_right {
                true => port.write(format!("rate:{rate}\r\n").repeat(3)),
                false => port.write(b"\xF8\x00\x80x\xFE".repeat(12)),
            }
            daemon.channel("rate")["value"] == f64::from(rate)
        });
        let address = daemon.source("port")["address"].to_string();
        assert!(address.contains(&format!("{rate} 8N1, found")), "{address}");
    }
    assert_eq!(daemon.channel_names(), ["rate"]);
    done(send());
    expect(&port, b"hi");
    let polled = json!({ "path": path, "baud": "auto", "poll": { "send": "?" } });
    refused(add(&daemon, "serial", polled), 400, "write the rate");
}

#[test]
fn a_second_port_is_previewed_with_the_names_that_it_will_have_and_downloaded_with_the_first() {
    let launch = Launch::new();
    let (_first, second) = (Pty::plug(&launch.path("a")), Pty::plug(&launch.path("b")));
    let daemon = launch.args(["--serial", "a"]).start();
    let keys = |name| json!({ "path": daemon.launch.path("b"), "name": name });
    for name in ["left", "right"] {
        until("the column", || {
            second.write("1,2\n");
            preview(&daemon, &keys(name))["channels"][0]["name"] == format!("{name}.ch1")
        });
    }
    done(add(&daemon, "serial", keys("right")));
    let file = daemon.get("/bench.toml").text();
    assert_eq!(file.matches("[[serial]]").count(), 2, "{file}");
}

#[test]
fn an_added_udp_source_takes_the_place_only_of_one_on_its_port() {
    let free = || {
        std::net::UdpSocket::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    };
    let flagged = free();
    let daemon = Launch::new().args(["--udp", &flagged.to_string()]).start();
    done(add(
        &daemon,
        "udp",
        json!({ "listen": free(), "name": "more" }),
    ));
    daemon.feed("rpm", 1.0);
    done(add(
        &daemon,
        "udp",
        json!({ "listen": flagged, "prefix": "left." }),
    ));
    daemon.send("rpm:2");
    daemon.wait_for_value("left.rpm", 2.0);
    assert_eq!(
        daemon.json("/api/stats")["sources"]
            .as_array()
            .unwrap()
            .len(),
        2
    );

    let overridden = Launch::new().config("setup = true").start();
    refused(
        add(&overridden, "udp", json!({ "listen": "0" })),
        409,
        "--udp",
    );
}
