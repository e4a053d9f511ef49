//! The choices that `export`, a run's download and the history's download share.

use std::fs;

use serde_json::json;

use crate::evidence::{start_run, stop_run};
use crate::support::*;

/// Two senders that never share a time.
const LOG: &str = "time,a (V),b
2026-03-01T02:00:00.05Z,1,
2026-03-01T02:00:00.07Z,,10
2026-03-01T02:00:00.09Z,2,
2026-03-01T02:00:00.10Z,NaN,
2026-03-01T02:00:00.15Z,,20
2026-03-01T02:00:00.42Z,0.1,
2026-03-01T02:00:00.43Z,0.2,
2026-03-01T02:00:00.44Z,NaN,
";

#[track_caller]
fn export(launch: &Launch, arguments: &str) -> String {
    let arguments = Vec::from_iter(["export"].into_iter().chain(arguments.split(' ')));
    let outcome = launch.run(&arguments);
    outcome.is(0, &[]);
    outcome.stdout.replace("2026-03-01T02:00:", "")
}

#[test]
fn an_interval_has_the_mean_of_its_good_samples_or_its_last_one() {
    let launch = Launch::new().file("log.csv", LOG);
    assert_eq!(
        export(&launch, "log.csv --every 100ms"),
        "time,a,b\n00.000000Z,1.5,10\n00.100000Z,NaN,20\n00.400000Z,0.15,\n"
    );
    assert_eq!(
        export(
            &launch,
            "log.csv --every 200ms --take last --shape long --time elapsed"
        ),
        "time,channel,value,unit\n0,a,NaN,V\n0,b,20,\n0.2,a,NaN,V\n"
    );
}

#[test]
fn every_shape_and_format_reads_back_as_the_same_table() {
    let launch = Launch::new().file("log.csv", LOG);
    let expected = export(&launch, "log.csv --units");
    for (file, shape) in [
        ("w.parquet", "wide"),
        ("l.parquet", "long"),
        ("l.csv", "long"),
    ] {
        export(
            &launch,
            &format!("log.csv --units --shape {shape} -o {file}"),
        );
        assert_eq!(export(&launch, &format!("{file} --units")), expected);
    }
    export(
        &launch,
        "log.csv --format parquet --time elapsed -o table.bin",
    );
    assert_eq!(
        parquet_rows(&launch.path("table.bin"))[2],
        ["0.02", "", "10"]
    );
    launch
        .run(&["export", "table.bin", "--time", "clock"])
        .is(2, &["no dates"]);
}

#[test]
fn samples_that_arrive_late_fall_in_the_interval_of_their_own_time() {
    let launch = Launch::new();
    fs::create_dir(launch.path("runs")).unwrap();
    let start = json!({"time": "2026-03-01T02:00:00Z", "kind": "start", "version": 2});
    let rows = "time,channel,value,unit,late_us,waited_us
2026-03-01T02:00:00.100000Z,prompt,1,,0,
2026-03-01T02:00:02.100000Z,prompt,2,,0,
2026-03-01T02:00:00.200000Z,late,3,,2000000,
2026-03-01T02:00:02.200000Z,late,4,,100000,
";
    let launch = launch
        .file(
            "runs/0001-20260301T020000Z.events.jsonl",
            &format!("{start}\n"),
        )
        .file("runs/0001-20260301T020000Z.0001.csv", rows);
    assert_eq!(
        export(
            &launch,
            "runs/0001-20260301T020000Z.events.jsonl --every 1s"
        ),
        "time,prompt,late\n00.000000Z,1,3\n02.000000Z,2,4\n"
    );
}

#[test]
fn a_folder_names_each_row_s_run_unless_no_choice_is_made() {
    let daemon = Daemon::with_config("record = 'runs'");
    start_run(&daemon, "=SN-1");
    daemon.feed("a", 1.0);
    let daemon = daemon.stop().start();
    daemon.feed("a", 2.0);
    let first = stop_run(&daemon);
    start_run(&daemon, "=SN-1");
    daemon.feed("a", 6.0);
    let second = stop_run(&daemon);
    let [first, second] = [&first, &second].map(|run| run["id"].as_str().unwrap());
    assert!(export(&daemon.launch, "runs").starts_with("time,a\n"));
    assert_eq!(
        export(&daemon.launch, "runs --every 1h --time elapsed"),
        format!("time,a,run,run_id\n0,1.5,'=SN-1,{first}\n0,6,'=SN-1,{second}\n")
    );
}

#[test]
fn the_columns_that_label_an_export_s_rows_are_not_judged_by_a_glob() {
    let launch = Launch::new()
        .file("all.toml", "channel = [{ name = '*', alarm_high = 5 }]")
        .file("kept.csv", "time,a,kept\n0,1,all\n1,2,extremes\n")
        .file("other.csv", "time,a,state\n0,1,idle\n1,2,busy\n");
    let check = |file| launch.run(&["check", file, "--config", "all.toml"]);
    // A run's name may be a word or a number.
    for run in ["first", "1234"] {
        fs::create_dir(launch.path(run)).unwrap();
        fs::write(
            launch.path(&format!("{run}/{run}.csv")),
            "time,a\n0,1\n1,2\n",
        )
        .unwrap();
        for file in ["runs.csv", "runs.parquet"] {
            export(&launch, &format!("{run} --shape wide -o {file}"));
            check(file).is(0, &["PASS"]);
            fs::remove_file(launch.path(file)).unwrap();
        }
    }
    check("kept.csv").is(0, &["PASS"]);
    check("other.csv").is(2, &[r#"line 2: "idle""#, "is not a number"]);
}

#[test]
fn a_take_whose_beginning_is_gone_is_not_labelled_as_the_run_before() {
    let mut launch = Launch::new();
    fs::create_dir(launch.path("runs")).unwrap();
    // An earlier release gave a run no ID.
    for (number, name, resumed) in [(1, "SN-1", false), (3, "SN-2", true), (4, "SN-2", true)] {
        let (time, stem) = (
            format!("2026-03-01T02:00:0{number}Z"),
            format!("runs/000{number}-20260301T02000{number}Z"),
        );
        let start =
            json!({"time": time, "kind": "start", "version": 1, "name": name, "resumed": resumed});
        launch = launch
            .file(&format!("{stem}.events.jsonl"), &format!("{start}\n"))
            .file(
                &format!("{stem}.0001.csv"),
                &format!("time,channel,value,unit\n{time},a,{number},\n"),
            );
    }
    assert_eq!(
        export(&launch, "runs --time elapsed"),
        "time,a,run,run_id
0,1,SN-1,0001-20260301T020001Z
0,3,SN-2,0003-20260301T020003Z
1,4,SN-2,0003-20260301T020003Z
"
    );
}

#[test]
fn elapsed_times_are_the_same_in_a_folder_as_in_a_run_alone() {
    let mut launch = Launch::new();
    fs::create_dir(launch.path("runs")).unwrap();
    for number in [1, 3] {
        let time = |fraction| format!("2026-03-01T02:00:0{number}.{fraction}Z");
        let stem = format!("runs/000{number}-20260301T02000{number}Z");
        let start = json!({"time": time(5), "kind": "start", "version": 1, "name": "SN-1"});
        // The sample was measured before the run began, and arrived in it.
        let rows = format!(
            "time,channel,value,unit,late_us,waited_us\n{},a,1,,200000,0\n{},a,2,,0,0\n",
            time(4),
            time(7)
        );
        launch = launch
            .file(&format!("{stem}.events.jsonl"), &format!("{start}\n"))
            .file(&format!("{stem}.0001.csv"), &rows);
    }
    let alone = export(
        &launch,
        "runs/0003-20260301T020003Z.events.jsonl --time elapsed",
    );
    assert_eq!(alone, "time,a\n0,1\n0.3,2\n");
    let folder = export(&launch, "runs --time elapsed");
    assert!(
        folder.ends_with("\n0,1,SN-1,0003-20260301T020003Z\n0.3,2,SN-1,0003-20260301T020003Z\n"),
        "{folder}"
    );
}

#[test]
fn both_downloads_take_the_same_choices_and_report_their_progress() {
    let daemon = Daemon::with_config("record = 'runs'");
    start_run(&daemon, "SN-1");
    daemon.send("a:1 V,b:5\na:2 V,b:6");
    let run = format!("/{}?", stop_run(&daemon)["csv"].as_str().unwrap());
    for (id, route) in [&*run, "/api/history.csv?channel=a&channel=b&"]
        .iter()
        .enumerate()
    {
        let get = |query: &str| daemon.get(&format!("{route}{query}&progress={id}"));
        let progress = || daemon.json(&format!("/api/exports/{id}"));
        let means = get("shape=wide&every=1h&time=elapsed").text();
        assert_eq!(means, "time,a (V),b\n0,1.5,5.5\n");
        assert_eq!(
            progress(),
            json!({"stage": "done", "fraction": 1.0, "error": null})
        );

        let reply = get("shape=long&every=1h&take=last&time=elapsed&format=parquet");
        assert_eq!(
            reply.headers["content-type"],
            "application/vnd.apache.parquet"
        );
        assert!(
            reply.headers["content-disposition"]
                .to_str()
                .unwrap()
                .ends_with(".parquet\"")
        );
        let path = daemon.launch.path("table.parquet");
        fs::write(&path, reply.body).unwrap();
        assert_eq!(
            parquet_rows(&path)[1..],
            [["0", "a", "2", "V"], ["0", "b", "6", ""]]
        );

        for (query, cause) in [
            ("format=xlsx", "csv or parquet"),
            ("every=0s", "from 1us"),
            ("every=100", "such as 100ms"),
            ("take=last", "needs an interval"),
        ] {
            assert_eq!(get(query).status, 400);
            assert!(
                progress()["error"].as_str().unwrap().contains(cause),
                "{query}"
            );
        }
    }
}

#[test]
fn records_that_share_a_time_are_whole_rows_of_the_history_s_wide_table() {
    let daemon = Daemon::start();
    daemon.send("a:1,b:5\na:2,b:6\na:3,b:7");
    daemon.wait_for_value("b", 7.0);
    let table = daemon.get("/api/history.csv?channel=a&channel=b&shape=wide");
    assert_eq!(super::cells(&table.text()), ["a,b", "1,5", "2,6", "3,7"]);
}
