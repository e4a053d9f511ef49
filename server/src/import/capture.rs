//! Reads a captured port log: lines in any live text format, or CAN frames.
//!
//! A record's time is the timestamp that a terminal put before its line, or else a timestamp in the record
//! itself.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use anyhow::{anyhow, bail};
use jiff::tz::TimeZone;

use super::names::KnownNames;
use super::nmea_clock::NmeaClock;
use super::record::OwnedRecord;
use super::source::LogSource;
use super::text::{MAX_ROW_BYTES, Text};
use super::time_cell::TimeCell;
use super::time_column::TimeColumn;
use crate::base::clock::Moment;
use crate::decode::can::{LogReader, LogTime};
use crate::decode::{
    self, Framer, Hints, Reader, Reading, Refusal, Sample, Sink, Stamp, TimeUnit, fault_named,
    state_named,
};
use crate::model::config::{Config, Rules};

enum Decoder {
    Text(Box<(Reader, Framer)>),
    Can(Box<LogReader>),
}

/// The decoder's sink. It queues the decoded records, each with the timestamp that it carried.
struct DecodedRecords {
    known_names: KnownNames,
    rules: Rules,
    has_states: bool,
    open: (Option<f64>, OwnedRecord),
    ended: VecDeque<(Option<f64>, OwnedRecord)>,
}

pub(super) struct PortCapture {
    lines: BufReader<Text>,
    line: String,
    number: u64,
    /// The most recent timestamp that preceded a line.
    prefix_time: Option<TimeCell>,
    decoder: Decoder,
    decoded: DecodedRecords,
    /// Created at the first NMEA sentence.
    nmea_clock: Option<NmeaClock>,
    /// Whether a terminal put times before the lines. They then win over those of NMEA sentences.
    has_prefixes: bool,
    /// The place of the first time that was raised to the one before it.
    first_raised: Option<String>,
    timeless: u64,
    pub times: TimeColumn,
    pub time: i64,
    pub record: OwnedRecord,
    pub remarks: Vec<String>,
}

impl PortCapture {
    /// Reads `text` with `can` if that is given, and otherwise as lines of readings.
    pub fn new(text: Text, can: Option<LogReader>, log: &LogSource, config: &Arc<Config>) -> Self {
        let time_unit = match can.as_ref().is_some_and(LogReader::counts_seconds) {
            true => Some(TimeUnit::S),
            false => log.flags.options.time_unit,
        };
        Self {
            lines: BufReader::with_capacity(64 << 10, text),
            line: String::new(),
            number: 0,
            prefix_time: None,
            decoder: match can {
                Some(reader) => Decoder::Can(Box::new(reader)),
                None => Decoder::Text(Box::new((
                    Reader::new(Default::default()),
                    Framer::default(),
                ))),
            },
            decoded: DecodedRecords {
                known_names: KnownNames::of(config),
                rules: Rules::of(config.clone()),
                has_states: config
                    .channels
                    .iter()
                    .any(|rule| rule.settings.states.is_some()),
                open: Default::default(),
                ended: VecDeque::new(),
            },
            nmea_clock: None,
            has_prefixes: false,
            first_raised: None,
            timeless: 0,
            times: TimeColumn::new("", log.flags.options.dates, time_unit, TimeZone::system()),
            time: i64::MIN,
            record: OwnedRecord::default(),
            remarks: Vec::new(),
        }
    }

    /// Reads the next record that has a time. Returns `false` at the end of the file.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        loop {
            while let Some((stamp, record)) = self.decoded.ended.pop_front() {
                let Some(parsed) = self.prefix_time.or(stamp.map(TimeCell::Count)) else {
                    self.timeless += 1;
                    continue;
                };
                self.times.order = self.times.order.or(parsed.order());
                let time = self.times.read_in_order(parsed, 0);
                self.time = time.map_err(|why| anyhow!("line {}: the time {why}", self.number))?;
                if self.times.raised() > 0 && self.first_raised.is_none() {
                    self.first_raised = Some(format!("line {}: the time", self.number));
                }
                let spare = std::mem::replace(&mut self.record, record);
                if self.decoded.open.1.is_empty() {
                    self.decoded.open.1 = spare;
                    self.decoded.open.1.clear();
                }
                return Ok(true);
            }
            if !self.read_line()? {
                self.collect_remarks();
                return Ok(false);
            }
        }
    }

    fn read_line(&mut self) -> anyhow::Result<bool> {
        self.line.clear();
        self.number += 1;
        match self
            .lines
            .by_ref()
            .take(MAX_ROW_BYTES)
            .read_line(&mut self.line)? as u64
        {
            0 => return Ok(false),
            MAX_ROW_BYTES => bail!("line {}: it has no end within 4 MiB", self.number),
            _ => {}
        }
        let (line, now) = (self.line.trim_end_matches(['\r', '\n']), Moment::START);
        match &mut self.decoder {
            Decoder::Can(reader) => {
                let time = reader.line(line, &mut self.decoded);
                let time = time.map_err(|why| anyhow!("line {}: {why}", self.number))?;
                self.prefix_time = time.and_then(|time| match time {
                    LogTime::Text(text) => TimeCell::of(text),
                    LogTime::Seconds(seconds) => Some(TimeCell::Count(seconds)),
                });
            }
            Decoder::Text(text) => {
                let (reader, framer) = &mut **text;
                let (prefix_time, rest) = split_prefix_time(line).unzip();
                self.has_prefixes |= prefix_time.is_some();
                self.prefix_time = prefix_time.or(self.prefix_time);
                if !self.has_prefixes && line.starts_with('$') {
                    let clock = self.nmea_clock.get_or_insert_with(|| {
                        NmeaClock::new(&[self.line.as_bytes(), self.lines.buffer()].concat())
                    });
                    self.prefix_time = clock.read(line).or(self.prefix_time);
                }
                reader.stream(
                    framer,
                    rest.unwrap_or(line).as_bytes(),
                    now,
                    &mut self.decoded,
                );
                reader.stream(framer, b"\n", now, &mut self.decoded);
            }
        }
        Ok(true)
    }

    pub fn log(&self) -> &decode::Log {
        match &self.decoder {
            Decoder::Text(text) => text.0.log(),
            Decoder::Can(reader) => reader.signals.writer.log(),
        }
    }

    fn collect_remarks(&mut self) {
        let reasons = self.log().reasons().filter(|(_, count)| *count > 0);
        let mut remarks: Vec<_> = reasons
            .map(|(reason, count)| format!("lines not read: {count} ({reason})"))
            .collect();
        if self.timeless > 0 {
            remarks.push(format!(
                "records left out for having no time: {}",
                self.timeless
            ));
        }
        if let Decoder::Can(reader) = &self.decoder {
            remarks.extend(reader.remarks());
        }
        if let Some(reject) = self.log().rejects().pop().filter(|_| self.time == i64::MIN) {
            remarks.push(format!(
                "the last line that was not read is {:?}",
                reject.record
            ));
        }
        remarks.extend(self.times.assumptions());
        let first_raised = self.first_raised.as_ref();
        remarks.extend(first_raised.map(|first| self.times.raised_remark(first)));
        self.remarks = remarks;
    }
}

/// Splits off a timestamp that a terminal put before a line: `12:00:00.250 -> x`, `[…] x`, or a date and
/// time.
fn split_prefix_time(line: &str) -> Option<(TimeCell, &str)> {
    let line = line.trim_start();
    if let Some((inside, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
        // `[1]` is an index, or JSON.
        let is_time =
            |parsed: &TimeCell| !matches!(parsed, TimeCell::Count(_)) || inside.contains('.');
        return Some((TimeCell::of(inside).filter(is_time)?, rest.trim_start()));
    }
    line.starts_with(|first: char| first.is_ascii_digit())
        .then_some(())?;
    let ends = line
        .match_indices([' ', '\t', '>'])
        .map(|(end, _)| end)
        .take(3);
    let candidates =
        ends.filter_map(|end| Some((TimeCell::of(line[..end].trim_end_matches(['-', ':']))?, end)));
    let (parsed, end) = candidates
        .filter(|(parsed, _)| matches!(parsed, TimeCell::Clock(_) | TimeCell::Dated(..)))
        .last()?;
    let rest = line[end..].trim_start();
    Some((
        parsed,
        rest.strip_prefix("->")
            .or(rest.strip_prefix('>'))
            .unwrap_or(rest)
            .trim_start(),
    ))
}

impl Sink for DecodedRecords {
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        self.hinted_sample(sample, None)
    }

    fn stamp(&mut self, stamp: Stamp) {
        self.open.0 = Some(stamp.count);
    }

    fn takes_words(&self) -> bool {
        self.has_states
    }

    fn meaning(&self, name: &str, word: &str) -> Option<Reading> {
        let name = self.known_names.canonical(name);
        let states = self.rules.settings_for(&name).states.unwrap_or_default();
        let is_known = self.rules.names(&name) || self.known_names.is_cached(&name);
        let fault = fault_named(word).filter(|_| is_known);
        state_named(&states, word).map(Reading::Value).or(fault)
    }

    fn wants(&self, name: &str) -> bool {
        self.rules.names(name)
    }

    fn end_record(&mut self) {
        if self.open.1.is_empty() {
            self.open.0 = None;
        } else {
            self.ended.push_back(std::mem::take(&mut self.open));
        }
    }

    fn stamp_field(&self) -> Option<&str> {
        None
    }

    /// Records that were already returned keep their names.
    fn rename(&mut self, _old: &str, _new: &str) {}

    fn generation(&self) -> u64 {
        0
    }

    fn index_of(&self, _name: &str) -> Option<usize> {
        None
    }

    fn sample_at(&mut self, _index: usize, _reading: Reading, _unit: Option<&str>) {
        unreachable!("`index_of` gives no indices");
    }

    fn hinted_sample(
        &mut self,
        sample: Sample<'_>,
        hints: Option<&Arc<Hints>>,
    ) -> Result<(), Refusal> {
        let name = self.known_names.canonical_cached(sample.name);
        self.open.1.push(Sample { name, ..sample }, hints);
        Ok(())
    }
}
