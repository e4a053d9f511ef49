use super::*;

#[test]
fn one_spike_shows_in_extremes_peak_and_every_trend() {
    let mut rig = Rig::with("");
    for index in 0..3000 {
        rig.wait(1).send(if index == 1777 { 99.0 } else { 1.0 });
    }
    let gauge = rig.a();
    assert_eq!(
        [gauge.seen, gauge.peak, gauge.recent],
        [extent(1.0, 99.0); 3]
    );
    for span in Span::ALL {
        let later = rig.now + span.duration() * 9 / 10;
        let columns = rig.bench.trend("a", span, later).unwrap().columns;
        assert_eq!(
            columns
                .iter()
                .filter(|column| **column == extent(1.0, 99.0))
                .count(),
            1,
            "{span:?}"
        );
        assert_eq!(columns[TREND_COLUMNS - 1], None, "{span:?}");
    }
}

#[test]
fn a_trend_drops_what_is_older_than_its_span_and_leaves_gaps_empty() {
    let mut rig = Rig::with("");
    rig.send(9.0)
        .wait(38_000)
        .send(1.0)
        .wait(2000)
        .send(2.0)
        .wait(200)
        .send(3.0);
    let columns = rig
        .bench
        .trend("a", Span::FortySeconds, rig.now)
        .unwrap()
        .columns;
    assert_eq!(columns[37..], [extent(1.0, 1.0), None, extent(2.0, 3.0)]);
    assert_eq!(columns[..37], [None; 37]);
}

#[test]
fn a_peak_holds_two_seconds_and_falls_to_the_next_highest() {
    let mut rig = Rig::with("");
    rig.send(10.0).wait(1500).send(6.0).send(0.0).wait(600);
    assert_eq!(rig.a().peak, extent(0.0, 10.0));
    assert_eq!(rig.wait(125).a().peak, extent(0.0, 7.5));
    assert_eq!(rig.wait(500).a().peak, extent(0.0, 6.0));
    assert_eq!(rig.wait(1400).a().peak, extent(0.0, 0.0));
}

#[test]
fn the_range_forgets_an_extreme_after_a_minute() {
    let mut rig = Rig::with("");
    rig.wait(1900).send(100.0).wait(60_000).send(1.0);
    assert_eq!(rig.a().recent, extent(1.0, 100.0));
    assert_eq!(rig.wait(2000).a().recent, extent(1.0, 1.0));
}

#[test]
fn resetting_peaks_keeps_the_value_and_the_trend() {
    let mut rig = Rig::with("");
    rig.send(100.0)
        .send(1.0)
        .bench
        .reset_peaks(None, crate::base::clock::Moment::START)
        .unwrap();
    assert_eq!(
        [rig.a().seen, rig.a().peak, rig.a().recent],
        [extent(1.0, 1.0); 3]
    );
    assert_eq!(
        rig.bench.trend("a", Span::Hour, rig.now).unwrap().columns[39],
        extent(1.0, 100.0)
    );
}

#[test]
fn digits_change_five_times_a_second_and_end_on_the_last_value() {
    let mut rig = Rig::with("");
    let mut readouts: Vec<_> = (0..1000)
        .map(|index| rig.wait(1).send(f64::from(index)).a().readout)
        .collect();
    readouts.dedup();
    assert_eq!(readouts.len(), 5);
    assert_eq!(rig.a().bar, Some(999.0));
    assert_eq!(rig.wait(200).a().readout, Some(999.0));
}

#[test]
fn staleness_follows_the_usual_interval() {
    for (intervals, fresh_for) in [
        (vec![], 10_000),
        (vec![10], 3000),
        (vec![2000; 3], 10_000),
        (vec![60_000; 3], 300_000),
        (vec![1000, 1000, 3_600_000], 5000),
        ([1, 1, 1, 4997].repeat(4), 24_985),
    ] {
        let mut rig = Rig::with("");
        rig.send(1.0);
        for &interval in &intervals {
            rig.wait(interval).send(1.0);
        }
        assert_eq!(
            rig.wait(fresh_for - 1).a().quality,
            Quality::Good,
            "{intervals:?}"
        );
        assert_eq!(rig.wait(1).a().quality, Quality::Stale, "{intervals:?}");
    }
}

#[test]
fn a_fault_enters_no_extreme_or_mean() {
    let mut rig = Rig::with("calibrate = { from = [4, 20], to = [0, 10] }\nvalid = [3.6, 21]");
    let gauge = rig.send(12.0).send(20.0).send(0.0).a();
    assert_eq!(
        (gauge.quality, gauge.value, gauge.count),
        (Quality::Fault, None, 3)
    );
    assert_eq!((gauge.seen, gauge.mean), (extent(5.0, 10.0), Some(7.5)));
}

#[test]
fn a_negative_is_a_change_only_after_another_change() {
    let mut rig = Rig::with("");
    let readings = [
        Reading::Value(4.0),
        Reading::Negative(-3.0),
        Reading::Change(5.0),
        Reading::Negative(-1.0),
    ];
    let values = readings.map(|reading| {
        rig.try_record(
            "test",
            &[Sample {
                name: "a",
                reading,
                unit: None,
            }],
        )
        .unwrap();
        rig.a().value.unwrap()
    });
    assert_eq!(values, [4.0, -3.0, 2.0, 1.0]);
}

#[test]
fn a_changed_unit_is_a_fault_only_with_limits() {
    for (keys, quality, unit, weight) in [
        ("alarm_high = 900", Quality::Fault, "g", 800.0),
        ("", Quality::Good, "lb", 1.2),
    ] {
        let mut rig = Rig::with(keys);
        let weights = [("g", 800.0), ("lb", 1.2)].map(|(unit, value)| Sample {
            unit: Some(unit),
            ..sample("a", value)
        });
        rig.try_record("test", &weights).unwrap();
        assert_eq!(
            (rig.a().quality, rig.a().unit.as_deref()),
            (quality, Some(unit))
        );
        assert_eq!(rig.trend_of_a(), [extent(weight, weight)]);
    }
}

#[test]
fn smoothing_calms_only_the_bar_and_the_readout() {
    let mut rig = Rig::with("smooth = '1s'\nalarm_high = 50");
    let gauge = rig.send(0.0).wait(100).send(100.0).wait(1000).a();
    assert!((gauge.bar.unwrap() - 63.2).abs() < 0.1, "{gauge:?}");
    assert_eq!(
        (gauge.value, gauge.peak.unwrap().high, gauge.tripped),
        (Some(100.0), 100.0, Some(Level::Alarm))
    );
    assert_eq!(rig.wait(7000).a().readout, Some(100.0));
}

#[test]
fn a_tare_subtracts_the_last_seconds_mean_and_outlasts_a_restart() {
    let file = "[[channel]]\nname = 'a'\ntare = true";
    let mut rig = Rig::new(file);
    assert_eq!(
        rig.bench.tare("a", rig.now),
        Err(ActionError::NoValue("a".into()))
    );
    rig.send(500.0).wait(2000).send(9.0).wait(500).send(11.0);
    assert_eq!(rig.bench.tare("a", rig.now), Ok(10.0));
    assert_eq!((rig.a().value, rig.a().tare), (Some(1.0), Some(10.0)));
    assert_eq!(
        rig.wait(10)
            .send(14.0)
            .bench
            .tare("a", Moment::from_millis(2510)),
        Ok(14.0)
    );
    assert_eq!(
        Rig::remembering(file, rig.bench.memory())
            .send(20.0)
            .a()
            .value,
        Some(6.0)
    );
}

#[test]
fn a_new_calibration_ends_a_tare_and_a_new_label_does_not() {
    for (key, value) in [
        ("label = 'Load'", 0.0),
        ("calibrate = { from = [0, 1], to = [0, 2] }", 20.0),
    ] {
        let mut rig = Rig::with("tare = true");
        rig.send(10.0).bench.tare("a", Moment::START).unwrap();
        rig.bench.configure(
            config(&format!("[[channel]]\nname = 'a'\ntare = true\n{key}")),
            rig.now,
        );
        assert_eq!(rig.a().value, Some(value), "{key}");
    }
}

#[test]
fn two_senders_of_one_name_are_reported_while_both_send() {
    let mut rig = Rig::with("");
    rig.send(1.0)
        .wait(60_000)
        .try_record("other", &[sample("a", 2.0)])
        .unwrap();
    assert_eq!(rig.bench.conflicts(rig.now), []);
    rig.send(1.0);
    assert_eq!(
        rig.bench.last_conflict(rig.now).unwrap().senders,
        ["other", "test"]
    );
    assert_eq!(
        rig.wait(10_000)
            .bench
            .conflicts(Moment::from_millis(70_000)),
        []
    );
}

#[test]
fn a_record_has_the_time_that_it_carries_and_time_never_runs_back() {
    let mut bench = Bench::new(
        Arc::default(),
        jiff::Timestamp::UNIX_EPOCH,
        Memory::default(),
    );
    let origin = Origin {
        source: "test".into(),
        peer: None,
    };
    let mut feed = bench.feed(Moment::from_millis(10), origin);
    for (name, millis) in [("first", 30), ("second", 70), ("late", 20)] {
        feed.arrived_at(Moment::from_millis(millis));
        feed.record([(name, 1.0)], None);
    }
    drop(feed);
    let gauges = bench.gauges(Moment::from_millis(100));
    let ages = gauges.iter().map(|gauge| gauge.age.unwrap().as_millis());
    assert_eq!(ages.collect::<Vec<_>>(), [70, 30, 30]);
}

#[test]
fn a_reset_while_stale_keeps_nothing_of_the_dead_value() {
    let mut rig = Rig::with("");
    rig.send(400.0).wait(60_000);
    rig.bench.reset_peaks(None, rig.now).unwrap();
    assert_eq!(rig.send(12.0).a().seen, extent(12.0, 12.0));
}

#[test]
fn a_tare_starts_the_peaks_of_what_is_computed_from_it_again() {
    let computed = |name, expr| format!("[[channel]]\nname = '{name}'\nexpr = '{expr}'\n");
    let file = [
        computed("c", "b + 1"),
        computed("b", "2 * a"),
        computed("other", "x"),
    ];
    let mut rig = Rig::with(&format!("tare = true\n{}", file.concat()));
    rig.row(&[("a", 100.0), ("x", 5.0)]).row(&[("x", 1.0)]);
    rig.bench.tare("a", rig.now).unwrap();
    assert_eq!(
        ["b", "c", "other"].map(|name| rig.gauge(name).seen),
        [extent(0.0, 0.0), extent(1.0, 1.0), extent(1.0, 5.0)]
    );
}

#[test]
fn a_tare_that_waits_for_its_channel_goes_with_its_calibration() {
    let file = "[[channel]]\nname = 'a*'\ntare = true\n";
    let mut rig = Rig::new(file);
    rig.send(100.0).bench.tare("a", Moment::START).unwrap();
    let mut rig = Rig::remembering(file, rig.bench.memory());
    let in_kg = format!("{file}calibrate = {{ from = [0, 1000], to = [0, 1] }}");
    rig.bench.configure(config(&in_kg), rig.now);
    assert_eq!(rig.send(150.0).a().value, Some(0.15));
}
