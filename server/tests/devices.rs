//! The decoders of binary frames, CAN and Modbus, without a transport. This is a binary of its own
//! because it replaces the allocator.

use blockgauge::testing::{Harness, Moment, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SOURCES: &str = include_str!("data/devices.toml");
const MODBUS: usize = 5;
/// A MAVLink 2 packet, made with pymavlink.
const HEARTBEAT: &[u8] =
    b"\xFD\x09\x00\x00\x00\x01\x01\x00\x00\x00\x00\x00\x00\x00\x02\x03\x51\x04\x03\xE7\x1E";

fn source(index: usize) -> Harness {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/devices.toml");
    Harness::new(SOURCES.split("\n\n").nth(index).unwrap(), path.as_ref()).unwrap()
}

/// `fields` between the sync and the check.
fn framed(fields: &[u8]) -> Vec<u8> {
    let crc = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(fields);
    [&[0xAA, 0x55], fields, &crc.to_le_bytes()].concat()
}

/// A record for each source, and a channel and a value in it.
fn record(index: usize) -> (Vec<u8>, &'static str, f64) {
    let fields = [
        &[0; 4],
        &1.5_f32.to_le_bytes(),
        &[0xAA, 0x55, 0xFE, 0xFF][..],
    ]
    .concat();
    match index {
        0 => (framed(&fields), "b.1", -2.0),
        1 => (b"\x02\x02\xFF\xFF\xFD\0\0\0\0\0\0\0\0".into(), "b", -3.0),
        2 => (b"\x01\x02\x07\0".into(), "a", 1792.0),
        3 => (b"\xDB\xDC\x01\xC1\xC0".into(), "a", 448.0),
        4 => (b"can0 100#8813000000000000\n".into(), "Volts", 50.0),
        _ => (b"\x01\x03\x02\x00\x01\x79\x84".into(), "a", 1.0),
    }
}

fn give(source: &mut Harness, index: usize, bytes: &[u8]) {
    match index {
        MODBUS => source.answer(bytes),
        _ => source.stream(bytes),
    }
}

#[test]
fn a_known_channel_allocates_nothing() {
    for index in 0..=MODBUS {
        let (mut source, (bytes, name, value)) = (source(index), record(index));
        let mut rounds = || {
            allocation_counter::measure(|| (0..1000).for_each(|_| give(&mut source, index, &bytes)))
        };
        rounds();
        assert_eq!(rounds().count_total, 0, "source {index}");
        source.pause();
        let gauge = source.bench.gauge(name, Moment::START).unwrap();
        assert_eq!(
            (gauge.value, gauge.count),
            (Some(value), 2000),
            "source {index}"
        );
    }
}

const BURSTS: &str = "
[[udp]]
frame = { sync = 'AA 55', fields = ['a:f32', 'b:i16', 'c:f32'], check = 'CRC-16/IBM-3740' }
[[channel]]
name = '*'
warn_low = -90
alarm_high = 90
";

fn frame(a: f32, b: i16, c: f32) -> Vec<u8> {
    framed(&[&a.to_le_bytes()[..], &b.to_le_bytes(), &c.to_le_bytes()].concat())
}

#[test]
fn a_burst_of_frames_allocates_nothing() {
    let mut source = Harness::new(BURSTS, "".as_ref()).unwrap();
    let burst = frame(1.5, 2, f32::NAN).repeat(100);
    let mut rounds = || allocation_counter::measure(|| (0..20).for_each(|_| source.packet(&burst)));
    // The first fill the source's list of recent records.
    rounds();
    assert_eq!((rounds().count_total, source.bench.samples()), (0, 12_000));
}

fn any_frame() -> impl Strategy<Value = Vec<u8>> {
    let odd = prop::sample::select(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 95.0, -95.0][..]);
    let float = prop_oneof![60 => -80.0_f32..80.0, 1 => odd];
    let damage = prop::option::weighted(0.02, 0..14_usize);
    (float.clone(), -91..92_i16, float, damage).prop_map(|(a, b, c, damage)| {
        let mut frame = frame(a, b, c);
        damage.inspect(|&at| frame[at] ^= 1);
        frame
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn an_idle_expression_does_not_change_how_frames_count(
        bursts in prop::collection::vec(prop::collection::vec(any_frame(), 1..80), 1..8),
        is_stream: bool,
    ) {
        // With an expression, even one that is never fed, the end of each record is processed.
        let alone = format!("{BURSTS}[[channel]]\nname = 'x'\nexpr = 'absent'");
        let mut sources = [BURSTS, &alone].map(|text| Harness::new(text, "".as_ref()).unwrap());
        for burst in bursts {
            let [whole, alone] = sources.each_mut().map(|source| {
                match is_stream {
                    true => source.stream(&burst.concat()),
                    false => source.packet(&burst.concat()),
                }
                let (log, bench, now) = (source.log(), &source.bench, Moment(1000));
                let counts = [log.records(), log.samples(), log.rejected(), bench.samples()];
                let gauges = ["a", "b", "c"].map(|name| bench.gauge(name, now));
                let trends = ["a", "b", "c"].map(|name| bench.trend(name, Span::ALL[0], now));
                (counts, gauges, trends, Vec::from_iter(source.bench.take_events()))
            });
            prop_assert_eq!(whole, alone);
        }
    }

    #[test]
    fn noise_hides_neither_a_summed_frame_nor_mavlink(
        noise in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\xFF\x86\xAB\xFD\xFE\0"[..])], 0..300),
        split in 1..40_usize,
    ) {
        let layout = "sync = 'FF 86', fields = ['a:u16'], check = 'sum16-negated', check_from = 1, tail = 'AB'";
        let mut frames = Harness::new(&format!("[[udp]]\nframe = {{ {layout} }}"), "".as_ref()).unwrap();
        let stream = [noise.clone(), b"\xFF\x86\x01\x00\x79\xFF\xAB".repeat(5)].concat();
        stream.chunks(split).for_each(|piece| frames.stream(piece));
        frames.pause();
        prop_assert!(frames.log().records() >= 4);
        prop_assert_eq!(frames.bench.gauge("a", Moment::START).unwrap().value, Some(1.0));

        let mut text = Harness::new("[[udp]]", "".as_ref()).unwrap();
        noise.chunks(split).for_each(|piece| text.stream(piece));
        prop_assert_eq!(text.trouble(), None);
        HEARTBEAT.repeat(6).chunks(split).for_each(|piece| text.stream(piece));
        prop_assert!(text.trouble().unwrap().contains("MAVLink"));
    }

    #[test]
    fn after_any_bytes_split_anywhere_records_are_read_again(
        index in 0..=MODBUS,
        noise in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\xAA\x55\x01\x02\0\xC0\xDB#[t1"[..])], 0..300),
        split in 1..40_usize,
    ) {
        let (mut source, (bytes, name, value)) = (source(index), record(index));
        source.packet(&noise);
        noise.chunks(split).for_each(|piece| give(&mut source, index, piece));
        let before = source.log().records();
        let split = if index == MODBUS { bytes.len() } else { split };
        bytes.repeat(5).chunks(split).for_each(|piece| give(&mut source, index, piece));
        source.pause();
        prop_assert!(source.log().records() >= before + 4);
        prop_assert_eq!(source.bench.gauge(name, Moment::START).unwrap().value, Some(value));
    }
}
