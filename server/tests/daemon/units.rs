//! A number keeps its unit from the wire to the gauge, the recording and the exported table.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

const PREFIXES: [(&str, f64); 3] = [("m", 1e-3), ("", 1.0), ("k", 1e3)];

impl Daemon {
    #[track_caller]
    fn set_keys(&self, channel: &str, set: Value) {
        let reply = self.post(
            "/api/channels/edit",
            json!({ "channel": channel, "set": set }),
        );
        assert_eq!(reply.status, 200, "{}", reply.text());
    }

    fn undo_last_edit(&self) {
        let change = self.json("/api/bench")["setup"]["undo"]["change"].clone();
        let reply = self.post("/api/setup/undo", json!({ "change": change }));
        assert_eq!(reply.status, 200, "{}", reply.text());
    }

    /// Sends one sample of `name`, and returns the channel once it has been taken.
    fn measure(&self, name: &str, reading: &str) -> Value {
        let before = self.channel(name)["count"].as_u64().unwrap_or(0);
        self.send(format!("{name}: {reading}\n"));
        wait_for("the sample", || {
            Some(self.channel(name)).filter(|channel| channel["count"] == before + 1)
        })
    }
}

#[track_caller]
fn assert_is(value: f64, unit: &str, (quantity, base): (f64, &str)) {
    let prefix = unit
        .strip_suffix(base)
        .unwrap_or_else(|| panic!("{unit} for {base}"));
    let (_, factor) = PREFIXES.into_iter().find(|it| it.0 == prefix).unwrap();
    assert!(
        (value * factor - quantity).abs() < 1e-6,
        "{value} {unit} for {quantity} {base}"
    );
}

#[cfg(unix)]
#[test]
fn every_value_shown_or_exported_is_the_quantity_that_was_sent() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let mut daemon =
            Daemon::with_config("record = 'runs'\n[[channel]]\nname = 'a'\nunit = 'V'\n");
        daemon.post("/api/recording", json!({ "active": true }));
        // A calibration is known by its gain in grams a volt, and 1 stands for none.
        let (mut gain, mut undo, mut expected) = (1, Vec::new(), Vec::new());
        for step in 2..30 {
            let (volts, (prefix, factor)) =
                (f64::from(rng.i32(1..9000)) / 1e3, PREFIXES[rng.usize(..3)]);
            let base = if gain == 1 { "V" } else { "g" };
            let quantity = (volts * f64::from(gain), base);
            let shown = daemon.measure("a", &format!("{:.9} {prefix}V", volts / factor));
            let unit = shown["unit"].as_str().unwrap();
            assert_is(shown["value"].as_f64().unwrap(), unit, quantity);
            expected.push(quantity);
            let (prefix, factor) = PREFIXES[rng.usize(..3)];
            match rng.u8(..8) {
                0..3 if unit != format!("{prefix}{base}") => {
                    daemon.set_keys("a", json!({ "unit": format!("{prefix}{base}") }));
                    undo.push(gain);
                }
                3 => {
                    let from = json!({ "from": [0.0, 1.0 / factor], "from_unit": format!("{prefix}V"), "to": [0, step] });
                    daemon.set_keys("a", json!({ "unit": "g", "calibrate": from }));
                    undo.push(std::mem::replace(&mut gain, step));
                }
                4..7 if !undo.is_empty() => {
                    daemon.undo_last_edit();
                    gain = undo.pop().unwrap();
                }
                7 => {
                    daemon = daemon.stop().start();
                    undo.clear();
                }
                _ => {}
            }
        }
        let table = daemon.stop().run(&["export", "runs", "--units"]).stdout;
        let mut rows = table.lines().map(|line| line.split(',').skip(1));
        let units = Vec::from_iter(
            rows.next()
                .unwrap()
                .map(|it| &it["a (".len()..it.len() - 1]),
        );
        let cells = rows
            .flat_map(|row| row.zip(&units))
            .filter(|it| !it.0.is_empty());
        assert_eq!(cells.clone().count(), expected.len(), "{table}");
        for ((cell, unit), quantity) in cells.zip(expected) {
            assert_is(cell.parse().unwrap(), unit, quantity);
        }
    }
}

#[cfg(unix)]
#[test]
fn undoing_a_calibration_brings_the_tare_back_also_in_the_recording() {
    let bench = "record = 'runs'\n[[channel]]\nname = 'a'\ntare = true\n";
    let daemon = Daemon::with_config(bench);
    daemon.measure("a", "100");
    daemon.post("/api/channels/tare", json!({ "channel": "a" }));
    daemon.set_keys(
        "a",
        json!({ "calibrate": { "from": [0, 1], "to": [0, 2] } }),
    );
    for active in [false, true] {
        daemon.post("/api/recording", json!({ "active": active }));
    }
    daemon.undo_last_edit();
    assert_eq!(daemon.measure("a", "130")["value"], 30.0);
    let launch = daemon.stop();
    let events = launch.recorded(".jsonl").pop().unwrap();
    launch
        .run(&["export", events.to_str().unwrap()])
        .is(0, &["Z,30 "]);
}

#[test]
fn the_columns_of_a_run_do_not_depend_on_what_came_first() {
    let daemon =
        Daemon::with_config("record = 'runs'\nchannel = [{ name = 'volts' }, { name = 'amps' }]");
    for (name, order) in [
        ("one", &["t10", "amps", "t2", "volts"][..]),
        ("two", &["t2", "volts", "t10"]),
    ] {
        daemon.post("/api/recording", json!({ "active": true, "name": name }));
        for channel in order {
            daemon.measure(channel, "1");
        }
        daemon.post("/api/recording", json!({ "active": false }));
        let events = daemon.launch.recorded(".jsonl").pop().unwrap();
        let export = daemon.launch.run(&["export", events.to_str().unwrap()]);
        export.is(0, &["time,volts,amps,t2,t10 "]);
    }
}

#[test]
fn a_report_converts_across_a_new_unit_and_keeps_a_new_calibration_apart() {
    let daemon = Daemon::with_config(
        "record = 'runs'\nchannel = [{ name = 'rail', unit = 'V', alarm_high = 5 }, { name = 'load', alarm_high = 9 }]",
    );
    daemon.post("/api/recording", json!({ "active": true, "name": "one" }));
    daemon.measure("rail", "6 V");
    daemon.measure("rail", "2 V");
    daemon.measure("load", "84000");
    daemon.set_keys("rail", json!({ "unit": "mV" }));
    daemon.set_keys(
        "load",
        json!({ "unit": "kg", "calibrate": { "from": [0, 84_000], "to": [0, 2] } }),
    );
    daemon.measure("rail", "4 V");
    daemon.measure("load", "42000");
    let run = daemon.post("/api/recording", json!({ "active": false }));
    let path = format!("/{}", run.json()["report"].as_str().unwrap());
    let report = daemon.get(&path).text();
    let texts = report.split('<').filter_map(|part| part.split_once('>'));
    let words = Vec::from_iter(texts.flat_map(|(_, text)| text.split_whitespace())).join(" ");
    for row in [
        "6000 mV, above alarm_high 5000",
        "84000, above alarm_high 9",
        "load went from 84000 to 84000",
        "rail FAIL 3 0 2000 4000 6000 mV",
        "load FAIL 2 0 1 1 1 kg",
    ] {
        assert!(words.contains(row), "{words}");
    }
}

#[test]
fn a_unit_that_cannot_be_converted_is_a_fault_that_the_bottom_row_explains() {
    let daemon =
        Daemon::with_config("channel = [{ name = 'rail', unit = 'V', stale_after = '1h' }]");
    assert_eq!(daemon.measure("rail", "2 A")["quality"], "fault");
    daemon.wait_for_text("channel/rail", "rail is sent in A, not V");
    assert_eq!(daemon.measure("rail", "850 mV")["value"], 0.85);
}
