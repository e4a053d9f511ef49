//! A run's plot, which comes from its recording.

use std::fs;

use serde_json::{Value, json};

use super::recorded::Recorded;
use crate::support::Launch;

const SAMPLES: i64 = 10_000;

#[test]
fn a_plot_has_the_exact_extremes_of_any_range_and_zooms_in_to_the_samples() {
    let launch = Launch::new().config("record = 'runs'\nhistory = false");
    let mut random = fastrand::Rng::with_seed(7);
    let values =
        Vec::from_iter((0..SAMPLES).map(|at| at as f64 + f64::from(random.i32(-4000..4000)) / 8.0));
    let run = Recorded {
        number: 1,
        name: None,
        bench: "channel = [{ name = 'x', alarm_high = 1e6 }]",
        samples: (0..)
            .zip(&values)
            .map(|(at, &value)| (at, "x", value))
            .collect(),
        events: Vec::new(),
    };
    let id = run.write(&launch);
    let daemon = launch.start();
    daemon.summary("");
    let route = |from: i64, to: i64, columns: i64| {
        let time = |millis: i64| {
            format!(
                "2026-03-01T02:01:{:02}.{:03}Z",
                millis / 1000,
                millis % 1000
            )
        };
        format!(
            "/api/runs/{id}/plot?channel=x&from={}&to={}&columns={columns}",
            time(from),
            time(to)
        )
    };
    let plot = |from, to, columns| daemon.json(&route(from, to, columns))["channels"][0].take();
    let random_ranges =
        std::iter::repeat_with(|| (random.i64(0..5000), random.i64(1..500), random.i64(1..10)));
    for (from, width, columns) in [(0, SAMPLES, 1), (0, 4096, 2), (4095, 1, 2)]
        .into_iter()
        .chain(random_ranges.take(20))
    {
        let to = from + width * columns;
        let (found, parts) = (
            plot(from, to, columns),
            values[from as usize..to as usize].chunks(width as usize),
        );
        let extremes = |pick: fn(f64, f64) -> f64| {
            Value::from_iter(parts.clone().map(|it| it.iter().copied().reduce(pick)))
        };
        assert_eq!(
            [&found["min"], &found["max"]],
            [&extremes(f64::min), &extremes(f64::max)]
        );
        assert_eq!(found["count"], to - from);
    }
    let close = plot(4094, 4098, 100);
    assert_eq!(close["samples"]["value"], json!(values[4094..4098]));
    assert_eq!(
        [&close["before"][1], &close["after"][1]],
        [values[4093], values[4098]]
    );
    assert_eq!(close["limits"]["alarm_high"], 1e6);

    let trigger = |when: &str| daemon.get(&format!("/api/runs/{id}/trigger?when={when}"));
    let first = values.iter().position(|&value| value > 6000.0).unwrap();
    assert_eq!(trigger("x%3E6000").json()["elapsed_ms"], first as f64);
    assert_eq!(trigger("y%3E1").json()["elapsed_ms"], Value::Null);
    assert_eq!(
        [trigger("x%3E").status, trigger("rate(x)").status],
        [400, 400]
    );

    // The file is a cache, so damage to it loses nothing.
    let file = &launch.recorded(".plot")[0];
    let mut bytes = fs::read(file).unwrap();
    fs::write(file, &bytes[..bytes.len() / 2]).unwrap();
    let left_by_a_crash = file.with_added_extension("partial");
    fs::write(&left_by_a_crash, &bytes).unwrap();
    assert_eq!(plot(4094, 4098, 100), close);
    assert!(!left_by_a_crash.exists());
    bytes[100] ^= 1;
    fs::write(file, bytes).unwrap();
    assert!(
        daemon
            .get(&route(4094, 4098, 100))
            .text()
            .contains("ask again")
    );
    assert_eq!(plot(4094, 4098, 100), close);
}

const IN_VOLTS: &str = "channel = [{ name = 'x', unit = 'V', alarm_high = 6 }]";
const IN_MILLIVOLTS: &str = "channel = [{ name = 'x', unit = 'mV', alarm_high = 6000 }]";
const IN_KILOGRAMS: &str =
    "channel = [{ name = 'x', unit = 'kg', alarm_high = 9000, decimals = 1 }]";

/// A run in which `x` has `values` at 10, 20, 30 ms and so on.
fn run_of_x<'a>(number: i64, bench: &'a str, values: &[f64]) -> Recorded<'a> {
    Recorded {
        number,
        name: None,
        bench,
        samples: Vec::from_iter((1..).zip(values).map(|(at, &value)| (10 * at, "x", value))),
        events: Vec::new(),
    }
}

/// A plot's unit, and its lowest, mean and highest value.
fn figures(plot: &Value) -> Value {
    json!([plot["unit"], plot["min"][0], plot["mean"], plot["max"][0]])
}

#[test]
fn a_compared_run_is_given_in_the_units_of_the_reference() {
    let launch = Launch::new().config("record = 'runs'");
    let volts = run_of_x(1, IN_VOLTS, &[1.0]).write(&launch);
    let millivolts = run_of_x(2, IN_MILLIVOLTS, &[1500.0, 4500.0]).write(&launch);
    let kilograms = run_of_x(3, IN_KILOGRAMS, &[7.0]).write(&launch);
    let daemon = launch.start();
    daemon.summary("");
    let get =
        |id: &str, route: &str| daemon.json(&format!("/api/runs/{id}{route}&units_of={volts}"));

    let plot = |id: &str, columns| {
        get(id, &format!("/plot?channel=x&columns={columns}"))["channels"][0].take()
    };
    assert_eq!(figures(&plot(&millivolts, 1)), json!(["V", 1.5, 3.0, 4.5]));
    assert_eq!(figures(&plot(&kilograms, 1)), json!(["kg", 7.0, 7.0, 7.0]));
    let close = plot(&millivolts, 100);
    assert_eq!(close["samples"]["value"], json!([1.5, 4.5]));
    assert_eq!(close["limits"]["alarm_high"], 6.0);
    assert_eq!(get(&millivolts, "/outline?")["channels"][0]["unit"], "V");
    assert_eq!(get(&millivolts, "/trigger?when=x%3E4")["elapsed_ms"], 20.0);
    let mean = &get(&millivolts, "?")["measurements"][1];
    assert_eq!(
        json!([mean["unit"], mean["value"], mean["high"]]),
        json!(["V", 3.0, 6.0])
    );
    assert_eq!(
        daemon
            .get(&format!("/api/runs/{volts}/outline?units_of=none"))
            .status,
        404
    );
}

#[test]
fn a_unit_that_changes_during_a_run_is_converted_or_else_plotted_apart() {
    let mut launch = Launch::new().config("record = 'runs'");
    let mut run = run_of_x(1, IN_VOLTS, &[1.0, 5000.0, 7.0]);
    let edits = [
        (15, "mv.toml", IN_MILLIVOLTS),
        (25, "kg.toml", IN_KILOGRAMS),
    ];
    run.events
        .extend(edits.map(|(at, file, _)| (at, json!({"kind": "bench", "bench": file}))));
    let id = run.write(&launch);
    for (_, file, bench) in edits {
        launch = launch.file(&format!("runs/{file}"), bench);
    }
    let daemon = launch.start();
    daemon.summary("");
    let plot = |query: &str| {
        daemon.json(&format!("/api/runs/{id}/plot?channel=x&columns=1{query}"))["channels"][0]
            .take()
    };

    let whole = plot("");
    assert_eq!(figures(&whole), json!(["kg", 7.0, 7.0, 7.0]));
    assert_eq!(whole["decimals"], 1);
    let early = plot("&to=2026-03-01T02:01:00.025Z");
    assert_eq!(early["apart"], json!([]));
    for volts in [&whole["apart"][0], &early] {
        assert_eq!(figures(volts), json!(["V", 1.0, 3.0, 5.0]));
        assert_eq!(volts["limit_changes"][0]["limits"]["alarm_high"], 6.0);
        assert_eq!(volts["decimals"], Value::Null);
    }
}
