//! Envelopes made from scripted runs, on virtual time.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use proptest::prelude::*;

use super::make::{MadeEnvelope, Playable};
use super::*;
use crate::base::clock::Moment;
use crate::model::bench::{Bench, Memory, Origin};
use crate::model::config::Config;
use crate::model::envelope::{BandPoint, Envelope, check_fit, file_ending};
use crate::model::measuring::{Fields, TestEvent};

const FILE: &str = "
[[test]]
name = 't'
[[test.step]]
name = 'rise'
hold = '1s'
[[test.step]]
name = 'load'
sweep = { command = 'Load', values = [1, 2] }
hold = '1s'
";

fn config(file: &str) -> Arc<Config> {
    Arc::new(crate::model::config::parse_alone(file, Path::new("bench.toml")).unwrap())
}

/// The samples of `a` in each of the three holds, by the microseconds since it began.
#[derive(Debug)]
struct Script([Vec<(u64, f64)>; 3]);

impl Script {
    /// Samples `signal` every 10 ms. It is given the hold's index and the seconds.
    fn of(signal: impl Fn(usize, f64) -> f64) -> Self {
        let times = (0..1_000_000).step_by(10_000);
        Self([0, 1, 2].map(|hold| {
            times
                .clone()
                .map(|at| (at, signal(hold, at as f64 / 1e6)))
                .collect()
        }))
    }
}

impl Playable for Script {
    fn title(&self) -> String {
        "the script".to_owned()
    }

    fn play(&self, mut each: impl FnMut(&mut Bench)) -> anyhow::Result<Bench> {
        let mut bench = Bench::new(config(FILE), Timestamp::UNIX_EPOCH, Memory::default());
        each(&mut bench);
        let mut tell = |bench: &mut Bench, now, event| {
            bench.test_event(Moment(now), &event);
            each(bench);
        };
        let (test, fields) = ("t".to_owned(), Fields::new());
        tell(&mut bench, 0, TestEvent::Began { test, fields });
        let holds = [("rise", None), ("load", Some(1.0)), ("load", Some(2.0))];
        for ((from, samples), (step, at)) in (0..).step_by(1_500_000).zip(&self.0).zip(holds) {
            let (step, seconds, skipped) = (step.to_owned(), 1.0, 0.0);
            tell(
                &mut bench,
                from,
                TestEvent::StepBegan { step, at, cycle: 1 },
            );
            tell(&mut bench, from, TestEvent::HoldBegan { seconds, skipped });
            for &(at, value) in samples {
                let (source, peer) = ("rig".into(), None);
                let mut feed = bench.feed(Moment(from + at), Origin { source, peer });
                feed.record([("a", value)], Some("A"));
            }
            tell(&mut bench, from + 1_500_000, TestEvent::HoldEnded);
        }
        tell(&mut bench, 6_000_000, TestEvent::Ended { aborted: None });
        Ok(bench)
    }
}

fn make(
    file: &str,
    runs: &[Script],
    margin: Margin,
    slack: Option<f64>,
) -> anyhow::Result<MadeEnvelope> {
    let config = config(file);
    let (test, channels) = (&config.tests[0], vec![("a".into(), margin)]);
    make_envelope(
        &Recipe {
            config: &config,
            test,
            channels,
            slack,
        },
        runs,
    )
}

fn envelope(made: &MadeEnvelope) -> Arc<Envelope> {
    let file = format!("t{}", file_ending(&config(FILE).tests[0]));
    Arc::new(Envelope {
        file,
        bands: made.bands.clone(),
    })
}

fn excursion(run: &Script, made: &MadeEnvelope) -> Option<String> {
    first_excursion(run, &config(FILE).tests[0], &envelope(made)).unwrap()
}

/// A current that steps up to 2 A at `delay`, and then follows the load.
fn unit(delay: f64) -> Script {
    Script::of(|hold, seconds| match hold {
        0 if seconds < delay => 0.001,
        0 => 2.001,
        _ => hold as f64 * 0.75,
    })
}

#[test]
fn a_unit_may_be_late_by_the_slack_and_no_more() {
    let made = make(FILE, &[unit(0.295), unit(0.295)], Margin::Default, None).unwrap();
    let tolerance = &made.tolerances[0];
    assert!((tolerance.margin - 0.1).abs() < 1e-9 && tolerance.slack == 0.02);
    assert_eq!(
        made.bands[1].points,
        [0.0, 1.0].map(|at| BandPoint(at, Some(0.65), Some(0.85)))
    );
    for delay in [0.275, 0.315] {
        assert_eq!(excursion(&unit(delay), &made), None);
    }
    assert_eq!(
        excursion(&unit(0.395), &made).unwrap(),
        "rise: envelope of a: 1.9 A below the band at 0.33 s (0.001 A), and first outside at 0.32 s"
    );
}

#[test]
fn a_unit_may_still_show_the_step_before_as_its_hold_begins() {
    let with_switch = |late: u64| {
        let mut script = unit(0.3);
        script.0[0].push((1_495_000, 2.001));
        script.0[1]
            .iter_mut()
            .filter(|it| it.0 < late)
            .for_each(|it| it.1 = 2.001);
        script
    };
    let made = make(FILE, &[with_switch(0)], Margin::Default, None).unwrap();
    assert_eq!(excursion(&with_switch(15_000), &made), None);
    assert!(excursion(&with_switch(50_000), &made).is_some());
}

#[test]
fn the_default_margin_is_the_largest_of_its_three_terms_and_the_slack_of_its_two() {
    let tolerances = |runs: &[Script]| {
        let made = make(FILE, runs, Margin::Default, None).unwrap();
        [made.tolerances[0].margin, made.tolerances[0].slack].map(|it| (it * 1e6).round() / 1e6)
    };
    let level = |value: f64| Script::of(|_, _| value);
    assert_eq!(
        tolerances(&[level(4.9), level(5.0), level(5.1)]),
        [0.3, 0.02]
    );
    assert_eq!(tolerances(&[level(5.02), level(5.02)]), [0.01, 0.02]);
    let slow = Script([0, 1, 2].map(|_| vec![(0, 0.5), (250_000, 10.5), (500_000, 20.5)]));
    assert_eq!(tolerances(&[slow]), [1.0, 0.25]);
}

#[test]
fn a_margin_that_varies_is_reported_with_both_of_its_ends() {
    let run = |first: f64| Script([first, 5.02, 5.02].map(|it| vec![(0, it), (250_000, it)]));
    let made = make(FILE, &[4.9, 5.0, 5.1].map(run), Margin::Default, None).unwrap();
    let tolerance = &made.tolerances[0];
    let ends = [tolerance.least_margin, tolerance.margin];
    assert_eq!(ends.map(|it| (it * 1e6).round() / 1e6), [0.01, 0.3]);
}

#[test]
fn an_envelope_and_its_runs_are_refused_once_the_steps_have_changed() {
    let envelope = envelope(&make(FILE, &[unit(0.3)], Margin::Default, None).unwrap());
    let fit = |file: &str| check_fit(&envelope, &config(file).tests[0]);
    assert_eq!(
        fit(&format!(
            "{FILE}measure = [{{ name = 'm', of = 'a', take = 'max' }}]"
        )),
        Ok(())
    );
    for (from, to, how) in [
        ("'rise'", "'rose'", "the test has no step \"rise\""),
        ("[1, 2]", "[1, 3]", "step \"load\" has no sweep through 2"),
        ("[1, 2]", "[2, 1]", "make it again"),
        (
            "'1s'",
            "'500ms'",
            "holds for 0.5 s, and its band goes on to 1 s",
        ),
        ("'1s'", "'1s'\nsend = ['Other']", "make it again"),
    ] {
        let file = FILE.replace(from, to);
        let reason = fit(&file).unwrap_err();
        assert!(
            reason.contains("steps have changed") && reason.contains(how),
            "{reason}"
        );
        let refusal = make(&file, &[unit(0.3)], Margin::Default, None)
            .err()
            .unwrap();
        assert!(format!("{refusal:#}").contains("steps have changed"));
    }
}

/// The name of every envelope that a release has made depends on this.
#[test]
fn the_fingerprint_is_stable() {
    assert_eq!(file_ending(&config(FILE).tests[0]), ".steps-9a7e527e.csv");
}

fn any_script() -> impl Strategy<Value = Script> {
    let time = prop_oneof![
        0..1_200_000_u64,
        (0..1001_u64).prop_map(|millis| millis * 1000)
    ];
    let value = prop_oneof![-1e3..1e3, 1e9..1e9 + 1e-3, -1e-9..1e-9, Just(0.1 + 0.2)];
    let hold = prop::collection::btree_map(time, value, 1..40).prop_map(Vec::from_iter);
    prop::array::uniform3(hold).prop_map(Script)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn an_envelope_never_fails_a_run_that_it_was_made_from(
        runs in prop::collection::vec(any_script(), 1..4),
        margin in prop::option::of(prop_oneof![Just(0.0), 0.0..1.0]),
        slack in prop::option::of(prop_oneof![Just(0.0), 0.0..2.0]),
    ) {
        let margin = margin.map_or(Margin::Default, Margin::Absolute);
        let made = make(FILE, &runs, margin, slack).unwrap();
        for run in &runs {
            prop_assert_eq!(excursion(run, &made), None);
        }
    }
}
