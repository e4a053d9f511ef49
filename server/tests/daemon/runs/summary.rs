//! Yields, failures, capability and the table of many runs.

use serde_json::{Value, json};

use super::recorded::Recorded;
use crate::support::{Daemon, Launch, wait_for};

const LIMITED: &str = "channel = [
    { name = 'volts', unit = 'V', alarm_low = 4, alarm_high = 6 },
    { name = 'amps', alarm_high = 2 },
]";
const SWEEP: &str = "
[[command]]
name = 'Load'
readback = 'amps'
[[test]]
name = 'supply'
fields = ['lot']
[[test.step]]
name = 'load'
sweep = { command = 'Load', values = [1, 2] }
hold = '50ms'
measure = [{ name = 'output', of = 'volts', take = 'mean', low = 4.9, high = 5.1 }]
";

fn launch() -> Launch {
    Launch::new().config("record = 'runs'")
}

fn plain<'a>(
    number: i64,
    name: Option<&'a str>,
    bench: &'a str,
    volts: f64,
    amps: f64,
) -> Recorded<'a> {
    Recorded {
        number,
        name,
        bench,
        samples: vec![(1, "volts", volts), (1, "amps", amps)],
        events: Vec::new(),
    }
}

/// A run of the test in [`SWEEP`], with these volts at its two loads.
fn swept<'a>(number: i64, name: &'a str, lot: &str, volts: [f64; 2]) -> Recorded<'a> {
    let test = |millis: i64, mut event: Value| {
        event["kind"] = "test".into();
        (millis, event)
    };
    let mut run = plain(number, Some(name), SWEEP, 0.0, 0.0);
    run.samples.clear();
    run.events.push(test(
        0,
        json!({"event": "began", "test": "supply", "fields": {"lot": lot}}),
    ));
    for ((from, load), volts) in [(0, 1.0), (100, 2.0)].into_iter().zip(volts) {
        run.events.extend([
            test(
                from + 1,
                json!({"event": "step_began", "step": "load", "at": load, "cycle": 1}),
            ),
            (
                from + 2,
                json!({"kind": "command", "name": "Load", "value": load}),
            ),
            test(
                from + 5,
                json!({"event": "hold_began", "seconds": 0.05, "skipped": 0}),
            ),
            test(from + 65, json!({"event": "hold_ended"})),
        ]);
        let times = (from + 10..=from + 60).step_by(10);
        run.samples
            .extend(times.flat_map(|at| [(at, "volts", volts), (at, "amps", load)]));
    }
    run.events
        .push(test(170, json!({"event": "ended", "aborted": null})));
    run
}

impl Daemon {
    pub fn summary(&self, query: &str) -> Value {
        let summary = || self.json(&format!("/api/runs/summary?{query}"));
        wait_for("every run's results", || {
            Some(summary()).filter(|it| it["pending"] == 0)
        })
    }
}

fn pick(value: &Value, keys: &[&str]) -> Value {
    match value.as_array() {
        Some(items) => items.iter().map(|item| pick(item, keys)).collect(),
        None => keys.iter().map(|key| value[key].clone()).collect(),
    }
}

#[test]
fn a_retest_counts_in_the_final_yield_and_in_no_measurement() {
    let launch = launch();
    let runs = [
        (Some("SN-10"), LIMITED, 7.0, 3.0),
        (Some("SN-9"), LIMITED, 5.0, 1.0),
        (None, LIMITED, 5.5, 3.0),
        (Some("SN-10 "), LIMITED, 5.5, 1.0),
        (Some("no limits"), "", 5.0, 1.0),
    ];
    for (number, (name, bench, volts, amps)) in (1..).zip(runs) {
        plain(number, name, bench, volts, amps).write(&launch);
    }
    let daemon = launch.start();
    let summary = daemon.summary("");
    let counts = [
        "runs",
        "unnamed",
        "units",
        "first_pass_yield",
        "final_yield",
    ];
    assert_eq!(pick(&summary, &counts), json!([5, 1, 2, 0.5, 1.0]));
    assert_eq!(
        pick(&summary["failures"], &["name", "limit", "count"]),
        json!([["amps", "alarm_high", 2], ["volts", "alarm_high", 1]])
    );
    assert_eq!(
        pick(
            &summary["measurements"][1],
            &["name", "count", "mean", "ppk", "few_units"]
        ),
        json!(["volts mean", 2, 6.0, 0.0, true])
    );
    let values = daemon.json("/api/runs/values?measurements=1");
    assert_eq!(values["measurements"][0]["values"], json!([7.0, 5.0]));

    for (query, names) in [
        (
            "from=2026-03-01T02:02:00Z&to=2026-03-01T02:04:00Z",
            json!([[null], ["SN-9"]]),
        ),
        (
            "search=sn&sort=name",
            json!([["SN-9"], ["SN-10"], ["SN-10 "]]),
        ),
        ("verdict=fail&sort=started", json!([["SN-10"], [null]])),
        ("to=2026-02-27", json!([])),
        ("test=supply", json!([])),
    ] {
        assert_eq!(
            daemon.fields(&format!("/api/runs?{query}"), &["name"]),
            names,
            "{query}"
        );
        assert_eq!(
            daemon.summary(query)["runs"],
            names.as_array().unwrap().len()
        );
    }
    assert_eq!(daemon.summary("test=supply")["final_yield"], Value::Null);
    for query in [
        "?sort=colour",
        "/summary?from=soon",
        ".csv?tests=x",
        "/values",
    ] {
        assert_eq!(
            daemon.get(&format!("/api/runs{query}")).status,
            400,
            "{query}"
        );
    }
}

#[test]
fn changed_limits_are_flagged_and_only_units_that_convert_are_joined() {
    let launch = launch();
    let bench = |unit: &str, high: f64| {
        format!("channel = [{{ name = 'volts', unit = '{unit}', alarm_high = {high} }}]")
    };
    let runs = [
        ("a", "A", 9.0, 1.0),
        ("b", "mV", 7000.0, 4000.0),
        ("c", "V", 8.0, 6.0),
    ];
    for (number, (name, unit, high, value)) in (1..).zip(runs) {
        plain(number, Some(name), &bench(unit, high), value, 0.0).write(&launch);
    }
    let summary = launch.start().summary("");
    let means = json!([summary["measurements"][1], summary["measurements"][4]]);
    assert_eq!(
        pick(&means, &["unit", "count", "mean", "high", "limits_changed"]),
        json!([["V", 2, 5.0, 8.0, true], ["A", 1, 1.0, 9.0, false]])
    );
    assert_eq!(means[1]["caveat"], "capability needs at least 2 units");
}

#[test]
fn a_test_has_its_fields_and_measurements_in_the_api_the_table_and_the_report() {
    let launch = launch();
    let id = swept(1, "=SN<1>", "+L,\"7\"", [5.0, 4.5]).write(&launch);
    swept(2, "SN-2", "L8", [5.0, 5.0]).write(&launch);
    // A pass of another test is no retest.
    plain(3, Some("=SN<1>"), LIMITED, 5.0, 1.0).write(&launch);
    let daemon = launch.start();
    assert_eq!(daemon.summary("")["final_yield"], 0.5);
    let summary = daemon.summary("test=supply");
    assert_eq!(
        summary["failures"],
        json!([{"step": "load", "name": "output", "limit": "low", "count": 1}])
    );
    assert_eq!(
        pick(&summary["measurements"], &["at", "mean", "stddev"])[0],
        json!([1.0, 5.0, 0.0])
    );
    let run = daemon.json(&format!("/api/runs/{id}"));
    assert_eq!(run["fields"], json!({"lot": "+L,\"7\""}));
    assert_eq!(
        pick(
            &run["measurements"],
            &["step", "name", "at", "value", "result"]
        ),
        json!([
            ["load", "output", 1.0, 5.0, "pass"],
            ["load", "output", 2.0, 4.5, "fail"]
        ])
    );
    assert_eq!(
        run["subjects"],
        json!({"measured": ["volts"], "failed": ["volts"], "swept": {"load": "Load"}})
    );
    let table = daemon.get("/api/runs.csv?search=%2Bl").text();
    let lines = Vec::from_iter(table.lines());
    assert_eq!(lines.len(), 3);
    assert_eq!(
        lines[0],
        "id,name,test,started,ended,verdict,reason,lot,step,measurement,at,cycle,value,unit,low,high,result"
    );
    assert!(lines[2].starts_with(&format!("{id},'=SN<1>,supply,2026-03-01T02:01:00.000000Z,")));
    assert!(lines[2].ends_with(
        r#",fail,"load at 2: output: 4.5, below 4.9","'+L,""7""",load,output,2,,4.5,,4.9,5.1,fail"#
    ));

    let report = daemon.get(&format!("/api/runs/{id}/report")).text();
    for part in [
        "<dt>lot</dt><dd>+L,&quot;7&quot;",
        r#"<td>load at 2<td>output<td class="n measured">4.5"#,
        r#"<path class="dot failed""#,
        r#"<p class="axis">Load</p>"#,
        r#"<path class="setpoint""#,
        "0.102 s<td>Load<td>2",
    ] {
        assert!(report.contains(part), "{part} in {report}");
    }
    let outline = daemon.json(&format!("/api/runs/{id}/outline"));
    assert_eq!(
        pick(&outline["steps"], &["at", "elapsed_ms"]),
        json!([[1.0, 1.0], [2.0, 101.0]])
    );
}

#[test]
fn a_search_with_a_key_matches_the_whole_value() {
    let launch = launch();
    let runs = [("SN-1", "L1"), ("SN-10", "L10"), ("id=L1", "L2")];
    for (number, (name, lot)) in (1..).zip(runs) {
        swept(number, name, lot, [5.0, 5.0]).write(&launch);
    }
    let daemon = launch.start();
    for (search, count) in [
        ("L1", 3),
        ("lot%3DL1", 1),
        ("Lot+%3D+l10", 1),
        ("lot%3DL", 0),
        ("name%3DSN-1", 1),
        ("id%3DL", 1),
    ] {
        assert_eq!(daemon.summary(&format!("search={search}"))["runs"], count);
        let table = daemon.get(&format!("/api/runs.csv?search={search}")).text();
        assert_eq!(table.lines().count(), 1 + 2 * count, "{search}");
    }
}
