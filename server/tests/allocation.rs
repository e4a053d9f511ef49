//! Reading a known channel allocates nothing, from the bytes to the channel table. This is a
//! binary of its own because it replaces the allocator.

use std::sync::Arc;

use blockgauge::testing::{
    Bench, Config, Expr, Framer, Memory, Moment, Origin, ReadOptions, Reader, parse_config,
};

const ROUNDS: u64 = 1000;

/// Each text, and how many samples it holds.
const TEXTS: &[(&str, u64)] = &[
    (
        "a:1.5|g\nb:0|g\nb:-2|g\nc:1:2|c|@0.5|#z:1,y:2\nd,k=v:1,5|ms\n",
        5,
    ),
    (">a:1.5\nb:1700000000000:1;1700000000001:2§°C|np\n", 3),
    (
        "load\\ cell,z=1,y=2 a=1.5,b=2i,c=\"text\",d=t 1700000000\n",
        3,
    ),
    ("a.b;k=v 1.5 1700000000\n", 1),
    ("1.5,2,nan\n/*1,5;2*/\n", 5),
    ("time,state,a (V),b\n10:00:00,on,1,2\n", 2),
    (
        "\x1b[0;32mI (812) tag: Air: 21,5 °C  Heat index: 1e1%\x1b[0m\r\na 1 b 2\n5 V\n",
        5,
    ),
    (
        "Tilt X: 1, Y: 2\nSpin X: 3, Y: 4\nRail: 1 V\nRail: 850 mV\nRail: OL\n",
        6,
    ),
    (
        "$SDDPT,4.2,0.0*51\nacc: [1, 2]\n[{\"n\":\"a\",\"v\":1}]\n",
        4,
    ),
    ("{\"a\":1.5,\"b\":{\"c\":[true,\"2\"]},\"time\":\"x\"}\n", 3),
];

#[test]
fn known_channels_allocate_nothing() {
    for (&(text, samples), prefix, is_stream) in TEXTS.iter().flat_map(|text| {
        [
            (text, None, false),
            (text, Some("{peer}"), false),
            (text, None, true),
        ]
    }) {
        let mut bench = Bench::new(
            Arc::new(Config::default()),
            jiff::Timestamp::UNIX_EPOCH,
            Memory::default(),
        );
        let mut framer = Framer::default();
        let mut reader = Reader::new(ReadOptions {
            prefix: prefix.map(String::from),
            ..ReadOptions::default()
        });
        let origin = Origin {
            source: "test".into(),
            peer: None,
        };
        let mut read = |round: u64, text: &str| {
            let now = Moment::from_millis(round);
            let feed = &mut bench.feed(now, origin.clone());
            if is_stream {
                text.as_bytes()
                    .chunks(7)
                    .for_each(|bytes| reader.stream(&mut framer, bytes, now, feed));
            } else {
                reader.datagram(text.as_bytes(), ([127, 0, 0, 1], 1).into(), now, feed);
            }
        };
        // A header comes once.
        let (header, rows) = text.split_at(if text.starts_with("time") {
            text.find('\n').unwrap() + 1
        } else {
            0
        });
        read(0, header);
        let mut rounds = |first: u64| {
            allocation_counter::measure(|| {
                (first..first + ROUNDS).for_each(|round| read(round, rows))
            })
            .count_total
        };

        assert!(
            rounds(0) > 0,
            "new channels and growing buffers do allocate"
        );
        assert_eq!(rounds(ROUNDS), 0, "{text:?}");
        assert!(bench.samples() >= 2 * ROUNDS * samples, "{text:?}");
    }
}

#[test]
fn an_expression_allocates_nothing() {
    let expr = Expr::parse("if(max(t.*) > 40, -sum(cell.{0..15}) * amps, sqrt(amps))").unwrap();
    let values = vec![100.0; expr.operands().len()];
    let counted = allocation_counter::measure(|| assert_eq!(expr.eval(&values), -160_000.0));
    assert_eq!(counted.count_total, 0);
}

#[test]
fn expressions_that_remember_and_triggered_pages_allocate_nothing() {
    let text = r#"
        channel = [{ name = "c", expr = "integral(a) + rate(a) + rms_over(sum(b*), '2s')" }]
        page = [{ name = "p", trend = ["a", "c"], span = "50ms", trigger = "a > 90" }]
    "#;
    let config = parse_config(text, "bench.toml".as_ref()).unwrap();
    let mut bench = Bench::new(
        config.into(),
        jiff::Timestamp::UNIX_EPOCH,
        Memory::default(),
    );
    let (source, peer) = ("test".into(), None);
    let origin = Origin { source, peer };
    let (mut reader, mut framer) = (Reader::new(ReadOptions::default()), Framer::default());
    let lines: Vec<_> = (0..100).map(|a| format!("a:{a} b1:1 b2:2\n")).collect();
    let mut rounds = |rounds: std::ops::Range<u64>| {
        for round in rounds {
            let (now, line) = (Moment::from_millis(round), &lines[round as usize % 100]);
            reader.stream(
                &mut framer,
                line.as_bytes(),
                now,
                &mut bench.feed(now, origin.clone()),
            );
        }
    };
    rounds(0..500);
    assert_eq!(
        allocation_counter::measure(|| rounds(500..50_000)).count_total,
        0
    );
    assert!(bench.gauge("c", Moment::START).unwrap().count > 49_000);
}
