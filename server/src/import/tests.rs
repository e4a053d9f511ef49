//! Logs as loggers and spreadsheets save them.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::options::{DateOrder, DecimalMark, FormatOptions};
use super::*;
use crate::decode::TimeUnit;
use crate::model::bench::{Observer, Times};

/// Each sample as `seconds name=value unit`.
#[derive(Default)]
struct Seen(Vec<String>);

impl Observer for Seen {
    fn sample(
        &mut self,
        times: Times,
        _: u64,
        channel: &str,
        raw: Option<f64>,
        unit: Option<&str>,
    ) {
        let (seconds, value) = (times.measured.0 as f64 / 1e6, raw.unwrap_or(f64::NAN));
        let unit = unit.unwrap_or_default();
        let overload = crate::decode::Overload::from_code(value);
        let value = overload.map_or_else(|| value.to_string(), |it| it.text().to_owned());
        self.0.push(format!("{seconds} {channel}={value}{unit}"));
    }
}

/// The samples and then the remarks, or the error.
fn read_as(bytes: impl AsRef<[u8]>, options: FormatOptions, bench_file: &str) -> String {
    let flags = LogFlags {
        options,
        ..LogFlags::default()
    };
    read_with(bytes, flags, bench_file)
}

fn read_with(bytes: impl AsRef<[u8]>, flags: LogFlags, bench_file: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let config = crate::testing::parse_config(bench_file, Path::new("bench.toml")).unwrap();
    let log = LogSource {
        path: file.path().to_owned(),
        flags,
        config: Some(Arc::new(config)),
        ..LogSource::default()
    };
    let played = LogPlayer::open(&log, ReadProgress::hidden()).and_then(|mut player| {
        let mut bench = player.bench();
        bench.add_observer(Seen::default());
        player.run(&mut bench, |_, _| Ok(true))?;
        let mut lines = bench.remove_observer::<Seen>().unwrap().0;
        lines.extend(player.findings.remarks);
        Ok(lines.join(", "))
    });
    let name = file.path().file_name().unwrap().to_str().unwrap();
    let said = played.unwrap_or_else(|error| format!("{error:#}"));
    said.replace(&format!("{}: ", file.path().display()), "")
        .replace(&format!("{name}: "), "")
}

fn read(bytes: impl AsRef<[u8]>) -> String {
    read_as(bytes, FormatOptions::default(), "")
}

const CLEAN: &str = "time,a,b\n0,1.5,-2\n90,3,4\n";
const SAMPLES: &str = "0 a=1.5, 0 b=-2, 90 a=3, 90 b=4";

#[test]
fn a_first_row_with_a_word_for_its_value_is_not_the_header() {
    let read = read("time,a\n0,about 1\n10,2\n20,3\n");
    assert!(
        read.starts_with("line 2: \"about 1\" in \"a\" is not a number"),
        "{read}"
    );
}

#[test]
fn a_date_and_time_is_the_time_in_any_column() {
    let rows = "1.5,2026/02/17 11:20:05::100\n3,2026/02/17 11:20:06::100\n";
    assert_eq!(read(format!("a,RX Date/Time\n{rows}")), "0 a=1.5, 1 a=3");
}

#[test]
fn each_layout_reads_like_the_clean_one() {
    for text in [
        CLEAN,
        "time,a,b\r\n0,1.5,-2\r\n90,3,4",
        "time,a,b\r0,1.5,-2\r90,3,4\r",
        "time;a;b\n0;1,5;-2\n90;3;4\n",
        "time\ta\tb\n0\t1,5\t−2\n90\t3\t4\n",
        "\"time\",\"a\",\"b\"\n\"0\",\"1,5\",\"-2\"\n\"90\",\"3\",\"4\"\n",
        "time, a, b\n0, 1.5, -2\n90, 3, 4\n",
        "\u{feff}sep=;\ntime;a;b\n0;1.5;-2\n90;3;4\n",
        "Run 7, bench 2\nOperator,,\n\ntime,a,b\n,,\n0,1.5,-2\n\n90,3,4\n,,\n",
        "# logger 1.2\ntime,a,b\n0,1.5,-2\n# paused\ntime,a,b\n90,3,4\n",
        ",time,a,b\n0,0,1.5,-2\n1,90,3,4\n",
        "a,b,Time (s)\n1.5,-2,0\n3,4,90\n",
        "Scan,a,time_s,b\n1,1.5,0,-2\n2,3,90,4\n",
        "Time zone,UTC,\nRate,100,\nZeit,a,b\n0,1.5,-2\n90,3,4\n",
        "time,a,b,\n0,1.5,-2,\n90,3,4,\n",
        "time,a,b,\n0,1.5,-2\n90,3,4",
        "\u{feff}time,a,b\n\u{feff}\"0\",1.5,-2\n\u{feff}90,3,4\n",
        "Run 7\r\n\"time,a,b\";;\r\n\"0,\"\"1.5\"\",-2\";;\r\n\"90,3,4\"",
        "Model,Start time,Rate\nX1,2026-03-01 10:00:00,100\ntime,a,b\n0,1.5,-2\n90,3,4\n",
        "Channel,Gain,Delay (s)\n101,1,0\nSample,a,Test Time (s),b\n1,1.5,0,-2\n2,3,90,4\n",
        "Time,Channel,Value\n0,a,1.5\n0,b,-2\n90,a,3\n90,b,4\n",
    ] {
        assert_eq!(read(text), SAMPLES, "{text:?}");
    }
}

#[test]
fn a_heading_may_be_a_number_or_a_word_for_time() {
    assert_eq!(read("Rig,A\ntime,101\n0,5\n"), "0 101=5");
    assert_eq!(read("Zeit,T,lap time\n0,5,6\n"), "0 T=5, 0 lap time=6");
}

#[test]
fn utf_16_with_a_mark_reads_in_both_orders() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let units = format!("\u{feff}{CLEAN}");
        assert_eq!(
            read(units.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()),
            SAMPLES
        );
    }
}

#[test]
fn each_spelling_of_time_gives_the_same_ninety_seconds() {
    for (heading, first, second) in [
        ("time", "2026-03-01T23:59:00Z", "2026-03-02T01:00:30+01:00"),
        ("time", "2026-03-01 23:59:00.25", "2026-03-02 00:00:30.25"),
        ("time", "2026/03/01 23:59", "2026/03/02 00:00:30"),
        ("time", "12.03.2026 23:59:00", "13.03.2026 00:00:30"),
        ("time", "3/12/26 11:59:00 PM", "3/13/26 12:00:30 AM"),
        ("time", "1-Mar-2026 23:59:00", "2-Mar-2026 00:00:30"),
        ("date;time", "2026-03-01;23:59:00", "2026-03-02;00:00:30"),
        ("time", "23:59:00", "00:00:30"),
        ("time", "00:10.0", "01:40.0"),
        ("time", "1772409540", "1772409630"),
        ("time", "1772409540000", "1772409630000"),
        ("Date", "46082", "46082.001041667"),
        ("millis", "500", "90500"),
        ("time", "2026-03-01-23-59-00", "2026-03-02-00-00-30"),
        ("time", "2026_03_01_23_59_00_250", "2026_03_02_00_00_30_250"),
        ("time", "31.03.2026 23.59.00", "01.04.2026 00.00.30"),
        ("time", "20260301_235900", "20260302_000030"),
        (
            "time",
            "Sun Mar  1 23:59:00 UTC 2026",
            "Mon Mar 02 01:00:30 GMT+01:00 2026",
        ),
        ("time", "0d 23:59:00", "1d 00:00:30"),
        ("time", "950.5", "1,040.5"),
        ("time (s)", "950", "1,040"),
        ("time", "1.950,5", "2.040,5"),
        ("time;date", "10:00:00;2026-03-01", "10:01:30;2026-03-01"),
        ("date;time", "2026-03-01;23-59-00", "2026-03-02;00-00-30"),
        ("time;Fractional Seconds", "10:00:00;.75", "10:01:30;0,75"),
        ("sec;nanosec", "1772409540;5000", "1772409630;5000"),
        ("t [min]", "0", "1,5"),
    ] {
        let text = format!("{heading};a;b\n{first};1.5;-2\n{second};3;4\n");
        assert_eq!(read(&text), SAMPLES, "{text:?}");
    }
}

#[test]
fn a_zone_in_the_heading_holds_for_the_times_that_name_none() {
    for (layout, noon) in [
        ("time (UTC);a", "2026-03-01 12:00:00"),
        ("time_utc;a", "2026-03-01 12:00:00"),
        ("Date Time, GMT-05:00;a", "2026-03-01 07:00:00"),
        ("time [UTC+10];a", "2026-03-01 22:00:00"),
        ("time GMT +0530;a", "2026-03-01 17:30:00"),
        ("time;a\n(UTC+1);V", "2026-03-01 13:00:00"),
        ("time (UTC+1);a", "2026-03-01 14:00:00+02:00"),
        ("date;time (UTC-3);a", "2026-03-01;09:00:00"),
    ] {
        let between = if noon.contains(';') { ';' } else { ' ' };
        let text = format!("{layout}\n{noon};1\n2026-03-01{between}12:01:30Z;2\n");
        assert_eq!(read(&text).replace('V', ""), "0 a=1, 90 a=2", "{text:?}");
    }
}

#[test]
fn units_come_from_the_heading_or_the_row_below() {
    for processing in [",,Avg", ",,"] {
        let text = format!(
            "TOA5,rig,7\nTIMESTAMP,RECORD,Temp\nTS,RN,Deg C\n{processing}\n2026-01-01 10:00:00,0,20\n"
        );
        assert_eq!(read(text), "0 RECORD=0RN, 0 Temp=20Deg C");
    }
    assert!(read(b"t,a (\xb0C)\n0,1\n").ends_with("save the file as UTF-8"));
    assert_eq!(read("t,温度（°C）\n0,1\n"), "0 温度=1°C");
    assert_eq!(
        read("t,温度,圧力\n（ms）,（°C）,（気圧）\n0,1,2\n500,3,\n"),
        "0 温度=1°C, 0 圧力=2気圧, 0.5 温度=3°C"
    );
    assert_eq!(read("t,Temp (°C),p [bar]\n0,1,2\n"), "0 Temp=1°C, 0 p=2bar");
    assert_eq!(
        read("t,Temp,p\nms,°C,bar\n0,1,2\n500,3,\n"),
        "0 Temp=1°C, 0 p=2bar, 0.5 Temp=3°C"
    );
}

#[test]
fn a_long_header_is_read_or_named_as_the_cause() {
    let names: String = (0..3000).map(|n| format!(",c{n:x<120}{n}")).collect();
    let seen = read(format!("t{names}\n0{}\n", ",7".repeat(3000)));
    assert_eq!(seen.matches("=7").count(), 3000);
    let said = read(format!("t{}\n0,1\n", names.repeat(13)));
    assert!(said.starts_with("a line is longer than 4 MiB"), "{said}");
}

#[test]
fn names_and_states_are_matched_to_the_bench_file_in_any_case() {
    let bench_file = "[[channel]]\nname = 'rpm'\n[[channel]]\nname = 'cell.*'\n\
                      [[channel]]\nname = 'mode'\nstates = { 2 = 'RUN' }";
    let seen = read_as(
        "t,RPM,Cell.1,Mode\n0,1,2,run\n",
        FormatOptions::default(),
        bench_file,
    );
    assert_eq!(seen, "0 rpm=1, 0 cell.1=2, 0 mode=2");
}

#[test]
fn an_empty_cell_is_no_sample_and_a_fault_word_is_a_fault() {
    assert_eq!(
        read("t,a,b\n0,1,\n1,#N/A,TRUE\n2,9.9E+37,OL\n"),
        "0 a=1, 1 a=NaN, 1 b=1, 2 a=+inf, 2 b=inf"
    );
}

#[test]
fn what_is_left_out_is_said() {
    for (text, seen) in [
        (
            "t,a,note\n0,1,warm\n",
            "0 a=1, the column \"note\" holds words, and was left out",
        ),
        (
            "t,a,b\n0,1,2\n1,3",
            "0 a=1, 0 b=2, line 3 is cut short, and was left out",
        ),
        (
            "t,a\n0,1\nMean,1\n",
            "0 a=1, line 3: \"Mean\" is not a time, so the rows from there on were left out",
        ),
    ] {
        assert_eq!(read(text), seen);
    }
}

#[test]
fn a_doubt_names_the_flag_that_settles_it() {
    let none = FormatOptions::default();
    for (text, flag, options, seen) in [
        (
            "t,a\n01/02/2026,1\n02/02/2026,2\n",
            "--dates dmy",
            FormatOptions {
                dates: Some(DateOrder::Dmy),
                ..none
            },
            "0 a=1, 86400 a=2",
        ),
        (
            "t;a\n0;950\n1;1,020\n",
            "--decimal point",
            FormatOptions {
                decimal: Some(DecimalMark::Point),
                ..none
            },
            "0 a=950, 1 a=1020",
        ),
        (
            "t,a\n46082.25,1\n46082.5,2\n",
            "--time-unit serial-days",
            FormatOptions {
                time_unit: Some(TimeUnit::SerialDays),
                ..none
            },
            "0 a=1, 21600 a=2",
        ),
        (
            "t,a\n10:00,1\n10:01,2\n",
            "--time-unit min",
            FormatOptions {
                time_unit: Some(TimeUnit::Min),
                ..none
            },
            "0 a=1, 60 a=2",
        ),
    ] {
        assert!(read(text).contains(flag), "{}", read(text));
        assert_eq!(read_as(text, options, ""), seen);
    }
}

#[test]
fn an_unusable_log_gets_its_cause_and_its_line() {
    for (text, cause) in [
        ("", "the file is empty"),
        ("\nvolts\n1.5\n", "line 2: \"volts\" has no comma"),
        ("time,a\n", "line 1: no row of data follows"),
        (
            "time,a\r\n\r\nday 1,5\r\n",
            "line 3: \"day 1\" is not a time in a known form",
        ),
        (
            "place,a\nattic,5\n",
            "line 2: \"attic\" is not a time, and no column",
        ),
        ("time,a\n0,low\n", "line 2: \"low\" is not a number"),
        (
            "time,channel,value\n0,a,1\n1,b,x\n",
            "line 3: \"x\" in \"b\" is not a number",
        ),
        ("time,a\n0,1\n1,low\n2,low\n", "\"a\" has \"low\""),
        ("time,channel,value\n", "no samples could be read"),
        ("Rec#,a\n1,5\n2,6\n", "the first is \"Rec#\", with \"1\""),
        (
            "Volts,a\n3.2,5\n3.1,6\n",
            "the first is \"Volts\", with \"3.2\"",
        ),
        (",a\n0,5\n1,6\n", "no column is the time"),
        ("N,a,On time\n1,5,9\n2,6,2\n", "line 3: \"2\" is earlier"),
        (
            "n,a,Date\n1,5,2026-03-02\n2,6,2026-03-01\n",
            "is earlier than the row above",
        ),
        ("PK\x03\x04", "save it as CSV"),
        ("0,1\n1,2\n", "no header"),
        ("Heat(C),Press(kPa)\n20.5,1\n", "no column is the time"),
        ("(1.5) can0 123#00\n", "--dbc"),
        (
            "t,a\r\n0,1\r\n1,2\r\n2,x\r\n",
            "line 4: \"x\" in \"a\" is not a number",
        ),
        ("t,a\n0,1\n1,2,5\n", "line 3: the row has 3 cells"),
        (
            "t,a\n9,1\n2,1\n",
            "line 3: \"2\" is earlier than the row above",
        ),
        ("t,a\n0,1\nsoon,1\n2,1\n", "line 3: \"soon\" is not a time"),
        ("t,a\n0,1\n,200\n", "line 3: \"\" is not a time"),
        ("t,a\nn/a,9\n1,1\n", "line 2: \"n/a\" is not a time"),
        ("Zeit,a\nabout 0,9\n1,1\n", "line 2: \"about 0\" is not"),
        ("t,a,b\n,8,9\n1,8,9\n", "line 2: \"\" is not a time"),
        ("t,a\n0,1\n1,\"2\n2,3\n", "line 3: a quote is left open"),
    ] {
        let said = read(text);
        assert!(
            said.contains(cause) && !said.starts_with("0 "),
            "{text:?}: {said}"
        );
    }
}

#[test]
fn other_programs_layouts_read_like_the_clean_one() {
    for text in [
        "Channel,Function,Gain\n101,Temp,1\nScan,Time,a,b\n1,3/13/2026 10:00:00:250,1.5,-2\n2,3/13/2026 10:01:30:250,3,4\n",
        "RX Date/Time,a,b\n2026/03/01 10:00:00::100,1.5,-2\n2026/03/01 10:01:30::100,3,4\n",
        "Number,Date&Time,ms,a,b\nNO.,Time,ms,,\n1,2026-03-01 10:00:00,500,+1.5,-2\n2,2026-03-01 10:01:30,500,3,4\n",
        "Number,Date&Time,ms,a,b\n1,46082.41666667,500,1.5,-2\n2,46082.41770833,500,3,4\n",
        "time,a,b\n0 days 23:59:00,1.5,-2\n1 days 00:00:30,3,4\n",
        "X,a,b,Start,Increment,\nSequence,,,-1.0e+01,9.0e+01,\n0,1.5,-2,\n1,3,4,\n",
        "LabVIEW Measurement\t\nX0\t0,0\t0,0\nDelta_X\t90,000\t90,000\nX_Value\ta\tb\tComment\n\t1,500\t-2,000\thot\n\t3,000\t4,000",
        "Delta_X\t90\t\t90\nX_Value\ta\tX_Value\tb\tComment\n0\t1.5\t0\t-2\n90\t3\t90\t4\n",
        "entity_id,state,last_changed\na,3,2026-03-01T10:01:30Z\na,1.5,2026-03-01T10:00:00Z\nb,-2,2026-03-01T10:00:00Z\nb,4,2026-03-01T10:01:30Z\n",
        "10:00:00.250 -> a:1.5,b:-2\r\n10:01:30.250 -> a:3,b:4\r\n",
        "10:00:00.250 -> a,b\n10:00:00.250 -> 1.5,-2\n10:01:30.250 -> 3,4\n",
        "[2026-03-01 10:00:00] a=1.5 b=-2\n[2026-03-01 10:01:30] a=3 b=4\n",
        "2026-03-01 10:00:00 {\"a\":1.5,\"b\":-2}\n2026-03-01 10:01:30 {\"a\":3,\"b\":4}",
        "{\"ts\":1772409540000,\"a\":1.5,\"b\":-2}\n{\"ts\":1772409630000,\"a\":3,\"b\":4}\n",
        "a 1.5 1772409540\nb -2 1772409540\na 3 1772409630\nb 4 1772409630\n",
    ] {
        assert_eq!(read(text), SAMPLES, "{text:?}");
    }
}

#[test]
fn milliseconds_join_a_number_only_where_it_is_read_as_a_date() {
    let rows = "ms,a\n46082.5,250,1\n46082.75,750,2\n";
    let (joined, apart) = (
        "0 a=1, 21600.5 a=2",
        "0 ms=250, 0 a=1, 0.25 ms=750, 0.25 a=2",
    );
    for (heading, time_unit, seen) in [
        ("Date&Time", None, joined),
        ("Time", Some(TimeUnit::SerialDays), joined),
        ("Date&Time", Some(TimeUnit::S), apart),
        ("Data time (s)", None, apart),
    ] {
        let options = FormatOptions {
            time_unit,
            ..FormatOptions::default()
        };
        assert_eq!(
            read_as(format!("{heading},{rows}"), options, ""),
            seen,
            "{heading}"
        );
    }
}

#[test]
fn influxdb_names_a_channel_as_its_line_protocol_does() {
    let export = "#datatype,string\n,result,table,_time,_value,_field,_measurement,bay\n,,0,2026-03-01T10:00:01Z,1,f,rig,east\n\n\
                  ,result,table,_time,_value,_field,_measurement\n,,1,2026-03-01T10:00:00Z,unavailable,g,pump\n";
    assert_eq!(read(export), "0 pump.g=NaN, 1 rig.east.f=1");
    assert_eq!(
        read("rig,bay=east f=1 1772409540000000000\n"),
        "0 rig.east.f=1"
    );
    assert_eq!(
        read("time,name,value,b\n0,x,1,2\n"),
        "0 value=1, 0 b=2, the column \"name\" holds words, and was left out"
    );
}

#[test]
fn a_cell_means_what_it_does_on_a_port() {
    assert_eq!(read("t,a (V)\n0,1\n1,5 mV\n"), "0 a=1V, 1 a=0.005V");
    let states = "[[channel]]\nname = 'mode'\nstates = { 2 = 'RUN' }";
    for text in [
        "time,channel,value\n0,Mode,run\n",
        "10:00:00 -> mode: RUN\n",
    ] {
        assert_eq!(read_as(text, FormatOptions::default(), states), "0 mode=2");
    }
}

#[test]
fn a_repeated_heading_is_numbered_unless_a_limit_could_miss_it() {
    assert!(
        read("t,a,a,a\n0,1,2,3\n")
            .starts_with("0 a=1, 0 a.2=2, 0 a.3=3, another column called \"a\"")
    );
    for limit in [
        "alarm_high = 1",
        "limits = [{ when = 'a > 0', alarm_high = 1 }]",
    ] {
        let bench = format!("[[channel]]\nname = 'a'\n{limit}");
        let said = read_as("t,a,a\n0,1,2\n", FormatOptions::default(), &bench);
        assert!(said.starts_with("two columns are called \"a\""), "{said}");
    }
}

#[test]
fn encodings_year_first_dates_and_bare_counts_name_their_flags() {
    let none = FormatOptions::default();
    let (latin, dates) = (b"t,K\xfchler\n0,1\n", "t,a\n26/03/31,1\n26/04/01,2\n");
    assert!(read(latin).contains("--encoding"));
    let encoding = Some(encoding_rs::WINDOWS_1252);
    assert_eq!(
        read_as(latin, FormatOptions { encoding, ..none }, ""),
        "0 Kühler=1"
    );
    assert!(read(dates).contains("--dates ymd"));
    let year_first = FormatOptions {
        dates: Some(DateOrder::Ymd),
        ..none
    };
    assert_eq!(read_as(dates, year_first, ""), "0 a=1, 86400 a=2");
    assert!(read("timestamp,a\n95000000,1\n").contains("--time-unit ms or us"));
    for fine in [
        "t,a\n0,1\n2.5e-7,2\n",
        "t,a\n2026-03-01T10:00:00.000000250Z,1\n",
    ] {
        assert!(read(fine).ends_with("rounded to one"), "{}", read(fine));
    }
    assert_eq!(read("t,a\n1772409540.123456,1\n"), "0 a=1");
}

/// The times of the channel `a`, and then the remarks on the choice of the time column.
fn times_of_a(read: &str) -> String {
    let times = read
        .split(", ")
        .filter_map(|it| Some(it.split_once(" a=")?.0));
    let remarks = read.split(", ").filter(|it| it.starts_with("since "));
    Vec::from_iter(times.chain(remarks)).join(" ")
}

#[test]
fn the_time_column_is_chosen_by_its_heading_and_its_content() {
    let (early, late) = ("2026-03-01 10:00:00", "2026-03-01 10:01:30");
    for (text, times) in [
        (format!("Data_Point,a,Logged\n1,5,{early}\n2,6,{late}\n"), "0 90"),
        (format!("Messung,a,Wann\n1,5,{early}\n2,6,{late}\n"), "0 90"),
        (format!("T,a,Timestamp\n20,5,{early}\n21,6,{late}\n"), "0 90"),
        (format!("Step Time (s),a,Date\n0,5,{early}\n7,6,{late}\n"), "0 90"),
        (format!("Site,a,Local time\nlab,5,{early}\nlab,6,{late}\n"), "0 90"),
        ("Volts,a,Elapsed (min)\n3.1,5,0\n3.2,6,1.5\n".into(), "0 90"),
        ("Rec,Step Time,TestTime,a\n1,0,10,5\n2,7,100,6\n".into(), "0 90"),
        ("Date,Time (s),a\n2026-03-01,0,5\n2026-03-01,90,6\n".into(), "0 90"),
        ("Time,Date,a\n10:00:00,2026-03-01,5\n10:00:00,2026-03-02,6\n".into(), "0 86400"),
        ("Time,Date,a\n10:00:00,01/03/2026,5\n10:01:30,01/03/2026,6\n".into(), "0 90"),
        ("Time,Total time,a\n60,0,5\n0,90,6\n".into(), "0 90 since \"Time\" steps back"),
        (
            format!("GPS time,Device time,a\n-,{early},5\n{late},{late},6\n"),
            "0 90 since \"GPS time\" has cells that are not times",
        ),
        (
            "Date,Time,Fractional Seconds,a\n2026-03-01,10:00:00,.25,5\n2026-03-01,10:00:00,.75,6\n".into(),
            "0 0.5",
        ),
        ("Date,Time,ms,a\n2026-03-01,10:00:00,250,5\n2026-03-01,10:00:01,0,6\n".into(), "0 0.75"),
        ("Date,Time,Sensor,Value\n2026-03-01,10:00:00,a,5\n2026-03-02,09:00:00,a,6\n".into(), "0 82800"),
        ("Time,ms,a\n10:00:00,250,5\n10:00:01,20,6\n".into(), "0 1"),
    ] {
        assert_eq!(times_of_a(&read(&text)), times, "{text:?}: {}", read(&text));
    }
}

#[test]
fn serial_dates_are_told_from_seconds_by_their_fractions() {
    let times = |rows: [&str; 3]| times_of_a(&read(format!("time,a\n{},1\n", rows.join(",1\n"))));
    assert_eq!(
        times(["46082.41666667", "46082.41770833", "46082.41909722"]),
        "0 90 210"
    );
    assert_eq!(
        times(["46082.416667", "46082.516673", "46082.616671"]),
        "0 0.100006 0.200004"
    );
}

#[test]
fn the_user_may_name_the_time_column() {
    let named = |name: &str| {
        let flags = LogFlags {
            time_column: Some(name.to_owned()),
            ..LogFlags::default()
        };
        read_with("Rec#,x (ms),a\n1,0,5\n2,500,6\n", flags, "")
    };
    assert_eq!(times_of_a(&named("rec#")), "0 1");
    assert_eq!(times_of_a(&named("x")), "0 0.5");
    assert!(named("y").contains("no column has that heading"));
    assert!(read("x,a\n0,5\n2,6\n").contains("so \"x\" was read as the time"));
}

#[test]
fn a_time_that_steps_back_a_little_is_reported() {
    assert_eq!(
        read("t,a\n0,1\n1,2\n0.75,3\n0.5,4\n"),
        "0 a=1, 1 a=2, 1 a=3, 1 a=4, line 4: \"0.75\" is earlier than the row above, and was given that row's time. Such rows: 2, up to 0.5 s early"
    );
}

#[test]
fn an_nmea_log_is_timed_by_its_sentences() {
    let sentence = |body: &str| {
        let sum = body.bytes().fold(0, |sum, byte| sum ^ byte);
        format!("${body}*{sum:02X}\r\n")
    };
    let bodies = [
        "GPRMC,000012,V,,,,,,,060180,,,N",
        "GPGGA,235959.5,5000.0,N,00800.0,E,1,07,1.0,90,M,,,,",
        "SDDPT,4,0",
        "GPRMC,000001,A,5000.0,N,00800.0,E,3,10,020326,,,A",
        "SDDPT,5,0",
        "GPZDA,000001,03,03,2026,,",
        "SDDPT,6,0",
    ];
    let read = read(bodies.map(sentence).concat());
    let depths = Vec::from_iter(read.split(", ").filter(|it| it.contains("depth")));
    assert_eq!(depths, ["0 depth=4m", "1.5 depth=5m", "86401.5 depth=6m"]);
}

/// The pieces that logs are made of, so that chance reaches deep into each layout.
const PIECES: &[&str] = &[
    "time",
    "Date",
    "Rec#",
    "ms",
    "Fractional Seconds",
    "a",
    "(s)",
    "1",
    "0.5",
    "1,000",
    "-",
    "e300",
    "2026-03-01",
    "01/02/26",
    "10:00:00",
    "09-00-24",
    ",",
    ",",
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "\n",
    "\n",
    "\r",
    "\u{feff}",
    "é",
    "#",
    "$GPZDA,000001,03,03,2026,,*4F",
];

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn any_file_is_read_in_order_or_refused_with_a_message(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
    ) {
        let seen = read(pieces.concat());
        let times = seen.split(", ").filter_map(|it| it.split_once(' ')?.0.parse::<f64>().ok());
        prop_assert!(!seen.is_empty() && times.is_sorted(), "{seen}");
    }

    #[test]
    fn the_order_of_the_columns_does_not_change_the_times(
        order in Just([0, 1, 2, 3, 4]).prop_shuffle(),
    ) {
        let rows = [
            ["Record", "Step Time", "Volts", "a", "Point Time"],
            ["1", "0", "3.1", "5", "2026-03-01 10:00:00"],
            ["2", "30", "3.2", "6", "2026-03-01 10:00:30"],
            ["3", "0", "3.3", "7", "2026-03-01 10:01:30"],
        ];
        let text = rows.map(|row| order.map(|column| row[column]).join(",")).join("\n");
        prop_assert_eq!(times_of_a(&read(text)), "0 30 90");
    }
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn damage_after_the_first_rows_is_named_or_leaves_them_as_they_were(
        damage in "([-0-9,;:.\"eTZ/ \t\r\n\0é]|e300|2026-03-01|NaN){0,24}",
    ) {
        let seen = read(format!("{CLEAN}{damage}"));
        prop_assert!(seen.starts_with(SAMPLES) || seen.starts_with("line "), "{seen}");
    }
}
