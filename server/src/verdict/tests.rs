//! Verdicts on virtual time.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::decode::{Reading, Sample, Sink};
use crate::model::bench::{Level, Memory, Origin};

/// Judges records, each at its millisecond, by a bench file whose channel `a` has `keys`. NaN is a fault.
fn judge<'a>(keys: &str, records: impl IntoIterator<Item = (u64, Vec<(&'a str, f64)>)>) -> Verdict {
    judge_edited(keys, None, records)
}

/// The same, where `edit` gives `a` other keys just before the record of its millisecond.
fn judge_edited<'a>(
    keys: &str,
    edit: Option<(u64, &str)>,
    records: impl IntoIterator<Item = (u64, Vec<(&'a str, f64)>)>,
) -> Verdict {
    let config = |keys: &str| {
        let file = format!("[[channel]]\nname = 'a'\n{keys}");
        crate::testing::parse_config(&file, Path::new("bench.toml")).unwrap()
    };
    let mut bench = Bench::new(
        config(keys).into(),
        Timestamp::UNIX_EPOCH,
        Memory::default(),
    );
    bench.add_observer(StatsCollector::new(Moment::START, &bench, true));
    let mut end = Moment::START;
    for (millis, values) in records {
        end = Moment::from_millis(millis);
        if let Some((_, keys)) = edit.filter(|edit| edit.0 == millis) {
            bench.configure(config(keys).into(), end);
        }
        let origin = Origin {
            source: "test".into(),
            peer: None,
        };
        let mut feed = bench.feed(end, origin);
        for (name, value) in values {
            let reading = match value.is_nan() {
                true => Reading::Fault,
                false => Reading::Value(value),
            };
            let unit = None;
            feed.sample(Sample {
                name,
                reading,
                unit,
            })
            .unwrap();
        }
        feed.end_record();
    }
    let (timeline, findings) = (Timeline::new(0, true), Findings::default());
    Verdict::of(&mut bench, end, timeline, &findings, "".into(), "".into())
}

/// A record each second, of `step` and of what `a` gives.
fn seconds(keys: &str, length: u64, values: impl Fn(u64) -> (f64, Option<f64>)) -> Verdict {
    let record = |second| {
        let (step, a) = values(second);
        let a = a.map(|a| ("a", a));
        (
            second * 1000,
            a.into_iter().chain([("step", step)]).collect(),
        )
    };
    judge(keys, (0..=length).map(record))
}

fn tenths(keys: &str, values: impl IntoIterator<Item = f64>) -> Verdict {
    let times = (0..).step_by(100);
    judge(keys, times.zip(values.into_iter().map(|a| vec![("a", a)])))
}

impl Verdict {
    fn of_a(&self) -> (bool, &'static str) {
        (self.has_passed(), self.channels[0].result())
    }

    fn said_of_a(&self) -> Vec<String> {
        self.problems(&self.channels[0])
    }
}

const HIGH: &str = "alarm_high = 80\n";
const IN_STEP_2: &str = "alarm_low = 0.9\nalarm_high = 1.1\narmed_when = 'step == 2'\n";

#[test]
fn a_channel_must_be_fresh_for_half_of_the_run() {
    let sent_in = |keys: &str, sent: std::ops::Range<u64>| {
        seconds(keys, 3600, |at| (0.0, sent.contains(&at).then_some(1.0)))
    };
    for sent in [0..2, 0..1790, 1810..3601, 3599..3601] {
        assert_eq!(sent_in(HIGH, sent).of_a(), (false, "stale"));
    }
    let shorter = sent_in(HIGH, 0..3000);
    assert_eq!(shorter.of_a(), (true, "pass"));
    let stated = "a had no fresh value for 9 min 56 s of the 1 h 0 min in which its limits applied";
    assert_eq!(shorter.remarks, [stated]);
    for excused in ["warn_high = 80", "alarm_high = 80\noptional = true"] {
        assert_eq!(sent_in(excused, 0..2).of_a(), (true, "pass"));
    }
    let faulty = seconds(HIGH, 3600, |at| {
        (0.0, Some(if at < 2 { 1.0 } else { f64::NAN }))
    });
    assert_eq!(faulty.of_a(), (false, "stale"));
}

#[test]
fn a_limit_that_is_added_late_needs_values_only_from_then_on() {
    let sent_until = |last: u64| {
        let record = |at| (at * 1000, vec![(if at <= last { "a" } else { "b" }, 1.0)]);
        judge_edited("", Some((80_000, HIGH)), (0..=100).map(record))
    };
    let live = sent_until(100);
    assert_eq!((live.of_a(), live.remarks), ((true, "pass"), vec![]));
    for last in [10, 79, 81] {
        assert_eq!(sent_until(last).of_a(), (false, "stale"));
    }
}

#[test]
fn a_slow_channel_goes_by_its_own_pace_from_the_start() {
    let verdict = seconds(HIGH, 120, |at| (0.0, (at % 60 == 50).then_some(1.0)));
    assert_eq!((verdict.of_a(), verdict.remarks), ((true, "pass"), vec![]));
}

#[test]
fn only_armed_time_and_armed_samples_count() {
    let step = |at| if (100..110).contains(&at) { 2.0 } else { 1.0 };
    let always = seconds(IN_STEP_2, 300, |at| (step(at), Some(step(at) - 1.0)));
    let figures = &always.channels[0].stats.judged;
    assert_eq!(
        (figures.count, figures.min_mean_max()),
        (10, Some([1.0; 3]))
    );
    let in_step = seconds(IN_STEP_2, 300, |at| {
        (step(at), (step(at) == 2.0).then_some(1.0))
    });
    assert_eq!(in_step.of_a(), (true, "pass"));

    let step = |at| if at >= 250 { 2.0 } else { 1.0 };
    let too_early = seconds(IN_STEP_2, 300, |at| (step(at), (at < 252).then_some(1.0)));
    assert_eq!(too_early.of_a(), (false, "stale"));
}

#[test]
fn limits_that_were_never_armed_fail_unless_optional() {
    let never = |keys: &str| seconds(keys, 10, |_| (1.0, Some(0.0))).of_a();
    assert_eq!(never(IN_STEP_2), (false, "never armed"));
    let optional = format!("{IN_STEP_2}optional = true");
    assert_eq!(never(&optional), (true, "never armed"));
}

#[test]
fn a_computed_channel_names_the_input_that_never_came() {
    let verdict = seconds("alarm_high = 1\nexpr = 'step * amps'", 3, |_| (1.0, None));
    let text = "No data: it never came; nor did its input \"amps\"";
    assert_eq!(verdict.said_of_a(), [text]);
}

#[test]
fn two_alarms_within_one_warning_are_three_violations() {
    let stretches = [
        (65.0, 10),
        (95.0, 2),
        (65.0, 60),
        (90.0, 2),
        (65.0, 30),
        (0.0, 1),
    ];
    let values = stretches
        .into_iter()
        .flat_map(|(value, count)| vec![value; count]);
    assert_eq!(
        tenths("warn_high = 60\nalarm_high = 80", values).said_of_a(),
        [
            "warning 0:00:00.000 for 10.4 s: 95, above warn_high 60",
            "alarm   0:00:01.000 for 200 ms: 95, above alarm_high 80",
            "alarm   0:00:07.200 for 200 ms: 90, above alarm_high 80",
        ]
    );
}

#[test]
fn a_close_up_has_every_sample_of_every_channel_around_the_worst_alarm() {
    let spike = |at| match at {
        5000 => 190.0,
        _ if at % 200 == 100 => 82.0,
        _ => 1.0,
    };
    let verdict = seconds(HIGH, 9000, |at| (at as f64, Some(spike(at))));
    let worst = &verdict.close_ups[0];
    assert_eq!(verdict.close_ups.len(), 3);
    assert_eq!(worst.trace.range(), Some((1.0, 190.0)));
    assert_eq!(worst.traces[1].range(), Some((4960.0, 5040.0)));
    assert_eq!(worst.traces[1].slices.len(), 81);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn every_alarm_is_counted_and_the_first_the_longest_and_the_furthest_are_listed(
        values in prop::collection::vec(-200..200, 1..600),
    ) {
        let values = Vec::from_iter(values.into_iter().map(f64::from).chain([0.0]));
        let verdict = tenths("alarm_low = -80\nwarn_high = 60\nalarm_high = 80", values.clone());
        let violations = &verdict.channels[0].stats.violations;
        let alarms = violations.listed.iter().filter(|it| it.violation.level == Level::Alarm);
        let mut count = 0;
        for sign in [1.0, -1.0] {
            let stretches = values.split(|value| sign * value <= 80.0).filter(|it| !it.is_empty());
            let stretches = Vec::from_iter(stretches.map(|stretch| {
                let furthest = stretch.iter().map(|value| value.abs() as u32).max().unwrap();
                (furthest, Duration::from_millis(100) * stretch.len() as u32)
            }));
            let side = alarms.clone().filter(|it| sign * it.violation.extreme.unwrap() > 0.0);
            let listed = Vec::from_iter(side.map(|it| ((it.severity() + 80.0) as u32, it.length())));
            let telling = |all: &[(u32, Duration)]| {
                (all.first().copied(), all.iter().map(|it| it.0).max(), all.iter().map(|it| it.1).max())
            };
            prop_assert_eq!(telling(&listed), telling(&stretches));
            count += stretches.len() as u64;
        }
        prop_assert_eq!(violations.alarms, count);
    }
}

const STEPS: &str = "limits = [
    { when = 'step == 1', alarm_high = 0.1 },
    { when = 'step == 2', alarm_low = 0.9, alarm_high = 1.1 },
]\n";

/// Ten seconds in each of the steps 0, 1 and 2, in which `a` has these values.
fn stepped(keys: &str, a: [f64; 3]) -> Verdict {
    let step = |at: u64| at as usize / 10;
    seconds(keys, 29, |at| (step(at) as f64, Some(a[step(at)])))
}

#[test]
fn each_step_has_its_own_limits_and_figures() {
    let keys = format!("{STEPS}alarm_high = 0.5");
    let good = stepped(&keys, [0.4, 0.05, 1.0]);
    assert_eq!(good.of_a(), (true, "pass"));
    let steps = good.channels[0].stats.steps.all.iter();
    let figures = Vec::from_iter(steps.map(|it| (it.judged.count, it.judged.min_mean_max())));
    assert_eq!(figures, [(10, Some([0.05; 3])), (10, Some([1.0; 3]))]);

    let bad = stepped(&keys, [0.6, 0.2, 1.2]);
    let text = [
        "alarm   0:00:00.000 for 10.0 s: 0.6, above alarm_high 0.5",
        "alarm   0:00:10.000 for 10.0 s: 0.2, above alarm_high 0.1 when step == 1",
        "alarm   0:00:20.000 until the end: 1.2, above alarm_high 1.1 when step == 2",
    ];
    assert_eq!(bad.said_of_a(), text);
}

#[test]
fn a_set_that_was_not_judged_fails_the_run() {
    let stuck = |keys: &str| seconds(keys, 9, |_| (1.0, Some(0.0)));
    let text = "Never applied: it had no value when step == 2";
    assert_eq!(stuck(STEPS).said_of_a(), [text]);
    assert_eq!(stuck(STEPS).of_a(), (false, "never applied"));
    assert!(stuck(&format!("{STEPS}optional = true")).has_passed());
    assert!(!stepped(STEPS, [0.0, 0.0, f64::NAN]).has_passed());

    let good = [
        vec![("a", 0.0), ("step", 1.0)],
        vec![("a", 1.0), ("step", 2.0)],
    ];
    let with = |extra: (u64, Vec<(&'static str, f64)>)| {
        let mut records = Vec::from_iter([100, 200].into_iter().zip(good.clone()).chain([extra]));
        records.sort_by_key(|record| record.0);
        judge(&format!("{STEPS}stale_after = 'never'"), records).of_a()
    };
    assert_eq!(with((300, vec![("a", 1.0)])), (true, "pass"));
    let (early, late) = ((0, vec![("a", 1.0)]), (60_000, vec![("a", 1.0)]));
    for unknown in [early, late, (300, vec![("a", 1.0), ("step", f64::NAN)])] {
        assert_eq!(with(unknown), (false, "step unknown"));
    }
}

#[test]
fn a_channel_must_be_fresh_only_where_a_set_applies() {
    let keys = "limits = [{ when = 'step == 2', alarm_high = 5 }]";
    let sent_in = |sent: std::ops::Range<u64>| {
        let step = |at| if (100..130).contains(&at) { 2.0 } else { 0.0 };
        seconds(keys, 200, |at| {
            (step(at), sent.contains(&at).then_some(1.0))
        })
        .of_a()
    };
    assert_eq!(sent_in(100..130), (true, "pass"));
    assert_eq!(sent_in(0..102), (false, "stale"));
}
