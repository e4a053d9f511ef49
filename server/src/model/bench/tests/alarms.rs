use proptest::prelude::*;

use super::*;

const LIMITS: &str = "alarm_low = 0\nwarn_low = 2\nwarn_high = 8\nalarm_high = 10\n";

#[test]
fn each_limit_trips_strictly_beyond_it() {
    for (value, expected) in [
        (2.0, "none"),
        (8.0, "none"),
        (0.0, "Warning Low active unseen"),
        (10.0, "Warning High active unseen"),
        (-0.1, "Alarm Low active unseen"),
        (10.1, "Alarm High active unseen"),
    ] {
        assert_eq!(Rig::with(LIMITS).send(value).alarm(), expected, "{value}");
    }
}

#[test]
fn a_spike_stays_listed_with_its_time_and_extreme_until_acknowledged() {
    let mut rig = Rig::with(LIMITS);
    rig.send(5.0)
        .wait(1500)
        .send(12.0)
        .send(15.0)
        .send(11.0)
        .send(5.0)
        .wait(8 * 3_600_000);
    assert_eq!(rig.alarm(), "Alarm High over unseen");
    let alarm = rig.a().alarm.unwrap();
    assert_eq!(
        (alarm.since.as_millisecond(), alarm.extreme),
        (1500, Some(15.0))
    );
    assert_eq!(rig.ack().alarm(), "none");
}

#[test]
fn an_acknowledged_alarm_leaves_when_it_clears() {
    let mut rig = Rig::with(LIMITS);
    assert_eq!(rig.send(11.0).ack().alarm(), "Alarm High active seen");
    assert_eq!(rig.send(9.0).alarm(), "Alarm High active seen");
    assert_eq!(rig.a().tripped, Some(Level::Warning));
    assert_eq!(rig.send(5.0).alarm(), "none");
    let kinds: Vec<_> = rig.bench.take_events().map(|event| event.kind).collect();
    assert_eq!(
        kinds,
        [EventKind::Trip, EventKind::Acknowledge, EventKind::Clear]
    );
}

#[test]
fn worsening_or_changing_sides_needs_a_new_acknowledgement() {
    let mut rig = Rig::with(LIMITS);
    assert_eq!(
        rig.send(9.0).ack().send(11.0).alarm(),
        "Alarm High active unseen"
    );
    assert_eq!(
        rig.ack().send(9.0).send(11.0).alarm(),
        "Alarm High active unseen"
    );
    assert_eq!(rig.ack().send(-1.0).alarm(), "Alarm High active unseen");
}

#[test]
fn a_limit_clears_once_back_by_more_than_the_deadband() {
    for deadband in ["0.5", "'5%'"] {
        let mut rig = Rig::with(&format!(
            "alarm_high = 10\nalarm_low = -10\ndeadband = {deadband}"
        ));
        assert_eq!(rig.send(11.0).send(9.5).alarm(), "Alarm High active unseen");
        assert_eq!(rig.send(9.49).alarm(), "Alarm High over unseen");
        assert_eq!(
            rig.ack().send(-11.0).send(-9.5).alarm(),
            "Alarm Low active unseen"
        );
        assert_eq!(rig.send(-9.49).alarm(), "Alarm Low over unseen");
    }
}

#[test]
fn without_a_deadband_a_switch_clears_on_its_limit() {
    assert_eq!(
        Rig::with("alarm_high = 0").send(1.0).send(0.0).alarm(),
        "Alarm High over unseen"
    );
}

#[test]
fn the_delay_must_pass_unbroken() {
    let mut rig = Rig::with("alarm_high = 10\non_delay = '250ms'");
    assert_eq!(
        rig.send(11.0)
            .wait(200)
            .send(5.0)
            .send(14.0)
            .wait(249)
            .send(12.0)
            .alarm(),
        "none"
    );
    assert_eq!(rig.wait(2000).alarm(), "Alarm High active unseen");
    let alarm = rig.a().alarm.unwrap();
    assert_eq!(
        (alarm.since.as_millisecond(), alarm.extreme),
        (450, Some(14.0))
    );
}

#[test]
fn a_fault_ends_a_delay_and_an_old_value_trips_nothing() {
    let mut rig = Rig::with("alarm_high = 10\non_delay = '2s'\nstale_after = '1s'");
    assert_eq!(rig.send(11.0).wait(5000).alarm(), "none");
    assert_eq!(
        rig.send(5.0)
            .send(11.0)
            .wait(900)
            .send(f64::NAN)
            .wait(900)
            .send(11.0)
            .wait(900)
            .alarm(),
        "none"
    );
}

#[test]
fn a_sender_that_goes_stale_between_bursts_still_trips_a_delayed_limit() {
    let mut rig = Rig::with("alarm_high = 10\non_delay = '5s'");
    for _ in 0..10 {
        rig.send(11.0).wait(100);
    }
    assert_eq!(rig.wait(59_000).a().quality, Quality::Stale);
    assert_eq!(rig.alarm(), "none");
    assert_eq!(rig.send(11.0).alarm(), "Alarm High active unseen");
}

#[test]
fn a_spike_replaces_a_silence_that_followed_a_warning() {
    let mut rig = Rig::with(&format!("{LIMITS}required = true\nstale_after = '1s'"));
    assert_eq!(
        rig.send(9.0).wait(2000).alarm(),
        "Alarm Silent active unseen"
    );
    assert_eq!(rig.send(500.0).send(5.0).alarm(), "Alarm High over unseen");
    assert_eq!(rig.a().alarm.unwrap().extreme, Some(500.0));
}

#[test]
fn a_latch_holds_until_acknowledged_with_the_value_back_inside() {
    let mut rig = Rig::with("alarm_high = 10\nlatch = true");
    assert_eq!(rig.send(11.0).send(5.0).alarm(), "Alarm High active unseen");
    assert_eq!(rig.ack().alarm(), "none");
    assert_eq!(
        rig.send(11.0).ack().send(5.0).alarm(),
        "Alarm High active seen"
    );
    assert_eq!(rig.ack().alarm(), "none");
}

#[test]
fn a_stale_or_faulty_channel_keeps_its_alarm() {
    let mut rig = Rig::with(LIMITS);
    assert_eq!(
        rig.send(11.0).ack().wait(60_000).alarm(),
        "Alarm High active seen"
    );
    assert_eq!(rig.send(f64::NAN).alarm(), "Alarm High active seen");
}

#[test]
fn a_required_channel_alarms_on_silence_and_on_a_fault() {
    let mut rig = Rig::with("required = true\nstale_after = '1s'");
    assert_eq!(rig.wait(999).alarm(), "none");
    assert_eq!(rig.wait(1).alarm(), "Alarm Silent active unseen");
    assert_eq!(rig.send(1.0).alarm(), "Alarm Silent over unseen");
    assert_eq!(
        rig.ack().send(f64::NAN).alarm(),
        "Alarm Fault active unseen"
    );
    assert_eq!(
        rig.send(1.0).ack().wait(1000).alarm(),
        "Alarm Silent active unseen"
    );
}

#[test]
fn nobody_acknowledges_what_they_have_not_seen() {
    let mut rig = Rig::new("[[channel]]\nname = '*'\nalarm_high = 10");
    let seen = rig.send(11.0).bench.alarms().last_event();
    rig.row(&[("b", 11.0)]);
    assert_eq!(rig.bench.acknowledge(None, Some(seen), rig.now), 1);
    assert_eq!(rig.bench.acknowledge(Some("a"), None, rig.now), 0);
    assert!(!rig.gauge("b").alarm.unwrap().acknowledged);
}

#[test]
fn the_earliest_of_a_cascade_is_first_out_however_late_the_timers_run() {
    let mut rig = Rig::new(
        "[[channel]]\nname = '*'\nalarm_high = 10\n[[channel]]\nname = 'a'\non_delay = '300ms'\n[[channel]]\nname = 'b'\non_delay = '100ms'",
    );
    rig.row(&[("a", 11.0), ("b", 11.0)])
        .wait(1000)
        .row(&[("c", 11.0)])
        .wait(60_000)
        .row(&[("d", 11.0)]);
    let list = rig.bench.alarm_list();
    let marks: Vec<_> = list
        .iter()
        .map(|alarm| (&*alarm.channel, alarm.first_out))
        .collect();
    assert_eq!(
        marks,
        [("b", true), ("a", false), ("c", false), ("d", true)]
    );
}

#[test]
fn a_shelved_alarm_comes_back_when_its_time_is_over() {
    let mut rig = Rig::with(LIMITS);
    rig.send(11.0);
    rig.bench
        .shelve("a", Duration::from_secs(60), rig.now)
        .unwrap();
    assert_eq!(rig.wait(59_000).send(12.0).alarm(), "none");
    assert_eq!(rig.a().shelved_for, Some(Duration::from_secs(1)));
    assert_eq!(rig.wait(1000).alarm(), "Alarm High active unseen");
    assert_eq!(rig.a().shelved_for, None);
}

#[test]
fn a_reload_judges_the_present_value_and_removes_no_alarm() {
    let mut rig = Rig::with("");
    rig.send(11.0).bench.configure(
        config("[[channel]]\nname = 'a'\nalarm_high = 10"),
        Moment::START,
    );
    assert_eq!(rig.alarm(), "Alarm High active unseen");
    rig.bench.configure(config(""), rig.now);
    assert_eq!(rig.alarm(), "Alarm High over unseen");
    assert_eq!(rig.a().count, 1);
}

#[test]
fn a_restart_keeps_alarms_and_raises_none_twice() {
    for name in ["a", "*"] {
        let file = format!("[[channel]]\nname = '{name}'\n{LIMITS}");
        let saved =
            serde_json::to_string(&Rig::new(&file).send(11.0).ack().bench.memory()).unwrap();
        let mut rig = Rig::remembering(&file, serde_json::from_str(&saved).unwrap());
        assert_eq!(rig.wait(60_000).alarm(), "Alarm High active seen");
        assert_eq!(rig.send(11.0).alarm(), "Alarm High active seen");
        assert_eq!(rig.send(5.0).alarm(), "none");

        let mut rig = Rig::remembering(&file, serde_json::from_str(&saved).unwrap());
        assert_eq!(rig.send(5.0).alarm(), "none");
    }
}

#[test]
fn the_event_log_is_bounded() {
    let mut rig = Rig::with(LIMITS);
    for _ in 0..1000 {
        rig.send(11.0).send(5.0);
    }
    assert_eq!(rig.bench.alarms().events().count(), 200);
    assert_eq!(rig.bench.alarms().events().next().unwrap().number, 2000);
}

#[derive(Clone, Debug)]
enum Step {
    Send(f64),
    Wait(u64),
    Acknowledge(u64),
    Reload(String),
    Forget,
    Restart,
    Crowd,
}

fn file() -> impl Strategy<Value = String> {
    let keys = [
        "warn_high = 8",
        "alarm_high = 10",
        "alarm_low = 0",
        "latch = true",
        "on_delay = '1s'",
        "deadband = 1",
    ];
    (
        prop::sample::select(vec!["a", "a*"]),
        prop::sample::subsequence(keys.to_vec(), 0..=6),
    )
        .prop_map(|(name, keys)| {
            format!(
                "max_channels = 1\n[[channel]]\nname = '{name}'\n{}",
                keys.join("\n")
            )
        })
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => (-2..14).prop_map(|value| Step::Send(f64::from(value))),
        1 => Just(Step::Send(f64::NAN)),
        3 => (0..20_000u64).prop_map(Step::Wait),
        2 => (0..3u64).prop_map(Step::Acknowledge),
        1 => file().prop_map(Step::Reload),
        1 => Just(Step::Forget),
        1 => Just(Step::Restart),
        1 => Just(Step::Crowd),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn no_alarm_leaves_the_list_unacknowledged(mut file in file(), steps in prop::collection::vec(step(), 0..60)) {
        let mut rig = Rig::new(&file);
        let mut unseen_trip = None;
        for step in steps {
            match step {
                Step::Send(value) => drop(rig.try_record("test", &[sample("a", value)])),
                Step::Crowd => drop(rig.try_record("test", &[sample("other", 1.0)])),
                Step::Wait(millis) => drop(rig.wait(millis)),
                Step::Forget => drop(rig.bench.forget("a", rig.now)),
                Step::Restart => rig = Rig::remembering(&file, rig.bench.memory()),
                Step::Reload(text) => {
                    file = text;
                    rig.bench.configure(config(&file), rig.now);
                }
                Step::Acknowledge(behind) => {
                    let up_to = rig.bench.alarms().last_event().saturating_sub(behind);
                    rig.bench.acknowledge(None, Some(up_to), rig.now);
                    unseen_trip = unseen_trip.filter(|&number| number > up_to);
                }
            }
            let trips = rig.bench.take_events().filter(|event| event.kind == EventKind::Trip);
            unseen_trip = trips.last().map(|event| event.number).or(unseen_trip);
            prop_assert_eq!(rig.alarm().ends_with("unseen"), unseen_trip.is_some());
        }
    }
}
