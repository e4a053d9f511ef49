//! Any bytes as binary frames, CAN lines, Modbus answers and polled answers. The first two
//! choose the source and the size of a read.

#![no_main]

use blockgauge::testing::Harness;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/devices.toml");
const SOURCES: &str = include_str!("../../tests/data/devices.toml");

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, split, bytes @ ..] = input else {
        return;
    };
    let text = SOURCES.split("\n\n").cycle().nth(usize::from(*choice));
    let mut source = Harness::new(text.unwrap(), FILE.as_ref()).unwrap();
    source.packet(bytes);
    source.answer(bytes);
    for piece in bytes.chunks(usize::from(*split) + 1) {
        source.stream(piece);
    }
    source.pause();
    source.poll(bytes.split(|&byte| byte == *split));
    source.trouble();
    assert_eq!(source.log().samples(), source.bench.samples());
    for gauge in source.bench.gauges(Default::default()) {
        assert!(gauge.value.is_none_or(f64::is_finite));
    }
});
