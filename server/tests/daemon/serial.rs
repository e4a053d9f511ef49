//! Serial ports in real life, on ptys.

use std::fs;
use std::time::Duration;

use nix::sys::termios::{ControlFlags, tcgetattr};
use serde_json::json;

use crate::support::{Daemon, Launch, Pty, blockgauge, until};

fn launch() -> Launch {
    Launch::new().args(["--serial", "board"])
}

/// A daemon, and a device that was silent when its port opened.
fn plugged(launch: Launch) -> (Daemon, Pty) {
    let device = Pty::plug(&launch.path("board"));
    let daemon = launch.start();
    daemon.wait_until_open("board");
    (daemon, device)
}

/// The time that the threads of serial ports have run.
fn serial_cpu_time(daemon: &Daemon) -> Duration {
    let threads = fs::read_dir(format!("/proc/{}/task", daemon.pid())).unwrap();
    let read = |thread: &fs::DirEntry, name| {
        fs::read_to_string(thread.path().join(name)).unwrap_or_default()
    };
    let serial = threads
        .flatten()
        .filter(|thread| read(thread, "comm") == "serial\n");
    let nanoseconds = serial.map(|thread| {
        read(&thread, "schedstat")
            .split(' ')
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    });
    Duration::from_nanos(
        nanoseconds
            .reduce(|sum, more| sum + more)
            .expect("no serial thread"),
    )
}

fn open_ptys(daemon: &Daemon) -> usize {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", daemon.pid()))
        .unwrap()
        .flatten();
    descriptors
        .filter(|entry| fs::read_link(entry.path()).is_ok_and(|path| path.starts_with("/dev/pts")))
        .count()
}

#[test]
fn a_record_cut_by_opening_is_dropped() {
    let launch = launch();
    let device = Pty::plug(&launch.path("board"));
    device.write("d:15");
    let daemon = launch.start();
    device.write("00\r\nspeed:1501\r\n");
    daemon.wait_for_value("speed", 1501.0);
    assert_eq!(daemon.channel_names(), ["speed"]);
}

#[test]
fn a_header_after_silence_is_kept() {
    let (daemon, device) = plugged(launch());
    device.write("volts,amps\r\n12,2\r\n");
    daemon.wait_for_value("amps", 2.0);
    assert_eq!(daemon.channel_names(), ["volts", "amps"]);
}

#[test]
fn a_port_that_is_missing_at_the_start_is_shown_and_found_later() {
    let daemon = launch().start();
    assert_eq!(
        daemon.wait_for_detail("board", "blockgauge ports")["state"],
        "lost"
    );
    daemon.wait_for_text("sources", "missing");

    let device = Pty::plug(&daemon.launch.path("board"));
    daemon.wait_until_open("board");
    device.write("rpm:900\n");
    daemon.wait_for_value("rpm", 900.0);
}

#[test]
fn unplugging_drops_the_cut_record_closes_the_port_and_does_not_spin() {
    let (daemon, device) = plugged(launch());
    device.write("rpm:1500\nrpm:15");
    daemon.source_when("board", "in mid-line", |source| {
        source["lines"][1] == "rpm:15"
    });
    drop(device);
    daemon.source_when("board", "lost", |source| source["state"] == "lost");
    let before = serial_cpu_time(&daemon);
    std::thread::sleep(Duration::from_secs(2));
    assert!(serial_cpu_time(&daemon) - before < Duration::from_millis(100));
    assert_eq!(open_ptys(&daemon), 0);

    let device = Pty::plug(&daemon.launch.path("board"));
    daemon.wait_until_open("board");
    device.write("rpm:1600\n");
    daemon.wait_for_value("rpm", 1600.0);
    let rpm = daemon.channel("rpm");
    assert_eq!((&rpm["count"], &rpm["min"]), (&json!(2), &json!(1500.0)));
}

#[test]
fn bytes_that_make_no_record_suggest_the_baud_rate() {
    let (daemon, device) = plugged(launch());
    device.write([0xf8, 0x80, 0x1c, 0xe0].repeat(40));
    daemon.wait_for_detail("board", "baud rate");
    daemon.wait_for_text("sources", "board unreadable: baud rate?");
    device.write("\nrpm:1\n");
    daemon.source_when("board", "well again", |source| source["detail"].is_null());
}

#[test]
fn a_garbled_tcp_source_is_not_blamed_on_a_baud_rate() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let daemon = Daemon::with_config(&format!("[[tcp]]\nname = 'psu'\nconnect = '{address}'"));
    let (mut device, _) = server.accept().unwrap();
    std::io::Write::write_all(&mut device, &[0xf8, 0x80, 0x1c, 0xe0].repeat(40)).unwrap();
    daemon.wait_for_detail("psu", "make no record. Check the sender's format");
    let screen = daemon.wait_for_text("sources", "psu unreadable, see sources");
    assert!(!screen.contains("baud"), "{screen}");
}

#[test]
fn a_released_port_is_free_through_a_reload_until_it_is_taken() {
    let file = |baud| format!("[[serial]]\npath = 'board'\nbaud = {baud}");
    let (daemon, device) = plugged(Launch::new().config(&file(9600)));
    assert_eq!(
        daemon
            .post("/api/sources/release", json!({"source": "board"}))
            .status
            / 100,
        2
    );
    assert_eq!(open_ptys(&daemon), 0);
    assert_eq!(daemon.source("board")["state"], "released");

    daemon.save_config(&file(2400));
    daemon.source_when("board", "released at its new speed", |source| {
        source["state"] == "released" && source["address"].as_str().unwrap().ends_with("2400 8N1")
    });

    assert_eq!(
        daemon
            .post("/api/sources/take", json!({"source": "board"}))
            .status
            / 100,
        2
    );
    device.write("rpm:2\n");
    daemon.wait_for_value("rpm", 2.0);
    assert_eq!(
        daemon
            .post("/api/sources/take", json!({"source": "other"}))
            .status,
        404
    );
}

#[test]
fn a_second_daemon_leaves_a_port_alone_until_the_first_lets_go() {
    let (first, _device) = plugged(launch());
    let second = Launch::new()
        .args(["--serial".as_ref(), first.launch.path("board").as_path()])
        .start();
    second.wait_for_detail("board", "in use");
    first.post("/api/sources/release", json!({"source": "board"}));
    second.wait_until_open("board");
}

#[test]
fn a_port_that_leaves_the_bench_file_is_closed() {
    let (daemon, _device) = plugged(Launch::new().config("[[serial]]\npath = 'board'"));
    assert_ne!(open_ptys(&daemon), 0);
    daemon.save_config("title = 'No port'");
    until("the port to close", || open_ptys(&daemon) == 0);
    assert!(daemon.source("board").is_null());
}

#[test]
fn the_framing_is_set_as_far_as_a_pty_has_one() {
    let (daemon, device) =
        plugged(Launch::new().config("[[serial]]\npath = 'board'\nframing = '7E2'\ndtr = false"));
    assert!(
        tcgetattr(&device.device)
            .unwrap()
            .control_flags
            .contains(ControlFlags::CSTOPB)
    );
    device.write("mass:5\r\n");
    daemon.wait_for_value("mass", 5.0);
}

#[test]
fn among_several_ports_unnamed_columns_get_their_ports_name() {
    let launch = launch().args(["--serial", "probe"]);
    let probe = Pty::plug(&launch.path("probe"));
    let (daemon, board) = plugged(launch);
    daemon.wait_until_open("probe");
    board.write("1\n");
    probe.write("2\nrpm:3\n");
    daemon.wait_for_value("board.ch1", 1.0);
    daemon.wait_for_value("probe.ch1", 2.0);
    daemon.wait_for_value("rpm", 3.0);
}

#[test]
fn a_file_is_not_taken_for_a_port() {
    let launch = launch();
    fs::write(launch.path("board"), "rpm:1\n").unwrap();
    launch.start().wait_for_detail("board", "--stdin");
}

#[test]
fn listing_the_ports_says_something_on_any_computer() {
    let output = blockgauge().arg("ports").output().unwrap();
    assert!(output.status.success());
    assert!(!(output.stdout.is_empty() && output.stderr.is_empty()));
}
