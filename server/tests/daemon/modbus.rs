//! Modbus devices and adapters with awkward habits. `tests/clients` has well-behaved ones.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;

use crate::support::*;

const READS: &str = "read = [{ name = 'a', holding = 1 }, { name = 'b', holding = 50 }]";

/// Starts a daemon with these `keys`, and a device that closes each connection after one answer.
/// A register holds its own address. `alter` sees each answer before it is sent.
fn closing_device(keys: &str, mut alter: impl FnMut(&mut [u8]) + Send + 'static) -> Daemon {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let mut answer = move |mut stream: TcpStream| {
        let mut frame = [0; 12];
        stream.read_exact(&mut frame)?;
        let mut answer = [&frame[..5], &[5, frame[6], 3, 2], &frame[8..10]].concat();
        alter(&mut answer);
        stream.write_all(&answer)
    };
    thread::spawn(move || {
        for stream in listener.incoming() {
            stream.and_then(&mut answer).ok();
        }
    });
    Daemon::with_config(&format!(
        "[[modbus]]\nname = 'plc'\nconnect = '{address}'\nevery = '10ms'\n{READS}\n{keys}"
    ))
}

#[test]
fn a_device_that_closes_after_each_answer_has_all_its_registers_read() {
    let daemon = closing_device("timeout = '60s'", |_| {});
    until("three rounds", || {
        daemon.channel("b")["count"].as_u64() >= Some(3)
    });
    daemon.wait_for_value("a", 1.0);
    daemon.wait_for_value("b", 50.0);
    assert!(!daemon.log().contains("closed"), "{}", daemon.log());
}

#[test]
fn no_request_comes_within_the_pause() {
    let (sender, times) = mpsc::channel();
    let _daemon = closing_device("timeout = '60s'\npause = '100ms'", move |_| {
        sender.send(Instant::now()).ok();
    });
    let times: Vec<_> = times.iter().take(4).collect();
    let shortest = times.windows(2).map(|pair| pair[1] - pair[0]).min();
    assert!(shortest >= Some(Duration::from_millis(99)), "{shortest:?}");
}

#[test]
fn an_echo_does_not_confirm_a_write() {
    let launch = Launch::new().config(&format!(
        "[[modbus]]\nname = 'bus'\npath = 'bus'\n{READS}
        [[command]]\nname = 'Stop'\nto = 'bus'\nwrite = {{ coil = 1, value = 0 }}"
    ));
    let port = Pty::plug(&launch.path("bus"));
    let adapter = fs::File::from(port.device.as_fd().try_clone_to_owned().unwrap());
    thread::spawn(move || io::copy(&mut &adapter, &mut &adapter));
    let daemon = launch.start();
    daemon.wait_for_detail("bus", "no answer");
    let reply = daemon.post("/api/commands", json!({ "name": "Stop" }));
    assert_eq!(reply.status, 502);
}
