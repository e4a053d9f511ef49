use super::*;

fn reload(rig: &mut Rig, keys: &str) {
    rig.bench
        .configure(config(&format!("[[channel]]\nname = 'a'\n{keys}")), rig.now);
}

#[test]
fn a_new_expression_is_not_judged_by_the_old_ones_value() {
    let mut rig = Rig::with("expr = 'watts'\nalarm_high = 5000");
    rig.row(&[("watts", 3000.0)]);
    reload(&mut rig, "expr = 'watts / 1000'\nalarm_high = 5");
    assert_eq!((rig.a().value, rig.a().count), (Some(3.0), 1));
    assert_eq!(rig.alarm(), "none");

    reload(&mut rig, "expr = 'unheard'");
    assert_eq!(rig.a().quality, Quality::Stale);
}

#[test]
fn taring_or_forgetting_an_input_reaches_what_is_computed_from_it() {
    let mut rig =
        Rig::with("expr = 'b * 2'\n[[channel]]\nname = 'b'\ntare = true\nstale_after = 'never'");
    rig.row(&[("b", 7.0)]).wait(10);
    rig.bench.tare("b", rig.now).unwrap();
    assert_eq!(rig.a().value, Some(0.0));
    rig.bench.forget("b", rig.now).unwrap();
    assert_eq!(rig.a().quality, Quality::Stale);
}

#[test]
fn a_stale_result_is_as_old_as_its_oldest_input() {
    let mut rig = Rig::with("expr = 'volts * amps'");
    rig.row(&[("volts", 12.0), ("amps", 2.0)]).wait(9000);
    rig.row(&[("volts", 12.0)]).wait(2000);
    assert_eq!(rig.a().age, Some(std::time::Duration::from_secs(11)));
}

#[test]
fn peaks_and_trends_in_one_unit_do_not_pass_for_another() {
    let mut rig = Rig::with("unit = 'bar'");
    rig.send(9.0).send(2.0);
    reload(&mut rig, "unit = 'Bar'");
    assert_eq!(rig.trend_of_a(), [extent(2.0, 9.0)]);

    reload(
        &mut rig,
        "unit = 'kPa'\ncalibrate = { from = [0, 10], to = [0, 1000] }",
    );
    rig.send(5.0);
    assert_eq!(rig.a().seen, extent(200.0, 500.0));
    assert_eq!(rig.trend_of_a(), [extent(500.0, 500.0)]);
}

#[test]
fn a_new_label_leaves_a_delay_running() {
    let keys = "alarm_high = 10\non_delay = '2s'";
    let mut rig = Rig::with(keys);
    reload(rig.send(11.0).wait(1500), &format!("{keys}\nlabel = 'Oil'"));
    assert_eq!(rig.wait(500).alarm(), "Alarm High active unseen");
}

#[test]
fn an_alarm_whose_rule_went_while_the_daemon_was_stopped_becomes_inactive() {
    for (keys, value, over) in [
        ("alarm_high = 10", 11.0, "Alarm High over unseen"),
        ("required = true", f64::NAN, "Alarm Fault over unseen"),
    ] {
        let memory = Rig::with(keys).send(value).bench.memory();
        assert_eq!(Rig::remembering("", memory).alarm(), over);
    }
}

#[test]
fn a_reload_ends_an_absent_channels_alarm_but_not_a_parts_fault() {
    let file = "[[channel]]\nname = '*'\nalarm_high = 10";
    let mut rig = Rig::remembering(file, Rig::new(file).send(11.0).bench.memory());
    rig.bench.report_fault("disk", true, rig.now);
    assert_eq!(rig.alarm(), "Alarm High active unseen");
    rig.bench.configure(config(""), rig.now);
    assert_eq!(rig.alarm(), "Alarm High over unseen");
    assert!(rig.bench.alarms().get("disk").unwrap().active);
}
