//! The same twenty noisy sines, written in each format.

use std::f64::consts::TAU;

const CHANNELS: usize = 20;
/// Channels on one line, in the formats that hold several.
const PER_LINE: usize = 5;
const PER_DATAGRAM: usize = 70;
/// Enough that the branch predictor cannot learn them by heart.
const DATAGRAMS: usize = 256;

/// How many samples each load holds.
pub const SAMPLES: usize = DATAGRAMS * PER_DATAGRAM;

/// A format, and datagrams in it.
pub struct Load {
    pub name: &'static str,
    pub datagrams: Vec<String>,
}

impl Load {
    /// The size of all its datagrams.
    pub fn bytes(&self) -> usize {
        self.datagrams.iter().map(String::len).sum()
    }
}

/// A load for each format.
pub fn all() -> Vec<Load> {
    vec![
        load("statsd", 1, ["", "", ""], |name, value| {
            format!("bench.{name}:{value:.2}|g")
        }),
        load("teleplot", 1, [">", "", ""], |name, value| {
            format!("bench.{name}:{value:.2}")
        }),
        load("graphite", 1, ["", "", " 1700000000"], |name, value| {
            format!("bench.{name} {value:.2}")
        }),
        load(
            "influx",
            PER_LINE,
            ["bench,rig=a ", ",", " 1700000000000000000"],
            |name, value| format!("{name}={value:.2}"),
        ),
        load("json", PER_LINE, ["{", ",", "}"], |name, value| {
            format!("\"{name}\":{value:.2}")
        }),
        load("pairs", PER_LINE, ["", ",", ""], |name, value| {
            format!("{name}:{value:.2}")
        }),
        load(
            "pairs-with-units",
            PER_LINE,
            ["", "  ", ""],
            |name, value| format!("{name}: {value:.2} V"),
        ),
        load("row", PER_LINE, ["", ",", ""], |_, value| {
            format!("{value:.2}")
        }),
    ]
}

fn load(
    name: &'static str,
    per_line: usize,
    [start, between, end]: [&str; 3],
    write: fn(&str, f64) -> String,
) -> Load {
    let mut random = fastrand::Rng::with_seed(1);
    let samples: Vec<String> = (0..SAMPLES)
        .map(|index| {
            let (channel, seconds) = (index % CHANNELS, (index / CHANNELS) as f64 / 1000.0);
            let value = 50.0 + 35.0 * (TAU * 0.5 * seconds + channel as f64).sin() + random.f64();
            write(&format!("ch{channel:02}"), value)
        })
        .collect();
    let line = |samples: &[String]| format!("{start}{}{end}\n", samples.join(between));
    let datagram = |samples: &[String]| samples.chunks(per_line).map(line).collect();
    Load {
        name,
        datagrams: samples.chunks(PER_DATAGRAM).map(datagram).collect(),
    }
}
