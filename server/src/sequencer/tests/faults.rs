//! The safety rules, for random tests with each kind of fault at every point.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;

use super::parse;
use super::virtual_rig::{Entry, Fault, Remains, VirtualRig};
use crate::model::config::Config;
use crate::model::verdict_kind::VerdictKind;
use crate::sequencer::ending::Ending;

const STEP_KEYS: [&str; 7] = [
    "sweep = { command = 'Load', from = 1, to = 2, by = 1 }",
    "send = ['On', { command = 'Load', value = -1 }]",
    "ask = 'Ready?'",
    "until = 'volts > 4.5'\ntimeout = '1s'",
    "settle = '70ms'",
    "ramp = { command = 'Heat', from = 20, to = 50 }",
    "measure = [{ name = 'v', of = 'volts', take = 'mean', high = 6 }]",
];

fn any_step() -> impl Strategy<Value = String> {
    proptest::sample::subsequence(STEP_KEYS.to_vec(), 1..=4).prop_map(|keys| {
        let holds = keys.iter().any(|key| STEP_KEYS[5..].contains(key));
        keys.join("\n") + if holds { "\nhold = '300ms'" } else { "" }
    })
}

fn any_test() -> impl Strategy<Value = Arc<Config>> {
    let steps = proptest::collection::vec(any_step(), 1..=3);
    (steps, 1..=2, any::<[bool; 2]>()).prop_map(|(steps, repeat, [keep_going, resume])| {
        let keys = format!("repeat = {repeat}\nkeep_going = {keep_going}\nresume = {resume}");
        parse(&format!("finally = ['Off', 'Brake']\n{keys}"), &steps)
            .unwrap()
            .bench
    })
}

fn run(config: &Arc<Config>, faults: &[(usize, Fault)]) -> (VirtualRig, Remains) {
    let mut rig = VirtualRig::new(config, Timestamp::UNIX_EPOCH);
    rig.faults = faults.to_vec();
    let remains = rig.run();
    (rig, remains)
}

fn restart(config: &Arc<Config>, left: &Remains, outage: Duration) -> VirtualRig {
    VirtualRig::new(config, left.time + outage)
}

fn finally() -> [Entry; 2] {
    ["Off", "Brake"].map(|name| Entry::Finally(name.to_owned()))
}

/// Whether each command of `finally` has gone since the last command of a step.
fn is_safe(entries: &[Entry]) -> bool {
    let since = entries
        .rsplit(|it| matches!(it, Entry::Step(_)))
        .next()
        .unwrap();
    finally().iter().all(|command| since.contains(command))
}

fn passes(rig: &VirtualRig) -> bool {
    let record = rig.bench.test_record().unwrap();
    let mut results = record.measurements.iter().chain(record.checks.iter());
    rig.defect.is_none()
        && record.defects.is_empty()
        && results.all(|it| it.result == VerdictKind::Pass)
}

fn measurements(rig: &VirtualRig) -> usize {
    rig.bench.test_record().unwrap().measurements.iter().count()
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn whatever_ends_a_test_is_followed_by_finally_and_by_no_step(config in any_test()) {
        use Fault::*;
        let (whole, all) = run(&config, &[]);
        prop_assert!(passes(&whole));
        let alarm = (!config.tests[0].keep_going).then_some(Alarm);
        for fault in [Abort, AlarmWithStop, StopByHand, RecordingStopped].into_iter().chain(alarm) {
            for call in 0..whole.calls {
                let (rig, left) = run(&config, &[(call, fault)]);
                let entries = left.entries();
                let mut after = entries.iter().skip_while(|it| **it != Entry::Struck(fault));
                prop_assert!(!after.any(|it| matches!(it, Entry::Step(_))), "{entries:?}");
                prop_assert!(all.step_commands().starts_with(&left.step_commands()));
                let sent = Vec::from_iter(entries.into_iter().filter(|it| matches!(it, Entry::Finally(_))));
                prop_assert_eq!(sent, finally());
                prop_assert!(is_safe(&left.entries()));
                prop_assert!(!left.has_stored_finally && !left.is_recording && left.checkpoint.is_none());
                // Only a fault that comes after the last step leaves a pass.
                prop_assert_eq!(passes(&rig), rig.ending == Some(Ending::Completed));
                if passes(&rig) {
                    prop_assert_eq!(left.step_commands(), all.step_commands());
                    prop_assert_eq!(measurements(&rig), measurements(&whole));
                }
            }
        }
    }

    #[test]
    fn a_warning_a_reload_and_an_alarm_with_keep_going_change_nothing(config in any_test()) {
        let (whole, all) = run(&config, &[]);
        let alarm = config.tests[0].keep_going.then_some(Fault::Alarm);
        for fault in [Fault::Warning, Fault::Reload].into_iter().chain(alarm) {
            // The first call is the test's beginning.
            for call in 1..whole.calls {
                let (rig, left) = run(&config, &[(call, fault)]);
                prop_assert_eq!(left.step_commands(), all.step_commands());
                prop_assert!(passes(&rig) && is_safe(&left.entries()), "{fault:?} at {call}");
                prop_assert_eq!(measurements(&rig), measurements(&whole));
            }
        }
        let (rig, left) = run(&config, &[(0, Fault::Reload)]);
        prop_assert!(!passes(&rig) && left.step_commands().is_empty());
    }

    #[test]
    fn a_lost_device_gets_finally_when_it_is_back(config in any_test()) {
        let (whole, all) = run(&config, &[]);
        for call in 0..whole.calls {
            let (rig, left) = run(&config, &[(call, Fault::LostDevice)]);
            prop_assert!(is_safe(&left.entries()) && !left.has_stored_finally, "{left:?}");
            prop_assert!(all.step_commands().starts_with(&left.step_commands()));
            prop_assert!(!passes(&rig) || left.step_commands() == all.step_commands());
            let alarm = rig.bench.alarms().get("[finally]");
            prop_assert_eq!(alarm.map(|it| it.active), rig.defect.is_some().then_some(false));
        }
    }

    #[test]
    fn the_next_start_sends_finally_and_resumes_only_where_it_may(config in any_test()) {
        let (whole, all) = run(&config, &[]);
        for fault in [Fault::Crash, Fault::Shutdown] {
            for call in 0..whole.calls {
                let (_, left) = run(&config, &[(call, fault)]);
                let is_left_safe = is_safe(&left.entries());
                prop_assert!(is_left_safe || fault == Fault::Crash && left.has_stored_finally);
                if !left.has_stored_finally {
                    continue;
                }
                prop_assert!(config.tests[0].resume || left.checkpoint.is_none());

                let mut late = restart(&config, &left, Duration::from_secs(600));
                let mut hot = restart(&config, &left, Duration::ZERO);
                hot.temperature = 200.0;
                for rig in [&mut late, &mut hot] {
                    let after = rig.recover(&left);
                    prop_assert_eq!(after.entries(), finally());
                    prop_assert!(!passes(rig) && !after.has_stored_finally && !after.is_recording);
                }

                let mut soon = restart(&config, &left, Duration::from_secs(5));
                let after = soon.recover(&left);
                prop_assert!(after.entries().starts_with(&finally()) && is_safe(&after.entries()));
                if left.checkpoint.is_some() && left.is_recording {
                    prop_assert_eq!(&soon.ending, &Some(Ending::Completed));
                    let (all, before, after) = (all.step_commands(), left.step_commands(), after.step_commands());
                    prop_assert!(after.ends_with(&all[before.len()..]), "{before:?}, then {after:?}");
                } else {
                    prop_assert_eq!(after.entries(), finally());
                }
            }
        }
    }

    #[test]
    fn a_test_that_was_stopped_does_not_resume_after_a_crash(config in any_test()) {
        let (whole, _) = run(&config, &[]);
        for stop in 0..whole.calls {
            // The device is lost too, so the crash finds `finally` unsent.
            let faults = [(stop, Fault::StopByHand), (stop, Fault::LostDevice), (stop + 8, Fault::Crash)];
            let (_, left) = run(&config, &faults);
            if left.has_stored_finally {
                let after = restart(&config, &left, Duration::ZERO).recover(&left);
                prop_assert_eq!(after.entries(), finally(), "stopped at {}", stop);
            }
        }
    }
}
