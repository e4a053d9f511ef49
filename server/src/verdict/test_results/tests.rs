//! Verdicts of tests, on virtual time.

use std::path::Path;

use jiff::Timestamp;

use crate::base::clock::Moment;
use crate::import::{Findings, Timeline};
use crate::model::bench::{Bench, Memory, Origin, Times};
use crate::model::config::Config;
use crate::model::envelope::{Band, BandPoint, Envelope};
use crate::model::measuring::{Fields, TestEvent};
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{StatsCollector, Verdict};
use VerdictKind::{Fail, Incomplete, Pass, Unjudged};

/// A bench that is running the test `t`. Times are in milliseconds.
struct Rig {
    bench: Bench,
    now: u64,
}

fn config(file: &str) -> Config {
    crate::testing::parse_config(file, Path::new("bench.toml")).unwrap()
}

/// Returns a bench file with one step, `s`, which holds for a second and has these measurements.
fn measuring(measures: &str) -> String {
    format!(
        "[[test]]\nname = 't'\n[[test.step]]\nname = 's'\nhold = '1s'\nmeasure = [{measures}]\n"
    )
}

impl Rig {
    fn new(file: &str) -> Self {
        let mut bench = Bench::new(
            config(file).into(),
            Timestamp::UNIX_EPOCH,
            Memory::default(),
        );
        bench.add_observer(StatsCollector::new(Moment::START, &bench, false));
        let mut rig = Self { bench, now: 0 };
        let (test, fields) = ("t".to_owned(), Fields::new());
        rig.event(TestEvent::Began { test, fields });
        rig
    }

    fn moment(&self) -> Moment {
        Moment::from_millis(self.now)
    }

    fn event(&mut self, event: TestEvent) {
        self.bench.test_event(self.moment(), &event);
    }

    fn step(&mut self, step: &str, at: Option<f64>, cycle: u32) {
        let step = step.to_owned();
        self.event(TestEvent::StepBegan { step, at, cycle });
    }

    fn begin_hold(&mut self) {
        let (seconds, skipped) = (1.0, 0.0);
        self.event(TestEvent::HoldBegan { seconds, skipped });
    }

    /// Sends a record now that was measured `at`. NaN is a fault, and infinity an overload.
    fn send_from(&mut self, at: u64, values: &[(&str, f64)]) {
        let (now, source, peer) = (self.moment(), "rig".into(), None);
        let mut feed = self.bench.feed(now, Origin { source, peer });
        let measured = Moment::from_millis(at);
        feed.restore_times(Times {
            measured,
            ..Times::all(now)
        });
        feed.record(values.iter().copied(), Some("V"));
    }

    /// Sends `a` every 100 ms.
    fn play(&mut self, values: impl IntoIterator<Item = f64>) {
        for value in values {
            self.send_from(self.now, &[("a", value)]);
            self.now += 100;
        }
    }

    /// Runs the step `s` with `values` in its hold.
    fn hold(&mut self, cycle: u32, values: impl IntoIterator<Item = f64>) {
        self.step("s", None, cycle);
        self.begin_hold();
        let until = self.now + 1000;
        self.play(values);
        self.now = self.now.max(until);
        self.event(TestEvent::HoldEnded);
    }

    fn restart(&mut self) {
        self.now += 5000;
        let (test, fields) = ("t".to_owned(), Fields::new());
        self.event(TestEvent::Resumed { test, fields });
    }

    fn end(mut self) -> Verdict {
        self.event(TestEvent::Ended { aborted: None });
        self.cut()
    }

    fn cut(mut self) -> Verdict {
        let (end, timeline, findings) =
            (self.moment(), Timeline::new(0, true), Findings::default());
        Verdict::of(
            &mut self.bench,
            end,
            timeline,
            &findings,
            "".into(),
            "".into(),
        )
    }
}

fn held(file: &str, values: impl IntoIterator<Item = f64>) -> Verdict {
    let mut rig = Rig::new(file);
    rig.play([99.0; 30]);
    rig.hold(1, values);
    rig.end()
}

fn values(verdict: &Verdict) -> Vec<Option<f64>> {
    Vec::from_iter(verdict.measurements.iter().map(|it| it.value))
}

const MEAN: &str = "{ name = 'm', of = 'a', take = 'mean', low = 1, high = 2 }";

#[test]
fn each_take_has_its_figure_and_its_unit() {
    let takes = [
        "mean", "min", "max", "range", "rms", "stddev", "first", "last", "integral",
    ];
    let measures = takes.map(|take| format!("{{ name = '{take}', of = 'a', take = '{take}' }}"));
    let verdict = held(&measuring(&measures.join(",")), [1.0, 7.0].repeat(5));
    let expected = [4.0, 1.0, 7.0, 6.0, 5.0, 3.0, 1.0, 7.0, 3.6];
    for (found, expected) in verdict.measurements.iter().zip(expected) {
        assert!((found.value.unwrap() - expected).abs() < 1e-12, "{found:?}");
        let unit = if found.name == "integral" {
            "V·s"
        } else {
            "V"
        };
        assert_eq!(found.unit.as_deref(), Some(unit));
    }
    assert_eq!((verdict.measurements.len(), verdict.kind()), (9, Unjudged));
}

#[test]
fn an_expression_has_a_unit_only_if_it_keeps_that_of_its_inputs() {
    for (of, unit) in [
        ("abs(a - 1)", Some("V")),
        ("max(a*)", Some("V")),
        ("a * a", None),
        ("sqrt(a)", None),
        ("a > 1", None),
    ] {
        let file = measuring(&format!("{{ name = 'm', of = '{of}', take = 'max' }}"));
        let found = &held(&file, [4.0; 10]).measurements[0];
        assert_eq!(
            (found.unit.as_deref(), found.result),
            (unit, Unjudged),
            "{of}"
        );
    }
}

#[test]
fn a_limit_passes_fails_or_lacks_its_evidence() {
    let file = measuring(MEAN);
    assert_eq!(held(&file, [2.0; 10]).kind(), Pass);
    let mut faulty = [1.5; 10];
    faulty[3] = f64::NAN;
    let mut overloaded = [1.5; 10];
    overloaded[3] = f64::INFINITY;
    let lenient = format!("max_faults = '50%'\n{file}");
    assert_eq!(held(&lenient, faulty).kind(), Pass);
    for (verdict, kind, reason) in [
        (held(&file, [2.000_000_1; 10]), Fail, "2.0000001 V, above 2"),
        (held(&file, []), Incomplete, "a had no sample"),
        (
            held(&file, faulty),
            Incomplete,
            "1 of 10 samples of a were faults, and max_faults allows 1%",
        ),
        (
            held(&lenient, overloaded),
            Incomplete,
            "a was beyond the instrument's range",
        ),
        (
            held(&format!("max_gap = '300ms'\n{file}"), [1.5; 4]),
            Incomplete,
            "a had no good sample for 0.700 s, and max_gap allows 0.3 s",
        ),
    ] {
        assert_eq!(
            (verdict.kind(), verdict.reason()),
            (kind, format!("s: m: {reason}"))
        );
    }
}

#[test]
fn a_hold_goes_by_the_samples_own_times_and_waits_for_their_batch() {
    let mut rig = Rig::new(&measuring("{ name = 'm', of = 'a', take = 'mean' }"));
    let batch = |rig: &mut Rig, from: u64| {
        rig.now = from + 800;
        (from..rig.now)
            .step_by(100)
            .for_each(|at| rig.send_from(at, &[("a", at as f64)]));
    };
    batch(&mut rig, 0);
    rig.now = 1000;
    rig.step("s", None, 1);
    rig.begin_hold();
    batch(&mut rig, 800);
    assert!(rig.bench.hold_wait(Moment::from_millis(2100)).is_some());
    batch(&mut rig, 1600);
    assert_eq!(rig.bench.hold_wait(rig.moment()), None);
    rig.event(TestEvent::HoldEnded);
    assert_eq!(values(&rig.end()), [Some(1450.0)]);
}

#[test]
fn an_expression_waits_for_a_slow_input_and_never_uses_its_value_from_before() {
    let mut rig = Rig::new(&measuring("{ name = 'm', of = 'a * b', take = 'min' }"));
    rig.send_from(0, &[("b", 0.0)]);
    rig.now = 100;
    rig.step("s", None, 1);
    rig.begin_hold();
    rig.play([2.0; 15]);
    assert!(rig.bench.hold_wait(rig.moment()).is_some());
    rig.send_from(rig.now, &[("b", 3.0)]);
    assert_eq!(rig.bench.hold_wait(rig.moment()), None);
    rig.event(TestEvent::HoldEnded);
    assert_eq!(values(&rig.end()), [Some(6.0)]);
}

#[test]
fn a_hold_gives_up_on_a_dead_channel() {
    for (keys, has_been_sent, seconds) in [
        ("", true, 3),
        ("", false, 10),
        ("max_gap = '1m'", false, 60),
        ("max_gap = 'never'", true, 3),
    ] {
        let mut rig = Rig::new(&format!("{keys}\n{}", measuring(MEAN)));
        rig.play([1.5; 10].into_iter().filter(|_| has_been_sent));
        rig.step("s", None, 1);
        rig.begin_hold();
        let end = Moment::from_millis(rig.now + 1000 * seconds);
        assert_eq!(rig.bench.hold_wait(rig.moment()), Some(end), "{keys}");
        assert_eq!(rig.bench.hold_wait(end), None);
    }
}

#[test]
fn limits_for_a_step_apply_in_its_holds_only() {
    let limits = "[[channel]]\nname = 'a'\nlimits = [{ step = 's', alarm_high = 5 }, { step = 'x', alarm_high = 0 }]\n";
    let other = "[[test]]\nname = 'other'\n[[test.step]]\nname = 'x'\nhold = '1s'\n";
    let file = format!("{limits}{}{other}", measuring(""));
    let run = |values: &[f64]| {
        let mut rig = Rig::new(&file);
        rig.play([99.0; 5]);
        rig.hold(1, values.iter().copied());
        rig.play([99.0]);
        rig.now += 60_000;
        rig.end()
    };
    assert_eq!(run(&[1.0; 10]).reason(), "no limit was broken");
    assert_eq!(
        run(&[1.0, 6.0].repeat(5)).reason(),
        "a: 6 V, above alarm_high 5 when the step is s"
    );
    assert_eq!(run(&[]).kind(), Incomplete);
}

#[test]
fn the_step_channel_has_the_steps_as_states_and_feeds_expressions() {
    let plain = Bench::new(config("").into(), Timestamp::UNIX_EPOCH, Memory::default());
    assert_eq!(plain.channels().count(), 0);
    let channels = "[[channel]]\nname = '*'\nalarm_low = 50\n[[channel]]\nname = 'b'\nexpr = 'test.step + 50'\n";
    let mut rig = Rig::new(&format!("{channels}{}", measuring("")));
    let read = |rig: &Rig, name| rig.bench.gauge(name, Moment::from_millis(1 << 30)).unwrap();
    assert_eq!(read(&rig, "test.step").value, Some(0.0));
    rig.step("s", None, 1);
    let step = read(&rig, "test.step");
    assert_eq!(
        (step.quality, step.tripped),
        (crate::model::bench::Quality::Good, None)
    );
    assert_eq!(
        step.settings.states,
        Some(vec![(0, "none".into()), (1, "s".into())])
    );
    assert_eq!(read(&rig, "b").value, Some(51.0));
    rig.bench.configure(config("").into(), Moment::START);
    assert!(rig.bench.gauge("test.step", Moment::START).is_none());
}

#[test]
fn a_test_that_is_cut_short_or_leaves_a_step_out_never_passes() {
    let file = format!(
        "{}[[test.step]]\nname = 'lamp'\nask = 'Lit?'\n",
        measuring(MEAN)
    );
    let begun = || {
        let mut rig = Rig::new(&file);
        rig.hold(1, [1.5; 10]);
        rig
    };
    let answered = |yes| {
        let mut rig = begun();
        rig.step("lamp", None, 1);
        rig.event(TestEvent::Answered { yes });
        rig
    };
    assert_eq!(answered(Some(true)).end().kind(), Pass);
    assert_eq!(answered(Some(true)).cut().kind(), Incomplete);
    assert_eq!(answered(None).end().kind(), Fail);
    assert_eq!(
        answered(Some(false)).end().reason(),
        "lamp: Lit?: the answer was no"
    );
    let aborted = |mut rig: Rig| {
        let aborted = Some("why".to_owned());
        rig.event(TestEvent::Ended { aborted });
        rig.cut()
    };
    assert_eq!(
        aborted(answered(Some(false))).summary(),
        "lamp: Lit? failed"
    );
    assert_eq!(aborted(answered(Some(true))).kind(), Incomplete);
    assert_eq!(
        begun().end().reason(),
        "step lamp of the test was not completed"
    );
    let never_begun = Rig::new(&file).end();
    assert_eq!(
        (never_begun.kind(), values(&never_begun)),
        (Incomplete, vec![None])
    );
}

#[test]
fn an_edit_does_not_change_a_running_test() {
    let mut rig = Rig::new(&measuring(MEAN));
    let wider = measuring(&MEAN.replace("high = 2", "high = 9"));
    rig.bench.configure(config(&wider).into(), Moment::START);
    rig.hold(1, [3.0; 10]);
    assert_eq!(rig.end().kind(), Fail);
}

#[test]
fn a_resumed_step_is_measured_afresh_but_a_peak_from_before_still_fails() {
    let file = measuring(&format!(
        "{MEAN}, {{ name = 'peak', of = 'a', take = 'max', high = 5 }}"
    ));
    for (before, kind, expected) in [
        (4.0, Pass, vec![1.5, 1.5]),
        (6.0, Fail, vec![6.0, 1.5, 1.5]),
    ] {
        let mut rig = Rig::new(&file);
        rig.step("s", None, 1);
        rig.begin_hold();
        rig.play([before; 3]);
        rig.restart();
        rig.hold(1, [1.5; 10]);
        rig.restart();
        rig.hold(1, [1.5; 10]);
        let verdict = rig.end();
        assert_eq!(
            (verdict.kind(), values(&verdict)),
            (kind, Vec::from_iter(expected.into_iter().map(Some)))
        );
    }
}

#[test]
fn many_cycles_take_bounded_memory_and_keep_their_failures() {
    let file = measuring(MEAN).replace("name = 't'", "name = 't'\nrepeat = 12000");
    let mut rig = Rig::new(&file);
    for cycle in 1..=12_000 {
        rig.hold(cycle, [if cycle == 11_500 { 3.0 } else { 1.5 }]);
    }
    let verdict = rig.end();
    assert_eq!(verdict.measurements.len(), 10_002);
    assert_eq!(verdict.reason(), "s, cycle 11500: m: 3 V, above 2");
}

/// Returns a rig whose test has an envelope. In its step, `a` must be within 1 of ten times the seconds.
fn with_envelope(step: &str) -> Rig {
    with_envelope_in("V", step)
}

fn with_envelope_in(unit: &str, step: &str) -> Rig {
    let mut rig = Rig::new(&measuring("").replace("name = 't'", "name = 't'\nenvelope = 'e.csv'"));
    let points = vec![
        BandPoint(0.0, Some(-1.0), Some(1.0)),
        BandPoint(1.0, Some(9.0), Some(11.0)),
    ];
    let (channel, step, file) = ("a".into(), step.to_owned(), "e.csv".to_owned());
    let bands = vec![
        Band {
            channel,
            step,
            at: None,
            unit: Some(unit.into()),
            points,
        }
        .into(),
    ];
    rig.event(TestEvent::Envelope(Envelope { file, bands }.into()));
    rig
}

#[test]
fn an_envelope_judges_every_sample_and_one_that_was_not_applied_never_passes() {
    let judged = |mut rig: Rig, values: &[f64]| {
        rig.hold(1, values.iter().copied());
        rig.end()
    };
    let mut rising = Vec::from_iter((0..10).map(f64::from));
    assert_eq!(judged(with_envelope("s"), &rising).kind(), Pass);
    assert_eq!(judged(with_envelope("s"), &[]).kind(), Incomplete);
    assert_eq!(judged(with_envelope("other"), &rising).kind(), Incomplete);
    let without =
        Rig::new(&measuring(MEAN).replace("name = 't'", "name = 't'\nenvelope = 'e.csv'"));
    assert_eq!(
        judged(without, &[1.5; 10]).reason(),
        "the envelope \"e.csv\" was not applied"
    );
    rising[3..7].fill(1.5);
    let verdict = judged(with_envelope("s"), &rising);
    let reason =
        "s: envelope of a: 3.5 V below the band at 0.6 s (1.5 V), and first outside at 0.3 s";
    assert_eq!(
        (verdict.reason().as_str(), verdict.channels[0].result()),
        (reason, "FAIL")
    );
}

#[test]
fn an_envelope_in_another_unit_neither_passes_nor_fails_a_run() {
    for (unit, slope, kind) in [
        ("volts", 1.0, Pass),
        ("mV", 1.0, Incomplete),
        ("A", 9.0, Incomplete),
    ] {
        let mut rig = with_envelope_in(unit, "s");
        rig.hold(1, (0..10).map(|it| slope * f64::from(it)));
        let verdict = rig.end();
        assert_eq!(verdict.kind(), kind, "{unit}");
        let words = format!("a is in V, and its band is in {unit}");
        assert_eq!(verdict.reason().contains(&words), kind == Incomplete);
    }
}

#[test]
fn a_resumed_ramp_goes_on_in_its_band_and_its_outage_is_a_gap() {
    let mut rig = with_envelope("s");
    rig.step("s", None, 1);
    rig.begin_hold();
    rig.play((0..6).map(f64::from));
    rig.restart();
    rig.step("s", None, 1);
    let (seconds, skipped) = (0.4, 0.6);
    rig.event(TestEvent::HoldBegan { seconds, skipped });
    let band = rig
        .bench
        .shown_gauge("a", rig.moment())
        .unwrap()
        .band
        .unwrap();
    assert_eq!((band.low, band.high), (Some(5.0), Some(7.0)));
    rig.play((6..10).map(f64::from));
    rig.event(TestEvent::HoldEnded);
    let verdict = rig.end();
    assert!(
        verdict
            .reason()
            .contains("a had no good sample for 5.100 s"),
        "{}",
        verdict.reason()
    );
    assert_eq!(verdict.kind(), Incomplete);
}
