use super::*;

const POWER: &str = "[[channel]]\nname = 'a'\nexpr = 'watts / 1000'\n[[channel]]\nname = 'watts'\nexpr = 'volts * amps'\n";

#[test]
fn an_expression_is_evaluated_once_a_record_and_never_mixes_rows() {
    let mut rig = Rig::new(POWER);
    rig.row(&[("volts", 1000.0), ("amps", 1.0)])
        .row(&[("amps", 1000.0), ("volts", 2.0)])
        .row(&[("other", 1.0)]);
    assert_eq!((rig.a().seen, rig.a().count), (extent(1.0, 2.0), 2));
    assert_eq!(
        rig.try_record("test", &[sample("a", 1.0)]),
        Err(Refusal::Computed)
    );
}

#[test]
fn a_missing_stale_or_faulty_input_passes_on() {
    let mut rig = Rig::new(&format!(
        "{POWER}[[channel]]\nname = 'amps'\nstale_after = '1s'"
    ));
    assert_eq!(rig.row(&[("volts", 1.0)]).a().quality, Quality::Stale);
    assert_eq!(rig.row(&[("amps", 1.0)]).a().quality, Quality::Good);
    assert_eq!(
        rig.wait(900).row(&[("volts", 1.0)]).wait(101).a().quality,
        Quality::Stale
    );
    assert_eq!(rig.row(&[("amps", f64::NAN)]).a().quality, Quality::Fault);
}

#[test]
fn division_by_zero_is_a_fault() {
    assert_eq!(
        Rig::with("expr = '1 / b'").row(&[("b", 0.0)]).a().quality,
        Quality::Fault
    );
}

#[test]
fn an_aggregate_takes_in_new_channels_and_keeps_dead_ones() {
    let mut rig = Rig::new(
        "max_channels = 4\n[[channel]]\nname = 'a'\nexpr = 'max(c.*) - min(c.*) + sum(c.*) + mean(c.*)'",
    );
    assert_eq!(rig.row(&[("c.0", 1.0), ("c.1", 3.0)]).a().value, Some(8.0));
    assert_eq!(rig.row(&[("c.2", 5.0)]).a().value, Some(16.0));
    rig.wait(60_000).row(&[("c.0", 1.0), ("c.1", 3.0)]);
    assert_eq!(
        rig.try_record("test", &[sample("new", 1.0)]),
        Err(Refusal::TooManyChannels)
    );
    assert_eq!(rig.a().quality, Quality::Stale);
}

#[test]
fn limits_apply_while_armed_or_when_that_is_unknown() {
    let mut rig = Rig::with("alarm_low = 2\narmed_when = 'pump > 0'");
    assert_eq!(rig.row(&[("a", 0.0), ("pump", 0.0)]).alarm(), "none");
    assert!(rig.a().disarmed);
    assert_eq!(
        rig.row(&[("a", 0.0), ("pump", 1.0)]).alarm(),
        "Alarm Low active unseen"
    );
    assert_eq!(rig.row(&[("a", 0.0), ("pump", 0.0)]).ack().alarm(), "none");
    assert_eq!(
        rig.wait(60_000).send(0.0).alarm(),
        "Alarm Low active unseen"
    );
    assert!(!rig.a().disarmed);
}

#[test]
fn disarming_ends_a_delay() {
    let mut rig = Rig::with("alarm_low = 2\non_delay = '1s'\narmed_when = 'pump > 0'");
    assert_eq!(
        rig.row(&[("a", 0.0), ("pump", 1.0)])
            .wait(500)
            .row(&[("pump", 0.0)])
            .wait(1000)
            .alarm(),
        "none"
    );
}

#[test]
fn an_armed_channels_samples_of_one_record_are_judged_in_order() {
    let spike = [("pump", 1.0), ("a", 50.0), ("a", 1.0)];
    let keys = "alarm_high = 10\narmed_when = 'pump > 0'";
    assert_eq!(
        Rig::with(keys).row(&spike).alarm(),
        "Alarm High over unseen"
    );
    let mut delayed = Rig::with(&format!("{keys}\non_delay = '1s'"));
    assert_eq!(delayed.row(&spike).wait(2000).alarm(), "none");
}

#[test]
fn the_highest_of_two_huge_values_is_no_fault() {
    for (expr, expected) in [
        ("max", Some(f64::MAX)),
        ("mean", Some(f64::MAX)),
        ("sum", None),
    ] {
        let mut rig = Rig::with(&format!("expr = '{expr}(c.*)'"));
        rig.row(&[("c.0", f64::MAX), ("c.1", f64::MAX)]);
        assert_eq!(rig.a().value, expected, "{expr}");
    }
}

#[test]
fn an_aggregate_of_many_follows_each_sample_fault_and_silence() {
    let mut rig = Rig::with("expr = 'sum(c*) + 1e6 * max(c*)'");
    let mut random = fastrand::Rng::with_seed(1);
    let mut values = BTreeMap::new();
    for _ in 0..3000 {
        let (name, value) = (format!("c{}", random.u32(..600)), random.i8(..).into());
        rig.row(&[(&name, value)]);
        values.insert(name, value);
        let highest = values.values().copied().fold(f64::MIN, f64::max);
        let sum: f64 = values.values().sum();
        assert_eq!(rig.a().value, Some(sum + 1e6 * highest));
    }
    assert_eq!(rig.row(&[("c7", f64::NAN)]).a().quality, Quality::Fault);
    assert_eq!(rig.row(&[("c7", 1.0)]).a().quality, Quality::Good);
    rig.wait(60_000).row(&[("c7", 1.0)]);
    assert_eq!(rig.a().quality, Quality::Stale);
}

#[test]
fn computed_channels_are_ordered_through_globs_that_leave_out_their_reader() {
    let channel = |name, expr| format!("[[channel]]\nname = '{name}'\nexpr = '{expr}'\n");
    let text = [
        ("a", "f1 - max(f*)"),
        ("f0", "sum(f*)"),
        ("f1", "f2 * 2"),
        ("f2", "x + 1"),
    ]
    .map(|(name, expr)| channel(name, expr))
    .concat();
    let mut rig = Rig::new(&text);
    assert_eq!(
        (rig.row(&[("x", 1.0)]).a().value, rig.a().count),
        (Some(-2.0), 1)
    );
    let cycle = text + &channel("f3", "min(f*)");
    let error = crate::testing::parse_config(&cycle, Path::new("bench.toml")).unwrap_err();
    assert!(error.to_string().contains("f0 -> f3 -> f0"), "{error}");
}
