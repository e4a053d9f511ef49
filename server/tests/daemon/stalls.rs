//! A log or a port that is slow or broken costs only itself, and says so.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::UdpSocket;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::thread;

use nix::fcntl::OFlag;
use serde_json::json;

use crate::support::{Daemon, Launch, PATIENCE, Pty, until};

/// A device that takes `Stop`, and a bench whose alarm sends it.
fn rig(more: &str) -> (UdpSocket, Launch) {
    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    device.set_read_timeout(Some(PATIENCE)).unwrap();
    let config = format!(
        "[[channel]]\nname = 'amps'\nalarm_high = 60\non_alarm = 'Stop'\n\
         [[command]]\nname = 'Stop'\nto = '{}'\nsend = 'T0'\n{more}",
        device.local_addr().unwrap()
    );
    (device, Launch::new().config(&config))
}

/// Each trip is logged, and must send its command all the same.
fn trip_three_times(daemon: &Daemon, device: &UdpSocket) {
    for _ in 0..3 {
        daemon.feed("amps", 99.0);
        assert_eq!(device.recv(&mut [0; 9]).unwrap(), 2);
        daemon.feed("amps", 1.0);
    }
    assert_eq!(daemon.post("/api/alarms/ack", json!({})).status, 200);
}

/// Writes to a pipe or a port until it takes no more.
fn fill(path: impl AsRef<Path>) {
    let flags = (OFlag::O_NONBLOCK | OFlag::O_NOCTTY).bits();
    let mut options = File::options();
    let mut file = options.write(true).custom_flags(flags).open(path).unwrap();
    while file.write(b"x").is_ok() {}
}

#[test]
fn a_log_that_cannot_be_written_ends_nothing() {
    let (device, launch) = rig("");
    let daemon = launch.log_to(File::create("/dev/full").unwrap()).start();
    trip_three_times(&daemon, &device);
    until("the notice", || {
        daemon.send("amps:99\namps:1");
        daemon.post("/api/alarms/ack", json!({}));
        daemon.screen("auto").contains("Log not written")
    });
    daemon.stop();
}

#[test]
fn a_log_that_nobody_reads_holds_up_nothing_and_is_written_later() {
    let (mut reader, writer) = io::pipe().unwrap();
    let own_end = format!("/proc/self/fd/{}", writer.as_raw_fd());
    let (device, launch) = rig("");
    let daemon = launch.log_to(writer).start();
    fill(&own_end);
    trip_three_times(&daemon, &device);
    daemon.wait_for_text("auto", "Log not written: nobody reads it");

    let mut log = String::new();
    while log.matches("sent Stop").count() < 3 {
        let mut bytes = [0; 4096];
        let length = reader.read(&mut bytes).unwrap();
        log += &String::from_utf8_lossy(&bytes[..length]);
    }
    until("the notice to go", || {
        !daemon.screen("auto").contains("Log")
    });

    fill(&own_end);
    trip_three_times(&daemon, &device);
    daemon.stop();
}

#[test]
fn commands_to_a_stalled_port_are_turned_away_and_others_go() {
    let (device, launch) = rig("[[serial]]\nname = 'scale'\npath = './port'\n\
         [[command]]\nname = 'Zero'\nto = 'scale'\nsend = 'Z'");
    let _port = Pty::plug(&launch.path("port"));
    let daemon = launch.start();
    let press = |name| daemon.post("/api/commands", json!({ "name": name }));
    until("the port to be full", || {
        fill(launch.path("port"));
        press("Zero").status == 502
    });
    thread::scope(|scope| {
        let presses = [(); 12].map(|()| scope.spawn(|| press("Zero")));
        assert_eq!(press("Stop").status, 200);
        assert_eq!(device.recv(&mut [0; 9]).unwrap(), 2);
        assert_eq!(daemon.get("/metrics").status, 200);
        let replies = presses.map(|press| press.join().unwrap());
        assert!(replies.iter().all(|reply| reply.status == 502));
        assert!(
            replies
                .iter()
                .any(|reply| reply.text().contains("scale is still busy"))
        );
    });
}

#[test]
fn the_memory_of_a_burst_of_events_is_given_back() {
    let daemon = Daemon::with_config("history = false\n[[channel]]\nname = 'c'\nalarm_high = 50");
    let before = daemon.memory_kib();
    daemon.signal(nix::sys::signal::Signal::SIGSTOP);
    for _ in 0..16 {
        daemon.send(format!("c{}|g", ":99:1".repeat(12_000)));
    }
    daemon.signal(nix::sys::signal::Signal::SIGCONT);
    until("the burst", || daemon.json("/api/stats")["samples"] != 0);
    until("the memory", || daemon.memory_kib() < before + 12_000);
}
