//! `--tty` and `display --tty`, through a pty and a terminal emulator.

use std::io::Write;

use nix::sys::signal::Signal;

use crate::support::{Daemon, Launch, Tty, until};

const BENCH: &str = r#"
[[channel]]
name = "*"
min = 0
max = 100
alarm_high = 90
stale_after = "never"

[[page]]
name = "first"
channels = ["c*"]

[[page]]
name = "second"
channels = ["oil"]
"#;
const RIGHT: &str = "\x1b[C";
const DOWN: &str = "\x1b[B";

/// A daemon that shows its own screen, and reads a pipe.
fn own(launch: Launch) -> Tty {
    let flags = "--tty --stdin --http 0 --udp 0 --config bench.toml";
    let tty = Tty::run(&launch.command(flags.split(' ')), true);
    until("the picture", || tty.screen().alternate_screen());
    tty
}

fn feed(tty: &Tty, line: &str) {
    writeln!(tty.child.stdin.as_ref().unwrap(), "{line}").unwrap();
}

/// Enough gauges for small readouts.
fn cells(first: f64) -> String {
    (1..12).fold(format!("c0:{first}"), |line, n| format!("{line} c{n}:{n}"))
}

fn remote(daemon: &Daemon) -> Tty {
    let url = format!("http://{}", daemon.http);
    Tty::run(&daemon.launch.command(["display", &url, "--tty"]), false)
}

fn last_row(tty: &Tty) -> String {
    let screen = tty.screen();
    screen.rows(0, screen.size().1.get()).last().unwrap()
}

#[test]
fn a_daemon_shows_its_gauges_and_obeys_the_keys() {
    let launch = Launch::new().config(BENCH);
    let mut tty = own(launch.clone());
    feed(&tty, &cells(41.5));
    tty.wait_for_text("c11");
    tty.wait_for_text("first");
    tty.wait_for_text("41.5");
    tty.wait_for_text("████");

    feed(&tty, "oil:95");
    until("the alarm", || last_row(&tty).contains("oil"));
    tty.press(RIGHT);
    tty.wait_for_text("second");
    tty.press("2");
    tty.wait_for_text("ALARMS");
    feed(&tty, "oil:5");
    until("the acknowledgement", || {
        tty.press("a");
        !last_row(&tty).contains("oil")
    });
    feed(&tty, "oil:96");
    tty.press("4");
    tty.wait_for_text("HIGH 0");
    tty.press("3");
    tty.wait_for_text("stdin");
    tty.press("1");
    tty.wait_for_text("first");
    tty.press(&format!("{DOWN}\r"));
    tty.wait_for_text("lowest");
    tty.press("?");
    tty.wait_for_text("http://127.0.0.1:");
    until("the alarm", || last_row(&tty).contains("oil"));
    tty.press("s");
    tty.wait_for_text("Saved blockgauge-");

    tty.press("q");
    assert!(tty.wait_for_exit().success());
}

#[test]
fn a_moving_bar_costs_a_few_bytes_and_a_frozen_picture_still_shows_alarms() {
    let launch = Launch::new().config(BENCH);
    let tty = own(launch.clone());
    feed(&tty, &cells(41.5));
    tty.wait_for_text("41.5");
    let before = tty.output.lock().1.len();
    feed(&tty, "c0:43.5");
    tty.wait_for_text("43.5");
    let written = String::from_utf8_lossy(&tty.output.lock().1[before..]).into_owned();
    assert!(!written.contains("c0") && !written.contains("\x1b[2J"));

    tty.press("p");
    tty.wait_for_text("FROZEN");
    feed(&tty, "c0:97.5");
    until("the alarm", || last_row(&tty).contains("c0"));
    tty.wait_for_text("43.5");
    tty.press("p");
    until("the thaw", || !tty.screen().contents().contains("43.5"));
}

#[test]
fn the_log_waits_behind_the_picture_and_every_signal_gives_the_terminal_back() {
    for signal in [
        Signal::SIGTERM,
        Signal::SIGINT,
        Signal::SIGHUP,
        Signal::SIGQUIT,
    ] {
        let launch = Launch::new().config(BENCH);
        let mut tty = own(launch.clone());
        let unplugged = "[[lcd]]\npath = 'unplugged'";
        std::fs::write(launch.path("bench.toml"), unplugged).unwrap();
        tty.press("l");
        tty.wait_for_text("WARN");
        tty.press("l");
        until("the picture", || !tty.screen().contents().contains("WARN"));
        tty.signal(signal);
        assert!(tty.wait_for_exit().success());
        tty.wait_for_text("WARN");
    }
}

#[test]
fn without_colours_none_are_written() {
    let launch = Launch::new().config(BENCH).variable("NO_COLOR", "1");
    let mut tty = own(launch.clone());
    feed(&tty, &cells(95.0));
    tty.wait_for_text("‼");
    tty.press("\x03");
    assert!(tty.wait_for_exit().success());
    let written = String::from_utf8_lossy(&tty.output.lock().1).into_owned();
    assert!(!written.contains("[38;") && !written.contains("[48;"));
}

#[test]
fn a_remote_screen_follows_resizes_and_marks_a_lost_link() {
    let daemon = Daemon::with_config(BENCH);
    daemon.send(cells(95.5));
    let mut tty = remote(&daemon);
    tty.wait_for_text("95.5");
    until("the alarm", || last_row(&tty).contains("c0"));
    until("the acknowledgement", || {
        tty.press("a");
        daemon.json("/api/alarms")[0]["acknowledged"] == true
    });
    tty.press("3");
    tty.wait_for_text("SOURCES");

    tty.resize(120, 40);
    tty.wait_for_text("Q quit");
    tty.wait_for_text(&format!("{:20}SOURCES", ""));
    tty.press("4");
    tty.wait_for_text("HIGH 0");
    tty.resize(80, 24);
    tty.press("1");
    tty.wait_for_text("first");
    tty.resize(30, 10);
    tty.wait_for_text("first 1/");
    until("a smaller page", || {
        !tty.screen().contents().contains("c11")
    });
    until("the alarm", || last_row(&tty).contains("c0"));
    tty.resize(3, 2);
    tty.resize(80, 24);
    until("the alarm", || last_row(&tty).contains("c0"));

    daemon.stop();
    tty.wait_for_text("THIS PICTURE IS OLD");
    tty.wait_for_text("c0");
    tty.press("q");
    assert!(tty.wait_for_exit().success());
}

#[test]
fn a_key_that_comes_together_with_a_resize_is_read() {
    let daemon = Daemon::with_config(BENCH);
    daemon.send(cells(95.0));
    let tty = remote(&daemon);
    tty.wait_for_text("first");
    // Each height is another size of screen, for which the display connects again.
    let steps = [("3", "SOURCES"), ("1", "first"), (RIGHT, "second")];
    for (rows, (key, text)) in (20..=25).zip(steps.repeat(2)) {
        tty.signal(Signal::SIGSTOP);
        tty.resize(80, rows);
        tty.press(key);
        tty.signal(Signal::SIGCONT);
        tty.wait_for_text(text);
        // The alarm is in the bottom row of the window only at the right size.
        until("the view at the new size", || {
            last_row(&tty).contains("c0") && tty.screen().contents().contains(text)
        });
    }
}

#[test]
fn a_refusal_is_printed_on_the_restored_terminal() {
    let daemon = Launch::new().args(["--token", "secret"]).start();
    let mut tty = remote(&daemon);
    assert_eq!(tty.wait_for_exit().code(), Some(2));
    tty.wait_for_text("refuses");
}

#[test]
fn a_terminal_that_reads_nothing_holds_up_no_viewer() {
    let launch = Launch::new().config(BENCH);
    let mut tty = own(launch.clone());
    tty.press("?");
    let keys = tty.wait_for_text("Quit");
    let url = keys.split_whitespace().find(|word| word.contains("://"));
    let route = format!("{}/screen.txt", url.unwrap().trim_end_matches('/'));
    let output = tty.output.clone();
    let stalled = output.lock();
    // More than a pty holds.
    for round in 0..60 {
        tty.press("\x0c");
        feed(&tty, &cells(f64::from(round) + 0.5));
        until("the value in another viewer", || {
            let agent = ureq::Agent::config_builder()
                .proxy(None)
                .build()
                .new_agent();
            let screen = agent
                .get(&route)
                .call()
                .unwrap()
                .body_mut()
                .read_to_string();
            screen.unwrap().contains(&format!("{round}.5"))
        });
    }
    drop(stalled);
    tty.press("q");
    assert!(tty.wait_for_exit().success());
}

#[test]
fn a_pipe_is_no_terminal() {
    for flags in [&["--tty"][..], &["display", "127.0.0.1:1", "--tty"]] {
        let output = Launch::new().command(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("needs a terminal"));
    }
}

#[test]
fn a_game_names_the_keyboard_and_is_paused_not_frozen() {
    let daemon = Daemon::start();
    let launch = Launch::new().config("");
    for tty in [own(launch.clone()), remote(&daemon)] {
        tty.wait_for_text("UDP");
        tty.press("4");
        tty.wait_for_text("Press Space to play");
        tty.wait_for_text("DEMO");
        tty.press(" ");
        tty.wait_for_text("SCORE");
        tty.press("p");
        tty.wait_for_text("SPACE: GO ON");
    }
}
