//! The bulk path for steady stretches changes nothing in a verdict.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::{StatsCollector, Verdict};
use crate::import::{LogPlayer, LogSource, ReadProgress};
use crate::model::bench::{Observer, SteadyStretch};
use crate::report::html;

/// Counts the samples that were taken in bulk. Without a count it refuses them.
struct Bulk(Option<usize>);

impl Observer for Bulk {
    fn takes_steady_stretches(&self) -> bool {
        self.0.is_some()
    }

    fn steady_stretch(&mut self, stretch: &SteadyStretch) {
        self.0 = self.0.map(|count| count + stretch.order.len());
    }
}

/// Returns all that the verdict of `log` says, and the number of samples that were taken in bulk.
fn judged(log: &LogSource, bulk: Bulk) -> (String, Option<usize>) {
    let mut player = LogPlayer::open(log, ReadProgress::hidden()).unwrap();
    let mut bench = player.bench();
    bench.add_observer(StatsCollector::new(player.from, &bench, true));
    bench.add_observer(bulk);
    bench.stop_drawing();
    player
        .run_in_long_steps(&mut bench, |_, _| Ok(true))
        .unwrap();
    let (timeline, findings) = (player.timeline.clone(), &player.findings);
    let verdict = Verdict::of(
        &mut bench,
        player.now,
        timeline,
        findings,
        String::new(),
        String::new(),
    );
    let mut text = String::new();
    html::report(&verdict, &mut text).unwrap();
    for stats in verdict.channels.iter().map(|it| &it.stats) {
        let figures = (
            stats.judged.min_mean_max(),
            stats.judged.extremes(),
            stats.limited,
        );
        let gaps = (stats.gaps.too_long, stats.gaps.notable);
        write!(
            text,
            "{figures:?} {gaps:?} {:?} {:?}",
            stats.violations.listed, stats.trace.slices
        )
        .unwrap();
    }
    (text, bench.remove_observer::<Bulk>().unwrap().0)
}

fn bench_file() -> impl Strategy<Value = String> {
    let keys = [
        "alarm_high = 90",
        "warn_low = 5",
        "on_delay = '30ms'",
        "deadband = 1",
        "required = true",
        "stale_after = '700ms'",
        "max_gap = '2s'",
        "valid = [0, 150]",
        "calibrate = { from = [0, 100], to = [1, 99] }",
    ];
    let channel = prop::sample::subsequence(keys.to_vec(), 0..=keys.len());
    prop::array::uniform3(channel).prop_map(|channels| {
        let table = |(name, keys): (&str, Vec<&str>)| {
            format!(
                "[[channel]]\nname = '{name}'\nalarm_low = 2\n{}\n",
                keys.join("\n")
            )
        };
        ["a", "b", "c"]
            .into_iter()
            .zip(channels)
            .map(table)
            .collect()
    })
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn steady_stretches_give_the_verdict_of_single_samples(
        bench_file in bench_file(),
        (is_wide, seed) in any::<(bool, u64)>(),
        skew in prop::sample::select(&[0_u64, 1, 300][..]),
        interval in prop::sample::select(&[100_u64, 1000, 40_000, 400_000][..]),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::from(if is_wide { "time,a,b,c\n" } else { "time,channel,value,unit\n" });
        let (mut micros, mut silent) = (0, None);
        for row in 0..1200 {
            let mut is_odd = |one_in| row > 100 && random.u32(..one_in) == 0;
            micros += [interval, 0, 3 * interval, 4_000_000][if is_odd(100) { 1 + row % 3 } else { 0 }];
            if is_odd(200) {
                silent = silent.xor(Some(row % 3));
            }
            let odd = is_odd(80).then(|| ["95", "1", "NaN", "200", "inf", "4"][row % 6]);
            let mut cells = [(); 3].map(|()| format!("{}.5", random.u8(10..80)));
            cells[random.usize(..3)] = odd.unwrap_or("50").to_owned();
            silent.inspect(|&column| cells[column].clear());
            let time = micros as f64 / 1e6;
            if is_wide {
                writeln!(text, "{time},{}", cells.join(",")).unwrap();
            }
            for (name, cell) in ["a", "b", "c"].iter().zip(cells).filter(|it| !is_wide && !it.1.is_empty()) {
                micros += random.u64(..=skew);
 writeln!(text, "{},{name},{cell},", micros as f64 / 1e6).unwrap();
            }
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let config = crate::testing::parse_config(&bench_file, Path::new("bench.toml")).unwrap();
        let log = LogSource { path: file.path().to_owned(), config: Some(Arc::new(config)), ..LogSource::default() };
        let (in_bulk, count) = judged(&log, Bulk(Some(0)));
        prop_assert!(count >= Some(90), "{count:?}");
        prop_assert!(in_bulk == judged(&log, Bulk(None)).0);
    }
}
