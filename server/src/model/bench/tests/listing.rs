use proptest::prelude::*;

use blockgauge_gauges::measure::Excursion;

use super::*;

const FILE: &str = "[[channel]]\nname = 'a*'\nalarm_low = 0\nwarn_low = 2\nwarn_high = 8\nalarm_high = 10\nstale_after = '1h'\n";

fn at(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap()
}

impl Rig {
    fn first_alarm(&self) -> Alarm {
        self.bench.alarm_list().remove(0)
    }

    fn restarted(&self, file: &str) -> Self {
        let saved = serde_json::to_string(&self.bench.memory()).unwrap();
        let memory = serde_json::from_str(&saved).unwrap();
        Self {
            bench: Bench::new(config(file), self.bench.time(self.now), memory),
            now: Moment::START,
        }
    }

    fn events(&self) -> Vec<(EventKind, Option<Level>, Option<f64>)> {
        let events = self.bench.alarms().events();
        events.map(|it| (it.kind, it.level, it.value)).collect()
    }
}

#[test]
fn the_first_trip_the_worst_level_and_the_extreme_each_have_their_time() {
    let mut rig = Rig::new(&format!("{FILE}on_delay = '2s'"));
    rig.send(9.0).wait(8000).send(153.7).wait(1000).send(11.0);
    let alarm = rig.wait(5000).first_alarm();
    assert_eq!(
        (alarm.since, alarm.level_since, alarm.extreme_at),
        (at(2000), at(10_000), Some(at(8000)))
    );
}

#[test]
fn a_clear_tells_of_the_stretch_that_it_ends() {
    let mut rig = Rig::new(FILE);
    rig.send(153.7).send(5.0).send(9.0).send(5.0);
    let (events, clear) = (rig.events(), EventKind::Clear);
    assert_eq!(events[0], (clear, Some(Level::Warning), Some(9.0)));
    assert_eq!(events[2], (clear, Some(Level::Alarm), Some(153.7)));
}

#[test]
fn a_second_alarm_within_one_warning_trips_with_its_own_value() {
    let mut rig = Rig::new(FILE);
    rig.send(20.0).send(9.0).send(11.0);
    assert_eq!(rig.events()[0].2, Some(11.0));
}

#[test]
fn chatter_leaves_the_trips_that_the_list_tells_of() {
    let mut rig = Rig::new(FILE);
    for value in [9.0, 11.0, 153.7, -20.0].into_iter().chain([8.5; 500]) {
        rig.send(value).send(5.0);
    }
    let values = Vec::from_iter(rig.events().iter().rev().map(|event| event.2.unwrap()));
    assert_eq!(values.len(), 200);
    assert_eq!(values[..5], [9.0, 11.0, 153.7, -20.0, 8.5]);
}

#[test]
fn an_entry_keeps_the_unit_that_was_sent_and_follows_the_bench_file() {
    let mut rig = Rig::new(FILE);
    let in_bar = Sample {
        unit: Some("bar"),
        ..sample("a", 11.0)
    };
    rig.try_record("test", &[in_bar]).unwrap();
    let alarm = rig
        .restarted(&format!("{FILE}label = 'Oil'\ndecimals = 2"))
        .first_alarm();
    assert_eq!(
        (alarm.unit, alarm.label, alarm.decimals),
        (Some("bar".into()), Some("Oil".into()), Some(2))
    );
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    /// `None` is a restart.
    #[test]
    fn each_side_is_listed_with_its_extreme_and_its_time(steps in prop::collection::vec(prop::option::weighted(0.9, -6..16), 1..30)) {
        let (mut rig, mut sent) = (Rig::new(FILE), Vec::new());
        for step in steps {
            match step.map(f64::from) {
                Some(value) => {
                    rig.wait(10).send(value);
                    sent.push((value, rig.bench.time(rig.now)));
                }
                None => rig = rig.restarted(FILE),
            }
        }
        let side = |cause, sign: f64, warn: f64, alarm: f64| {
            let &(extreme, at) = sent.iter().min_by(|a, b| (sign * b.0).total_cmp(&(sign * a.0)))?;
            let (level, limit) = if sign * extreme > alarm { (Level::Alarm, alarm) } else { (Level::Warning, warn) };
            let since = sent.iter().find(|(value, _)| sign * value > limit)?.1;
            Some((since, Excursion { cause, level, extreme: Some(extreme), extreme_at: Some(at) }))
        };
        let sides = [side(Cause::High, 1.0, 8.0, 10.0), side(Cause::Low, -1.0, -2.0, 0.0)];
        let mut sides = Vec::from_iter(sides.into_iter().flatten());
        sides.sort_by_key(|(since, side)| (std::cmp::Reverse(side.level), *since));
        let listed = rig.bench.alarm_list().pop().map(|it| {
            let Alarm { cause, level, extreme, .. } = it;
            ((it.level_since, Excursion { cause, level, extreme, extreme_at: it.extreme_at }), it.other_side)
        });
        prop_assert_eq!(listed, sides.first().map(|&worst| (worst, sides.get(1).map(|other| other.1))));
    }
}
