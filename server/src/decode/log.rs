//! The counts and recent examples of a source's input, which help a user find out why no gauge
//! appears.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::damage::is_message;
use super::unread_words::UnreadWords;
use super::words::is_noise;
use super::{MAX_RECORD_BYTES, Reason};
use crate::base::clock::Moment;

/// How many lines are shown, and how many rejected records.
const SHOWN: usize = 10;
/// How much of each line or record is shown.
const SHOWN_BYTES: usize = 200;
/// How much of the latest input is kept. It is split into lines only when it is shown.
const TAIL_BYTES: usize = 1024;

/// A record that was rejected, or that had a sample refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reject {
    /// The start of the record, with control characters escaped.
    pub record: String,
    /// Why it was rejected.
    pub reason: Reason,
}

/// Identifies one rejection, so that it can be retracted.
#[derive(Clone, Copy, Debug)]
pub struct RejectId {
    serial: u64,
    reason: Reason,
    rejected_before: Option<Moment>,
}

#[derive(Debug)]
struct LoggedReject {
    serial: u64,
    record: String,
    reason: Reason,
    /// A more detailed message than the reason's own; empty for none.
    words: String,
    /// How many samples the source had given before it.
    samples_before: u64,
}

/// Counts and examples of what one source has sent. All of it is bounded.
#[derive(Debug, Default)]
pub struct Log {
    pub(super) words: UnreadWords,
    records: u64,
    samples: u64,
    rejected: u64,
    damaged: u64,
    last_rejected: Option<Moment>,
    reasons: Vec<(Reason, u64)>,
    format: Option<&'static str>,
    entries: VecDeque<LoggedReject>,
    serial: u64,
    tail: String,
    /// How many bytes of a stream have come since its last readable record.
    unread: usize,
    /// When the first and the last of those bytes came.
    unread_span: (Moment, Moment),
}

impl Log {
    /// How many records were understood.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// How many samples the sink accepted.
    pub fn samples(&self) -> u64 {
        self.samples
    }

    /// How many records were rejected. It falls by one when a line of text proves to be a header.
    pub fn rejected(&self) -> u64 {
        self.rejected
    }

    /// How many of the rejected records were readings that arrived damaged.
    pub fn damaged(&self) -> u64 {
        self.damaged
    }

    /// Counts a rejected record as a damaged reading, if it was one.
    pub(super) fn count_damaged(&mut self, is_damaged: bool) {
        self.damaged += u64::from(is_damaged);
    }

    /// When a record was last rejected, or a sample refused. A repeated banner counts only the first time.
    pub fn last_rejected(&self) -> Option<Moment> {
        self.last_rejected
    }

    /// Returns, for each reason, how many records lost all or some of their samples to it.
    pub fn reasons(&self) -> impl Iterator<Item = (Reason, u64)> {
        self.reasons.iter().copied().filter(|&(_, count)| count > 0)
    }

    /// The format of the last record that was understood, or `pattern`.
    pub fn format(&self) -> Option<&'static str> {
        self.format
    }

    /// Returns the last lines as they came, oldest first, with control characters escaped.
    pub fn lines(&self) -> Vec<String> {
        let lines = self
            .tail
            .rsplit(['\r', '\n'])
            .filter(|line| !line.is_empty());
        let mut lines: Vec<_> = lines.take(SHOWN).map(shown).collect();
        lines.reverse();
        lines
    }

    /// The last records that were rejected, oldest first.
    pub fn rejects(&self) -> Vec<Reject> {
        let reject = |entry: &LoggedReject| Reject {
            record: shown(&entry.record),
            reason: entry.reason,
        };
        self.entries.iter().map(reject).collect()
    }

    /// Returns the last rejected records, oldest first, each with its most detailed message.
    pub(crate) fn rejects_in_words(&self) -> impl Iterator<Item = (String, String)> {
        self.entries.iter().map(|entry| match &*entry.words {
            "" => (shown(&entry.record), entry.reason.to_string()),
            words => (shown(&entry.record), words.to_owned()),
        })
    }

    /// Returns the names that have had words as values, each with the words that were not read.
    pub fn unread_words(&self) -> BTreeMap<String, Vec<String>> {
        self.words.sorted()
    }

    /// Whether a stream's bytes keep arriving and make no record, as at a wrong baud rate.
    pub fn is_garbled(&self) -> bool {
        let (first, last) = self.unread_span;
        // A long line that is still arriving is normal, as long as it is text.
        self.unread >= 32
            && (last - first >= Duration::from_secs(2)
                || self.unread
                    > if self.records == 0 {
                        TAIL_BYTES
                    } else {
                        MAX_RECORD_BYTES
                    }
                || is_noise(end_of(&self.tail, self.unread.min(TAIL_BYTES))))
    }

    /// Appends the end of `text` to the latest input. Unless `is_open`, the next text starts a new
    /// line.
    #[inline]
    pub(super) fn keep(&mut self, text: &str, is_open: bool) {
        const CUT: &str = "…";
        if text.len() > TAIL_BYTES {
            self.tail.clear();
            self.tail.push_str(CUT);
        } else if self.tail.len() > 3 * TAIL_BYTES {
            let old = self.tail.len() - end_of(&self.tail, TAIL_BYTES).len();
            self.tail.replace_range(..old, CUT);
        }
        self.tail.push_str(end_of(text, TAIL_BYTES));
        if !is_open {
            self.tail.push('\n');
        }
    }

    /// Notes bytes of a stream that are not yet known to make a record.
    pub(super) fn arrived(&mut self, bytes: usize, now: Moment) {
        self.unread_span = (
            if self.unread == 0 {
                now
            } else {
                self.unread_span.0
            },
            now,
        );
        self.unread = self.unread.saturating_add(bytes);
    }

    /// Resets the count for [`Self::is_garbled`]: the baud rate is evidently right, or the port is
    /// new.
    #[inline]
    pub(super) fn mark_readable(&mut self) {
        self.unread = 0;
    }

    /// Counts a record that was understood.
    #[inline]
    pub(super) fn accept(&mut self, format: &'static str, samples: u64) {
        self.accept_many(format, 1, samples);
    }

    /// Counts several records, of which the last has `format`.
    #[inline]
    pub(super) fn accept_many(&mut self, format: &'static str, records: u64, samples: u64) {
        self.records += records;
        self.samples += samples;
        self.format = Some(format);
        self.mark_readable();
    }

    /// Counts and lists a record that gave no samples.
    pub(super) fn reject(&mut self, record: &str, reason: Reason, now: Moment) -> RejectId {
        let rejected_before = self.last_rejected;
        self.rejected += 1;
        self.note(record, reason, now);
        RejectId {
            serial: self.serial,
            reason,
            rejected_before,
        }
    }

    /// Lists `record` under `reason`, without counting it as rejected.
    pub(super) fn note(&mut self, record: &str, reason: Reason, now: Moment) {
        self.serial += 1;
        if !self.is_banner(record, reason) {
            self.last_rejected = Some(now);
        }
        *self.count_of(reason) += 1;
        let oldest = (self.entries.len() == SHOWN)
            .then(|| self.entries.pop_front())
            .flatten();
        let (mut start, mut words) = oldest
            .map(|entry| (entry.record, entry.words))
            .unwrap_or_default();
        start.clear();
        words.clear();
        // Keep one character more than is shown, so that `shown` adds an ellipsis.
        start.push_str(&record[..record.ceil_char_boundary(SHOWN_BYTES + 1)]);
        self.entries.push_back(LoggedReject {
            serial: self.serial,
            record: start,
            reason,
            words,
            samples_before: self.samples,
        });
    }

    /// Whether `record` is a message that a working device repeats between its readings.
    fn is_banner(&self, record: &str, reason: Reason) -> bool {
        let is_same = |it: &LoggedReject| it.samples_before < self.samples && it.record == record;
        reason == Reason::Unrecognised && self.entries.iter().any(is_same) && is_message(record)
    }

    /// Gives the last rejection a more detailed message.
    pub(super) fn explain_last(&mut self, words: &str) {
        if let Some(entry) = self.entries.back_mut() {
            entry.words.push_str(words);
        }
    }

    /// Retracts the rejection of a line that turned out to be a header.
    pub(super) fn retract(&mut self, reject_id: RejectId) {
        self.rejected -= 1;
        self.records += 1;
        *self.count_of(reject_id.reason) -= 1;
        self.entries
            .retain(|entry| entry.serial != reject_id.serial);
        if self.serial == reject_id.serial {
            self.last_rejected = reject_id.rejected_before;
        }
    }

    fn count_of(&mut self, reason: Reason) -> &mut u64 {
        let index = self
            .reasons
            .iter()
            .position(|&(known, _)| known == reason)
            .unwrap_or_else(|| {
                self.reasons.push((reason, 0));
                self.reasons.len() - 1
            });
        &mut self.reasons[index].1
    }
}

/// Returns at most the last `bytes` bytes of `text`.
#[inline]
fn end_of(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn shown(line: &str) -> String {
    let (start, rest) = line.split_at(line.floor_char_boundary(SHOWN_BYTES));
    let mut shown = String::new();
    for c in start.chars() {
        match c {
            '\t' | '\r' | '\n' => shown.extend(c.escape_default()),
            _ if c.is_control() => shown += &format!("\\x{:02x}", u32::from(c)),
            _ => shown.push(c),
        }
    }
    shown + if rest.is_empty() { "" } else { "…" }
}
