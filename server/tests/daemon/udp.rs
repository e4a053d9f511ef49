//! Several UDP ports, standard input, and what a reload does to them.

use std::io::Write;
use std::net::UdpSocket;

use crate::support::{Daemon, Launch, blockgauge, until};

#[test]
fn several_ports_and_both_families_feed_one_bench() {
    let daemon = Launch::new()
        .args(["--udp", "0", "--udp", "[::1]:0"])
        .start();
    daemon.feed("four", 4.0);
    UdpSocket::bind("[::1]:0")
        .unwrap()
        .send_to(b"six:6", daemon.udp[1])
        .unwrap();
    daemon.wait_for_value("six", 6.0);

    let source = daemon.source(&daemon.udp[1].to_string());
    assert_eq!(
        (&source["state"], &source["samples"]),
        (&"receiving".into(), &1.into())
    );
    assert_eq!(source["lines"][0], "six:6");
    assert!(source["buffer_bytes"].as_u64().unwrap() >= 1 << 16);
}

#[test]
fn a_port_in_use_ends_the_start_with_one_line() {
    let (taken, folder) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Launch::new());
    let address = taken.local_addr().unwrap().to_string();
    let mut command = blockgauge();
    command
        .args(["--http", "0", "--udp", &address, "--state"])
        .arg(folder.path("state"));
    let output = command.output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success());
    assert_eq!(error.lines().count(), 1, "{error}");
    assert!(
        error.contains(&address) && error.contains("in use") && error.contains("--udp"),
        "{error}"
    );
}

#[test]
fn a_reload_keeps_the_socket_and_the_totals_and_shows_a_port_in_use() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let daemon = Daemon::with_config("[[udp]]\nlisten = '127.0.0.1:0'");
    daemon.feed("rpm", 1.0);
    daemon.save_config(&format!(
        "[[udp]]\nlisten = '127.0.0.1:0'\nprefix = 'rig.'\n[[udp]]\nname = 'second'\nlisten = '{}'",
        taken.local_addr().unwrap()
    ));
    assert_eq!(daemon.wait_for_detail("second", "in use")["state"], "lost");

    daemon.send("rpm:2");
    daemon.wait_for_value("rig.rpm", 2.0);
    assert_eq!(daemon.json("/api/stats")["samples"], 2);
}

#[test]
fn standard_input_is_read_to_its_last_byte_and_the_daemon_stays() {
    let mut daemon = Launch::new().args(["--stdin"]).start();
    daemon.stdin().write_all(b"volts,amps\n1,2\n3,4").unwrap();
    until("the end of the input", || {
        daemon.source("stdin")["state"] == "ended"
    });
    assert_eq!(daemon.channel("amps")["value"], 4.0);
    assert_eq!(daemon.json("/api/stats")["rejected"], 0);
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_suspended_daemon_loses_reaches_the_totals_and_the_screen() {
    use nix::sys::signal::Signal;

    let daemon = Daemon::start();
    let datagram = format!("rpm:1\n#{}", "-".repeat(60_000));
    daemon.signal(Signal::SIGSTOP);
    for _ in 0..2000 {
        daemon.send(&datagram);
    }
    daemon.signal(Signal::SIGCONT);
    until("each datagram to be counted or dropped", || {
        let stats = daemon.json("/api/stats");
        stats["samples"].as_u64().unwrap() + stats["dropped"].as_u64().unwrap() == 2000
    });
    let dropped = daemon.json("/api/stats")["dropped"].to_string();
    assert_ne!(dropped, "0");
    daemon.wait_for_text("sources", "were lost");
}
