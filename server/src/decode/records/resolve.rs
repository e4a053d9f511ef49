//! Handles records whose meaning depends on the channels' settings or on earlier records: words as
//! values, and lines that may be log messages.

use super::{RecordReader, SharedState};
use crate::decode::detect::{Formats, TextRecord};
use crate::decode::marks::{COLON, EQUALS};
use crate::decode::value_words::truth;
use crate::decode::{Format, Reading, Reason, Sink, clean, number, pairs};

const MAX_AMBIGUOUS: usize = 64;
const AMBIGUOUS: Reason = Reason::Other("may be a message: it is read if its like comes again");

impl<S: Sink> RecordReader<'_, S> {
    /// Resolves the staged words and keys, and returns whether to deliver the record. An ambiguous
    /// record is rejected the first time that its names are seen.
    #[inline(never)]
    pub(super) fn resolve(&mut self, record: &str) -> bool {
        let SharedState {
            formats, ambiguous, ..
        } = &mut *self.shared;
        formats.batch.resolve(self.sink);
        let key = formats.batch.ambiguous_key();
        let Some(key) = key.filter(|key| !ambiguous.contains(key)) else {
            return true;
        };
        ambiguous.truncate(MAX_AMBIGUOUS - 1);
        ambiguous.push_front(key);
        self.reject_text(record, AMBIGUOUS);
        false
    }

    /// Delivers pairs, after adding any leading words that their labels need to be distinct.
    #[inline]
    pub(super) fn deliver_pairs(&mut self, record: &str) {
        if self.shared.formats.batch.needs_resolving() && !self.resolve(record) {
            return;
        }
        self.shared.has_remark = clean::ends_in_remark(record);
        let SharedState { formats, leads, .. } = &mut *self.shared;
        leads.apply(&mut formats.batch, self.sink);
        self.deliver(record, Format::Pairs.name());
    }

    /// Reads a polled answer that is one hexadecimal, octal or binary number. Returns whether it
    /// was.
    #[cold]
    pub(super) fn answer_in_other_base(&mut self, whole: &str, text: &str) -> bool {
        let reading = number::in_other_base(text).filter(|_| self.shared.is_answer);
        reading.is_some_and(|reading| {
            self.deliver_lone(whole, reading);
            true
        })
    }

    /// Reads a record without numbers if its words are states, faults or booleans. Returns whether
    /// they were.
    #[cold]
    pub(super) fn words(&mut self, whole: &str, record: TextRecord<'_>) -> bool {
        let TextRecord {
            text, cells, marks, ..
        } = record;
        let batch = &mut self.shared.formats.batch;
        let is_payload = self.shared.is_answer || batch.has_topic();
        // In a stream of lines, a row of dashes is a separator and not a fault.
        if !is_payload && !text.contains(char::is_alphanumeric) {
            return false;
        }
        batch.clear();
        if marks.any(COLON | EQUALS) && pairs::read_labelled_words(text, batch) == Some(0) {
            batch.resolve(self.sink);
            if !batch.is_empty() && self.shared.allows(Format::Pairs) {
                self.deliver_pairs(whole);
                return true;
            }
            if self.shared.allows(Format::Pairs) {
                self.shared.log.words.update(&self.shared.formats.batch);
            }
        }
        let Formats { batch, rows, .. } = &mut self.shared.formats;
        batch.clear();
        let words = rows.read_words(cells, marks, self.tables, batch);
        batch.resolve(self.sink);
        if words > 0 && batch.entries().len() == words {
            self.deliver(whole, Format::Row.name());
        } else if let Some(value) = truth(text.trim_matches('"')).filter(|_| is_payload) {
            batch.clear();
            batch.booleans(|batch| rows.read_lone(Reading::Value(value), "", self.tables, batch));
            self.deliver(whole, Format::Row.name());
        } else {
            return self.answer_in_other_base(whole, text);
        }
        true
    }

    fn deliver_lone(&mut self, whole: &str, reading: Reading) {
        let Formats { batch, rows, .. } = &mut self.shared.formats;
        batch.clear();
        rows.read_lone(reading, "", self.tables, batch);
        self.deliver(whole, Format::Row.name());
    }
}
