//! Any bytes as binary frames, CAN lines, Modbus answers and polled answers. The first two
//! choose the source and the size of a read.
//!
//! The two highest choices read the bytes as a CAN log and as a DBC file.

#![no_main]

use blockgauge::testing::{Harness, read_can_log};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/devices.toml");
const SOURCES: &str = include_str!("../../tests/data/devices.toml");
const DBC: &[u8] = include_bytes!("../../../docs/examples/pack.dbc");
const LOG: &str = "(1.5) can0 100#8813FF0000\n(2.5) can0 18FF0102#01FFFF740E740E\n";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, split, bytes @ ..] = input else {
        return;
    };
    match choice {
        254 => return drop(read_can_log(DBC, &String::from_utf8_lossy(bytes))),
        255 => return drop(read_can_log(bytes, LOG)),
        _ => {}
    }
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
