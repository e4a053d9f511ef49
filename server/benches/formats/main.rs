//! What a sample costs in each format, with detection on: from the datagram into the channel table.

mod loads;

use std::sync::Arc;

use blockgauge::testing::{Bench, Memory, Moment, Origin, ReadOptions, Reader, parse_config};
use criterion::{Criterion, Throughput};

/// So that each sample is judged.
const LIMITS: &str = "[[channel]]\nname = '*'\nwarn_high = 95\nalarm_high = 99\n";
const SENDER: ([u8; 4], u16) = ([127, 0, 0, 1], 5000);

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let config = Arc::new(parse_config(LIMITS, "bench.toml".as_ref()).expect("a valid bench file"));
    let origin = Origin {
        source: "udp".into(),
        peer: Some(SENDER.0.into()),
    };

    for load in loads::all() {
        let mut group = criterion.benchmark_group(load.name);
        group.throughput(Throughput::ElementsAndBytes {
            elements: loads::SAMPLES as u64,
            bytes: load.bytes() as u64,
        });
        let mut reader = Reader::new(ReadOptions::default());
        let mut now = Moment::START;
        let mut bench = Bench::new(
            config.clone(),
            jiff::Timestamp::UNIX_EPOCH,
            Memory::default(),
        );
        group.bench_function("table", |bencher| {
            bencher.iter(|| {
                for datagram in &load.datagrams {
                    now.0 += 10;
                    reader.datagram(
                        datagram.as_bytes(),
                        SENDER.into(),
                        now,
                        &mut bench.feed(now, origin.clone()),
                    );
                }
            });
        });
        assert_eq!(
            reader.log().samples() % loads::SAMPLES as u64,
            0,
            "a sample was lost"
        );
        assert_eq!(reader.log().rejected(), 0, "a record was rejected");
    }
    criterion.final_summary();
}
