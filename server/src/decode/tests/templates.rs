//! The fast path, for lines that match a template.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::string::string_regex;

use super::Rig;
use crate::decode::{Format, ReadOptions};

/// Lines that are read through a template. `?` is a number.
const LEARNT: &[&str] = &[
    "a:?|g",
    "a name of more than sixteen bytes:?|g",
    ">a:?",
    ">a:?:?§V",
    "b:?§°C|np",
    "m x=?,y=?",
    "m,ch=1 x=?,s=\"on\" ?",
    "m,mac=1:2:3 n=?i ?",
    "a.b ? -1",
    "a.b;k=v ? ?",
    r#"{"a":?,"b":[?, ?],"id":"x"}"#,
    r#"{"ts":?,"a":?}"#,
    r#"{"unit":"kW","value":?,"mode":"auto"}"#,
    "?",
    "?,?",
    "?;?",
    "?\t?",
    " ? ?",
    "?, ?",
    "?,\t?",
];

/// Their neighbours, and lines that change what follows.
const OTHERS: &[&str] = &[
    "a:?|c",
    "a:?:?|g",
    "a:?|g|#k:v",
    "computed:?|g",
    "configsip:?|g",
    "12:?|g",
    "a:?:?",
    "time:?:?",
    ">a:?:?;?:?",
    "m,ch=1 x=t,y=?",
    "a: ? V",
    "?V,?V",
    "?,?,",
    "?,0;?,0",
    "[?, ?]",
    r#"{"unit":"W","value":?,"mode":"ON"}"#,
    "?E+00VDC,?SECS",
    "-  ?,?",
    "a: ? V (top = ?)",
    "  (top = ?)",
    "ok B:?",
    "u,i",
    "ms,volts (V)",
    "p;q",
    "tail ?",
    "ho ? ?",
    "I (?) tag: a:?|g",
    "/*?,?*/",
    "{",
    "\x1b[0ma:?|g",
];

const NUMBERS: &str = "0|1|2|7|-0|-3|2\\.5|-0\\.25|1700000000|1700000001|1700000000\\.5|0[0-9]{1,9}|-1|[-+]?(1\\.|\\.5|1e3|1,5|nan|9\\.9e37|x||[1-9][0-9]{0,21})";

fn filled(shape: &str, numbers: &[String]) -> String {
    let pieces = shape
        .split('?')
        .zip([""].into_iter().chain(numbers.iter().map(String::as_str)));
    pieces
        .map(|(text, number)| format!("{number}{text}"))
        .collect()
}

#[test]
fn a_line_that_comes_again_with_other_numbers_needs_no_names() {
    for shape in LEARNT {
        let mut rig = Rig::new();
        for number in ["1700000001", "1700000002"] {
            rig.collected.by_index = 0;
            rig.send(shape.replace('?', number));
        }
        assert!(rig.collected.by_index > 0, "{shape}");
    }
}

#[test]
fn text_that_never_comes_again_is_still_read_when_there_is_no_room_for_its_templates() {
    let mut rig = Rig::new();
    for number in 0..20_000 {
        let read = rig.send(format!("m id=\"{number}\",x={number}"));
        assert_eq!(read, format!("m.x={number}"));
    }
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn the_short_way_reads_as_the_long_one(
        templates in vec(prop_oneof![select(LEARNT), select(LEARNT), select(OTHERS)], 1..4),
        lines in vec((any::<Index>(), vec(string_regex(NUMBERS).unwrap(), 4), select(&["\n", "\n", "\r\n", "\0\n"][..]), 0..6u8), 1..24),
        format in select(vec![None, None, None, Some(Format::Statsd), Some(Format::Teleplot), Some(Format::Influx), Some(Format::Graphite), Some(Format::Row)]),
    ) {
        let read = |indexed| {
            let mut rig = Rig::with(ReadOptions { format, ..ReadOptions::default() });
            rig.collected.indexed = indexed;
            let mut text = String::new();
            for (shape, numbers, end, way) in &lines {
                text += &(filled(templates[shape.index(templates.len())], numbers) + end);
                let (now, collected) = (rig.now, &mut rig.collected);
                match way {
                    0 => rig.reader.datagram(text.trim_end().as_bytes(), rig.peer, now, collected),
                    1 => rig.reader.message("topic", text.as_bytes(), now, collected),
                    2 => text.as_bytes().chunks(40).for_each(|piece| rig.reader.stream(&mut rig.framer, piece, now, collected)),
                    _ => continue,
                }
                text.clear();
            }
            rig.reader.datagram(text.as_bytes(), rig.peer, rig.now, &mut rig.collected);
            let (log, collected) = (rig.reader.log(), &rig.collected);
            let counts = (log.records(), log.samples(), log.format(), log.rejects(), log.unread_words());
            format!("{:?}", (&collected.samples, &collected.record_ends, &collected.stamps, counts))
        };
        prop_assert_eq!(read(Some(Vec::new())), read(None));
    }
}
