//! Trends at a column a pixel, and the pages that show them.

use proptest::prelude::*;

use super::*;

fn page(keys: &str) -> Rig {
    Rig::new(&format!("[[page]]\nname = 'p'\n{keys}"))
}

fn chart(rig: &Rig) -> Chart {
    rig.bench.page_chart("p", rig.now).unwrap()
}

/// The columns of `trace` whose highest sample is above 1.
fn spikes(trace: &Trace) -> Vec<usize> {
    let is_spike = |&x: &usize| trace.columns[x].extent().is_some_and(|it| it.high > 1.0);
    (0..TRACE_COLUMNS).filter(is_spike).collect()
}

/// Sends `value` as `a` and `b` each millisecond.
fn steady(rig: &mut Rig, millis: u64, value: f64) {
    for _ in 0..millis {
        rig.wait(1).row(&[("a", value), ("b", value)]);
    }
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn each_column_has_the_extremes_of_its_samples(
        span_millis in 50..100_000_u64,
        samples in prop::collection::vec((0..28_u32, any::<u32>(), -1e9..1e9), 1..300),
        longest in 8..28_u32,
    ) {
        let mut rig = page(&format!("trend = ['a']\nspan = '{span_millis}ms'"));
        let mut sent = Vec::new();
        for (bits, wait, value) in samples {
            rig.now.0 += u64::from(wait) % (1 << (bits % longest));
            sent.push((rig.send(value).now, value));
        }
        let own = Span::ALL.map(|span| rig.bench.channel_chart("a", span, rig.now).unwrap());
        for Chart { window, traces, .. } in own.into_iter().chain([chart(&rig)]) {
            let mut expected = [None; TRACE_COLUMNS];
            for &(time, value) in &sent {
                let number = time.0 * 320 / window.span.as_micros() as u64;
                if let Ok(x) = usize::try_from(number as i64 - window.first) {
                    let Extent { low, high } = expected[x].or(extent(value, value)).unwrap();
                    expected[x] = extent(value.min(low), value.max(high));
                }
            }
            prop_assert!(expected[TRACE_COLUMNS - 1].is_some());
            prop_assert_eq!(traces[0].columns.map(Column::extent), expected);
        }
    }
}

#[test]
fn a_trigger_holds_its_moment_until_the_next_picture_is_whole() {
    let mut rig = page("trend = ['a', 'b']\nspan = '320ms'\ntrigger = 'b > 1'");
    steady(&mut rig, 1000, 0.0);
    assert_eq!(chart(&rig).hold, Hold::Waiting);
    let held_at = |millis| Hold::Held(Timestamp::from_millisecond(millis).unwrap());
    for (millis, value) in [(2, 5.0), (98, 0.0), (1, 5.0), (2000, 0.0)] {
        steady(&mut rig, millis, value);
    }
    let first = chart(&rig);
    assert_eq!(first.hold, held_at(1001));
    assert_eq!(spikes(&first.traces[0]), [80, 81, 180]);
    assert!(
        first.traces[1]
            .columns
            .iter()
            .all(|it| it.extent().is_some())
    );

    steady(&mut rig, 100, 5.0);
    assert_eq!(chart(&rig).traces[0].columns, first.traces[0].columns);
    // A condition that stays true has fired once.
    steady(&mut rig, 1000, 5.0);
    rig.bench.configure(rig.bench.config().clone(), rig.now);
    rig.wait(3_600_000);
    assert_eq!(chart(&rig).hold, held_at(3102));
    assert_eq!(spikes(&chart(&rig).traces[1]), Vec::from_iter(80..320));
}

#[test]
fn a_channel_beyond_the_first_has_wide_columns_until_it_is_opened() {
    let mut rig = Rig::new("[[channel]]\nname = 'c{0..299}'");
    rig.wait(1000).send(5.0).wait(3000).send(0.0);
    let spikes_now = |rig: &mut Rig| {
        let chart = rig.bench.channel_chart("a", Span::default(), rig.now);
        spikes(&chart.unwrap().traces[0])
    };
    assert_eq!(spikes_now(&mut rig), Vec::from_iter(295..303));
    rig.wait(1000).send(5.0);
    assert_eq!(
        spikes_now(&mut rig),
        Vec::from_iter((287..295).chain([319]))
    );
}

#[test]
fn a_channel_keeps_its_fine_columns_while_it_is_watched() {
    let mut rig = Rig::new("[[channel]]\nname = 'c{0..499}'");
    rig.wait(1000).send(0.0);
    let draw = |rig: &mut Rig, name: &str| {
        let chart = rig.bench.channel_chart(name, Span::default(), rig.now);
        spikes(&chart.unwrap().traces[0]).len()
    };
    draw(&mut rig, "a");
    rig.wait(1000).send(5.0).wait(1000).send(0.0);
    draw(&mut rig, "a");
    (300..499).for_each(|number| _ = draw(&mut rig, &format!("c{number}")));
    assert_eq!(draw(rig.wait(1), "a"), 1);
    rig.wait(1);
    (300..499).for_each(|number| _ = draw(&mut rig, &format!("c{number}")));
    draw(rig.wait(2000), "c499");
    assert_eq!(draw(&mut rig, "a"), 8);
}

#[test]
fn a_setpoint_follows_its_channel_while_that_is_good() {
    let setpoint = |rig: &Rig| {
        rig.bench
            .shown_gauge("a", rig.now)
            .unwrap()
            .settings
            .setpoint_value()
    };
    let mut rig = Rig::with("setpoint = 'b'\n[[channel]]\nname = '?'\nsetpoint = 3");
    assert_eq!(setpoint(&rig), None);
    assert_eq!(setpoint(rig.row(&[("b", 7.0)])), Some(7.0));
    assert_eq!(rig.a().settings.setpoint_value(), None);
    assert_eq!(setpoint(rig.wait(60_000)), None);

    let mut rig = Rig::with("setpoint = 3\n[[channel]]\nname = '?'\nsetpoint = 'b'");
    assert_eq!(setpoint(rig.row(&[("b", 7.0)])), Some(3.0));
}

#[test]
fn a_mistake_on_a_page_is_named() {
    for (keys, expected) in [
        ("trend = ['c{0..4}']", "over four channels"),
        ("trend = ['c*']", "cannot have a glob"),
        ("trend = []", "is empty"),
        ("trend = 'a'\nchannels = 'a'", "cannot go with `trend`"),
        ("channels = 'a'\nspan = '1s'", "needs `trend`"),
        ("trend = 'a'\nspan = '49ms'", "\"50ms\" or more"),
        ("trend = 'a'\ntrigger = 'a = 1'", "compare with `==`"),
    ] {
        let text = format!("[[page]]\nname = 'p'\n{keys}");
        let error = crate::testing::parse_config(&text, Path::new("bench.toml")).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
