//! Signals, crashes and lost ports: the rig is left safe, and nothing starts by itself.
#![cfg(unix)]

use nix::sys::signal::Signal;
use serde_json::json;

use super::*;
use crate::support::until;

const RAMP: &str = "
[[test]]
name = 'T'
finally = ['Off']
resume = true
KEYS
[[test.step]]
name = 'on'
send = 'On'
[[test.step]]
name = 'ramp'
ramp = { command = 'Load', from = 0, to = 1000, every = '50ms' }
hold = '500s'
";

/// Starts [`RAMP`], and waits until it has moved.
fn ramping(device: &Device, keys: &str) -> (Daemon, String) {
    let daemon = device.launch(&RAMP.replace("KEYS", keys)).start();
    let id = start(&daemon);
    device.expect(&["on", "load 0"]);
    until("the ramp to move", || setpoint(&device.next()) >= 0.5);
    (daemon, id)
}

fn setpoint(command: &str) -> f64 {
    command.strip_prefix("load ").unwrap().parse().unwrap()
}

/// Kills the daemon, and returns the commands that it had sent unread.
fn crash(daemon: Daemon, device: &Device) -> (Launch, Vec<String>) {
    let launch = daemon.launch.clone();
    drop(daemon);
    (launch, device.unread())
}

#[test]
fn ctrl_c_and_sigterm_send_finally_and_the_next_start_sends_nothing() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let device = Device::new();
        let (mut daemon, id) = soaking(&device, "");
        daemon.signal(signal);
        assert!(daemon.wait_for_exit().success());
        device.expect_only(&["off"]);
        let daemon = daemon.launch.start();
        assert_eq!(judged(&daemon, &id)["verdict"], "incomplete");
        assert_eq!(daemon.json("/api/bench")["recording"]["active"], false);
        device.expect_only(&[]);
    }
}

#[test]
fn the_start_after_a_crash_sends_finally_once_even_if_the_bench_file_no_longer_has_it() {
    let device = Device::new();
    let (daemon, id) = soaking(&device, "");
    let (launch, _) = crash(daemon, &device);
    let daemon = launch.file("bench.toml", "record = 'runs'").start();
    device.expect(&["off"]);
    assert_eq!(judged(&daemon, &id)["verdict"], "incomplete");
    daemon.stop().start().stop();
    device.expect_only(&[]);
}

#[test]
fn a_start_that_fails_on_a_mistake_in_the_bench_file_still_sends_finally() {
    let device = Device::new();
    let (launch, _) = crash(soaking(&device, "").0, &device);
    let launch = launch.file("bench.toml", "[[test]]");
    launch.check(&["runs"]).is(2, &["has no `name`"]);
    device.expect_only(&[]);
    launch
        .run(&["--config", "bench.toml"])
        .is(2, &["has no `name`"]);
    device.expect_only(&["off"]);
}

#[test]
fn a_check_beside_the_daemon_leaves_its_test_alone() {
    let device = Device::new();
    let (daemon, _) = soaking(&device, "");
    daemon
        .launch
        .check(&["--udp", "0", "--test", "T"])
        .is(2, &["another Blockgauge is running a test"]);
    device.expect_only(&[]);
    assert_eq!(daemon.json("/api/tests")["running"]["phase"], "hold");
}

#[test]
fn a_test_with_resume_goes_on_from_its_last_setpoint_in_the_same_run() {
    let device = Device::new();
    let (mut daemon, id) = ramping(&device, "");
    for is_crash in [true, false] {
        let (launch, mut unread) = match is_crash {
            true => crash(daemon, &device),
            false => (daemon.stop(), device.unread()),
        };
        assert_eq!(unread.pop_if(|it| it == "off").is_none(), is_crash);
        daemon = launch.start();
        daemon.send("temp:20\nrpm:0");
        device.expect(&["off", "on"]);
        let resumed = setpoint(&device.next());
        assert!(
            resumed > 0.0 && resumed < 200.0,
            "{resumed} after {unread:?}"
        );
        until("the ramp to move", || setpoint(&device.next()) > resumed);
        assert_eq!(wait_for_phase(&daemon, "hold")["id"], id);
    }
    assert_eq!(daemon.json("/api/runs").as_array().unwrap().len(), 1);
}

#[test]
fn a_test_does_not_resume_after_a_long_outage_an_edit_or_with_an_alarm() {
    for (keys, edit, sample, reason) in [
        (
            "resume_within = '1ms'",
            "to = 1000",
            "temp:20",
            "longer than resume_within",
        ),
        ("", "to = 900", "temp:20", "have been edited"),
        ("", "to = 1000", "temp:200", "temp"),
    ] {
        let device = Device::new();
        let (daemon, id) = ramping(&device, keys);
        let (launch, _) = crash(daemon, &device);
        let text = launch.read("bench.toml").replace("to = 1000", edit);
        let daemon = launch.file("bench.toml", &text).start();
        daemon.send(sample);
        let run = judged(&daemon, &id);
        assert_ne!(run["verdict"], "pass");
        assert_says(&run["reason"], reason);
        device.expect_only(&["off"]);
    }
}

#[cfg(target_os = "linux")]
mod serial {
    use std::io::{BufRead, BufReader};

    use nix::sys::termios::{FlowArg, tcflow};

    use super::*;
    use crate::support::Pty;

    #[track_caller]
    fn expect(port: &Pty, commands: &[&str]) {
        let lines = BufReader::with_capacity(1, &port.device).lines();
        assert_eq!(
            Vec::from_iter(lines.take(commands.len()).map(Result::unwrap)),
            commands
        );
    }

    fn soaking() -> (Daemon, Pty, String) {
        let source = "[[serial]]\nname = 'rig'\npath = 'port'\n";
        let launch = Launch::new().config(&bench_file("rig", &(source.to_owned() + &endless(""))));
        let port = Pty::plug(&launch.path("port"));
        let daemon = launch.start();
        let id = start(&daemon);
        expect(&port, &["on", "load 1"]);
        (daemon, port, id)
    }

    /// Starts `test` on a bench whose command `Brake` goes to a port that takes no bytes.
    fn with_stuck_port(device: &Device, test: &str) -> (Daemon, Pty, String) {
        let brake = "command = [{ name = 'Brake', to = 'rig', send = 'brake' },";
        let rest = format!("[[serial]]\nname = 'rig'\npath = 'port'\n{test}");
        let launch = Launch::new().config(&device.bench_file(&rest).replace("command = [", brake));
        let port = Pty::plug(&launch.path("port"));
        let daemon = launch.start();
        daemon.source_when("rig", "open", |it| it["state"] != "lost");
        tcflow(&port.port, FlowArg::TCOOFF).unwrap();
        let id = start(&daemon);
        (daemon, port, id)
    }

    #[test]
    fn a_stuck_port_does_not_delay_finally_to_other_devices() {
        // Each of these waits a second for the port.
        let (device, brakes) = (Device::new(), "'Brake', ".repeat(62));
        let test = endless("").replace("['Off']", &format!("[{brakes}'Stop', 'Off']"));
        let (daemon, port, _) = with_stuck_port(&device, &test);
        device.expect(&["on", "load 1"]);
        daemon.signal(Signal::SIGTERM);
        device.expect(&["stop", "off"]);
        drop(port);
    }

    #[test]
    fn a_crash_just_after_a_stop_does_not_resume_a_test_whose_thread_was_held_up() {
        let device = Device::new();
        let test = endless("resume = true").replace("hold = '1h'", "settle = '300ms'");
        let test = test.replace(
            "{ command = 'Load', value = 2 }",
            "['On', 'Brake']\nhold = '1h'",
        );
        let (daemon, port, id) = with_stuck_port(&device, &test);
        device.expect(&["on", "load 1", "on"]);
        daemon.post("/api/commands", json!({ "name": "Stop" }));
        let (launch, _) = crash(daemon, &device);
        tcflow(&port.port, FlowArg::TCOON).unwrap();
        let daemon = launch.start();
        daemon.send("temp:20\nrpm:0");
        assert_eq!(judged(&daemon, &id)["verdict"], "incomplete");
        assert!(device.unread().iter().all(|it| it == "off"));
    }

    #[test]
    fn finally_waits_for_an_unplugged_port_even_through_a_restart() {
        let (daemon, port, id) = soaking();
        drop(port);
        daemon.source_when("rig", "lost", |it| it["state"] == "lost");
        daemon.post("/api/tests/abort", json!({}));
        assert_eq!(judged(&daemon, &id)["verdict"], "incomplete");
        let daemon = daemon.stop().start();
        let is_pending = || daemon.json("/api/tests")["finally_pending"] == true;
        until("the alarm", is_pending);
        assert_eq!(try_start(&daemon).status, 409);
        let port = Pty::plug(&daemon.launch.path("port"));
        expect(&port, &["off"]);
        until("the end of the alarm", || !is_pending());
    }

    #[test]
    fn finally_reaches_a_port_that_has_been_renamed_or_removed() {
        for edited in ["[[serial]]\nname = 'other'\npath = 'port'", ""] {
            let (daemon, port, _) = soaking();
            let launch = daemon.launch.clone();
            drop(daemon);
            let _daemon = launch.file("bench.toml", edited).start();
            expect(&port, &["off"]);
        }
    }
}
