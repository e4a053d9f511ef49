//! That ten times the expressions or channels cost about ten times the work, and a sample pays only
//! for what reads it.

use std::sync::Arc;

use blockgauge::testing::{
    Bench, Config, Memory, Moment, Origin, Reading, Sample, Sink, parse_config,
};
use criterion::{BenchmarkId, Criterion};

fn computed(name: &str, expr: &str) -> String {
    format!("[[channel]]\nname = '{name}'\nexpr = \"{expr}\"\n")
}

fn parse(text: &str) -> Arc<Config> {
    Arc::new(parse_config(text, "bench.toml".as_ref()).expect("a valid bench file"))
}

/// A bench that has had a sample of each of `count` channels `c0.v`, `c1.v` and so on.
fn bench_of(text: &str, count: usize) -> Bench {
    let config = parse(&format!("max_channels = 100000\n{text}"));
    let mut bench = Bench::new(config, jiff::Timestamp::UNIX_EPOCH, Memory::default());
    (0..count).for_each(|n| send(&mut bench, &format!("c{n}.v"), Moment::START));
    bench
}

fn send(bench: &mut Bench, name: &str, now: Moment) {
    thread_local!(static ORIGIN: Origin = Origin { source: "udp".into(), peer: None });
    let mut feed = bench.feed(now, ORIGIN.with(Origin::clone));
    let (reading, unit) = (Reading::Value(5.0), None);
    let taken = feed.sample(Sample {
        name,
        reading,
        unit,
    });
    taken.expect("room for the channel");
    feed.end_record();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for count in [40, 400, 4000] {
        let each = |n| computed(&format!("f{n}"), &format!("max(c{n}.*) * 1.8 + 32"));
        let many: String = (0..count).map(each).collect();
        let lasting = "[[channel]]\nname = 'c*'\nstale_after = 'never'\n";
        let sum = computed("total", "sum(c*)") + lasting;
        let mut group = criterion.benchmark_group("formulas");
        for (label, text, name) in [
            ("unread-sample", &many, "other"),
            ("summed-sample", &sum, "c7.v"),
        ] {
            let (mut bench, mut now) = (bench_of(text, count), Moment::START);
            group.bench_function(BenchmarkId::new(label, count), |bencher| {
                bencher.iter(|| {
                    now.0 += 10;
                    send(&mut bench, name, now);
                });
            });
        }
        let mut bench = bench_of(&many, count);
        group.bench_function(BenchmarkId::new("reload", count), |bencher| {
            bencher.iter(|| bench.configure(parse(&many), Moment::START));
        });
    }
    criterion.final_summary();
}
