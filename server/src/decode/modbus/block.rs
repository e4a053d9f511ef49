//! Groups neighbouring registers into blocks, each of which is read with one request.

use super::register::{Register, Span};
use super::request::Mismatch;
use crate::base::clock::Moment;
use crate::decode::{ChannelWriter, Label, Sink};

/// One item of a source's `read`.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadEntry {
    pub register: Register,
    pub label: Label,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub span: Span,
    /// The entries, in the order of their addresses.
    entries: Vec<ReadEntry>,
}

/// How a request ended.
#[derive(Clone, Copy)]
pub enum Answer<'a> {
    Data(&'a [u8]),
    /// The device answered with an exception.
    Refused,
    /// Bytes came in which no answer could be found.
    Damaged(&'a [u8]),
    /// These bytes have a whole answer, but with a wrong field.
    Mismatched(&'a [u8], Mismatch),
    /// These bytes may be the late answer to an earlier request.
    Late(&'a [u8]),
}

impl Block {
    /// Merges adjacent entries into blocks. A gap is never read, since a device may refuse it, or
    /// act on the read.
    pub fn plan(mut entries: Vec<ReadEntry>) -> Vec<Self> {
        entries.sort_by_key(|entry| entry.register.span);
        let mut blocks: Vec<Self> = Vec::new();
        for entry in entries {
            let span = entry.register.span;
            let takes_it = |block: &&mut Self| {
                let own = block.span;
                (own.device, own.area) == (span.device, span.area)
                    && u32::from(span.start) <= own.end()
                    && span.end() - u32::from(own.start) <= own.area.max_count()
            };
            match blocks.last_mut().filter(takes_it) {
                Some(block) => {
                    block.span.count = block
                        .span
                        .count
                        .max(span.start - block.span.start + span.count);
                    block.entries.push(entry);
                }
                None => blocks.push(Self {
                    span,
                    entries: vec![entry],
                }),
            }
        }
        // Sort so that the gauges appear in the order of the bench file, as far as possible.
        blocks.sort_by_key(|block| block.entries.iter().map(|entry| entry.label.index).min());
        blocks
    }

    /// Splits the block into smaller ones, unless it has only one entry.
    pub fn split(&self) -> Option<Vec<Self>> {
        let (first, second) = self.entries.split_at(self.entries.len() / 2);
        (!first.is_empty()).then(|| {
            [first, second]
                .into_iter()
                .flat_map(|half| Self::plan(half.into()))
                .collect()
        })
    }

    /// Returns the name of the block's first channel.
    pub fn first_name(&self) -> &str {
        &self.entries[0].label.name
    }

    /// Delivers the values in `answer`. After an exception, every channel gets a fault.
    pub fn read(
        &self,
        answer: Answer<'_>,
        writer: &mut ChannelWriter,
        now: Moment,
        sink: &mut impl Sink,
    ) {
        let data = match answer {
            Answer::Data(data) => Some(data),
            Answer::Refused => None,
            Answer::Damaged(bytes) => {
                return writer.reject(bytes, "a damaged answer, or one to another request", now);
            }
            Answer::Mismatched(bytes, Mismatch::Unit(_)) => {
                return writer.reject(bytes, "an answer with a wrong unit id", now);
            }
            Answer::Mismatched(bytes, Mismatch::Transaction) => {
                return writer.reject(bytes, "an answer with a wrong transaction id", now);
            }
            Answer::Late(bytes) => {
                return writer.reject(bytes, "this may be the late answer to another request", now);
            }
        };
        for ReadEntry { register, label } in &self.entries {
            let value = data.map_or(f64::NAN, |data| register.read(self.span, data));
            writer.put(label, value, sink);
        }
        writer.end_record(now, sink);
    }
}
