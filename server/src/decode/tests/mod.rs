//! Each test sends text to a reader, and compares what comes out with a line such as
//! `Temp=21.5 °C, rh=fault`. A change is `+=`, and a StatsD gauge's undecided `-n` is `?=`.

mod json;
mod limits;
mod line_formats;
mod nmea;
mod pairs;
mod properties;
mod rows;
mod sketches;
mod sources;
mod streams;
mod templates;

use std::net::SocketAddr;
use std::sync::Arc;

use super::{
    Format, Framer, Hints, ReadOptions, Reader, Reading, Reason, Refusal, Sample, Sink, Stamp,
};
use crate::base::clock::Moment;

/// Keeps every sample, and where the records end.
#[derive(Debug, Default)]
struct Collected {
    samples: Vec<(String, Reading, Option<String>)>,
    record_ends: Vec<usize>,
    /// Each with the number of samples before it.
    stamps: Vec<(usize, Stamp)>,
    /// The names that have indices. Without a list, no templates are learnt.
    indexed: Option<Vec<String>>,
    by_index: usize,
}

impl Sink for Collected {
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        if sample.name == "computed" {
            return Err(Refusal::Computed);
        }
        if let Some(indexed) = &mut self.indexed
            && !indexed.iter().any(|name| name == sample.name)
        {
            indexed.push(sample.name.into());
        }
        self.samples.push((
            sample.name.into(),
            sample.reading,
            sample.unit.map(String::from),
        ));
        Ok(())
    }

    fn stamp(&mut self, stamp: Stamp) {
        self.stamps.push((self.samples.len(), stamp));
    }

    fn hinted_sample(&mut self, sample: Sample<'_>, _: Option<&Arc<Hints>>) -> Result<(), Refusal> {
        self.sample(sample)
    }

    fn generation(&self) -> u64 {
        0
    }

    fn stamp_field(&self) -> Option<&str> {
        None
    }

    fn takes_words(&self) -> bool {
        false
    }

    fn meaning(&self, _name: &str, _word: &str) -> Option<Reading> {
        None
    }

    fn wants(&self, _name: &str) -> bool {
        false
    }

    fn rename(&mut self, _old: &str, _new: &str) {}

    fn index_of(&self, name: &str) -> Option<usize> {
        self.indexed.as_ref()?.iter().position(|own| own == name)
    }

    fn sample_at(&mut self, index: usize, reading: Reading, unit: Option<&str>) {
        let name = self.indexed.as_ref().unwrap()[index].clone();
        self.samples.push((name, reading, unit.map(String::from)));
        self.by_index += 1;
    }

    fn end_record(&mut self) {
        self.record_ends.push(self.samples.len());
    }
}

/// A reader with one sender, on virtual time.
struct Rig {
    reader: Reader,
    framer: Framer,
    collected: Collected,
    now: Moment,
    peer: SocketAddr,
}

impl Rig {
    fn new() -> Self {
        Self::with(ReadOptions::default())
    }

    fn with(options: ReadOptions) -> Self {
        Self {
            reader: Reader::new(options),
            framer: Framer::default(),
            collected: Collected {
                indexed: Some(Vec::new()),
                ..Collected::default()
            },
            now: Moment::START,
            peer: ([192, 0, 2, 7], 5000).into(),
        }
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) -> String {
        self.reader
            .datagram(bytes.as_ref(), self.peer, self.now, &mut self.collected);
        self.take()
    }

    /// Streams `bytes` one at a time.
    fn trickle(&mut self, bytes: impl AsRef<[u8]>) -> String {
        for byte in bytes.as_ref() {
            self.reader
                .stream(&mut self.framer, &[*byte], self.now, &mut self.collected);
        }
        self.take()
    }

    /// The samples since the last call, as text.
    fn take(&mut self) -> String {
        let describe = |(name, reading, unit): (String, Reading, Option<String>)| {
            let reading = match reading {
                Reading::Value(value) => format!("={value}"),
                Reading::Fault | Reading::Overload(_) => "=fault".into(),
                Reading::Change(change) => format!("+={change}"),
                Reading::Negative(value) => format!("?={value}"),
            };
            format!(
                "{name}{reading}{}",
                unit.map(|unit| format!(" {unit}")).unwrap_or_default()
            )
        };
        self.collected
            .samples
            .drain(..)
            .map(describe)
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn last_reason(&self) -> Option<Reason> {
        self.reader
            .log()
            .rejects()
            .last()
            .map(|reject| reject.reason)
    }
}

/// Checks what each text reads as, to a new reader with `options`: as a datagram and as a stream.
#[track_caller]
fn check_with(options: &ReadOptions, cases: &[(impl AsRef<[u8]>, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        let text = text.as_ref();
        let as_datagram = Rig::with(options.clone()).send(text);
        let as_stream = Rig::with(options.clone()).trickle([text, b"\r\n"].concat());
        if as_datagram != *expected || as_stream != *expected {
            let text = String::from_utf8_lossy(text);
            wrong.push(format!(
                "{text:?} is {as_datagram:?} (streamed, {as_stream:?}), not {expected:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn check(cases: &[(impl AsRef<[u8]>, &str)]) {
    check_with(&ReadOptions::default(), cases);
}

#[track_caller]
fn check_no_channel(texts: &[impl AsRef<[u8]>]) {
    check(&texts.iter().map(|text| (text, "")).collect::<Vec<_>>());
}

fn fixed(format: Format) -> ReadOptions {
    ReadOptions {
        format: Some(format),
        ..ReadOptions::default()
    }
}
