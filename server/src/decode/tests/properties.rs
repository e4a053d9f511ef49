//! Seeded properties of the reader as a whole.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::Rig;
use crate::decode::{MAX_NAME_BYTES, MAX_UNIT_BYTES, Reading};

/// The pieces that formats are made of, so that chance reaches deep into each.
const TOKENS: &[&str] = &[
    "a",
    "b c",
    "1",
    "-2.5",
    "0",
    "nan",
    " ",
    "  ",
    "\t",
    ",",
    ";",
    ":",
    "=",
    "|",
    "|g",
    "|c",
    "|#",
    "|@",
    ">",
    "§",
    "°",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "/*",
    "*/",
    "$",
    "#",
    "\0",
    "\x1b[0m",
    "\u{feff}",
    "\u{fffd}",
    "I (1) ",
    "10:00:00",
    " -> ",
    "ok ",
    "-  ",
    "1E+0",
    "VDC",
    "RDNG#",
    "dwt",
    "        ",
    "\"value\":",
    "\"unit\":",
    "\"ON\"",
];

/// Garbage of any bytes, or of the formats' own pieces.
fn garbage() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        vec(any::<u8>(), 0..60),
        vec(select(TOKENS), 0..12).prop_map(|tokens| tokens.concat().into_bytes())
    ]
}

/// A record that names its own channel, and what it reads as.
fn good_record() -> impl Strategy<Value = (String, String)> {
    let templates = [
        ("good:VALUE|h", "good=VALUE"),
        (">good:17:VALUE§V", "good=VALUE V"),
        ("good,t=x f=VALUE", "good.x.f=VALUE"),
        ("good VALUE -1", "good=VALUE"),
        (r#"{"good":[VALUE]}"#, "good.0=VALUE"),
        ("Good one: VALUE °C", "Good one=VALUE °C"),
        ("good=VALUE", "good=VALUE"),
    ];
    (select(templates.to_vec()), -1e9..1e9f64).prop_map(|((record, read), value)| {
        (
            record.replace("VALUE", &value.to_string()),
            read.replace("VALUE", &value.to_string()),
        )
    })
}

fn port() -> Rig {
    let mut rig = Rig::new();
    rig.reader.opened(&mut rig.framer, false);
    rig
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn garbage_between_good_records_never_changes_what_they_read_as(lines in vec((garbage(), good_record()), 1..6)) {
        let (mut streamed, mut sent) = (port(), Rig::new());
        for (garbage, (record, read)) in lines {
            streamed.trickle([&garbage[..], b"\n"].concat());
            prop_assert_eq!(&streamed.trickle(format!("{record}\n")), &read);
            let both = sent.send([&garbage[..], b"\n", record.as_bytes()].concat());
            prop_assert!(both.ends_with(&read), "{} does not end in {}", both, read);
        }
    }

    #[test]
    fn garbage_in_a_running_table_never_changes_its_names(lines in vec((garbage(), any::<i32>()), 1..6)) {
        let mut rig = port();
        rig.trickle("u,i,state\n0,0,on\n");
        for (garbage, value) in lines {
            // Labels alone, as in `a: b: c:`, are a header wherever they stand.
            prop_assume!(garbage.iter().filter(|&&byte| byte == b':').count() < 3);
            rig.trickle([&garbage[..], b"\n"].concat());
            prop_assert_eq!(rig.trickle(format!("{value},1,on\n")), format!("u={value}, i=1"));
        }
    }

    #[test]
    fn a_stream_reads_the_same_however_it_is_split(lines in vec(garbage(), 1..6), read_size in 2..40usize) {
        let bytes = lines.join(&b'\n');
        let mut rig = port();
        bytes.chunks(read_size).for_each(|read| rig.reader.stream(&mut rig.framer, read, rig.now, &mut rig.collected));
        for (name, reading, unit) in &rig.collected.samples {
            prop_assert!((1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::REPLACEMENT_CHARACTER));
            prop_assert!(unit.as_ref().is_none_or(|unit| (1..=MAX_UNIT_BYTES).contains(&unit.len())));
            prop_assert!(!matches!(reading, Reading::Value(value) if !value.is_finite()));
        }
        prop_assert_eq!(rig.take(), port().trickle(&bytes));
    }

    #[test]
    fn a_weight_reads_the_same_with_its_sign_apart(
        label in select(&["", "Net: "][..]),
        size in 1..99_999u32,
        padding in 2..6usize,
        unit in "[g-z]{1,6}",
    ) {
        let weight = format!("{:.2} {unit}", f64::from(size) / 100.0);
        let apart = Rig::new().send(format!("{label}-{:padding$}{weight}", ""));
        prop_assert_eq!(apart, Rig::new().send(format!("{label}-{weight}")));
    }

    #[test]
    fn a_unit_in_json_changes_no_other_sample(
        members in vec((select(&["value", "unit", "a", "v"][..]), select(&["1", "\"V\"", "\"°\"", "\"\"", "\"ON\"", "null", "[2]", "{\"value\":3,\"unit\":\"W\"}"][..])), 0..6),
    ) {
        let read = |unit_key: &str| {
            let members = Vec::from_iter(members.iter().map(|(key, value)| format!("\"{key}\":{value}")));
            let mut rig = Rig::new();
            let document = format!("{{{}}}", members.join(",")).replace("unit", unit_key);
            rig.reader.datagram(document.as_bytes(), rig.peer, rig.now, &mut rig.collected);
            let samples = rig.collected.samples.into_iter().filter(|(name, ..)| !name.contains(unit_key));
            Vec::from_iter(samples.map(|(name, reading, _)| (name, reading)))
        };
        prop_assert_eq!(read("unit"), read("other"));
    }

    #[test]
    fn a_number_reads_back_exactly(value in -1e36..1e36f64, scale in -40..0i32, digits in 0..20usize) {
        let value = value * 10f64.powi(scale);
        for text in [format!("{value}"), format!("{value:e}"), format!("{value:.digits$}")] {
            prop_assert_eq!(Rig::new().send(&text), format!("ch1={}", text.parse::<f64>().unwrap()));
        }
    }
}
