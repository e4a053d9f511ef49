//! A number keeps the unit that it was measured in.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::base::conversion::convert;
use crate::model::config::edit::apply_in_place;

impl Rig {
    fn send_in(&mut self, value: f64, unit: &str) -> &mut Self {
        let sample = Sample {
            unit: Some(unit),
            ..sample("a", value)
        };
        self.wait(10).try_record("test", &[sample]).unwrap();
        self
    }

    /// Edits `a` as a viewer does, and returns the bench file to go back to.
    fn try_edit(&mut self, set: Value) -> Result<Arc<Config>, String> {
        let before = self.bench.config().clone();
        let changes = self
            .bench
            .complete_edit("a", serde_json::from_value(set).unwrap())?;
        let text = apply_in_place(&before, "a", &changes).unwrap();
        self.bench.configure(config(&text), self.now);
        Ok(before)
    }

    fn edit(&mut self, set: Value) -> Arc<Config> {
        self.try_edit(set).unwrap()
    }

    /// Restarts with what the state file would hold, and the bench file `text`.
    fn restart_with(&mut self, text: &str) {
        let saved = (
            self.bench.memory(),
            self.bench.tared_under(),
            self.bench.first_units(),
        );
        let (mut memory, tared_under, units): (Memory, TaredUnder, FirstUnits) =
            serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
        tared_under.sift(&mut memory, &config(text));
        *self = Self::remembering(text, memory);
        self.bench.restore_units(units);
    }

    fn restart(&mut self) {
        self.restart_with(&self.bench.config().text.clone());
    }

    fn shown(&self) -> String {
        let Gauge { value, unit, .. } = self.a();
        format!("{} {}", value.unwrap_or(f64::NAN), unit.unwrap_or_default())
    }

    fn listed(&self) -> String {
        let Alarm { extreme, unit, .. } = self.bench.alarm_list().remove(0);
        format!("{} {}", extreme.unwrap(), unit.unwrap_or_default())
    }
}

#[test]
fn a_sample_is_converted_to_the_unit_or_renamed_or_refused() {
    for (unit, sent, shown) in [
        ("V", &["mV", "V"][..], "12 V"),
        ("V", &["V", "mVDC"], "0.012 V"),
        ("V", &["A"], "NaN V"),
        ("V", &["A", "mV"], "0.012 V"),
        ("V", &["V", "blah"], "NaN V"),
        ("V", &["blah", "mV"], "0.012 V"),
        ("bar", &["psi"], "NaN bar"),
        ("°C", &["øC"], "12 °C"),
        ("rpm", &["1/min"], "12 rpm"),
        ("tours", &["rpm"], "12 tours"),
        ("tours", &["rpm", "Hz"], "NaN tours"),
    ] {
        let mut rig = Rig::with(&format!("unit = '{unit}'"));
        for sent in sent {
            rig.send_in(12.0, sent);
        }
        assert_eq!(rig.shown(), shown, "{sent:?}");
        let refused = sent.last().copied().filter(|_| shown.starts_with("NaN"));
        assert_eq!(rig.a().refused_unit.as_deref(), refused);
    }
}

#[test]
fn a_channel_can_be_calibrated_after_it_was_given_its_unit() {
    let mut rig = Rig::with("unit = 'kg'");
    rig.send_in(2.0, "mV").send_in(0.009, "V");
    assert_eq!(rig.bench.raw_reading("a"), (Some(9.0), Some("mV".into())));
    rig.edit(json!({ "calibrate": { "from": [2, 12], "to": [0, 5] } }));
    assert_eq!(rig.shown(), "3.5 kg");
    // The bench file alone knows the unit of the calibration.
    let mut elsewhere = Rig::new(&rig.bench.config().text);
    assert_eq!(elsewhere.send_in(0.009, "V").shown(), "3.5 kg");
    assert_eq!(elsewhere.send_in(9.0, "mA").shown(), "NaN kg");
}

#[test]
fn a_calibration_without_a_stated_unit_keeps_the_first_across_a_restart() {
    let mut rig = Rig::with("unit = 'kg'\ncalibrate = { from = [2, 12], to = [0, 5] }");
    rig.send_in(9.0, "mV").restart();
    assert_eq!(rig.send_in(0.009, "V").shown(), "3.5 kg");
}

#[test]
fn an_input_of_an_expression_keeps_its_unit_and_a_total_never_mixes_two() {
    let mut rig = Rig::with("[[channel]]\nname = 'total'\nexpr = 'integral(a)'");
    rig.send_in(1.0, "A").restart();
    assert_eq!(rig.send_in(500.0, "mA").shown(), "0.5 A");
    rig.wait(990).send_in(500.0, "mA");
    assert_eq!(rig.gauge("total").value, Some(0.5));
    rig.edit(json!({ "unit": "mA" }));
    rig.send_in(500.0, "mA").wait(990).send_in(500.0, "mA");
    assert_eq!(rig.gauge("total").value, Some(500.0));
}

#[test]
fn a_new_unit_converts_the_past_and_the_limits() {
    let mut rig = Rig::with("unit = '°C'\nalarm_high = 50\ndeadband = 5");
    rig.send_in(100.0, "C").send_in(0.0, "C");
    rig.edit(json!({ "unit": "°F" }));
    let gauge = rig.a();
    assert_eq!((gauge.seen, gauge.mean), (extent(32.0, 212.0), Some(122.0)));
    assert_eq!(rig.trend_of_a(), [extent(32.0, 212.0)]);
    assert_eq!(rig.listed(), "212 °F");
    let keys = rig.bench.config().keys_of("a");
    assert_eq!([&keys["alarm_high"], &keys["deadband"]], [122.0, 9.0]);
    let trip = rig.bench.alarms().events().last().unwrap();
    assert_eq!(
        (trip.value, trip.unit.as_deref()),
        (Some(100.0), Some("°C"))
    );
}

#[test]
fn an_alarm_in_counts_is_not_relabelled_by_a_calibration() {
    let mut rig = Rig::with("alarm_high = 5");
    rig.send(84_000.0);
    rig.edit(json!({ "unit": "kg", "calibrate": { "from": [0, 84_000], "to": [0, 2] } }));
    assert_eq!(
        (rig.listed(), rig.a().seen),
        ("84000 ".into(), extent(2.0, 2.0))
    );
    assert_eq!(rig.send(252_000.0).listed(), "6 kg");
}

#[test]
fn undoing_a_unit_gives_the_limits_their_old_one_back() {
    let mut rig = Rig::with("alarm_high = 5000");
    let before = rig.send_in(12.0, "mV").edit(json!({ "unit": "V" }));
    rig.bench.configure(before, rig.now);
    assert_eq!(rig.send_in(6.0, "V").listed(), "6000 mV");
}

#[test]
fn a_tare_follows_a_unit_that_changed_during_a_stop() {
    let mut rig = Rig::with("tare = true");
    rig.send_in(250.0, "g")
        .bench
        .tare("a", Moment::START)
        .unwrap();
    rig.restart_with("[[channel]]\nname = 'a'\ntare = true\nunit = 'kg'");
    assert_eq!(rig.send_in(750.0, "g").shown(), "0.5 kg");
}

#[test]
fn a_convert_to_that_cannot_work_is_refused() {
    for (keys, wanted, cause) in [
        (
            "calibrate = { from = [2, 12], to = [0, 5] }",
            "V",
            "before the calibration",
        ),
        ("unit = 'V'", "kV", "has no effect"),
        ("", "kg", "cannot turn mV into kg"),
    ] {
        let mut rig = Rig::with(keys);
        let error = rig
            .send_in(9.0, "mV")
            .try_edit(json!({ "convert_to": wanted }))
            .unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_setpoint_with_a_unit_is_a_number() {
    for (typed, saved) in [
        ("4.5 bar", Some(json!(4.5))),
        ("450mbar", Some(json!(0.45))),
        ("5V", Some(json!("5V"))),
        ("12V_rail", Some(json!("12V_rail"))),
        ("4.5 V", None),
        ("4,5 bar", None),
    ] {
        let mut rig = Rig::with("unit = 'bar'\n[[channel]]\nname = '5V'");
        let edit = rig.try_edit(json!({ "setpoint": typed })).ok();
        assert_eq!(
            edit.map(|_| rig.bench.config().keys_of("a")["setpoint"].clone()),
            saved
        );
    }
}

#[test]
fn the_digits_of_a_paused_replay_show_the_last_sample() {
    let mut rig = Rig::with("");
    rig.send(10.62).wait(50).send(77.7).bench.settle_readouts();
    assert_eq!(rig.a().readout, Some(77.7));
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// So many millivolts, sent with a prefix.
    Send(i32, &'static str),
    Unit(&'static str),
    Calibrate,
    Tare,
    Undo,
    Restart,
}

fn step() -> impl Strategy<Value = Step> {
    let prefix = || prop::sample::select(vec!["m", "", "k"]);
    prop_oneof![
        4 => (-9000..9000, prefix()).prop_map(|(millivolts, prefix)| Step::Send(millivolts, prefix)),
        2 => prefix().prop_map(Step::Unit),
        4 => prop::sample::select(vec![Step::Calibrate, Step::Tare, Step::Undo, Step::Restart]),
    ]
}

/// Whether `value` in `unit` is one of the `quantities`, which are in volts or grams.
fn is_among(value: f64, unit: Option<&str>, quantities: &[(f64, &str)]) -> bool {
    quantities.iter().any(|&(quantity, base)| {
        convert(value, unit.unwrap(), base).is_some_and(|value| (value - quantity).abs() < 1e-6)
    })
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn every_value_is_the_quantity_that_was_sent(steps in prop::collection::vec(step(), 1..40)) {
        let mut rig = Rig::with("unit = 'V'\nalarm_high = 5\ntare = true\nstale_after = 'never'");
        rig.send_in(0.0, "mV");
        // A calibration is known by its gain in grams a volt, and 1 stands for none.
        let (mut gain, mut gains) = (1, 2..);
        let (mut undo, mut zeros) = (Vec::new(), BTreeMap::new());
        let (mut sent, mut last, mut ever_shown) = (vec![0.0], Some(0.0), vec![(0.0, "V")]);
        for step in steps {
            match step {
                Step::Send(millivolts, prefix) => {
                    let (volts, unit) = (f64::from(millivolts) / 1000.0, format!("{prefix}V"));
                    rig.wait(2000).send_in(convert(volts, "V", &unit).unwrap(), &unit);
                    sent.push(*last.insert(volts));
                }
                Step::Unit(prefix) => {
                    let base = if gain == 1 { "V" } else { "g" };
                    undo.push((rig.edit(json!({ "unit": format!("{prefix}{base}") })), gain));
                }
                Step::Calibrate => {
                    let (new, raw_unit) = (gains.next().unwrap(), rig.bench.raw_reading("a").1.unwrap());
                    let calibrate = json!({ "from": [0, convert(1.0, "V", &raw_unit)], "to": [0, new] });
                    undo.push((rig.edit(json!({ "unit": "g", "calibrate": calibrate })), gain));
                    gain = new;
                }
                Step::Tare => if let Some(volts) = last {
                    rig.bench.tare("a", rig.now).unwrap();
                    zeros.insert(gain, volts);
                },
                Step::Undo => if let Some((before, earlier_gain)) = undo.pop() {
                    rig.bench.configure(before, rig.now);
                    gain = earlier_gain;
                },
                Step::Restart => {
                    rig.restart();
                    zeros.retain(|&under, _| under == gain);
                    (undo, last) = (Vec::new(), None);
                }
            }
            let (base, zero) = (if gain == 1 { "V" } else { "g" }, zeros.get(&gain).copied());
            let quantity = |volts: f64| ((volts - zero.unwrap_or(0.0)) * f64::from(gain), base);
            let gauge = rig.a();
            let unit = gauge.unit.as_deref();
            prop_assert_eq!(gauge.value.is_some(), last.is_some());
            if let Some((value, volts)) = gauge.value.zip(last) {
                prop_assert!(is_among(value, unit, &[quantity(volts)]), "{value} {unit:?} after {step:?}");
                ever_shown.push(quantity(volts));
                if gain == 1 && zero.is_none() {
                    prop_assert_eq!(gauge.tripped.is_some(), volts > 5.0);
                }
            }
            let possible = Vec::from_iter(sent.iter().copied().map(quantity));
            for extent in [gauge.seen, gauge.recent].into_iter().flatten() {
                prop_assert!([extent.low, extent.high].iter().all(|&end| is_among(end, unit, &possible)));
            }
            if let Some((mean, seen)) = gauge.mean.zip(gauge.seen) {
                prop_assert!((seen.low - 1e-6..=seen.high + 1e-6).contains(&mean));
            }
            for extent in rig.trend_of_a().into_iter().flatten() {
                prop_assert!([extent.low, extent.high].iter().all(|&end| is_among(end, unit, &ever_shown)));
            }
            let alarms = rig.bench.alarm_list().into_iter().map(|it| (it.extreme, it.unit));
            let events = rig.bench.alarms().events().map(|it| (it.value, it.unit.clone()));
            for (value, unit) in alarms.chain(events) {
                prop_assert!(value.is_none_or(|value| is_among(value, unit.as_deref(), &ever_shown)), "{value:?} {unit:?}");
            }
        }
    }
}
