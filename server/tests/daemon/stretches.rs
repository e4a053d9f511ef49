//! `--from` and `--to`.

use serde_json::json;

use crate::support::Launch;

/// A sample a minute from 23:50, with a spike at 00:05 and a dropout from 00:20 on.
fn night() -> Launch {
    let start: jiff::Timestamp = "2026-03-01T23:50:00Z".parse().unwrap();
    let row = |minute: i64| {
        let oil = match minute {
            15 => "90",
            30.. => "",
            _ => "2",
        };
        format!(
            "{},{oil},1\n",
            start + jiff::SignedDuration::from_mins(minute)
        )
    };
    let bench = "[[channel]]\nname = '*'\nstale_after = '2m'\n[[channel]]\nname = 'oil'\nalarm_high = 80\nrequired = true\n\
                 [[channel]]\nname = 'charge'\nexpr = 'integral(amps)'";
    let log = format!("time,oil,amps\n{}", (0..60).map(row).collect::<String>());
    Launch::new()
        .file("bench.toml", bench)
        .file("log.csv", &log)
}

#[test]
fn a_check_judges_only_its_stretch_however_that_is_spelt() {
    let launch = night();
    let check = |args: &[&str]| launch.check(&[&["log.csv"], args].concat());
    check(&["--to", "00:04"]).is(0, &["30 samples in 14 min 0 s"]);
    for [from, to] in [
        ["00:06", "00:16:00"],
        ["2026-03-02 00:06", "2026-03-02T01:16+01:00"],
        ["16m", "1560"],
    ] {
        check(&["--from", from, "--to", to])
            .is(0, &["22 samples in 10 min 0 s, from 2026-03-02 00:06:00"]);
    }
    check(&["--from", "00:05", "--to", "00:06"]).is(1, &["90, above alarm_high 80"]);
    // What was wrong before the stretch began is wrong in it.
    check(&["--from", "00:05:30", "--to", "00:10"]).is(1, &["00:05:30.000 for 30.0 s"]);
    check(&["--from", "00:30"]).is(1, &["FAIL"]);
    check(&["--from", "3h"]).is(2, &["the log ends at 2026-03-02 00:49"]);
    check(&["--from", "5m", "--to", "4m"]).is(2, &["--to must be later"]);
    check(&["--from", "01/02/2026"]).is(2, &["--from", "day or the month"]);
    check(&["--from", "soon"]).is(2, &["write a time such as"]);
}

#[test]
fn an_export_of_a_stretch_has_the_rows_of_the_whole() {
    let launch = night();
    let export = |args: &[&str]| {
        launch
            .run(&[&["export", "log.csv", "--config", "bench.toml"], args].concat())
            .stdout
    };
    let (whole, part) = (export(&[]), export(&["--from", "10m", "--to", "12m"]));
    assert_eq!(
        Vec::from_iter(part.lines().skip(1)),
        Vec::from_iter(whole.lines().skip(11).take(3))
    );
    assert!(part.ends_with(",2,1,720\n"), "{part}");
}

#[test]
fn a_replay_begins_and_ends_there() {
    let daemon = night().replay(&["log.csv", "--paused", "--from", "00:05", "--to", "00:10"]);
    daemon.wait_for_value("oil", 90.0);
    let end = daemon.seek_to_end();
    assert_eq!(end["position_ms"], json!(20 * 60_000));
}
