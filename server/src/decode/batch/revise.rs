//! The changes to a batch that must wait for the whole record: resolving words, and rewriting
//! names.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Batch, Staged};
use crate::decode::{MAX_NAME_BYTES, Reading, Reason, Sink};

/// A staged sample.
#[derive(Clone, Copy)]
pub struct StagedSample<'a> {
    pub name: &'a str,
    pub unit: &'a str,
    staged: Staged,
}

impl<'a> StagedSample<'a> {
    /// Splits the name into its path and its label.
    pub fn path_and_label(&self) -> (&'a str, &'a str) {
        let label_length = usize::from(self.staged.label_length);
        self.name.split_at(self.name.len() - label_length)
    }
}

/// Receives the rewritten samples during [`Batch::revise`].
pub struct Revision<'a>(&'a mut Batch);

impl Revision<'_> {
    /// Stages `entry` under the name made by joining `parts`.
    pub fn stage<'a>(&mut self, entry: StagedSample<'_>, parts: impl IntoIterator<Item = &'a str>) {
        let batch = &mut *self.0;
        let start = batch.text.len();
        batch.text.extend(parts);
        if batch.text.len() - start > MAX_NAME_BYTES {
            batch.text.truncate(start);
            return batch.refuse(Reason::NameTooLong);
        }
        batch.text.push_str(entry.unit);
        batch.staged.push(Staged {
            end: batch.text.len(),
            unit_length: entry.unit.len(),
            ends_record: false,
            ..entry.staged
        });
    }
}

impl Batch {
    /// Marks the record as ambiguous: it could also be a log message that is printed once.
    pub fn mark_ambiguous(&mut self) {
        (self.is_ambiguous, self.needs_resolving) = (true, true);
    }

    /// Returns a hash of the record's names and units, if it is ambiguous.
    pub fn ambiguous_key(&self) -> Option<u64> {
        let hash = || FixedState::default().hash_one(&self.text);
        self.is_ambiguous.then(hash)
    }

    /// Whether [`Self::resolve`] must be called before delivery.
    #[inline]
    pub fn needs_resolving(&self) -> bool {
        self.needs_resolving
    }

    /// Puts the keys before the names, turns the words that `sink` knows into readings, and drops
    /// the other words.
    pub fn resolve(&mut self, sink: &impl Sink) {
        self.put_keys_first();
        if self.words > 0 {
            self.revise(|mut old, new| {
                if std::mem::take(&mut old.staged.is_word) {
                    let usual = Some(old.staged.reading).filter(|&it| it != Reading::Fault);
                    let reading = sink.meaning(old.name, old.unit).or(usual);
                    new.0.see_word(false, old.name, old.unit, reading.is_some());
                    let Some(reading) = reading else {
                        return;
                    };
                    (old.staged.reading, old.unit) = (reading, "");
                }
                new.stage(old, [old.name]);
            });
        }
        self.forget_words_and_keys();
    }

    #[cold]
    pub(super) fn clear_unresolved(&mut self) {
        self.forget_words_and_keys();
        (self.needs_resolving, self.is_ambiguous) = (false, false);
    }

    fn forget_words_and_keys(&mut self) {
        self.words = 0;
        self.keys.iter_mut().for_each(|key| key.value.clear());
    }

    /// Removes the last sample's unit, which turned out to be the start of a remark.
    pub fn drop_last_unit(&mut self) {
        if let Some(last) = self.staged.last_mut() {
            last.end -= std::mem::take(&mut last.unit_length);
            self.text.truncate(last.end);
        }
    }

    /// Whether any name or unit contains a space.
    #[inline]
    pub fn has_space(&self) -> bool {
        memchr::memchr(b' ', self.text.as_bytes()).is_some()
    }

    /// Returns the staged samples.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = StagedSample<'_>> + Clone {
        entries(&self.text, &self.staged)
    }

    /// Rebuilds the batch. `each` gets every sample, and stages any number in its place.
    pub fn revise(&mut self, mut each: impl FnMut(StagedSample<'_>, &mut Revision<'_>)) {
        let (mut text, mut staged) = std::mem::take(&mut self.spare);
        text.clear();
        staged.clear();
        std::mem::swap(&mut text, &mut self.text);
        std::mem::swap(&mut staged, &mut self.staged);
        let mut stamps = std::mem::take(&mut self.stamps);
        let mut unmoved = stamps.iter_mut().peekable();
        self.record_start = 0;
        for (index, entry) in entries(&text, &staged).enumerate() {
            while let Some(stamp) = unmoved.next_if(|stamp| stamp.record_start == index) {
                stamp.record_start = self.staged.len();
            }
            each(entry, &mut Revision(self));
            if entry.staged.ends_record {
                self.end_record();
            }
        }
        // A record that lost all its samples shares its start with the next, whose timestamp must
        // win.
        stamps.reverse();
        stamps.dedup_by_key(|stamp| (stamp.record_start, stamp.name));
        stamps.reverse();
        self.stamps = stamps;
        self.spare = (text, staged);
    }
}

fn entries<'a>(
    text: &'a str,
    staged: &'a [Staged],
) -> impl ExactSizeIterator<Item = StagedSample<'a>> + Clone {
    (0..staged.len()).map(move |index| {
        let start = index.checked_sub(1).map_or(0, |before| staged[before].end);
        let staged = staged[index];
        let text = &text[start..staged.end];
        let (name, unit) = text.split_at(text.len() - staged.unit_length);
        StagedSample { name, unit, staged }
    })
}
