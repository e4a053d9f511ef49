//! Verdicts on virtual time.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::model::bench::{Level, Memory, Origin};

/// Judges records, each at its millisecond, by a bench file whose channel `a` has `keys`. NaN is a fault,
/// and infinity an overload.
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
        feed.record(values, None);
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

#[test]
fn the_time_in_which_a_spectrum_fills_is_no_gap_but_a_silence_is() {
    let keys = "expr = 'b * 2'\nalarm_high = 9\n[[channel]]\nname = 'b'\nexpr = \"band_rms(x, '3s', 1, 5)\"";
    let kind = |silence: std::ops::Range<u64>| {
        let times = (0..20_000)
            .step_by(50)
            .filter(|millis| !silence.contains(millis));
        judge(
            keys,
            times.map(|millis| (millis, vec![("x", (millis as f64).sin())])),
        )
        .kind()
    };
    assert_eq!(kind(0..0), VerdictKind::Pass);
    assert_eq!(kind(8000..13_000), VerdictKind::Incomplete);
}

fn tenths(keys: &str, values: impl IntoIterator<Item = f64>) -> Verdict {
    let times = (0..).step_by(100);
    judge(keys, times.zip(values.into_iter().map(|a| vec![("a", a)])))
}

impl Verdict {
    fn of_a(&self) -> (bool, &'static str) {
        (self.kind() == VerdictKind::Pass, self.channels[0].result())
    }

    fn said_of_a(&self) -> Vec<String> {
        self.problems(&self.channels[0])
    }
}

const HIGH: &str = "alarm_high = 80\n";
const IN_STEP_2: &str = "alarm_low = 0.9\nalarm_high = 1.1\narmed_when = 'step == 2'\n";

/// A sample of `a` each second of an hour, but none in `silent`.
fn silent_in(keys: &str, silent: std::ops::Range<u64>) -> Verdict {
    seconds(keys, 3600, |at| {
        (0.0, (!silent.contains(&at)).then_some(1.0))
    })
}

#[test]
fn a_gap_may_last_five_usual_intervals_wherever_it_is() {
    assert_eq!(silent_in(HIGH, 100..104).of_a(), (true, "pass"));
    for silent in [0..6, 1..6, 100..105, 3595..3601, 2..3601] {
        let verdict = silent_in(HIGH, silent);
        assert_eq!(
            (verdict.kind(), verdict.of_a().1),
            (VerdictKind::Incomplete, "gap")
        );
    }
    let text = "a: Gap: no good sample for 6.0 s, from 1 min 39 s into the run; 5.0 s is allowed";
    assert!(silent_in(HIGH, 100..105).reason().starts_with(text));
    for excused in [
        "warn_high = 80",
        "alarm_high = 80\noptional = true",
        "alarm_high = 80\nstale_after = 'never'",
    ] {
        assert_eq!(silent_in(excused, 2..3601).of_a(), (true, "pass"));
    }
}

#[test]
fn max_gap_comes_before_stale_after_and_an_allowed_gap_is_stated() {
    let with = |keys: &str| silent_in(&format!("{HIGH}{keys}"), 100..129);
    assert!(
        with("max_gap = '30s'\nstale_after = '2s'")
            .reason()
            .contains("no good sample for 30.0 s")
    );
    for (keys, passes) in [
        ("max_gap = '30s'\nstale_after = '2s'", true),
        ("max_gap = '29s'\nstale_after = '1h'", false),
        ("stale_after = '30s'", true),
        ("stale_after = '29s'", false),
    ] {
        assert_eq!(with(keys).of_a().0, passes, "{keys}");
    }
}

#[test]
fn a_fast_channel_may_pause_for_a_second_or_half_of_a_short_run() {
    let paused = |length: u64, silent: std::ops::Range<u64>| {
        let record = |at| {
            (
                at,
                vec![(if silent.contains(&at) { "b" } else { "a" }, 1.0)],
            )
        };
        judge(HIGH, (0..=length).map(record)).of_a().0
    };
    assert!(paused(9000, 4000..4990) && !paused(9000, 4000..5010));
    assert!(paused(80, 45..81) && !paused(80, 35..81));
}

#[test]
fn batches_go_by_their_interval_but_two_are_no_pace() {
    let batches = |count: u64| {
        let times = (0..count).flat_map(|batch| batch * 3000..batch * 3000 + 20);
        judge(HIGH, times.map(|at| (at, vec![("a", 1.0)]))).of_a().0
    };
    assert!(batches(3) && batches(20) && !batches(2));
}

#[test]
fn a_single_sample_lasts_ten_seconds_unless_it_never_goes_stale() {
    let once = |keys: &str, length| seconds(keys, length, |at| (0.0, (at == 0).then_some(1.0)));
    assert_eq!(once(HIGH, 10).kind(), VerdictKind::Pass);
    assert_eq!(once(HIGH, 11).kind(), VerdictKind::Incomplete);
    assert!(
        once(HIGH, 11)
            .reason()
            .ends_with(r#"stale_after = "never""#)
    );
    let computed = "stale_after = 'never'\n[[channel]]\nname = 'b'\nexpr = '2 * a'\nalarm_high = 5";
    assert_eq!(once(computed, 60).kind(), VerdictKind::Pass);
}

#[test]
fn faults_are_allowed_up_to_max_faults() {
    let with = |keys: &str, faults: usize| {
        let value = |at: usize| {
            if at % 10 == 5 && at / 10 < faults {
                f64::NAN
            } else {
                1.0
            }
        };
        tenths(&format!("{HIGH}{keys}"), (0..200).map(value)).of_a()
    };
    assert_eq!(
        [with("", 2), with("", 3)],
        [(true, "pass"), (false, "faults")]
    );
    assert_eq!(with("max_faults = '0%'", 1), (false, "faults"));
    assert!(with("max_faults = '10%'", 20).0 && with("optional = true", 20).0);
}

#[test]
fn an_overload_breaks_the_limit_on_its_side_after_calibration() {
    const INVERTED: &str = "calibrate = { from = [0, 2], to = [2, 0] }\n";
    let with = |keys: &str, overload: f64, count: usize| {
        let value = |at: usize| {
            if (9..9 + count).contains(&at) {
                overload
            } else {
                1.0
            }
        };
        tenths(keys, (0..400).map(value))
    };
    assert_eq!(
        with(HIGH, 9.9e37, 1).reason(),
        "a: overload, above alarm_high 80"
    );
    let required = format!("{HIGH}required = true");
    assert_eq!(
        with(&required, 9.9e37, 1).reason(),
        "a: overload, above alarm_high 80"
    );
    for (keys, overload, count, kind) in [
        (HIGH.to_owned(), 9.999_999_99e37, 1, VerdictKind::Fail),
        (HIGH.to_owned(), 9.91e37, 1, VerdictKind::Pass),
        (HIGH.to_owned(), -9.9e37, 1, VerdictKind::Pass),
        (format!("{INVERTED}{HIGH}"), -9.9e37, 1, VerdictKind::Fail),
        (
            format!("{INVERTED}alarm_low = 0"),
            9.9e37,
            1,
            VerdictKind::Fail,
        ),
        (
            format!("{HIGH}on_delay = '250ms'"),
            9.9e37,
            2,
            VerdictKind::Pass,
        ),
        (
            format!("{HIGH}on_delay = '250ms'"),
            9.9e37,
            3,
            VerdictKind::Fail,
        ),
    ] {
        assert_eq!(
            with(&keys, overload, count).kind(),
            kind,
            "{keys} {overload}"
        );
    }
    let computed = "[[channel]]\nname = 'b'\nexpr = '2 * a'\n[[channel]]\nname = 'c'\nexpr = 'b'\nalarm_high = 5";
    assert!(
        with(computed, 9.9e37, 1)
            .reason()
            .starts_with("c: Overload: its input a")
    );
    assert_eq!(with(computed, f64::NAN, 1).kind(), VerdictKind::Pass);
}

#[test]
fn a_run_needs_limits_from_its_start_to_its_end() {
    let edited = |before: &str, after: &str| {
        let records = (0..=10).map(|at| (at * 1000, vec![("a", 1.0)]));
        judge_edited(before, Some((5000, after)), records).kind()
    };
    assert_eq!(edited("", "label = 'A'"), VerdictKind::Unjudged);
    assert_eq!(edited(HIGH, "alarm_high = 70"), VerdictKind::Pass);
    assert_eq!(edited("alarm_high = 0", ""), VerdictKind::Fail);
    for (before, after) in [
        (HIGH, ""),
        (HIGH, "alarm_low = 0"),
        (HIGH, "optional = true"),
        ("required = true", ""),
    ] {
        assert_eq!(edited(before, after), VerdictKind::Incomplete);
    }
}

#[test]
fn a_reason_has_labels_and_state_names() {
    let keys = format!(
        "{STEPS}label = 'Output'\n[[channel]]\nname = 'step'\nlabel = 'Step'\nstates = {{ 2 = 'LOAD' }}"
    );
    let reason = stepped(&keys, [0.0, 0.0, 1.2]).reason();
    assert_eq!(
        reason,
        "Output: 1.2, above alarm_high 1.1 when Step is LOAD"
    );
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
        assert_eq!(sent_until(last).of_a(), (false, "gap"));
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
    assert_eq!(too_early.of_a(), (false, "gap"));
}

#[test]
fn limits_that_were_never_armed_are_incomplete_unless_optional() {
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
fn a_set_that_was_not_judged_makes_the_run_incomplete() {
    let stuck = |keys: &str| seconds(keys, 9, |_| (1.0, Some(0.0)));
    let text = "Never applied: it had no value when step == 2";
    assert_eq!(stuck(STEPS).said_of_a(), [text]);
    assert_eq!(stuck(STEPS).of_a(), (false, "never applied"));
    assert!(stuck(&format!("{STEPS}optional = true")).of_a().0);
    assert!(!stepped(STEPS, [0.0, 0.0, f64::NAN]).of_a().0);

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
    assert_eq!(sent_in(0..102), (false, "gap"));
}
