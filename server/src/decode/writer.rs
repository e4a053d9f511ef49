//! The way to the sink for a decoder whose channels are known beforehand, and so go by number.

use std::fmt::{Arguments, Write};
use std::net::IpAddr;
use std::sync::Arc;

use super::dump::write_hex;
use super::prefix::write_prefix;
use super::{Hints, Log, MAX_NAME_BYTES, Reading, Reason, Sample, Sink, Stamp};
use crate::base::clock::Moment;

/// What a description says of one channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// Its place among the channels of its source.
    pub index: usize,
    pub name: String,
    pub unit: Option<String>,
    pub hints: Option<Arc<Hints>>,
    /// Its width, if it is a plain unsigned number, which wraps when it counts time.
    pub counter_bits: Option<u32>,
}

/// Where the sink keeps a channel, under one of its revisions and one base of the names.
#[derive(Clone, Copy, Default)]
struct Slot {
    place: usize,
    generation: u64,
    base_number: u64,
}

/// Names, hands on and counts the samples of one source.
pub struct ChannelWriter {
    log: Log,
    format: &'static str,
    /// The source's `prefix`, with `{peer}` still in it.
    template: String,
    peer: Option<IpAddr>,
    topic: String,
    /// What stands before each name, and then the last name.
    name: String,
    base_length: usize,
    /// Rises when that changes. A slot holds only under the base that it was made for.
    base_number: u64,
    slots: Vec<Slot>,
    /// Of the record being read.
    taken: u64,
    refused: Option<Reason>,
    /// The last record that was rejected, and why.
    shown: String,
    words: String,
    /// Whether no record has been read since.
    is_troubled: bool,
}

impl ChannelWriter {
    /// For labels whose indices are below `channels`.
    pub fn new(format: &'static str, prefix: Option<&str>, channels: usize) -> Self {
        let mut outlet = Self {
            log: Log::default(),
            format,
            template: prefix.unwrap_or_default().to_owned(),
            peer: None,
            topic: String::new(),
            name: String::new(),
            base_length: 0,
            base_number: 0,
            slots: vec![Default::default(); channels],
            taken: 0,
            refused: None,
            shown: String::new(),
            words: String::new(),
            is_troubled: false,
        };
        outlet.write_base();
        outlet
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub(super) fn log_mut(&mut self) -> &mut Log {
        &mut self.log
    }

    /// Says who sends the records that follow. As in text, their names go under an MQTT topic.
    #[inline]
    pub fn set_sender(&mut self, peer: Option<IpAddr>, topic: &str) {
        let peer = peer.filter(|_| !self.template.is_empty());
        if self.peer != peer || self.topic != topic {
            self.peer = peer;
            topic.clone_into(&mut self.topic);
            self.write_base();
        }
    }

    fn write_base(&mut self) {
        match self.peer {
            Some(peer) => write_prefix(&self.template, &peer.to_canonical(), &mut self.name),
            None => write_prefix(&self.template, &"", &mut self.name),
        }
        let parts = self.topic.split('/').map(str::trim_ascii);
        for part in parts.filter(|part| !part.is_empty()) {
            self.name.extend([part, "."]);
        }
        self.base_length = self.name.len();
        self.base_number += 1;
    }

    /// Hands on one value of the record being read. One that is not finite is a fault.
    #[inline(always)]
    pub fn put(&mut self, label: &Label, value: f64, sink: &mut impl Sink) {
        let reading = match value.is_finite() {
            true => Reading::Value(value),
            false => Reading::Fault,
        };
        if let Some(place) = self.place_of(label, sink) {
            sink.sample_at(place, reading, label.unit.as_deref());
            self.taken += 1;
        } else {
            self.put_by_name(label, reading, sink);
        }
    }

    #[inline(always)]
    fn place_of(&self, label: &Label, sink: &impl Sink) -> Option<usize> {
        let slot = self.slots[label.index];
        (slot.base_number == self.base_number && slot.generation == sink.generation())
            .then_some(slot.place)
    }

    #[inline(never)]
    fn put_by_name(&mut self, label: &Label, reading: Reading, sink: &mut impl Sink) {
        if sink.stamp_field() == Some(&label.name) {
            if let Reading::Value(count) = reading {
                let bits = label.counter_bits;
                sink.stamp(Stamp { count, bits });
            }
            return;
        }
        self.name.truncate(self.base_length);
        self.name.push_str(&label.name);
        let sample = Sample {
            name: &self.name,
            reading,
            unit: label.unit.as_deref(),
        };
        let taken = if self.name.len() > MAX_NAME_BYTES {
            Err(Reason::NameTooLong)
        } else if self.topic.contains(char::is_control) {
            Err(Reason::DamagedName)
        } else {
            Ok(sink.hinted_sample(sample, label.hints.as_ref()))
        };
        match taken.and_then(|taken| Ok(taken?)) {
            Ok(()) => {
                if let Some(place) = sink.index_of(&self.name) {
                    self.slots[label.index] = Slot {
                        place,
                        generation: sink.generation(),
                        base_number: self.base_number,
                    };
                }
                self.taken += 1;
            }
            Err(reason) => {
                self.refused = Some(reason);
                self.shown.clone_from(&self.name);
            }
        }
    }

    #[inline]
    pub fn end_record(&mut self, now: Moment, sink: &mut impl Sink) {
        sink.end_record();
        self.log
            .accept(self.format, std::mem::take(&mut self.taken));
        self.is_troubled = false;
        if let Some(reason) = self.refused.take() {
            self.log.note(&self.shown, reason, now);
        }
    }

    /// Counts and lists text that gave no sample.
    pub fn reject_text(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.reject_text_in_words(record, reason, format_args!("{reason}"), now);
    }

    /// The same, with a reason that has figures in it. It is counted under `reason`.
    pub fn reject_text_in_words(
        &mut self,
        record: &[u8],
        reason: &'static str,
        words: Arguments<'_>,
        now: Moment,
    ) {
        self.shown.clear();
        self.shown.push_str(&String::from_utf8_lossy(record));
        self.reject_shown(reason, words, now);
    }

    /// Counts and lists bytes that gave no sample.
    pub fn reject(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.reject_in_words(record, reason, format_args!("{reason}"), now);
    }

    /// The same, with a reason that has figures in it. It is counted under `reason`.
    pub fn reject_in_words(
        &mut self,
        record: &[u8],
        reason: &'static str,
        words: Arguments<'_>,
        now: Moment,
    ) {
        self.shown.clear();
        write_hex(record, &mut self.shown);
        self.reject_shown(reason, words, now);
    }

    fn reject_shown(&mut self, reason: &'static str, words: Arguments<'_>, now: Moment) {
        self.words.clear();
        // Writing to a `String` cannot fail.
        let _ = self.words.write_fmt(words);
        self.is_troubled = true;
        self.log
            .reject(&self.shown, Reason::TurnedAway(reason), now);
        self.log.explain_last(&self.words);
    }

    /// Why the last record was rejected, unless one has been read since.
    pub fn trouble(&self) -> Option<&str> {
        self.is_troubled.then_some(&self.words)
    }
}
