//! What a test sends, and when.

use std::time::Duration;

use jiff::Timestamp;

use super::parse;
use super::virtual_rig::{Entry, Fault, Remains, VirtualRig};
use crate::model::verdict_kind::VerdictKind;
use crate::sequencer::{plan, ramp};

fn rig(keys: &str, steps: &[&str]) -> VirtualRig {
    let setup = parse(&format!("finally = 'Off'\n{keys}"), steps).unwrap();
    VirtualRig::new(&setup.bench, Timestamp::UNIX_EPOCH)
}

/// Lists the commands, each after its time in milliseconds.
fn timeline(remains: &Remains) -> String {
    let lines = remains.log.iter().filter_map(|(at, entry)| match entry {
        Entry::Step(command) | Entry::Finally(command) => {
            Some(format!("{}: {command}", at.0 / 1000))
        }
        _ => None,
    });
    Vec::from_iter(lines).join(", ")
}

#[test]
fn each_command_follows_its_time_or_the_one_sample_that_meets_its_condition() {
    let mut rig = rig(
        "",
        &[
            "send = 'On'\nuntil = 'volts > 4.5'\ntimeout = '2s'\nmeasure = [{ name = 'up', take = 'wait' }]",
            "sweep = { command = 'Load', from = 0.1, to = 0.3, by = 0.1 }\nsend = 'Brake'\nsettle = '20ms'\nhold = '100ms'",
            "ramp = { command = 'Heat', from = 0.1, to = 0.6 }\nhold = '250ms'",
        ],
    );
    assert_eq!(
        timeline(&rig.run()),
        "0: On, 350: Load 0.1, 350: Brake, 470: Load 0.2, 470: Brake, 590: Load 0.3, 590: Brake, \
         710: Heat 0.1, 810: Heat 0.3, 910: Heat 0.5, 960: Heat 0.6, 960: Off"
    );
    let wait = rig.bench.test_record().unwrap().measurements.cycle[0].value;
    assert!((wait.unwrap() - 0.35).abs() < 1e-4, "{wait:?}");
}

#[test]
fn until_ignores_a_value_from_before_its_step() {
    let step = "send = 'On'\nuntil = 'volts > 4.5'\ntimeout = '1s'";
    assert_eq!(
        timeline(&rig("repeat = 3", &[step]).run()),
        "0: On, 350: On, 700: On, 1050: Off"
    );
}

#[test]
fn a_hold_goes_on_until_its_channel_has_had_a_sample() {
    let step = "hold = '1ms'\nmeasure = [{ name = 'v', of = 'volts', take = 'last' }]";
    assert_eq!(
        timeline(&rig("", &[step, "send = 'On'"]).run()),
        "50: On, 50: Off"
    );
}

#[test]
fn a_time_out_or_a_no_fails_the_run_and_ends_the_test_even_with_keep_going() {
    for (step, answer, expected) in [
        ("until = 'volts > 9'\ntimeout = '1s'", None, "1000: Off"),
        ("ask = 'Guard closed?'", Some(false), "0: Off"),
        ("ask = 'Guard closed?'\ntimeout = '2s'", None, "2000: Off"),
    ] {
        let mut rig = rig("keep_going = true", &[step, "send = 'On'"]);
        rig.answer = answer;
        assert_eq!(timeline(&rig.run()), expected);
        let checks = &rig.bench.test_record().unwrap().checks.cycle;
        assert_eq!(checks[0].result, VerdictKind::Fail);
    }
}

#[test]
fn a_measurement_out_of_limits_does_not_end_the_test() {
    let step = "hold = '100ms'\nmeasure = [{ name = 'v', of = 'volts', take = 'max', low = 1 }]";
    let mut rig = rig("", &[step, "send = 'On'"]);
    assert_eq!(rig.run().step_commands(), ["On"]);
    let measured = &rig.bench.test_record().unwrap().measurements.cycle;
    assert_eq!(measured[0].result, VerdictKind::Fail);
}

#[test]
fn a_resumed_test_repeats_the_last_sends_and_ramps_on_from_its_last_setpoint() {
    let steps = [
        "send = [{ command = 'Heat', value = 5 }, 'On']",
        "sweep = { command = 'Load', values = [3, 1] }",
        "ramp = { command = 'Heat', from = 10, to = 50 }\nhold = '400ms'",
    ];
    let crash_at = |call| {
        let mut rig = rig("resume = true", &steps);
        rig.faults = vec![(call, Fault::Crash)];
        rig.run()
    };
    let ramped = |left: &Remains| left.checkpoint.and_then(|it| it.ramped);
    let left = (0..200)
        .map(crash_at)
        .find(|it| ramped(it) == Some(Duration::from_millis(200)))
        .unwrap();
    let setup = parse("finally = 'Off'\nresume = true", &steps).unwrap();
    assert_eq!(
        timeline(&VirtualRig::new(&setup.bench, left.time).recover(&left)),
        "0: Off, 50: On, 50: Load 1, 50: Heat 30, 50: Heat 30, 150: Heat 40, 250: Heat 50, 250: Off"
    );
}

#[test]
fn a_ramp_skips_the_setpoints_that_a_slow_device_has_missed_and_still_ends_on_its_last() {
    let setup = parse(
        "",
        &["ramp = { command = 'Heat', from = 100, to = 0 }\nhold = '3s'"],
    )
    .unwrap();
    let step = &setup.bench.tests[0].steps[0];
    let (ramp, hold, ms) = (
        step.ramp.as_ref().unwrap(),
        step.hold.unwrap(),
        Duration::from_millis,
    );
    for (last, elapsed, due, value) in [
        (0, 1, 100, 96.7),
        (100, 470, 400, 86.7),
        (400, 9000, 3000, 0.0),
    ] {
        assert_eq!(ramp::next_due(ramp, hold, ms(last), ms(elapsed)), ms(due));
        assert_eq!(ramp::setpoint(ramp, hold, ms(due)), value);
    }
}

#[test]
fn the_progress_only_grows() {
    let steps = [
        "ask = 'Ready?'\nuntil = 'volts > 4.5'\ntimeout = '1s'",
        "sweep = { command = 'Load', values = [3, 1] }\nsettle = '1s'\nhold = '2s'",
    ];
    let (setup, mut rig) = (
        parse("repeat = 2", &steps).unwrap(),
        rig("repeat = 2", &steps),
    );
    let test = &setup.bench.tests[0];
    rig.run();
    let shown = Vec::from_iter(
        rig.shown
            .iter()
            .map(|it| it.position.progress(test, it.done)),
    );
    assert!(shown[0] == 0.0 && shown.is_sorted(), "{shown:?}");
    let end = rig
        .shown
        .last()
        .unwrap()
        .position
        .progress(test, plan::length(&test.steps[1]));
    assert!((end - 1.0).abs() < 1e-9);
}
