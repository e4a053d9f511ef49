//! `blockgauge check --test`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

const ASKING: &str = "[[test]]\nname = 'T'\nfinally = 'Off'\nstep = [{ name = 'lamp', send = 'On', ask = 'Green?' }]";

/// Starts a check, and returns it with the address that it takes samples on.
fn spawn(launch: &Launch, args: &[&str], stdin: impl Into<Stdio>) -> (Child, String) {
    let mut command = launch.command(["check", "--config", "bench.toml", "--udp", "0"]);
    let command = command.args(args).stdin(stdin).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let stdout = BufReader::with_capacity(1, child.stdout.as_mut().unwrap());
    let line = stdout.lines().next().unwrap().unwrap();
    let address = line.split_once("://").unwrap().1.to_owned();
    (child, address)
}

#[track_caller]
fn assert_ends(child: Child, status: i32, words: &[&str]) {
    let output = child.wait_with_output().unwrap();
    let outcome = crate::support::Outcome {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    };
    outcome.is(status, words);
}

#[test]
fn the_exit_status_is_the_verdict_and_the_reports_have_the_measurements() {
    let device = Device::new();
    let test = "
[[test]]
name = 'T'
fields = ['lot']
finally = 'Off'
[[test.step]]
name = 'load'
send = 'On'
until = 'volts > 0'
timeout = '1m'
hold = '1ms'
measure = [{ name = 'output', of = 'volts', take = 'last', low = 4.9 }]";
    let text = device
        .bench_file(test)
        .replace("record = \"runs\"", "max_gap = '1m'");
    let launch = Launch::new().config(&text);
    for (volts, status, verdict) in [(5, 0, "PASS"), (4, 1, "FAIL")] {
        let args = [
            "--test",
            "T",
            "--name",
            "SN-1",
            "--field",
            "lot=L7",
            "--junit",
            "result.xml",
        ];
        let (mut child, address) = spawn(&launch, &args, Stdio::null());
        device.expect(&["on"]);
        wait_for("the end of the check", || {
            device
                .0
                .send_to(format!("volts:{volts}").as_bytes(), &address)
                .unwrap();
            child.try_wait().unwrap()
        });
        assert_ends(child, status, &["Step 1 of 1: load", "SN-1", "L7", verdict]);
        assert_says(launch.read("result.xml"), "output");
        device.expect_only(&["off"]);
    }
}

#[test]
fn wrong_use_sends_nothing() {
    let device = Device::new();
    let launch = device.launch(&(endless("").replace("'T'", "'Soak'") + ASKING));
    let check = |args: &[&str]| launch.check(&[&["--udp", "0"], args].concat());
    check(&["--test", "T"]).is(2, &["nobody can answer"]);
    check(&["--test", "Soap"]).is(2, &["did you mean \"Soak\"?"]);
    check(&["--test", "Soak", "--field", "lot=1"]).is(2, &["has no field"]);
    check(&["--test", "Soak", "--for", "1s"]).is(2, &["cannot be used with"]);
    device.expect_only(&[]);
}

#[cfg(unix)]
#[test]
fn a_signal_sends_finally_and_so_does_the_check_after_one_that_was_killed() {
    use nix::sys::signal::{Signal, kill};

    let device = Device::new();
    let launch = device.launch(&endless("resume = true"));
    let (mut killed, _) = spawn(&launch, &["--test", "T"], Stdio::null());
    device.expect(&["on", "load 1"]);
    killed.kill().unwrap();
    killed.wait().unwrap();

    let (child, _) = spawn(&launch, &["--test", "T"], Stdio::null());
    device.expect(&["off", "on", "load 1"]);
    kill(
        nix::unistd::Pid::from_raw(child.id() as i32),
        Signal::SIGINT,
    )
    .unwrap();
    assert_ends(child, 1, &["INCOMPLETE"]);
    launch.start().stop();
    device.expect_only(&["off"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_question_is_answered_at_the_terminal() {
    let device = Device::new();
    let launch = device.launch(ASKING);
    let keyboard = crate::support::Pty::plug(&launch.path("tty"));
    for (typed, status, verdict) in [("what\ny\n", 0, "PASS"), ("No\n", 1, "FAIL")] {
        let terminal = std::fs::File::open(launch.path("tty")).unwrap();
        let (mut child, _) = spawn(&launch, &["--test", "T"], terminal);
        let stderr = BufReader::with_capacity(1, child.stderr.as_mut().unwrap());
        assert!(stderr.lines().any(|line| line.unwrap() == "Green? [y/n]"));
        keyboard.write(typed);
        assert_ends(child, status, &[verdict]);
        device.expect_only(&["on", "off"]);
    }
}

#[test]
fn closing_the_terminal_sends_finally() {
    let device = Device::new();
    let launch = device.launch(&endless(""));
    let check = launch.command([
        "check",
        "--config",
        "bench.toml",
        "--udp",
        "0",
        "--test",
        "T",
    ]);
    let mut terminal = crate::support::Tty::run(&check, false);
    device.expect(&["on", "load 1"]);
    terminal.signal(nix::sys::signal::Signal::SIGHUP);
    assert_eq!(terminal.wait_for_exit().code(), Some(1));
    device.expect_only(&["off"]);
}
