//! Starting, stopping, and being told what is wrong.

use std::fs;

use crate::support::*;

/// Runs a command that must fail with `status` and one line, which holds each of `words`.
#[track_caller]
fn assert_fails(args: &[&str], status: i32, words: &[&str]) {
    let home = tempfile::tempdir().unwrap();
    let output = blockgauge()
        .env("XDG_STATE_HOME", home.path())
        .args(args)
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), said.lines().count()),
        (Some(status), 1),
        "{said}"
    );
    assert!(words.iter().all(|word| said.contains(word)), "{said}");
}

#[test]
fn wrong_use_gets_one_line_with_the_cause_and_the_mend() {
    assert_fails(&["--htp", "80"], 2, &["--htp", "--http"]);
    assert_fails(&["--http", "nowhere:x"], 2, &["nowhere:x", "--http"]);
    assert_fails(&["--serial", "port@fast"], 2, &["PATH@BAUD"]);
    assert_fails(&["--token", ""], 2, &["empty"]);
    assert_fails(&["--config", "missing.toml"], 2, &["missing.toml"]);
}

#[test]
fn a_port_in_use_is_named_with_its_flag() {
    let daemon = Daemon::start();
    let (http, udp) = (daemon.http.to_string(), daemon.udp[0].to_string());
    assert_fails(&["--http", &http, "--udp", "0"], 1, &[&http, "--http"]);
    assert_fails(&["--http", "0", "--udp", &udp], 1, &[&udp, "--udp"]);
}

#[test]
fn a_state_file_that_cannot_be_read_is_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, cause) in [
        ("{\"version\": 1, \"ala", "EOF"),
        ("{\"version\": 2}", "version 2"),
    ] {
        fs::write(&file, text).unwrap();
        assert_fails(
            &[
                "--http",
                "0",
                "--udp",
                "0",
                "--state",
                file.path().to_str().unwrap(),
            ],
            2,
            &[cause, "--state"],
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn flags_win_over_the_file() {
    let taken = Daemon::start();
    let file = format!(
        "http = '{}'\n[[udp]]\nlisten = '{}'",
        taken.http, taken.udp[0]
    );
    Launch::new()
        .config(&file)
        .args(["--http", "0", "--udp", "0"])
        .start()
        .feed("a", 1.0);
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_sigterm_stop_it_cleanly_with_viewers_and_open_input() {
    use nix::sys::signal::Signal;
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let mut daemon = Launch::new().args(["--stdin"]).start();
        let _held = (daemon.stdin(), daemon.viewer("game/lander"));
        daemon.signal(signal);
        assert_eq!(daemon.wait_for_exit().code(), Some(0));
        assert_eq!(daemon.log(), "");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = blockgauge()
            .args(["completions", shell])
            .output()
            .unwrap()
            .stdout;
        assert!(
            String::from_utf8(script).unwrap().contains("serial"),
            "{shell}"
        );
    }
}
