//! Closed sample files become Parquet, and no crash, full disk or damage loses a sample on the way.

use std::fmt::Write;
use std::fs;
use std::time::Duration;

use fastrand::Rng;
use nix::sys::signal::Signal;
use rlimit::Resource;
use serde_json::json;

use crate::evidence::{start_run, stop_run};
use crate::support::*;

const STEM: &str = "runs/0001-20260301T020000Z";
const BENCH: &str = "record = 'runs'";

/// A recording as a crash leaves it: the given sample files, and no stop.
fn crashed(version: u32, parts: &[String]) -> Launch {
    let launch = Launch::new().config(BENCH);
    fs::create_dir(launch.path("runs")).unwrap();
    let start = json!({"time": "2026-03-01T02:00:00Z", "kind": "start", "version": version, "marks_records": true});
    let launch = launch.file(&format!("{STEM}.events.jsonl"), &format!("{start}\n"));
    let numbered = (1..).zip(parts);
    numbered.fold(launch, |launch, (number, text)| {
        launch.file(&format!("{STEM}.{number:04}.csv"), text)
    })
}

/// Sample files of a second each: four noisy channels at 1 kHz, timed by their arrival.
fn noisy(parts: u32, seconds: u32) -> Vec<String> {
    let mut random = Rng::with_seed(4025);
    let mut part = |number: u32| {
        let mut text = String::from("time,channel,value,unit\n");
        for tick in number * seconds * 1000..(number + 1) * seconds * 1000 {
            let (second, micros) = (tick / 1000, tick % 1000 * 1000 + random.u32(..120));
            for channel in 0..4 {
                let value = f64::from(channel * 1000 + random.u32(..200)) / 100.0;
                writeln!(
                    text,
                    "2026-03-01T02:00:{second:02}.{micros:06}Z,ch{channel},{value},V"
                )
                .unwrap();
            }
        }
        text
    };
    (0..parts).map(&mut part).collect()
}

#[track_caller]
fn exported(launch: &Launch) -> String {
    let outcome = launch.run(&["export", "runs", "--shape", "long"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.stdout
}

#[test]
fn every_kind_of_cell_keeps_its_meaning() {
    let text = "time,channel,value,unit,late_us,waited_us
2026-03-01T02:00:01.500000Z,'=a,-0,°C,19000,
2026-03-01T02:00:01.500000Z,\"b,\"\"c\"\"\",NaN,,,
2026-03-01T02:00:01.400000Z,high,+inf,'+x,120000,7
2026-03-01T02:00:01.400000Z,low,-inf,,,
2026-03-01T02:00:01.400000Z,any,inf,,,
2026-03-01T02:00:01.600001Z,\"two\nlines\",0.30000000000000004,,0,
";
    let limits = "channel = [{ name = 'high', alarm_low = 0 }, { name = 'any', alarm_low = 0 }]";
    let launch = crashed(2, &[text.to_owned()]).file("limits.toml", limits);
    let read = || {
        (
            exported(&launch),
            launch
                .run(&["check", "--config", "limits.toml", "runs"])
                .stdout,
        )
    };
    let (before, _daemon) = (read(), launch.start());
    launch.wait_until_converted();
    assert_eq!(read(), before);

    let rows = parquet_rows(&launch.recorded(".parquet")[0]);
    let cells = Vec::from_iter(rows.iter().map(|row| row[1..].join("|")));
    let unsigned_overload = format!("any|{}|||", 9.9e37);
    let expected = [
        "channel|value|unit|late_us|waited_us",
        "=a|-0|°C|19000|",
        "b,\"c\"|NaN|||",
        "high|inf|+x|120000|7",
        "low|-inf|||",
        &unsigned_overload,
        "two\nlines|0.30000000000000004||0|",
    ];
    assert_eq!(cells, expected);
    assert_eq!(rows[6][0], "2026-03-01T02:00:01.600001Z");
    // A script may still hold the name that it saw before.
    launch
        .run(&["export", &format!("{STEM}.0001.csv")])
        .is(0, &["0.30000000000000004"]);
}

#[test]
fn noisy_samples_take_less_than_two_and_a_half_bytes() {
    let launch = crashed(2, &noisy(1, 5));
    let _daemon = launch.start();
    launch.wait_until_converted();
    let bytes = fs::metadata(&launch.recorded(".parquet")[0]).unwrap().len();
    assert!(bytes as f64 / 20_000.0 < 2.5, "{bytes}");
}

#[test]
fn a_kill_at_any_moment_loses_nothing_and_repeats_nothing() {
    let launch = crashed(2, &noisy(8, 1));
    let (whole, mut random) = (exported(&launch), Rng::with_seed(4025));
    assert_eq!(whole.lines().count(), 32_001);
    for _ in 0..6 {
        let mut daemon = launch.start();
        std::thread::sleep(Duration::from_millis(random.u64(..80)));
        daemon.signal(Signal::SIGKILL);
        daemon.wait_for_exit();
        assert!(exported(&launch) == whole);
    }
    let _daemon = launch.start();
    launch.wait_until_converted();
    assert!(exported(&launch) == whole);
}

#[test]
fn a_crash_that_leaves_both_files_is_read_once_and_cleaned_up() {
    let parts = noisy(1, 1);
    let launch = crashed(2, &parts).file(&format!("{STEM}.0001.parquet"), "PAR1");
    let launch = launch.file("runs/.conversion.tmp", "PAR1");
    let whole = exported(&launch);
    assert_eq!(whole.lines().count(), 4001);
    let _daemon = launch.start();
    launch.wait_until_converted();
    assert!(exported(&launch) == whole);
    assert!(!launch.path("runs/.conversion.tmp").exists());
}

#[test]
fn readers_and_a_second_daemon_are_not_disturbed() {
    let launch = crashed(2, &noisy(8, 1));
    let whole = exported(&launch);
    let daemons = ["a.json", "b.json"].map(|state| launch.clone().args(["--state", state]).start());
    let mut is_last = false;
    while !is_last {
        is_last = launch.recorded(".csv").is_empty();
        assert!(exported(&launch) == whole);
        let table = daemons[1].get("/api/runs/0001-20260301T020000Z/csv");
        assert_eq!(table.text().lines().count(), 8001);
    }
    assert_eq!(launch.recorded(".parquet").len(), 8);
}

#[test]
fn a_file_that_is_being_recorded_is_left_to_its_daemon() {
    let launch = crashed(2, &noisy(1, 1));
    let [first, second] = ["a.json", "b.json"].map(|state| launch.clone().args(["--state", state]));
    let first = first.start();
    launch.wait_until_converted();
    start_run(&first, "SN-1");
    first.feed("a", 1.0);
    second.start().stop();
    assert_eq!(launch.recorded(".csv").len(), 1);
    first.feed("a", 2.0);
    assert_eq!(stop_run(&first)["samples"], 2);
    launch.wait_until_converted();
}

#[test]
fn a_full_disk_keeps_the_csv_file_until_there_is_room() {
    let (daemon, mut random) = (Daemon::with_config(BENCH), Rng::with_seed(4025));
    start_run(&daemon, "SN-1");
    daemon.send(
        (0..1500)
            .map(|_| format!("a:{}\n", random.f64()))
            .collect::<String>(),
    );
    daemon.wait_until_written(1500);
    let (launch, whole) = (&daemon.launch, exported(&daemon.launch));
    let limit_files = |bytes| {
        let limits = Some((bytes, rlimit::INFINITY));
        rlimit::prlimit(daemon.pid() as i32, Resource::FSIZE, limits, None).unwrap();
    };
    limit_files(6000);
    stop_run(&daemon);
    until("the warning", || daemon.log().contains("cannot convert"));
    assert_eq!(
        (
            launch.recorded(".csv").len(),
            launch.recorded(".parquet").len()
        ),
        (1, 0)
    );
    assert_eq!(exported(launch), whole);

    limit_files(rlimit::INFINITY);
    launch.wait_until_converted();
    assert_eq!(exported(launch), whole);
}

#[test]
fn a_damaged_file_and_an_earlier_release_s_are_left_as_they_are() {
    let mut parts = noisy(4, 1);
    parts[0].replace_range(1000..1100, &"\0".repeat(100));
    parts[1].pop();
    parts[2] = parts[2]
        .replacen(",V\n", ",V\r\n", 1)
        .replacen(",ch1,", ",ch1", 1);
    let launch = crashed(2, &parts);
    let daemon = launch.start();
    until("the last file", || launch.recorded(".csv").len() == 3);
    assert!(
        daemon
            .log()
            .contains("0002.csv stays a CSV file: line 4001 is damaged")
    );
    let left = launch
        .recorded(".csv")
        .into_iter()
        .map(|path| fs::read_to_string(path).unwrap());
    assert!(left.eq(parts[..3].iter().cloned()));

    let earlier = crashed(1, &parts[3..]).start().stop();
    assert_eq!(
        (
            earlier.recorded(".csv").len(),
            earlier.recorded(".parquet").len()
        ),
        (1, 0)
    );
}

#[test]
fn damage_to_a_parquet_file_gives_no_wrong_value_and_the_rest_is_read() {
    let launch = crashed(2, &noisy(2, 1));
    let daemon = launch.start();
    launch.wait_until_converted();
    let (whole, path) = (exported(&daemon.stop()), &launch.recorded(".parquet")[0]);
    let (bytes, mut random) = (fs::read(path).unwrap(), Rng::with_seed(4025));
    for case in 0..6 {
        let (mut damaged, at) = (bytes.clone(), random.usize(..bytes.len() * 3 / 4));
        match case {
            0 => damaged.clear(),
            1 => damaged.truncate(at),
            _ => damaged[at] ^= 1 << random.u8(..8),
        }
        fs::write(path, damaged).unwrap();
        let outcome = launch.run(&["export", "runs", "--shape", "long"]);
        assert!(
            outcome.status == 1 && outcome.stderr.contains("0001.parquet is damaged"),
            "{}",
            outcome.stderr
        );
        assert!(outcome.stdout.lines().skip(1).eq(whole.lines().skip(4001)));
    }
}

#[test]
fn a_live_check_leaves_parquet() {
    let launch = Launch::new().config("");
    launch.check(&["--for", "100ms", "--udp", "0", "--record", "runs"]);
    assert_eq!(
        (
            launch.recorded(".csv").len(),
            launch.recorded(".parquet").len()
        ),
        (0, 1)
    );
}

#[test]
fn a_replay_seeks_alike_before_and_after_the_conversion() {
    let launch = crashed(2, &noisy(1, 20));
    let states = |replay: &Daemon| {
        replay.seek_to_end();
        [19_000, 2000].map(|millis| {
            replay.seek(millis);
            replay.fields("/api/channels", &["value", "count", "max"])
        })
    };
    let opened_before = launch.replay(&["runs", "--paused"]);
    let (expected, _daemon) = (states(&opened_before), launch.start());
    assert_eq!(expected[0][0][1], 19_000);
    launch.wait_until_converted();
    assert_eq!(states(&opened_before), expected);
    assert_eq!(states(&launch.replay(&["runs", "--paused"])), expected);
}
