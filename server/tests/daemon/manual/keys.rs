//! The reference describes every key of the bench file, once.
//!
//! The parser is the authority: given an unknown key, it lists the keys that the table takes.

use blockgauge::testing::parse_config;

use super::*;

/// A key that resembles no other, so the parser suggests none.
const UNKNOWN: &str = "zzzzzzzzzzzzzzzzzzzz = 1";

/// A command for the steps of a test to name.
const COMMAND: &str =
    "[[command]]\nname = 'c'\nto = '127.0.0.1:9'\nsend = '{value}'\nvalue = { min = 0, max = 1 }";

/// The sections that describe the keys which all sources share.
const SOURCE: &str =
    "sources#sources-and-commands formats#keys frames#binary-frames can#keys time#timestamps";

/// For each kind of table: a bench file in which `@` stands for that table's keys, and the pages or sections of the
/// reference that describe them.
#[rustfmt::skip]
const TABLES: &[(&str, &[&str])] = &[
    ("@", &["bench-file#top-level-keys"]),
    ("history = { @ }", &["history#storage"]),
    ("record = { @ }", &["recording#recordings"]),
    ("forward = [{ @ }]", &["history#forwarding"]),
    ("notify = [{ @ }]", &["notifications#webhooks"]),
    ("lcd = [{ @ }]", &["board panel#keys-of-lcd"]),
    ("channel = [{ name = 'a', @ }]", &["bench-file#channels alarms#keys verdicts#missing-data"]),
    ("channel = [{ name = 'a', calibrate = { @ } }]", &["bench-file#channels"]),
    ("channel = [{ name = 'a', limits = [{ @ }] }]", &["alarms#keys alarms#limit-sets"]),
    ("page = [{ name = 'a', @ }]", &["bench-file#pages"]),
    ("page = [{ name = 'a', xy = { @ } }]", &["bench-file#pages"]),
    ("udp = [{ @ }]", &["sources#udp", SOURCE]),
    ("udp = [{ time = { @ } }]", &["time#timestamps"]),
    ("udp = [{ frame = { @ } }]", &["frames#binary-frames"]),
    ("udp = [{ frame = { fields = [{ @ }] } }]", &["frames#binary-frames"]),
    ("serial = [{ path = '/dev/a', @ }]", &["sources#serial-ports sources#polling", SOURCE]),
    ("serial = [{ path = '/dev/a', poll = { @ } }]", &["sources#polling"]),
    ("tcp = [{ connect = 9, @ }]", &["sources#tcp sources#polling", SOURCE]),
    ("mqtt = [{ @ }]", &["sources#mqtt", SOURCE]),
    ("can = [{ @ }]", &["can#can", SOURCE]),
    ("modbus = [{ connect = 9, @ }]", &["modbus#modbus modbus#keys sources#serial-ports", SOURCE]),
    ("modbus = [{ connect = 9, read = [{ @ }] }]", &["modbus#keys"]),
    ("command = [{ name = 'c', to = '127.0.0.1:9', @ }]", &["sources#commands"]),
    ("command = [{ name = 'c', to = '127.0.0.1:9', send = '{value}', value = { @ } }]", &["sources#commands"]),
    ("modbus = [{ name = 'm', connect = 9, read = [{ name = 'a', coil = 0 }] }]
      command = [{ name = 'c', to = 'm', write = { @ } }]", &["modbus#keys"]),
    ("test = [{ name = 't', @ }]", &["tests#tests"]),
    ("test = [{ name = 't', step = [{ name = 's', @ }] }]", &["tests#steps"]),
    ("test = [{ name = 't', step = [{ name = 's', send = { @ } }] }]\nCOMMAND", &["tests#steps"]),
    ("test = [{ name = 't', step = [{ name = 's', sweep = { @ } }] }]\nCOMMAND", &["tests#steps"]),
    ("test = [{ name = 't', step = [{ name = 's', hold = '1s', ramp = { @ } }] }]\nCOMMAND", &["tests#steps"]),
    ("test = [{ name = 't', step = [{ name = 's', hold = '1s', measure = [{ @ }] }] }]", &["tests#measurements"]),
];

/// Returns the parser's name for the table at `@` in `file`, and the keys that it takes, or else the parser's error.
fn table_in(file: &str) -> Result<(String, Vec<String>), String> {
    let file = file.replace('@', UNKNOWN).replace("COMMAND", COMMAND);
    let error = parse_config(&file, Path::new("bench.toml")).unwrap_err();
    let error = error.to_string();
    let hint = error.split_once("zz`: ").map_or("", |parts| parts.1);
    let (title, keys) = hint.split_once(" takes ").ok_or(&error)?;
    Ok((title.into(), keys.split(", ").map(String::from).collect()))
}

/// Returns the prose of `place`, which is `PAGE` or `PAGE#ANCHOR` in the reference.
fn prose_at(place: &str) -> String {
    let (page, anchor) = place.split_once('#').unwrap_or((place, ""));
    let sections = Page::named(&format!("reference/{page}.md")).sections();
    let chosen = sections
        .into_iter()
        .filter(|it| anchor.is_empty() || it.0 == anchor);
    let prose: String = chosen.map(|section| section.1).collect();
    assert!(!prose.is_empty(), "the reference has no {place}");
    prose
}

#[test]
fn each_key_is_described_once() {
    let mut mistakes = Vec::new();
    for (file, places) in TABLES {
        let (title, keys) = table_in(file).unwrap_or_else(|error| panic!("{file}: {error}"));
        let places = places.join(" ");
        let prose: String = places.split(' ').map(prose_at).collect();
        let subjects = row_subjects(&prose);
        for key in keys {
            let forms = [
                format!("`{key}`"),
                format!("`{key} = "),
                format!("{key}]]`"),
            ];
            let rows = subjects.iter().filter(|cell| cell.contains(&forms[0]));
            if !forms.iter().any(|form| prose.contains(form)) {
                mistakes.push(format!("`{key}` of {title} is not in {places}"));
            } else if rows.count() > 1 {
                mistakes.push(format!("`{key}` of {title} has two rows in {places}"));
            }
        }
    }
    assert!(mistakes.is_empty(), "{mistakes:#?}");
}

#[test]
fn no_kind_of_table_is_left_out_of_that_check() {
    let tables = Vec::from_iter(
        TABLES
            .iter()
            .flat_map(|it| table_in(it.0).map(|table| (it.0, table))),
    );
    for (file, (_, keys)) in &tables {
        let inner = keys
            .iter()
            .flat_map(|key| [format!("{key} = {{ @ }}"), format!("{key} = [{{ @ }}]")]);
        for (title, _) in inner.flat_map(|inner| table_in(&file.replace('@', &inner))) {
            let is_listed = tables.iter().any(|(_, table)| table.0 == title);
            assert!(is_listed, "add {title} to TABLES");
        }
    }
}

#[test]
fn every_bench_file_in_the_manual_loads() {
    let beside_examples = in_repository("docs/examples/bench.toml");
    for page in Page::all() {
        for example in page.blocks("toml") {
            // The library's page shows a Cargo manifest.
            if !example.starts_with("[dependencies]") {
                let loaded = parse_config(example, &beside_examples);
                loaded.unwrap_or_else(|error| panic!("{:?}: {error}", page.path));
            }
        }
    }
}
