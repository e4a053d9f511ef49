//! Recording to real files, through crashes and a disk that fails.

mod conversion;

use std::fs;
use std::time::Duration;

use rlimit::Resource;
use serde_json::{Value, json};

use crate::support::*;

fn recording(bench_file: &str) -> Daemon {
    Launch::new()
        .config(bench_file)
        .args(["--record", "runs"])
        .start()
}

fn counting(values: std::ops::Range<u32>) -> String {
    values.map(|value| format!("a:{value}\n")).collect()
}

fn values(launch: &Launch) -> Vec<u32> {
    launch
        .rows()
        .iter()
        .map(|row| row[1].parse().unwrap())
        .collect()
}

fn missing(launch: &Launch, cause: &str) -> u64 {
    let gaps = launch.events("gap");
    let gaps = gaps.iter().filter(|gap| gap["cause"] == cause);
    gaps.map(|gap| gap["count"].as_u64().unwrap()).sum()
}

const EVERY_FEATURE: &str = r#"
[[channel]]
name = "oil"
calibrate = { from = [4, 20], to = [0, 10] }
valid = [3.6, 21]
warn_high = 7
alarm_high = 9
deadband = 0.5
[[channel]]
name = "load"
tare = true
warn_low = -40
on_delay = "2ms"
[[channel]]
name = "work"
expr = "oil * load"
alarm_high = 300
latch = true
armed_when = "load > 10"
"#;

fn outcome(daemon: &Daemon) -> [Value; 3] {
    [
        daemon.fields(
            "/api/channels",
            &["name", "count", "min", "max", "value", "unit", "tare"],
        ),
        daemon.fields(
            "/api/alarms",
            &[
                "channel",
                "level",
                "cause",
                "active",
                "acknowledged",
                "first_out",
                "since",
                "extreme",
            ],
        ),
        daemon.fields(
            "/api/alarms/events",
            &["time", "channel", "kind", "level", "value"],
        ),
    ]
}

#[test]
fn a_replay_gives_the_counts_extremes_and_alarms_of_the_live_run() {
    let daemon = recording(EVERY_FEATURE);
    let (mut random, mut sent) = (fastrand::Rng::with_seed(7), 0);
    for round in 0..30 {
        let row = |_| {
            format!(
                "oil: {} mA, load: {}\n",
                3.0 + 18.0 * random.f64(),
                random.i32(-90..90)
            )
        };
        daemon.send((0..20).map(row).collect::<String>() + "oil: 12 mA, load: 1\n");
        sent += 42;
        until("the samples", || {
            daemon.json("/api/stats")["samples"] == sent
        });
        let (route, body) = match round {
            5 => ("/api/channels/tare", json!({ "channel": "load" })),
            9 | 21 => ("/api/alarms/ack", json!({})),
            13 => ("/api/channels/reset", json!({ "channel": "oil" })),
            17 => (
                "/api/channels/edit",
                json!({ "channel": "oil", "set": { "alarm_high": 10 } }),
            ),
            25 => (
                "/api/alarms/shelve",
                json!({ "channel": "load", "for": "1h" }),
            ),
            _ => continue,
        };
        assert_eq!(daemon.post(route, body).status, 200, "{route}");
    }
    let live = outcome(&daemon);
    assert_eq!(live[1].as_array().unwrap().len(), 2, "{}", live[1]);
    let replay = daemon.stop().replay(&["runs", "--paused"]);
    replay.seek_to_end();
    assert_eq!(outcome(&replay), live);
    replay.seek(0);
    replay.seek_to_end();
    assert_eq!(outcome(&replay), live, "after going back");
}

#[test]
fn a_boolean_is_a_lamp_in_a_replay_too() {
    let daemon = recording("");
    let send = |record: &str, samples: u32| {
        daemon.send(record);
        until("the samples", || {
            daemon.json("/api/stats")["samples"] == samples
        });
    };
    let record = |active: bool| daemon.post("/api/recording", json!({ "active": active }));
    let styles = |daemon: &Daemon| {
        let channels = daemon.json("/api/channels");
        [0, 1, 2].map(|index| channels[index]["settings"]["style"] == "lamp")
    };
    send(r#"{"early":true}"#, 1);
    assert_eq!([record(false).status, record(true).status], [200; 2]);
    send(r#"{"early":false,"late":true,"number":1}"#, 4);
    assert_eq!(styles(&daemon), [true, true, false]);
    let launch = daemon.stop();
    let mut files = Vec::from_iter(fs::read_dir(launch.path("runs")).unwrap().flatten());
    files.retain(|file| file.file_name().to_string_lossy().starts_with("0001-"));
    files
        .iter()
        .for_each(|it| fs::remove_file(it.path()).unwrap());
    let replay = launch.replay(&["runs", "--paused"]);
    replay.seek_to_end();
    assert_eq!(styles(&replay), [true, true, false]);
}

#[test]
fn samples_are_written_as_they_were_sent_and_secrets_are_not() {
    let hook = Webhook::start();
    let daemon = recording(&format!("{EVERY_FEATURE}[[notify]]\nurl = '{}'", hook.url));
    daemon.send("oil: 12.000000000000002 mA, load: nan");
    daemon.wait_until_written(2);
    let launch = daemon.stop();
    assert_eq!(
        launch.rows(),
        [["oil", "12.000000000000002", "mA"], ["load", "NaN", ""]]
    );
    let copy = fs::read_to_string(&launch.recorded(".toml")[0]).unwrap();
    assert_eq!(copy, EVERY_FEATURE);
    assert_eq!(launch.events("stop")[0]["rows"], 2);
}

#[test]
fn a_change_of_scale_starts_the_extremes_again_and_is_named_by_an_export() {
    let oil = |unit, top| {
        format!(
            "[[channel]]\nname = 'oil'\nunit = '{unit}'\ncalibrate = {{ from = [4, 20], to = [0, {top}] }}"
        )
    };
    let daemon = recording(&oil("bar", 10));
    daemon.send("oil:12");
    daemon.wait_for_value("oil", 5.0);
    fs::write(daemon.launch.path("bench.toml"), oil("psi", 145)).unwrap();
    daemon.wait_for_value("oil", 72.5);
    daemon.send("oil:20");
    daemon.wait_for_value("oil", 145.0);
    assert_eq!(daemon.channel("oil")["min"], 72.5);
    daemon
        .stop()
        .run(&["export", "runs"])
        .is(0, &["the calibration of \"oil\" changed"]);
}

#[test]
fn a_name_like_a_formula_stays_text_and_replays_as_sent() {
    let names = ["=1+1", "@SUM(A1)", "-x", "+x", "'=x", "a,b", "a;\"b\""];
    let daemon = recording("");
    daemon.send(
        names
            .iter()
            .map(|&name| (name, 1))
            .collect::<Value>()
            .to_string(),
    );
    daemon.wait_until_written(7);
    let live = daemon.channel_names();
    assert_eq!(live, names);
    let cells = |launch: &Launch| Vec::from_iter(launch.rows().into_iter().map(|[name, ..]| name));
    assert_eq!(
        cells(&daemon.launch),
        ["'=1+1", "'@SUM(A1)", "'-x", "'+x", "''=x", "a,b", "a;\"b\""]
    );
    daemon.post("/api/recording", json!({"active": false}));
    daemon.launch.wait_until_converted();
    assert_eq!(cells(&daemon.launch), names);
    let replay = daemon.stop().replay(&["runs"]);
    replay.seek_to_end();
    assert_eq!(replay.channel_names(), live);
}

#[test]
fn after_kill_9_the_rows_are_there_and_the_recording_resumes() {
    let daemon = Daemon::with_config(
        "record = 'runs'\nmax_gap = '1ms'\n[[channel]]\nname = 'a'\nalarm_low = -1",
    );
    daemon.feed("before", 1.0);
    assert_eq!(
        daemon
            .post("/api/recording", json!({ "active": true }))
            .status,
        200
    );
    daemon.send(counting(0..500));
    daemon.wait_until_written(500);

    let daemon = daemon.crash_and_restart();
    daemon.send(counting(500..600));
    daemon.wait_until_written(100);
    daemon.post("/api/recording", json!({ "active": false }));
    let daemon = daemon.crash_and_restart();
    assert_eq!(daemon.json("/api/bench")["recording"]["active"], false);

    let launch = daemon.stop();
    assert!(values(&launch).into_iter().eq(0..600));
    let resumed: Vec<_> = launch
        .events("start")
        .iter()
        .map(|start| start["resumed"].clone())
        .collect();
    assert_eq!(resumed, [false, true]);
    launch
        .check(&["runs"])
        .is(1, &["600 samples", "the daemon died while recording"]);
}

#[test]
fn files_rotate_by_size_and_a_missing_one_is_noticed() {
    let daemon = recording("record = { dir = 'runs', max_file_size = '1kB' }");
    daemon.send(counting(0..200));
    daemon.wait_until_written(200);
    let launch = daemon.stop();
    launch.undo_conversion();
    let files = launch.recorded(".csv");
    let size = |path| fs::metadata(path).unwrap().len();
    assert!(files.len() > 5 && files.iter().all(|path| size(path) <= 1000));
    assert!(values(&launch).into_iter().eq(0..200));
    launch.check(&["runs"]).is(1, &["200 samples", "UNJUDGED"]);

    fs::remove_file(files.last().unwrap()).unwrap();
    launch.check(&["runs"]).is(1, &["had 200 rows"]);
    fs::remove_file(&files[1]).unwrap();
    launch.check(&["runs"]).is(1, &["0003.csv is missing"]);
}

#[test]
fn a_file_that_is_in_the_way_is_never_overwritten() {
    let daemon = recording("record = { dir = 'runs', max_file_size = '1kB' }");
    let first = &daemon.launch.recorded(".csv")[0];
    let second = first.to_str().unwrap().replace(".0001.csv", ".0002.csv");
    fs::write(&second, "time,channel,value,unit").unwrap();
    daemon.send(counting(0..100));
    daemon.wait_until_written(100);
    assert_eq!(
        fs::read_to_string(second).unwrap(),
        "time,channel,value,unit"
    );
    assert!(values(&daemon.launch).into_iter().eq(0..100));
}

#[test]
fn a_write_that_fails_is_an_alarm_and_counted_while_the_gauges_go_on() {
    let daemon = recording("");
    let limit_files = |bytes| {
        let limits = Some((bytes, rlimit::INFINITY));
        rlimit::prlimit(daemon.pid() as i32, Resource::FSIZE, limits, None).unwrap();
    };
    let progress = || daemon.json("/api/bench")["recording"].clone();
    daemon.send(counting(0..10));
    daemon.wait_until_written(10);

    limit_files(4000);
    daemon.send(counting(10..1010));
    daemon.wait_for_value("a", 1009.0);
    until("the count", || progress()["unwritten"] == 1000);
    let alarms = || daemon.fields("/api/alarms", &["channel", "active"]);
    assert_eq!(alarms(), json!([["[recording]", true]]));
    daemon.wait_for_text("auto", "1000 unrecorded");

    limit_files(rlimit::INFINITY);
    let mut sent = 1010_u32;
    until("the disk to work again", || {
        daemon.feed("a", sent.into());
        sent += 1;
        progress()["error"].is_null()
    });
    assert_eq!(alarms(), json!([["[recording]", false]]));
    let launch = daemon.stop();
    assert_eq!(
        launch.rows().len() as u64 + missing(&launch, "unwritten"),
        u64::from(sent)
    );
    launch
        .check(&["runs"])
        .is(1, &["samples not written to the disk"]);
}

#[test]
fn a_deleted_folder_is_an_alarm_and_is_made_again() {
    let daemon = recording("title = 'Rig'");
    fs::remove_dir_all(daemon.launch.path("runs")).unwrap();
    until("the alarm", || {
        daemon.fields("/api/alarms", &["channel"]) == json!([["[recording]"]])
    });
    until("a row", || {
        daemon.send("a:1");
        daemon.json("/api/bench")["recording"]["written"] != 0
    });
    let exported = daemon.stop().run(&["export", "runs"]);
    exported.is(1, &["time,a", "is missing"]);
}

#[test]
fn a_folder_that_cannot_be_made_stops_the_start() {
    let launch = Launch::new().file("runs", "");
    let args = ["--http", "0", "--udp", "0", "--record", "runs"];
    launch
        .run(&args)
        .is(2, &["cannot record to the folder runs"]);
}

#[test]
fn around_alarms_keeps_what_is_near_and_counts_the_rest() {
    let daemon = recording(
        "record = { dir = 'runs', around_alarms = '100ms' }\n[[channel]]\nname = 'a'\nalarm_high = 50",
    );
    let beyond_reach = || std::thread::sleep(Duration::from_millis(150));
    daemon.feed("a", 1.0);
    beyond_reach();
    daemon.send("a:2\na:99\na:3");
    daemon.wait_for_value("a", 3.0);
    beyond_reach();
    daemon.feed("a", 4.0);
    let launch = daemon.stop();
    assert_eq!(
        (values(&launch), missing(&launch, "skipped")),
        (vec![2, 99, 3], 2)
    );
}
