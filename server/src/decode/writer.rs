//! Delivers samples for a decoder whose channels are known beforehand: binary frames, CAN and
//! Modbus.
//!
//! A channel's first sample goes by name. Its index in the sink is then cached, so later samples
//! need no lookup.

use std::fmt::{Arguments, Write};
use std::net::IpAddr;
use std::sync::Arc;

use super::damage::is_message;
use super::dump::write_hex;
use super::prefix::write_prefix;
use super::{Hints, Log, MAX_NAME_BYTES, Reading, Reason, Sample, Sink, Stamp};
use crate::base::clock::Moment;

/// Describes one channel of a frame, a DBC file or a Modbus device.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// Its index among the channels of its source.
    pub index: usize,
    pub name: String,
    pub unit: Option<String>,
    pub hints: Option<Arc<Hints>>,
    /// Its width in bits if it is an unscaled unsigned number, which wraps when used as a clock.
    pub counter_bits: Option<u32>,
}

/// A channel's cached index in the sink. It is valid for one generation of the sink and one base of
/// the names.
#[derive(Clone, Copy, Default)]
struct Slot {
    channel: usize,
    generation: u64,
    base_number: u64,
}

/// Names, delivers and counts the samples of one source.
pub struct ChannelWriter {
    log: Log,
    format: &'static str,
    /// The source's `prefix`, with `{peer}` still in it.
    template: String,
    peer: Option<IpAddr>,
    topic: String,
    /// A buffer for names. Its first `base_length` bytes are the base: the prefix and the topic.
    name: String,
    base_length: usize,
    /// Increases whenever the base changes, which invalidates the slots.
    base_number: u64,
    slots: Vec<Slot>,
    /// How many samples of the current record were accepted.
    taken: u64,
    refused: Option<Reason>,
    /// The last rejected record as it is shown, and the message for it.
    shown: String,
    words: String,
    /// Whether no record has been read since the last rejection.
    is_troubled: bool,
}

impl ChannelWriter {
    /// Creates a writer for labels whose indices are below `channels`.
    pub fn new(format: &'static str, prefix: Option<&str>, channels: usize) -> Self {
        let mut writer = Self {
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
        writer.write_base();
        writer
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub(super) fn log_mut(&mut self) -> &mut Log {
        &mut self.log
    }

    /// Sets the sender of the following records. As with text, an MQTT topic goes before the names.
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

    /// Delivers one value of the current record. It may stand for a fault or an overload.
    #[inline(always)]
    pub fn put(&mut self, label: &Label, value: f64, sink: &mut impl Sink) {
        let reading = Reading::of(value);
        if let Some(channel) = self.cached_index(label, sink) {
            sink.sample_at(channel, reading, label.unit.as_deref());
            self.taken += 1;
        } else {
            self.put_by_name(label, reading, sink);
        }
    }

    #[inline(always)]
    fn cached_index(&self, label: &Label, sink: &impl Sink) -> Option<usize> {
        let slot = self.slots[label.index];
        (slot.base_number == self.base_number && slot.generation == sink.generation())
            .then_some(slot.channel)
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
                if let Some(channel) = sink.index_of(&self.name) {
                    self.slots[label.index] = Slot {
                        channel,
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

    /// Rejects a record that is text.
    pub fn reject_text(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.shown.clear();
        self.shown.push_str(&String::from_utf8_lossy(record));
        self.log.count_damaged(!is_message(&self.shown));
        self.reject_shown(reason, now);
    }

    /// Rejects a binary record, which is shown in hexadecimal.
    pub fn reject(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.shown.clear();
        write_hex(record, &mut self.shown);
        self.log.count_damaged(true);
        self.reject_shown(reason, now);
    }

    fn reject_shown(&mut self, reason: &'static str, now: Moment) {
        reason.clone_into(&mut self.words);
        self.is_troubled = true;
        self.log.reject(&self.shown, Reason::Other(reason), now);
    }

    /// Gives the last rejection a more detailed message. It is still counted under its reason.
    pub fn explain(&mut self, details: Arguments<'_>) {
        self.words.clear();
        // Writing to a `String` cannot fail.
        let _ = self.words.write_fmt(details);
        self.log.explain_last(&self.words);
    }

    /// Returns why the last record was rejected, unless a valid one has come since.
    pub fn trouble(&self) -> Option<&str> {
        self.is_troubled.then_some(&self.words)
    }
}
