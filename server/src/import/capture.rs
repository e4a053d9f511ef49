//! A capture of a port: lines in any live format, or CAN frames, each with a time before it or in it.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use anyhow::{anyhow, bail};
use jiff::tz::TimeZone;

use super::Log;
use super::names::KnownNames;
use super::record::Record;
use super::text::{MAX_ROW_BYTES, Text};
use super::time::TimeColumn;
use super::written::Written;
use crate::base::clock::Moment;
use crate::decode::can::{self, Signals};
use crate::decode::{
    self, Hints, Reader, Reading, Refusal, Sample, Sink, Stamp, is_fault_word, state_named,
};
use crate::model::config::{Config, Rules};

enum Decoder {
    Text(Box<Reader>),
    Can(Box<Signals>),
}

/// The records of the lines read so far, each with the stamp that it carried.
struct Found {
    spellings: KnownNames,
    rules: Rules,
    has_states: bool,
    open: (Option<f64>, Record),
    ended: VecDeque<(Option<f64>, Record)>,
}

pub(super) struct Capture {
    lines: BufReader<Text>,
    line: String,
    number: u64,
    /// The time that last stood before a line.
    lead: Option<Written>,
    decoder: Decoder,
    found: Found,
    timeless: u64,
    pub times: TimeColumn,
    pub time: i64,
    pub record: Record,
    pub remarks: Vec<String>,
}

impl Capture {
    pub fn new(text: Text, log: &Log, config: &Arc<Config>) -> Self {
        Self {
            lines: BufReader::with_capacity(64 << 10, text),
            line: String::new(),
            number: 0,
            lead: None,
            decoder: match &log.dbc {
                Some(database) => Decoder::Can(Box::new(Signals::new(database.clone(), None))),
                None => Decoder::Text(Box::new(Reader::new(Default::default()))),
            },
            found: Found {
                spellings: KnownNames::of(config),
                rules: Rules::of(config.clone()),
                has_states: config
                    .channels
                    .iter()
                    .any(|rule| rule.settings.states.is_some()),
                open: Default::default(),
                ended: VecDeque::new(),
            },
            timeless: 0,
            times: TimeColumn::new(
                "",
                log.spelling.dates,
                log.spelling.time_unit,
                TimeZone::system(),
            ),
            time: i64::MIN,
            record: Record::default(),
            remarks: Vec::new(),
        }
    }

    /// Reads the next record that has a time, and tells whether there was one.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        loop {
            while let Some((stamp, record)) = self.found.ended.pop_front() {
                let Some(written) = self.lead.or(stamp.map(Written::Count)) else {
                    self.timeless += 1;
                    continue;
                };
                self.times.order = self.times.order.or(written.order());
                let time = self.times.read_in_order(written, 0);
                self.time = time.map_err(|why| anyhow!("line {}: the time {why}", self.number))?;
                let spare = std::mem::replace(&mut self.record, record);
                if self.found.open.1.is_empty() {
                    self.found.open.1 = spare;
                    self.found.open.1.clear();
                }
                return Ok(true);
            }
            if !self.read_line()? {
                self.sum_up();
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
            Decoder::Can(signals) => {
                let lead = can::split_time(line.as_bytes()).0;
                self.lead = lead.and_then(|lead| Written::of(str::from_utf8(lead).ok()?));
                signals.line(line.as_bytes(), now, &mut self.found);
            }
            Decoder::Text(reader) => {
                let (lead, rest) = split_lead(line).unzip();
                self.lead = lead.or(self.lead);
                reader.stream(rest.unwrap_or(line).as_bytes(), now, &mut self.found);
                reader.stream(b"\n", now, &mut self.found);
            }
        }
        Ok(true)
    }

    fn log(&self) -> &decode::Log {
        match &self.decoder {
            Decoder::Text(reader) => reader.log(),
            Decoder::Can(signals) => signals.outlet.log(),
        }
    }

    fn sum_up(&mut self) {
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
        if let Decoder::Can(signals) = &self.decoder {
            remarks.extend(signals.trouble().filter(|_| self.log().records() == 0));
        }
        remarks.extend(self.times.doubts());
        self.remarks = remarks;
    }
}

/// Whether `line` is one of `candump -L`.
pub(super) fn is_candump(line: &[u8]) -> bool {
    matches!(can::split_time(line), (Some(_), rest) if rest.contains(&b'#'))
}

/// The time that a terminal has put before a line, and the rest: `12:00:00.250 -> x`, `[…] x`, or a date and a clock.
fn split_lead(line: &str) -> Option<(Written, &str)> {
    let line = line.trim_start();
    if let Some((inside, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
        // `[1]` is an index, or JSON.
        let is_time =
            |written: &Written| !matches!(written, Written::Count(_)) || inside.contains('.');
        return Some((Written::of(inside).filter(is_time)?, rest.trim_start()));
    }
    line.starts_with(|first: char| first.is_ascii_digit())
        .then_some(())?;
    let ends = line
        .match_indices([' ', '\t', '>'])
        .map(|(end, _)| end)
        .take(3);
    let leads =
        ends.filter_map(|end| Some((Written::of(line[..end].trim_end_matches(['-', ':']))?, end)));
    let (written, end) = leads
        .filter(|(written, _)| matches!(written, Written::Clock(_) | Written::Dated(..)))
        .last()?;
    let rest = line[end..].trim_start();
    Some((
        written,
        rest.strip_prefix("->")
            .or(rest.strip_prefix('>'))
            .unwrap_or(rest)
            .trim_start(),
    ))
}

impl Sink for Found {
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
        let name = self.spellings.spell(name);
        let states = self.rules.settings_for(&name).states.unwrap_or_default();
        let is_known = self.rules.names(&name) || self.spellings.has_met(&name);
        let fault = (is_known && is_fault_word(word)).then_some(Reading::Fault);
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
        let name = self.spellings.spell_often(sample.name);
        self.open.1.push(Sample { name, ..sample }, hints);
        Ok(())
    }
}
