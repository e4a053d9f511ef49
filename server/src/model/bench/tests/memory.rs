//! The functions that remember.

use super::*;

/// The value of `a` after each sample of `x`, which comes after a wait in milliseconds.
fn values(rig: &mut Rig, samples: &[(u64, f64)]) -> Vec<Option<f64>> {
    let value = |&(millis, x): &(u64, f64)| {
        let a = rig.wait(millis).row(&[("x", x)]).a();
        a.value.filter(|_| a.quality == Quality::Good)
    };
    samples.iter().map(value).collect()
}

fn computed(expr: &str) -> Rig {
    Rig::with(&format!("expr = \"{expr}\""))
}

#[test]
fn each_function_has_the_values_worked_out_by_hand() {
    let samples = [(0, 1.0), (500, 7.0), (500, 1.0), (1000, -5.0)];
    for (expr, expected) in [
        ("rate(x)", [None, Some(12.0), Some(-12.0), Some(-6.0)]),
        ("integral(x)", [0.0, 2.0, 4.0, 2.0].map(Some)),
        ("integral(x > 0) * 2", [0.0, 1.0, 2.0, 3.0].map(Some)),
        ("mean_over(x, '1s')", [1.0, 4.0, 4.0, -5.0].map(Some)),
        ("rms_over(x, '1s')", [1.0, 5.0, 5.0, 5.0].map(Some)),
        ("median_over(x, '3s')", [1.0, 4.0, 1.0, 1.0].map(Some)),
        ("min_over(x, '1100ms')", [1.0, 1.0, 1.0, -5.0].map(Some)),
        ("max_over(x, '1100ms')", [1.0, 7.0, 7.0, 1.0].map(Some)),
        (
            "rate(integral(x))",
            [None, Some(4.0), Some(4.0), Some(-2.0)],
        ),
        (
            "min_over(rate(x), '1m')",
            [None, Some(12.0), Some(-12.0), Some(-12.0)],
        ),
    ] {
        assert_eq!(values(&mut computed(expr), &samples), expected, "{expr}");
    }
}

#[test]
fn no_function_bridges_a_silence_or_a_fault() {
    let silence = [(0, 8.0), (1000, 8.0), (60_000, 2.0), (1000, 4.0)];
    let fault = [
        (0, 8.0),
        (1000, 8.0),
        (500, f64::NAN),
        (500, 2.0),
        (1000, 4.0),
    ];
    for (expr, after) in [
        ("rate(x)", [None, Some(2.0)]),
        ("integral(x)", [Some(8.0), Some(11.0)]),
        ("max_over(x, '1h')", [Some(2.0), Some(4.0)]),
    ] {
        assert_eq!(values(&mut computed(expr), &silence)[2..], after, "{expr}");
        let faulty = values(&mut computed(expr), &fault);
        assert_eq!((faulty[2], &faulty[3..]), (None, &after[..]), "{expr}");
    }
}

#[test]
fn the_first_sample_of_a_rate_is_no_fault() {
    let mut rig = Rig::with("expr = 'rate(x)'\nrequired = true");
    assert_eq!(rig.row(&[("x", 1.0)]).alarm(), "none");
    assert_eq!(rig.a().quality, Quality::Stale);
}

#[test]
fn a_batch_without_stamps_makes_no_huge_rate() {
    let samples = [(0, 0.0), (1000, 1.0), (0, 2.0), (0, 3.0)];
    assert_eq!(values(&mut computed("rate(x)"), &samples)[3], Some(1.0));
}

#[test]
fn a_function_takes_only_the_samples_of_its_own_argument() {
    let mut rig = computed("rate(x) * y");
    rig.row(&[("x", 0.0), ("y", 1.0)]).wait(1000);
    rig.row(&[("x", 3.0)]).wait(500).row(&[("y", 2.0)]);
    assert_eq!(rig.a().value, Some(6.0));

    let mut rig = computed("integral(x) + y");
    values(&mut rig, &[(0, 2.0), (1000, 2.0), (1000, 2.0)]);
    assert_eq!(rig.row(&[("y", 0.5)]).a().value, Some(4.5));
}

#[test]
fn a_tare_is_no_jump() {
    let mut rig = Rig::with("expr = 'rate(x)'\n[[channel]]\nname = 'x'\ntare = true");
    values(&mut rig, &[(0, 50.0), (1000, 50.0)]);
    rig.wait(500)
        .bench
        .tare("x", Moment::from_millis(1500))
        .unwrap();
    assert_eq!(values(&mut rig, &[(500, 51.0)]), [Some(1.0)]);
}

#[test]
fn an_integral_outlives_an_edit_and_a_restart_until_it_is_reset_or_forgotten() {
    let mut rig = computed("integral(x)");
    values(&mut rig, &[(0, 4.0), (1000, 4.0)]);
    let halved = "[[channel]]\nname = 'a'\nexpr = 'integral( x ) / 2'";
    rig.bench.configure(config(halved), rig.now);
    assert_eq!(values(&mut rig, &[(1000, 4.0)]), [Some(4.0)]);

    let integrals = rig.bench.integrals();
    let mut rig = Rig::new(halved);
    rig.bench.restore_integrals(&integrals);
    assert_eq!(rig.a().value, None);
    assert_eq!(
        values(&mut rig, &[(0, 2.0), (1000, 2.0)]),
        [Some(4.0), Some(5.0)]
    );

    rig.wait(60_000)
        .bench
        .reset_peaks(Some("a"), Moment::START)
        .unwrap();
    assert_eq!(
        (rig.a().value, rig.a().quality),
        (Some(0.0), Quality::Stale)
    );
    assert_eq!(
        values(&mut rig, &[(0, 2.0), (1000, 2.0)]),
        [Some(0.0), Some(1.0)]
    );
    rig.bench.forget("a", rig.now).unwrap();
    assert_eq!(values(&mut rig, &[(1000, 2.0)]), [Some(0.0)]);
}

#[test]
fn a_bench_that_starts_from_recollections_computes_the_same() {
    let expr = "integral(x) + rate(x) + rms_over(x, '5m')";
    // Slower than a channel is taken to be until its pace is known.
    let samples = |from: u32| (from..from + 8).map(|n| (60_000, f64::from(n * n % 7)));
    let (mut live, mut replay) = (computed(expr), computed(expr));
    values(&mut live, &Vec::from_iter(samples(0)));
    replay.now = live.now;
    for recollection in live.bench.recollections() {
        let text = serde_json::to_string(&recollection).unwrap();
        replay
            .bench
            .recollect(&serde_json::from_str(&text).unwrap());
    }
    let later = Vec::from_iter(samples(8));
    let expected = values(&mut live, &later);
    assert!(expected.iter().all(Option::is_some));
    assert_eq!(values(&mut replay, &later), expected);
}

/// Samples `from` to `to` of a wave of 125 Hz with an RMS of 2, at 1 kHz.
fn wave(from: u32, to: u32) -> Vec<(u64, f64)> {
    let value =
        |number| 9.81 + 8_f64.sqrt() * (f64::from(number) * std::f64::consts::FRAC_PI_4).sin();
    (from..to).map(|number| (1, value(number))).collect()
}

fn is_near(value: &Option<f64>, wanted: f64) -> bool {
    value.is_some_and(|value| (value - wanted).abs() < 0.01)
}

#[test]
fn a_spectral_function_waits_for_its_window_and_is_a_fault_while_that_has_a_hole() {
    for (expr, wanted) in [
        ("band_rms(x, '200ms', 100, 150)", 2.0),
        ("peak_frequency(x, '200ms')", 125.0),
    ] {
        let mut rig = computed(expr);
        let first = values(&mut rig, &wave(0, 300));
        assert_eq!(rig.a().count, 100, "it makes no sample while it waits");
        assert!(
            first[200..].iter().all(|it| is_near(it, wanted)),
            "{first:?}"
        );
        let after_loss = values(rig.wait(20), &wave(320, 600));
        assert!(
            after_loss
                .iter()
                .all(|it| it.is_none() || is_near(it, wanted))
        );
        assert!(after_loss[100].is_none() && after_loss[279].is_some());
    }
    let mut rig = computed("band_rms(x, '200ms', 400, 600)");
    values(&mut rig, &wave(0, 300));
    assert_eq!(rig.a().quality, Quality::Fault, "above half the rate");
    let problem = |rig: &Rig| rig.bench.function_problem(rig.now);
    assert_eq!(problem(&rig).unwrap(), "a: band is over half the rate");
    assert_eq!(problem(rig.wait(60_000)), None);
}

#[test]
fn a_tare_is_no_vibration() {
    let mut rig =
        computed("band_rms(x, '200ms', 10, 50)\"\n[[channel]]\nname = 'x'\ntare = true # ");
    values(&mut rig, &wave(0, 300));
    rig.bench.tare("x", rig.now).unwrap();
    assert!(
        values(&mut rig, &wave(300, 600))
            .iter()
            .all(|it| is_near(it, 0.0))
    );
}

#[test]
fn filters_and_spectra_go_on_from_recollections() {
    let expr = "band_rms(x, '200ms', 100, 150) + lowpass(x, 20) + median_over(x, '30ms')";
    let (mut live, mut replay) = (computed(expr), computed(expr));
    values(&mut live, &wave(0, 310));
    replay.now = live.now;
    for recollection in live.bench.recollections() {
        let text = serde_json::to_string(&recollection).unwrap();
        (replay.bench).recollect(&serde_json::from_str(&text).unwrap());
    }
    let expected = values(&mut live, &wave(310, 600));
    assert!(expected.iter().all(Option::is_some));
    assert_eq!(values(&mut replay, &wave(310, 600)), expected);
}

#[test]
fn a_condition_can_remember() {
    let mut rig = Rig::with("alarm_low = 2\narmed_when = \"min_over(pump, '2s') > 0\"");
    rig.row(&[("a", 0.0), ("pump", 0.0)]).wait(1000);
    assert_eq!(rig.row(&[("a", 0.0), ("pump", 1.0)]).alarm(), "none");
    rig.wait(1500).row(&[("a", 0.0), ("pump", 1.0)]);
    assert_eq!(rig.alarm(), "Alarm Low active unseen");
}
