//! Each stretch of the history keeps the unit and the limits of its time.

use serde_json::{Value, json};

use super::{plot, rows};
use crate::support::{Daemon, until};

/// Sends `lines` in one datagram, and waits until `name` has counted each.
fn send(daemon: &Daemon, name: &str, lines: &[String]) {
    let count = daemon.channel(name)["count"].as_u64().unwrap_or(0) + lines.len() as u64;
    daemon.send(lines.join("\n"));
    until("the samples", || daemon.channel(name)["count"] == count);
}

fn restart(daemon: Daemon, config: &str) -> Daemon {
    let launch = daemon.stop();
    std::fs::write(launch.path("bench.toml"), config).unwrap();
    launch.start()
}

const UNITS: [(&str, &str, f64); 5] = [
    ("mV", "V", 1e-3),
    ("V", "V", 1.0),
    ("kV", "V", 1e3),
    ("g", "g", 1.0),
    ("kg", "g", 1e3),
];

/// Returns a value in its base unit, to six digits.
fn in_base(value: f64, unit: &str) -> String {
    let (_, base, factor) = UNITS.into_iter().find(|known| known.0 == unit).unwrap();
    format!("{:.5e} {base}", value * factor)
}

fn sorted(mut all: Vec<String>) -> Vec<String> {
    all.sort();
    all
}

#[test]
fn through_any_changes_of_unit_and_restarts_each_value_is_the_quantity_that_was_sent() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut daemon, mut sent, mut units) = (Daemon::with_config(""), Vec::new(), &UNITS[..]);
        for _ in 0..25 {
            if random.u8(..4) == 0 {
                let config;
                (config, units) = match random.usize(..6) {
                    index @ 0..3 => (
                        format!("[[channel]]\nname = 'x'\nconvert_to = '{}'", UNITS[index].0),
                        &UNITS[..3],
                    ),
                    _ => (String::new(), &UNITS[..]),
                };
                daemon = restart(daemon, &config);
            }
            let lines = Vec::from_iter((0..random.usize(1..5)).map(|_| {
                let (value, unit) = (
                    f64::from(random.u16(1..)) / 10.0,
                    units[random.usize(..units.len())].0,
                );
                sent.push(in_base(value, unit));
                format!("x: {value} {unit}")
            }));
            send(&daemon, "x", &lines);

            let exported = rows(&daemon, "x").into_iter().map(|row| {
                let (value, unit) = row.split_once(',').unwrap();
                in_base(value.parse().unwrap(), unit)
            });
            assert_eq!(
                sorted(exported.collect()),
                sorted(sent.clone()),
                "seed {seed}"
            );
            let (whole, mut plotted) = (plot(&daemon, "x&columns=100"), Vec::new());
            for part in whole["apart"].as_array().unwrap().iter().chain([&whole]) {
                let numbers = |list: &Value| {
                    Vec::from_iter(list.as_array().unwrap().iter().filter_map(Value::as_f64))
                };
                let values = numbers(&part["samples"]["value"]);
                let highest = |list: &[f64]| list.iter().copied().reduce(f64::max);
                assert_eq!(highest(&numbers(&part["max"])), highest(&values));
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                assert!((part["mean"].as_f64().unwrap() / mean - 1.0).abs() < 1e-9);
                plotted.extend(
                    values
                        .iter()
                        .map(|&value| in_base(value, part["unit"].as_str().unwrap())),
                );
            }
            assert_eq!(sorted(plotted), sorted(sent.clone()), "seed {seed}");
        }
    }
}

#[test]
fn counts_from_before_a_calibration_are_shown_apart() {
    let daemon = Daemon::with_config("");
    daemon.feed("load", 84_000.0);
    let calibrated =
        "[[channel]]\nname = 'load'\nunit = 'kg'\ncalibrate = { from = [0, 84000], to = [0, 2] }";
    std::fs::write(daemon.launch.path("bench.toml"), calibrated).unwrap();
    daemon.wait_for_value("load", 2.0);
    send(&daemon, "load", &["load: 42000".into()]);
    assert_eq!(rows(&daemon, "load"), ["84000,", "1,kg"]);
    let load = plot(&daemon, "load&columns=1");
    let parts = [&load, &load["apart"][0]].map(|part| json!([part["unit"], part["max"][0]]));
    assert_eq!(parts, [json!(["kg", 1.0]), json!([null, 84_000.0])]);
}

fn alarm_highs(plot: &Value) -> Value {
    let changes = plot["limit_changes"].as_array().unwrap().iter();
    changes
        .map(|change| change["limits"]["alarm_high"].clone())
        .collect()
}

#[test]
fn earlier_limits_alarms_and_trends_are_converted_to_the_present_unit() {
    let daemon =
        Daemon::with_config("[[channel]]\nname = 'x'\nconvert_to = 'mV'\nalarm_high = 1400");
    send(&daemon, "x", &["x: 1500 mV".into(), "x: 1000 mV".into()]);
    let daemon = restart(
        daemon,
        "[[channel]]\nname = 'x'\nconvert_to = 'V'\nalarm_high = 1.2",
    );
    send(&daemon, "x", &["x: 1.1 V".into()]);
    assert_eq!(rows(&daemon, "x"), ["1.5,V", "1,V", "1.1,V"]);
    assert_eq!(alarm_highs(&plot(&daemon, "x")), json!([1.4, 1.2]));
    let trip = daemon.json("/api/history/events")["events"][0].take();
    assert_eq!(json!([trip["value"], trip["unit"]]), json!([1.5, "V"]));
    until("the trend", || {
        daemon
            .get("/api/trend.csv?channel=x&span=1h")
            .text()
            .contains(",1.5\n")
    });
}

#[test]
fn a_limit_set_holds_from_the_first_sample_that_it_judged() {
    let config = "[[channel]]\nname = 'amps'\nalarm_high = 9\nlimits = [{ when = 'step == 2', alarm_high = 5 }]";
    let daemon = Daemon::with_config(config);
    for step in [1, 2, 2, 3] {
        send(&daemon, "amps", &[format!("amps=1 step={step}")]);
    }
    let before = plot(&daemon, "amps");
    assert_eq!(alarm_highs(&before), json!([9.0, 5.0, 9.0]));
    for (change, sample) in [(1, 1), (2, 3)] {
        assert_eq!(
            before["limit_changes"][change]["time_ms"],
            before["samples"]["time_ms"][sample]
        );
    }
    let daemon = restart(daemon, config);
    assert_eq!(
        plot(&daemon, "amps")["limit_changes"],
        before["limit_changes"]
    );
}

#[test]
fn an_unknown_channel_beside_a_known_one_is_listed() {
    let daemon = Daemon::start();
    daemon.feed("a", 1.0);
    let answer = daemon.json("/api/history?channel=typo&channel=a");
    assert_eq!(
        json!([answer["unknown"], answer["channels"][0]["name"]]),
        json!([["typo"], "a"])
    );
}
