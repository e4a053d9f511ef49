//! Verdicts on files and on live input.

use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::Stdio;

use crate::support::*;

const LIMITS: &str = r#"
[[channel]]
name = "oil"
unit = "bar"
warn_high = 5
alarm_high = 8
"#;

fn bench(more: &str, log: &str) -> Launch {
    Launch::new()
        .file("bench.toml", &format!("{LIMITS}{more}"))
        .file("log.csv", log)
}

fn verdict(more: &str, log: &str) -> Outcome {
    bench(more, log).check(&["log.csv"])
}

#[test]
fn a_run_inside_its_limits_passes_with_its_figures() {
    let row = "oil 4 1 1 5 3 bar pass at most 8, warns above 5";
    verdict("max_faults = '25%'", "time,oil\n0,1\n1,5\n2,NaN\n3,3\n").is(0, &[row, "PASS"]);
}

#[test]
fn a_warning_is_reported_and_passes() {
    verdict("", "time,oil\n0,1\n1,6\n3,1\n").is(
        0,
        &[
            "warning 0:00:01.000 for 2.0 s: 6 bar, above warn_high 5",
            "PASS: oil has warnings",
        ],
    );
}

#[test]
fn one_spike_among_many_rows_fails_with_its_time() {
    let row = |time| format!("{time},{}\n", if time == 61_234 { 8.5 } else { 1.0 });
    let rows: String = (0..100_000).map(row).collect();
    verdict("", &format!("time_ms,OIL\n{rows}")).is(
        1,
        &[
            "alarm 0:01:01.234 for 1 ms: 8.5 bar, above alarm_high 8",
            "FAIL: oil failed",
        ],
    );
}

#[test]
fn delays_run_on_the_time_of_the_file() {
    let delay = "on_delay = '2s'\nstale_after = '1m'";
    verdict(delay, "time,oil\n0,9\n1.9,1\n").is(0, &["no limit was broken"]);
    verdict(delay, "time,oil\n0,9\n2.1,1\n").is(1, &["alarm 0:00:02.000"]);
}

#[test]
fn a_required_channel_must_come_and_stay() {
    let flow = "[[channel]]\nname = 'flow'\nrequired = true\nstale_after = '5s'";
    verdict(flow, "time,oil\n0,1\n").is(1, &["flow required, and never came"]);
    verdict(flow, "time,oil,flow\n0,1,1\n9,1,\n")
        .is(1, &["0:00:05.000 until the end: required, and silent"]);
    verdict(flow, "time,oil,flow\n0,1,1\n1,1,NaN\n2,1,1\n").is(1, &["required, and faulty"]);
}

#[test]
fn a_run_without_samples_is_incomplete() {
    verdict("", "time,channel,value,unit\n").is(2, &["no samples could be read"]);
    bench("", "")
        .check(&["--for", "100ms", "--udp", "0"])
        .is(1, &["there were no samples"]);
}

#[test]
fn a_run_in_which_no_limit_met_a_value_does_not_pass() {
    verdict("", "time,oil_pressure\n0,99\n").is(1, &["nothing was judged"]);
    verdict("", "time,oil\n0,NaN\n").is(1, &["bar no data", "nothing was judged"]);
    let unlimited = bench("", "time,oil\n0,99\n").file("bench.toml", "");
    unlimited
        .check(&["log.csv"])
        .is(1, &["has no limits", "UNJUDGED"]);
}

#[test]
fn a_result_that_may_surprise_has_a_note() {
    verdict("max_faults = '50%'", "time,oil\n0,1\n1,n/a\n").is(0, &["oil had faults"]);
    verdict("", "time,oil\n0,1\n1,OL\n").is(1, &["overload, above alarm_high 8"]);
    verdict("required = true", "time,oil\n0,1\n60,1\n").is(1, &["give it a stale_after"]);
    verdict("", "time,oil (psi)\n0,30\n").is(1, &["in psi here and in bar"]);
    let calibrate = "calibrate = { from = [4, 20], to = [0, 10] }";
    verdict(calibrate, "time,oil (bar)\n0,5\n").is(0, &["calibrated twice"]);
}

#[test]
fn channels_that_find_no_room_fail_the_run() {
    let launch = bench("", "time,a,b,c\n0,1,2,3\n").file("bench.toml", "max_channels = 2");
    launch
        .check(&["log.csv"])
        .is(1, &["for lack of max_channels: 1"]);
}

#[test]
fn what_cannot_be_judged_is_status_2_and_leaves_no_old_report() {
    let launch = bench("", "time,oil\n0,1\n1,lots\n").file("old.xml", "passed");
    launch
        .check(&["log.csv", "--junit", "old.xml"])
        .is(2, &["log.csv", "line 3", "\"lots\""]);
    assert_eq!(launch.read("old.xml"), "");
    launch.check(&["gone.csv"]).is(2, &["gone.csv"]);
    launch.check(&["--stdin"]).is(2, &["--for"]);
    launch
        .check(&["log.csv", "--html", "log.csv"])
        .is(2, &["would overwrite"]);
    assert!(launch.read("log.csv").starts_with("time,oil"));
}

#[test]
fn reports_hold_the_verdict_and_keep_users_text_as_text() {
    let launch = bench(
        "label = '<b>Oil</b>'",
        "time,oil,<script>&\u{1b}\n0,1,1\n1,9,2\n",
    );
    let outcome = launch.check(&["log.csv", "--junit", "result.xml", "--html", "report.html"]);
    outcome.is(1, &[]);
    let (junit, html) = (launch.read("result.xml"), launch.read("report.html"));

    let junit = roxmltree::Document::parse(&junit).unwrap();
    let cases = junit
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    let has_failed =
        |case: roxmltree::Node| case.children().any(|node| node.has_tag_name("failure"));
    let cases: Vec<_> = cases
        .map(|case| (case.attribute("name").unwrap().trim(), has_failed(case)))
        .collect();
    assert_eq!(
        cases,
        [
            ("(the run is complete)", false),
            ("oil", true),
            ("<script>&", false)
        ]
    );
    assert_eq!(junit.root_element().attribute("failures"), Some("1"));

    assert!(html.contains("<title>FAIL") && html.contains("&lt;b&gt;Oil"));
    assert_eq!(html.matches("<svg").count(), 2);
    assert!(!html.contains("<script") && !outcome.stdout.contains('\u{1b}'));
}

#[test]
fn live_input_is_judged_for_a_time() {
    let launch = bench("", "");
    let mut command = launch.command([
        "check",
        "--config",
        "bench.toml",
        "--for",
        "3s",
        "--udp",
        "0",
    ]);
    let mut check = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut output, mut said) = (BufReader::new(check.stdout.take().unwrap()), String::new());
    output.read_line(&mut said).unwrap();
    let (_, address) = said.trim().split_once("udp://").unwrap();
    UdpSocket::bind("127.0.0.1:0")
        .unwrap()
        .send_to(b"oil:1\noil:9\noil:2", address)
        .unwrap();
    output.read_to_string(&mut said).unwrap();
    assert_eq!(check.wait().unwrap().code(), Some(1));
    assert!(
        said.contains("3 samples") && said.contains("9 bar, above alarm_high 8"),
        "{said}"
    );
}

#[cfg(unix)]
#[test]
fn a_live_check_that_is_stopped_early_fails() {
    let mut check = bench("", "")
        .args(["check", "--config", "bench.toml", "--for", "1h"])
        .start();
    check.feed("oil", 1.0);
    check.signal(nix::sys::signal::Signal::SIGTERM);
    assert_eq!(check.wait_for_exit().code(), Some(1));
}

#[test]
fn a_limit_that_met_no_value_fails_beside_one_that_did_unless_it_is_optional() {
    let log = "time,oil,Oil pressure,flow\n0,1,0.2,NaN\n1,1,0.2,NaN\n";
    for (name, said) in [
        (
            "Oil presure",
            "No data: it never came; did you mean \"Oil pressure\"?",
        ),
        (
            "Oil presure*",
            "No data: it never came; did you mean \"Oil pressure\"?",
        ),
        ("flow", "No data: every sample to be judged was a fault"),
    ] {
        let limit = format!("[[channel]]\nname = '{name}'\nalarm_low = 1\n");
        let launch = bench(&limit, log);
        let summary = format!("INCOMPLETE: {name} was not judged");
        launch
            .check(&["log.csv", "--junit", "result.xml"])
            .is(1, &[said, &summary]);
        assert!(launch.read("result.xml").contains(r#"failures="1""#));
        verdict(&format!("{limit}optional = true"), log).is(0, &["(optional)"]);
    }
}

#[test]
fn the_report_lists_the_worst_with_a_close_up_whatever_the_values_and_names() {
    let name = "n".repeat(73);
    let row = |time: u32| {
        let oil = match time {
            3100 => 190,
            _ if time % 100 == 50 => 9,
            _ => 1,
        };
        let sign = ["", "-"][time as usize % 2];
        format!("{time},{oil},{sign}9.8e37,5e-324\n")
    };
    let rows: String = (0..4000).map(row).collect();
    let launch = bench("", &format!("time,oil,{name},tiny\n{rows}"));
    let outcome = launch.check(&["log.csv", "--html", "report.html", "--junit", "result.xml"]);
    outcome.is(1, &["0:51:40.000 for 1.0 s: 190 bar", "and 21 more"]);
    assert!(outcome.stdout.lines().all(|line| line.len() < 120));
    let worst = r#"message="alarm 0:51:40.000 for 1.0 s: 190 bar"#;
    assert!(launch.read("result.xml").contains(worst));
    let html = launch.read("report.html");
    assert!(html.contains("190 bar, above alarm_high 8, at 0:51:40.000"));
    assert!(!html.contains("NaN") && !html.contains("inf"));
}

#[test]
fn damaged_lines_of_a_captured_log_count_against_max_faults() {
    let capture = |noise: &str| {
        let line = |at| {
            format!(
                "[{at}.000] oil: 1{}\n",
                if at % 10 == 5 { noise } else { "" }
            )
        };
        bench("", &String::from_iter((0..100).map(line))).check(&["log.csv"])
    };
    capture("").is(0, &["PASS"]);
    capture("\u{1}").is(1, &["Damaged records: 10 of 100", "INCOMPLETE"]);
}

#[test]
fn a_required_channel_with_one_row_a_minute_passes_unless_its_first_gap_is_unusual() {
    for (seconds, status, word) in [
        ([0, 60, 120, 180], 0, "PASS"),
        ([0, 600, 660, 720], 1, "FAIL"),
    ] {
        let rows: String = seconds
            .iter()
            .map(|second| format!("{second},4\n"))
            .collect();
        let launch = Launch::new()
            .file("bench.toml", "[[channel]]\nname = 'oil'\nrequired = true")
            .file("log.csv", &format!("time (s),oil\n{rows}"));
        launch.check(&["log.csv"]).is(status, &[word]);
    }
}
