//! Records that only the sink, or the records before them, can give a meaning.

use super::{Records, Shared};
use crate::decode::detect::{Formats, Record};
use crate::decode::marks::{COLON, EQUALS};
use crate::decode::spelt::truth;
use crate::decode::{Format, Reading, Reason, Sink, number, pairs};

const MAX_DOUBTED: usize = 64;
const IN_DOUBT: Reason = Reason::TurnedAway("may be a message: it is read if its like comes again");

impl<S: Sink> Records<'_, S> {
    /// Settles what `record` has staged, and tells whether that is to be delivered.
    #[inline(never)]
    pub(super) fn settle(&mut self, record: &str) -> bool {
        let Shared {
            formats, doubted, ..
        } = &mut *self.shared;
        formats.batch.settle(self.sink);
        let shape = formats.batch.doubtful_shape();
        let Some(shape) = shape.filter(|shape| !doubted.contains(shape)) else {
            return true;
        };
        doubted.truncate(MAX_DOUBTED - 1);
        doubted.push_front(shape);
        self.reject_text(record, IN_DOUBT);
        false
    }

    /// Delivers pairs, with the leads that they need.
    #[inline]
    pub(super) fn deliver_pairs(&mut self, record: &str) {
        if self.shared.formats.batch.is_unsettled() && !self.settle(record) {
            return;
        }
        let Shared { formats, leads, .. } = &mut *self.shared;
        leads.apply(&mut formats.batch, self.sink);
        self.deliver(record, Format::Pairs.name());
    }

    /// Reads an answer that is one number in another base.
    #[cold]
    pub(super) fn answer_in_other_base(&mut self, whole: &str, text: &str) -> bool {
        let reading = number::in_other_base(text).filter(|_| self.shared.is_answer);
        reading.is_some_and(|reading| {
            self.deliver_lone(whole, reading);
            true
        })
    }

    /// Reads a record with no number in it, if its words mean something.
    #[cold]
    pub(super) fn words(&mut self, whole: &str, record: Record<'_>) -> bool {
        let Record {
            text, cells, marks, ..
        } = record;
        let batch = &mut self.shared.formats.batch;
        let is_payload = self.shared.is_answer || batch.has_topic();
        // Among other lines, dashes are a ruler.
        if !is_payload && !text.contains(char::is_alphanumeric) {
            return false;
        }
        batch.clear();
        if marks.any(COLON | EQUALS) && pairs::read_labelled_words(text, batch) == Some(0) {
            batch.settle(self.sink);
            if !batch.is_empty() && self.shared.allows(Format::Pairs) {
                self.deliver_pairs(whole);
                return true;
            }
        }
        let Formats { batch, rows, .. } = &mut self.shared.formats;
        batch.clear();
        let words = rows.read_words(cells, marks, self.tables, batch);
        batch.settle(self.sink);
        if words > 0 && batch.entries().len() == words {
            self.deliver(whole, Format::Row.name());
        } else if let Some(value) = truth(text.trim_matches('"')).filter(|_| is_payload) {
            self.deliver_lone(whole, Reading::Value(value));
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
