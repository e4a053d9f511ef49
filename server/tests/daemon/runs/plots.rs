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
    assert_eq!(plot(4094, 4098, 100), close);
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
