//! The shortcuts read what the general code reads, and a bookmark leads back to the same rows.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::{CsvTable, TableText};
use crate::import::block::{BlockSource, RowBlock};
use crate::import::block_rows::BlockRows;
use crate::import::detect::detect;
use crate::import::source::LogFlags;

const BENCH: &str =
    "channel = [{ name = 'B', alarm_high = 5 }, { name = 'c', states = { 1 = 'open' } }]";

/// Opens `text`, whose layout is detected from its first `known` bytes.
fn table(path: &Path, text: &str, known: usize) -> CsvTable {
    let flags = LogFlags::default();
    let layout = detect(&text.as_bytes()[..known], &flags).unwrap();
    let config = crate::testing::parse_config(BENCH, Path::new("bench.toml")).unwrap();
    let text = TableText {
        start: text.into(),
        rest: Box::new(std::io::empty()),
        offset: Some(0),
    };
    CsvTable::new(path, layout, text, &flags.options, Some(&Arc::new(config))).unwrap()
}

/// Describes each row, and then the remarks or the error.
fn read_all(mut table: CsvTable) -> Vec<String> {
    let (mut lines, mut block) = (Vec::new(), RowBlock::default());
    loop {
        block.clear();
        let has_more = table.fill(&mut block);
        for row in 0..block.len() {
            let samples = Vec::from_iter(block.samples_of(row).iter().map(|&it| block.named(it)));
            let (time, timing) = (block.time(row), block.timing(row));
            lines.push(format!("{time} {timing:?} {samples:?}"));
        }
        lines.extend(block.bad_cell.as_ref().map(|error| format!("{error:#}")));
        match has_more {
            Ok(true) => continue,
            Ok(false) => lines.append(&mut table.remarks),
            Err(error) => lines.push(format!("{error:#}")),
        }
        return lines;
    }
}

/// Writes a time of `micros` in one of several styles.
fn time_cell(style: usize, micros: i64) -> String {
    let (minute, second) = (micros / 60_000_000, micros / 1_000_000 % 60);
    let fraction = format!(".{:06}", micros % 1_000_000);
    let short = fraction.trim_end_matches('0').trim_end_matches('.');
    let clock = format!("02:{minute:02}:{second:02}");
    match style {
        0 => format!("{}{short}", micros / 1_000_000),
        1 => format!("2026-03-01T{clock}{fraction}Z"),
        2 => format!("2026-03-01 {clock}{short}"),
        3 => format!("{clock}{short}"),
        4 => format!("13.03.2026 {clock}{short} +01:00"),
        5 => format!("\"2026-03-01T{clock}{fraction}001\""),
        _ => format!("\"{clock}{}\"", short.replace('.', ",")),
    }
}

fn value_cell() -> impl Strategy<Value = String> {
    let odd = [
        "",
        " 7",
        "NaN",
        "-inf",
        "OL",
        "1e3",
        "-1.250E-3",
        "1e999",
        "9.9e37",
        "5 mV",
        "\"2,5\"",
        "\"4\"",
        "open",
        "007",
        "+1",
        "1.",
        "0.12345678901234567",
        "true",
    ];
    let bad = ["word", "a\"b", "\"x\ny\"", "1\0", "1,2,3,4,5"];
    prop_oneof![
        300 => "-?[1-9][0-9]{0,3}(\\.[0-9]{1,4})?",
        60 => prop::sample::select(odd.to_vec()).prop_map(String::from),
        3 => prop::sample::select(bad.to_vec()).prop_map(String::from),
    ]
}

/// A step in time, which is mostly forwards.
fn step() -> impl Strategy<Value = i64> {
    prop_oneof![10 => Just(0), 30 => (0..9000_i64).prop_map(|it| it * 1000), 30 => 0..99_999_i64, 4 => -1_100_000..0_i64]
}

fn other_line() -> impl Strategy<Value = Option<&'static str>> {
    prop::option::weighted(
        0.02,
        prop::sample::select(&["", "# note", ",,,", "Mean,1,2,3"][..]),
    )
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn the_shortcuts_change_no_sample_and_no_message(
        (shape, style) in (0..4_usize, 0..7_usize),
        separator in prop::sample::select(&[",", ";", "\t"][..]),
        has_commas in any::<bool>(),
        (line_end, is_ended) in (prop::sample::select(&["\n", "\r\n"][..]), any::<bool>()),
        rows in prop::collection::vec((step(), [value_cell(), value_cell(), value_cell()], 0..30_usize, other_line()), 1..40),
    ) {
        let line = |cells: &[&str]| cells.join(separator) + line_end;
        let mark = |cell: &str| cell.replace('.', if has_commas && separator != "," { "," } else { "." });
        let (mut micros, first) = (2_000_000, time_cell(style, 2_000_000));
        let mut text = match shape {
            0 => line(&["time", "a (V)", "b", "c"]) + &line(&[&first, &mark("1.5"), "2", "3"]),
            1 => line(&["a", "time", "note", "d"]) + &line(&["1", &first, "words", ""]),
            2 => line(&["time", "channel", "value", "unit"]) + &line(&[&first, "a", "1.5", ""]),
            _ => line(&["time", "channel", "value", "unit", "late_us", "waited_us"]) + &line(&[&first, "a", "1", "", "0", ""]),
        };
        let known = text.len();
        for (step, [a, b, c], choice, other) in &rows {
            micros = (micros + step).max(0);
            let (time, [a, b, c]) = (time_cell(style, micros), &[a, b, c].map(|it| mark(it)));
            let name = ["a", "b", "ab", "'-a", "\"a,b\"", "c"][choice % 6];
            let unit = ["V", "V", "V", "", "mV"][choice % 5];
            let [late, waited] = [["", ""], ["250", ""], ["-3", "7"], [" 4", "0"]][choice % 4];
            text += &match shape {
                0 => line(&[&*time, a, b, c][..if *choice == 0 { 2 } else { 4 }]),
                1 => line(&[a, &time, b, c]),
                2 => line(&[&time, name, a, unit]),
                _ => line(&[&time, name, a, unit, late, waited]),
            };
            text.extend(other.map(|other| line(&[other])));
        }
        let text = if is_ended { &text } else { text.strip_suffix(line_end).unwrap() };
        prop_assume!(detect(&text.as_bytes()[..known], &LogFlags::default()).is_ok());
        let mut general = table(Path::new(""), text, known);
        general.takes_shortcuts = false;
        prop_assert_eq!(read_all(table(Path::new(""), text, known)), read_all(general));
    }
}

#[test]
fn a_position_leads_back_to_its_row_and_keeps_the_line_numbers() {
    let row = |number: i64| format!("{},{number}\r\n", time_cell(3, number * 50_000));
    let text = format!(
        "time,a\r\n{}00:00:00,1\r\n",
        String::from_iter((0..40_000).map(row))
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    let open = || BlockRows::new(Box::new(table(file.path(), &text, 100)));
    let (mut rows, mut positions) = (open(), Vec::new());
    let end = loop {
        match rows.advance() {
            Ok(_) => positions.push((rows.position(), rows.time())),
            Err(error) => break error.to_string(),
        }
    };
    assert!(end.starts_with("line 40002: "), "{end}");
    for number in [0, 16_383, 16_384, 39_999] {
        let (mut rows, (position, time)) = (open(), &positions[number]);
        rows.seek(position).unwrap();
        assert_eq!(rows.time(), *time);
        let rest = Vec::from_iter((number..40_000).map(|_| rows.advance()));
        assert_eq!(rest.last().unwrap().as_ref().unwrap_err().to_string(), end);
    }
}
