extern crate std;

use std::{format, string::String, vec::Vec};

use super::{LineReader, Sample, Sink};

/// Knows the names that it has taken, and `known`.
#[derive(Default)]
struct Taken(Vec<(String, String)>);

impl Sink for Taken {
    fn knows(&self, name: &str) -> bool {
        name == "known" || self.0.iter().any(|taken| taken.0 == name)
    }

    fn take(&mut self, Sample { name, value, unit }: Sample<'_>) {
        self.0.push((name.into(), format!("{name}={value}{unit}")));
    }
}

fn read_as(columns: &'static [&'static str], at: u64, bytes: &[u8]) -> String {
    let (mut reader, mut taken) = (LineReader::new(columns, 0), Taken::default());
    for &byte in bytes {
        reader.push(byte, at, &mut taken);
    }
    Vec::from_iter(taken.0.into_iter().map(|taken| taken.1)).join("|")
}

fn read(text: impl AsRef<[u8]>) -> String {
    read_as(&[], 1000, text.as_ref())
}

#[test]
fn pairs_are_read_as_sketches_print_them() {
    for (line, expected) in [
        ("a:1,b:-2.5e3", &["a=1", "b=-2500"][..]),
        (
            "Humidity: 52%  Air: 18.9 °C",
            &["Humidity=52%", "Air=18.9°C"],
        ),
        (
            "Speed: 1480 rpm Oil temp: 90 x=3",
            &["Speed=1480rpm", "Oil temp=90", "x=3"],
        ),
        ("a:1 Oil temp:2", &["a=1", "Oil temp=2"]),
        ("x = 1\ty = 2;", &["x=1", "y=2"]),
        (">flow:2.5§L/min", &["flow=2.5L/min"]),
        (
            "Volts (V): 3.3 | state: RUN | t: nan",
            &["Volts=3.3V", "t=NaN"],
        ),
        ("time: 1200, a: ovf", &["a=NaN"]),
        ("12:30:45", &[]),
        ("Version: 1.2.3", &[]),
        ("addr: 0x3C", &[]),
        ("addr: 0xAB", &[]),
        ("temp: 21,5", &[]),
        ("Error: 5 retries left", &[]),
        ("a: 1, b: 2 3", &[]),
        ("a: 1b: 2", &[]),
        ("# a: 1", &[]),
    ] {
        let twice = Vec::from_iter(expected.iter().flat_map(|&sample| [sample, sample]));
        assert_eq!(
            read(format!("{line}\r\n").repeat(2)),
            twice.join("|"),
            "{line}"
        );
    }
}

#[test]
fn a_new_name_counts_when_it_comes_again_and_loses_no_sample() {
    assert_eq!(
        read("mp: 21\ntemp: 99\nknown: 1\ntemp: 21\n"),
        "known=1|temp=99|temp=21"
    );
    assert_eq!(read("a:1 a:2\n"), "");
    assert_eq!(read(b"a:1\n\xff\na:2\nknown:5\x00\nknown:6\n"), "known=6");
    assert_eq!(read(format!("known:{}\n", "0".repeat(600))), "");
}

#[test]
fn rows_count_from_the_third_and_take_their_names_from_a_header() {
    assert_eq!(read("1 2\n3 4\n"), "");
    assert_eq!(
        read("Starting up\n1 2\n3 4\n5 6\n7\n8 9\n"),
        "ch1=1|ch2=2|ch1=3|ch2=4|ch1=5|ch2=6|ch1=8|ch2=9"
    );
    assert_eq!(
        read("time,Oil (bar)\n1,2\n3,4\n5,6\ntime,Oil (bar)\n7,8\n"),
        "Oil=2bar|Oil=4bar|Oil=6bar|Oil=8bar"
    );
    assert_eq!(
        read_as(&["", "b"], 1000, b"1,2\n3,4\n5,nan\n"),
        "b=2|b=4|b=NaN"
    );
}

#[test]
fn a_row_that_may_have_lost_its_head_is_dropped() {
    assert_eq!(read_as(&[], 0, b"5\n21\n22\n23\n"), "ch1=21|ch1=22|ch1=23");
    assert_eq!(read(b"1\n2\n3\n\x80\n9\n4\n"), "ch1=1|ch1=2|ch1=3|ch1=4");
}

#[test]
fn noise_makes_no_sample() {
    let mut random = fastrand::Rng::with_seed(4025);
    let any = Vec::from_iter((0..2_000_000).map(|_| random.u8(..)));
    let printable = Vec::from_iter(any.iter().map(|_| match random.u8(31..127) {
        31 => b'\n',
        byte => byte,
    }));
    assert_eq!(read(any), "");
    assert_eq!(read(printable), "");
    // These do spell samples, and must only not panic.
    let pieces = [
        "known", "°", "§", ":", "=", " ", ",", "\t", "1", ".", "-", "e", "(", ")", "\n", "rpm",
    ];
    assert_ne!(
        read(String::from_iter(
            (0..500_000).map(|_| pieces[random.usize(..16)])
        )),
        ""
    );
}
