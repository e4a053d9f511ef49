//! DBC files and CAN logs, read by `blockgauge export`.

use std::fs;
use std::process::Command;

use blockgauge::testing::{Moment, read_can_log};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FLOW: &str = "BO_ 416 Rig: 2 E\n SG_ Flow : 0|16@1+ (0.01,0) [0|600] \"L/min\" E\n";
const J1939: &str = "BA_ \"ProtocolType\" \"J1939\";\n";
const ENGINE: &str = "BO_ 2364540158 Engine: 3 E
 SG_ Speed : 0|16@1+ (0.125,0) [0|8031.875] \"rpm\" E
 SG_ Trim : 16|8@1- (1,0) [0|0] \"\" E
";

/// Returns the table, and what was written to standard error.
fn export(dbc: impl AsRef<[u8]>, log: &str, flags: &[&str]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bus.dbc"), dbc).unwrap();
    fs::write(folder.path().join("bus.log"), log).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_blockgauge"))
        .args(["export", "bus.log", "--dbc", "bus.dbc"])
        .args(flags)
        .env("TZ", "UTC")
        .current_dir(&folder)
        .output()
        .unwrap();
    [output.stdout, output.stderr]
        .map(|text| String::from_utf8(text).unwrap())
        .into()
}

fn candump(frames: &[&str]) -> String {
    let line = |(second, frame)| format!("({second}.0) can0 {frame}\n");
    frames.iter().enumerate().map(line).collect()
}

/// Lists the cells of `table` as `name=value`, with a comma after each row.
fn cells(table: &str) -> String {
    let mut rows = table.lines().map(|line| line.split(',').skip(1));
    let names: Vec<_> = rows.next().into_iter().flatten().collect();
    let rows = rows.map(|row| {
        let filled = names.iter().zip(row).filter(|(_, cell)| !cell.is_empty());
        Vec::from_iter(filled.map(|(name, cell)| format!("{name}={}", cell.to_lowercase())))
            .join(" ")
    });
    Vec::from_iter(rows).join(", ")
}

fn read(dbc: &str, frames: &[&str]) -> String {
    let (table, said) = export(dbc, &candump(frames), &[]);
    assert!(!table.is_empty(), "{said}");
    cells(&table)
}

/// Returns the seconds of each row after the first.
fn steps(table: &str) -> Vec<f64> {
    let micros = |line: &str| {
        let cell = line.split(',').next().unwrap();
        let date = || cell.parse::<jiff::Timestamp>().unwrap().as_microsecond();
        cell.parse::<f64>()
            .map_or_else(|_| date(), |seconds| (seconds * 1e6).round() as i64)
    };
    let times: Vec<_> = table.lines().skip(1).map(micros).collect();
    times
        .iter()
        .skip(1)
        .map(|time| (time - times[0]) as f64 / 1e6)
        .collect()
}

#[test]
fn j1939_matches_by_pgn_and_its_codes_are_faults() {
    let frames = [
        "18F00407#803EFF",
        "0CF00407#FFFF01",
        "0CF00407#12FE01",
        "0CF00507#000000",
    ];
    assert_eq!(
        read(&[ENGINE, J1939].concat(), &frames),
        "Speed=2000 Trim=-1, Speed=nan Trim=1, Speed=nan Trim=1"
    );
    let frames = ["0CF00407#803E00", "0CF004FE#FFFF00"];
    assert_eq!(read(ENGINE, &frames), "Speed=8191.875 Trim=0");
    let to_one_device = [&ENGINE.replace("2364540158", "2565832958"), J1939].concat();
    assert_eq!(read(&to_one_device, &["18EF2A07#080000"]), "Speed=1 Trim=0");
}

#[test]
fn two_j1939_devices_never_share_a_channel() {
    let frames = [
        "0CF00400#0800",
        "0CF00401#1000",
        "0CF00400#1800",
        "0CF00401#2000",
    ];
    let (any, log) = ([ENGINE, J1939].concat(), candump(&frames));
    let (table, said) = export(&any, &log, &[]);
    assert_eq!(cells(&table), "Speed=1, Speed=2");
    assert!(said.contains("--j1939-sources"), "{said}");
    assert_eq!(
        cells(&export(&any, &log, &["--j1939-sources", "1"]).0),
        "Speed=2, Speed=4"
    );

    let first = any.replace("2364540158", "2364539904");
    assert_eq!(read(&first, &frames), "Speed=1, Speed=3");
    let second = "BO_ 2364539905 Other: 2 E\n SG_ Port : 0|16@1+ (1,0) [0|0] \"\" E\n";
    let frames = ["18F00401#0500", "18F00402#0600", "18F00400#0800"];
    assert_eq!(read(&(first + second), &frames), "Port=5, Speed=1");
}

#[test]
fn a_named_code_is_a_fault_of_a_measurement_but_a_state_of_an_enumeration() {
    for (signal, names, data, expected) in [
        ("8@1+ (1,-40) [-40|200] \"C\"", "255 \"SNA\"", "FF", "nan"),
        ("8@1+ (1,-40) [-40|200] \"C\"", "255 \"SNA\"", "FE", "214"),
        (
            "8@1+ (1,-40) [-40|200] \"C\"",
            "254 \"Init\" 255 \"Fehler\"",
            "FE",
            "nan",
        ),
        (
            "8@1+ (1,0) [0|0] \"V\"",
            "255 \"SignalNotAvailable\"",
            "FF",
            "nan",
        ),
        (
            "8@1- (1,0) [-100|100] \"A\"",
            "128 \"AMPS_INVALID\"",
            "80",
            "nan",
        ),
        ("8@1- (1,0) [-100|100] \"A\"", "-128 \"n/a\"", "80", "nan"),
        (
            "8@1+ (1,0) [0|100] \"%\"",
            "0 \"No error\" 100 \"Snail\"",
            "64",
            "100",
        ),
        (
            "2@1+ (1,0) [0|3] \"\"",
            "0 \"Off\" 2 \"Fault\" 3 \"Invalid\"",
            "03",
            "3",
        ),
        (
            "2@1+ (1,0) [0|2] \"\"",
            "0 \"Off\" 2 \"Fault\" 3 \"SNA\"",
            "03",
            "nan",
        ),
        (
            "8@1+ (1,0) [0|0] \"\"",
            "1 \"Sensor fault\" 255 \"Error\"",
            "FF",
            "255",
        ),
    ] {
        let dbc = format!("BO_ 1 M: 1 E\n SG_ S : 0|{signal} E\nVAL_ 1 S {names};\n");
        assert_eq!(
            read(&dbc, &[&format!("001#{data}")]),
            format!("S={expected}"),
            "{names}"
        );
    }
}

const PAGES: &str = "BO_ 70000 Status: 3 E
 SG_ Page M : 0|8@1+ (1,0) [0|0] \"\" E
 SG_ Probe M : 8|8@1+ (1,0) [0|0] \"\" E
 SG_ Volts m1 : 8|16@1+ (1,0) [0|0] \"V\" E
 SG_ Inner m0 : 16|8@1+ (1,0) [0|0] \"C\" E
 SG_ Beyond : 24|8@1+ (1,0) [0|0] \"\" E
VAL_ 70000 Inner 255 \"SNA\";
SG_MUL_VAL_ 70000 Probe Page 2-3;
SG_MUL_VAL_ 70000 Inner Probe 0-0, 7-7;
";

#[test]
fn nested_multiplexors_short_frames_and_bad_signals() {
    let frames =
        ["010500", "030719", "0200FF", "0200", "02"].map(|data| format!("00011170#{data}"));
    let (table, said) = export(PAGES, &candump(&frames.each_ref().map(String::as_str)), &[]);
    assert_eq!(
        cells(&table),
        "Page=1 Volts=5, Page=3 Probe=7 Inner=25, Page=2 Probe=0 Inner=nan, Page=2 Probe=0, Page=2"
    );
    assert!(said.contains("line 6: Beyond must have"), "{said}");

    let twins = "BO_ 1 A: 1 E\n SG_ X : 0|8@1+ (1,0) [0|0] \"\" E\nBO_ 1 B: 1 E\n SG_ Y : 0|8@1+ (2,0) [0|0] \"\" E\n";
    assert_eq!(
        read(&[twins, FLOW].concat(), &["001#01", "1A0#6400"]),
        "Flow=1"
    );
    let bare = "BO_ 1 A: 2 E\n SG_ X m : 0|8@1+ (1,0) [0|0] \"\" E\n SG_ Y m1 : 8|8@1+ (1,0) [0|0] \"\" E\n";
    assert_eq!(read(bare, &["001#0005", "001#0106"]), "X=0, X=1 Y=6");
}

#[test]
fn a_dbcs_encoding_is_detected_or_named() {
    use encoding_rs::{GBK, UTF_8, WINDOWS_1250, WINDOWS_1252};

    for (unit, comment, encoding, flags) in [
        ("°C", "", UTF_8, &["--units"][..]),
        ("°C", "Kühler", WINDOWS_1252, &["--units"]),
        ("µs", "", WINDOWS_1252, &["--units"]),
        ("m³/h", "", WINDOWS_1252, &["--units"]),
        ("℃", "电池温度 电机转速", GBK, &["--units"]),
        (
            "łut",
            "",
            WINDOWS_1250,
            &["--units", "--encoding", "windows-1250"],
        ),
    ] {
        let dbc = format!("{}CM_ \"{comment}\";\n", FLOW.replace("L/min", unit));
        let (table, _) = export(encoding.encode(&dbc).0, &candump(&["1A0#6400"]), flags);
        assert_eq!(cells(&table), format!("Flow ({unit})=1"));
    }
}

/// Each has the flows 1, 2 and 3, after 0, 0.25 and 0.75 s.
const LOGS: [&str; 12] = [
    "date Die Mrz 3 12:15:00 am 2026\nbase hex  timestamps absolute\nBegin Triggerblock\n 0.0 Start der Messung
     0.5 1 1A0 Rx d 2 64 00\n 0.6 1 1A0 TxRq d 2 09 00\n 0.6 1 1A0 Rx r 2\n 0.7 1 Statistic: D 0 R 0
     0.75 1 Rig Tx d 2 C8 00  Length = 0 BitCount = 0 ID = 416\n 0.8 1 1A0x Rx d 2 09 00
     1.25 CANFD 1 Rx 1a0 Rig 1 0 2 2 2c 01 0 0 3000\nEnd TriggerBlock\n 1.5 1 1A0 Rx d 2 64 0",
    "base dec  timestamps relative\n0.5 1 416 Rx d 2 100 0\n0.125 1 ErrorFrame\n0.125 1 416 Rx d 2 200 0
     0.25 CAN 1 Status:chip status error active\n0.25 CANFD 1 Rx 1a0 1 0 2 2 2c 01 0 0 3000",
    "base dec  timestamps absolute\n0 CANFD 1 Rx 416 1 0 2 2 100 0\n0.25 1 416 Rx d 2 200 0\n0.75 CANFD 1 Rx 416 1 0 2 2 44 1",
    ";###\n 1) 100 01A0 2 64 00\n 2) 110 FFFFFFFF 4 00 00 00 08 -- -- -- -- BUSHEAVY\n 3) 120 01A0 2 RTR
     4) 130 01A0 4 ERROR 01 0A 05 00\n 5) 350 01A0 2 C8 00\n 6) 850 01A0 2 2C 01",
    ";$FILEVERSION=1.1\n;$STARTTIME=46070.5\n 1) 100.0 Rx 01A0 2 64 00\n 2) 110.0 Error 01A0 2 00 19
     3) 350.0 Tx 01A0 2 C8 00\n 4) 400.0 Rx 000001A0 2 09 00\n 5) 850.0 Rx 01A0 2 2C 01",
    ";$FILEVERSION=1.2\n;$STARTTIME=46070.5;\n 1) 100.000 1 Rx 01A0 2 64 00\n 2) 350.000 1 Rx 01A0 2 C8 00\n 3) 850.000 1 Rx 01A0 2 2C 01",
    ";$FILEVERSION=1.3\n 1) 100.000 1 Rx 01A0 - 2 64 00\n 2) 110.0 1 Warng FFFFFFFF - 4 00 00 00 04 BUSLIGHT
     3) 350.000 1 Rx 01A0 - 2 C8 00\n 4) 850.000 1 Rx 01A0 - 2 2C 01",
    ";$FILEVERSION=2.0\n;$COLUMNS=N,O,T,I,d,l,D\n 1 100.000 DT 01A0 Rx 2 64 00\n 2 110.000 ER Rx 04 00 02 00 00\n 3 120.000 RR 01A0 Rx 2
     4 350.000 FD 01A0 Rx 12 C8 00 00 00 00 00 00 00 00 00 00 00\n 5 850.000 DT 01A0 Rx 2 2C 01",
    ";$FILEVERSION=2.1\n;$COLUMNS=O,T,B,I,d,R,L,D\n 100.000 DT 1 01A0 Rx - 2 64 00\n 110.000 EV 1 A remark
     350.000 FB 1 01A0 Rx - 9 C8 00 00 00 00 00 00 00 00 00 00 00\n 850.000 DT 1 01A0 Rx - 2 2C 01\n 900.000 DT 1 01A0 Rx - 3 09 00",
    ";$FILEVERSION=3.0\n;$COLUMNS=N,O,T,B,I,d,R,V,S,A,r,s,L,D\n 1 100.000 DT 1 1A0 Rx - - - - - - 2 64 00
     2 110.000 XL 1 1A0 Rx - 00 03 00000456 0 0 1 09 00\n 3 350.000 DT 1 1A0 Rx - - - - - - 2 C8 00\n 4 850.000 DT 1 1A0 Rx - - - - - - 2 2C 01",
    " (000.000000)  can0  1A0   [2]  64 00\n (000.250000)  can0  1A0   [2]  C8 00\n (000.100000)  can0  7FF   [0]\n (000.400000)  can0  1A0   [2]  2C 01",
    " (000.000000)  can0  1A0   [2]  64 00\n (000.250000)  can0  1A0   [2]  C8 00\n (000.250000)  can0  7FF   [0]\n (000.750000)  can0  1A0   [2]  2C 01",
];

#[test]
fn every_log_format_gives_the_same_samples() {
    for log in LOGS {
        let (table, said) = export(FLOW, log, &[]);
        assert_eq!(cells(&table), "Flow=1, Flow=2, Flow=3", "{log}\n{said}");
        assert_eq!(steps(&table), [0.25, 0.75], "{log}");
    }
    assert!(
        export(FLOW, LOGS[0], &[])
            .0
            .contains("2026-03-03T00:15:00.5")
    );
    assert!(
        export(FLOW, LOGS[4], &[])
            .0
            .contains("2026-02-17T12:00:00.1")
    );
    assert!(export(FLOW, LOGS[7], &[]).1.contains("an error frame"));
}

#[test]
fn a_doubt_about_a_log_names_the_flag_that_settles_it() {
    let two_buses = "(1.0) can0 1A0#6400\n(2.0) can1 1A0#C800\n";
    assert!(
        export(FLOW, two_buses, &[])
            .1
            .contains("choose with --bus can0")
    );
    assert_eq!(
        cells(&export(FLOW, two_buses, &["--bus", "can1"]).0),
        "Flow=2"
    );
    assert_eq!(
        cells(&export(FLOW, two_buses, &["--bus", "can0,can1"]).0),
        "Flow=1, Flow=2"
    );

    let line = |tenths| format!(" (000.{tenths}00000)  can0  1A0   [2]  64 00\n");
    let unclear = [0, 1, 2, 3, 4, 5, 6, 7, 1].map(line).concat();
    assert!(export(FLOW, &unclear, &[]).1.contains("--candump-times"));
    let (table, _) = export(FLOW, &unclear, &["--candump-times", "delta"]);
    assert_eq!(steps(&table).last(), Some(&2.9));
    let (table, _) = export(FLOW, &[0, 2, 2, 2].map(line).concat(), &[]);
    assert_eq!(steps(&table), [0.2, 0.4, 0.6]);
}

/// `text` with some of its words replaced by awkward ones, or by any characters.
fn damaged(text: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let awkward = [
        "",
        "0",
        "-1",
        "64",
        "65",
        "255",
        "FFFFFFFF",
        "1e308",
        "18446744073709551615",
        "\n",
        "M",
        "m",
    ];
    let word = prop_oneof![
        prop::sample::select(awkward.to_vec()).prop_map(String::from),
        ".{0,4}"
    ];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), word), 0..4);
    (text, edits).prop_map(|(text, edits)| {
        let mut words: Vec<_> = text
            .split_inclusive(|it: char| !it.is_ascii_alphanumeric())
            .map(String::from)
            .collect();
        for (index, word) in edits {
            let old = index.get_mut(&mut words);
            *old = word + old.trim_start_matches(|it: char| it.is_ascii_alphanumeric());
        }
        words.concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1000)
    })]

    #[test]
    fn a_damaged_log_gives_only_values_that_its_signal_can_have(
        log in damaged(prop::sample::select(LOGS.to_vec()).prop_map(String::from)),
    ) {
        match read_can_log(FLOW.as_bytes(), &log) {
            Ok(bench) => {
                let value = bench.gauge("Flow", Moment::START).map(|gauge| gauge.value.unwrap());
                prop_assert!(value.is_none_or(|value| (0.0..=655.35).contains(&value)));
                prop_assert!(bench.samples() <= log.lines().count() as u64);
            }
            Err(cause) => prop_assert!(cause.contains(" --"), "{cause}"),
        }
    }

    #[test]
    fn a_damaged_dbc_names_a_line_or_spares_its_other_messages(
        dbc in damaged(Just([PAGES, ENGINE, J1939].concat())),
        data in "([0-9A-F]{2}){0,8}",
    ) {
        let frames = [format!("00011170#{data}"), format!("18F00407#{data}"), "1A0#6400".to_owned()];
        let log = candump(&frames.each_ref().map(String::as_str));
        match read_can_log([FLOW, &dbc].concat().as_bytes(), &log) {
            Ok(bench) => prop_assert_eq!(bench.gauge("Flow", Moment::START).unwrap().value, Some(1.0)),
            Err(cause) => prop_assert!(cause.starts_with("line "), "{cause}"),
        }
    }
}
