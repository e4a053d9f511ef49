//! Stages words that stand in the place of a value, and keeps those that may name a state, so that
//! the user can be shown which were not read.

use super::{Batch, SeenWord};
use crate::decode::Reading;
use crate::decode::value_words::is_fault_word;

/// The longest name of a state.
const MAX_WORD_BYTES: usize = 40;

impl Batch {
    /// Stages a word as a value, in case it is a state or a fault of the channel `name`.
    #[inline]
    pub fn add_word(&mut self, name: &str, word: &str) {
        if !(1..=MAX_WORD_BYTES).contains(&word.len()) {
            return;
        }
        // With `name_from`, the name is not known until the record is resolved.
        if self.takes_words || !self.keys.is_empty() || is_fault_word(word) {
            self.stage_word(name, word, Reading::Fault);
        } else {
            self.see_word(true, name, word, false);
        }
    }

    /// Runs `stage`, and marks the samples that it stages as booleans.
    pub fn booleans(&mut self, stage: impl FnOnce(&mut Self)) {
        let first = self.staged.len();
        stage(self);
        let staged = self.staged.iter_mut().skip(first);
        staged.for_each(|staged| staged.is_boolean = true);
    }

    /// Stages a word that means `value`, unless the channel `name` has a state of that name.
    pub fn add_word_or(&mut self, name: &str, word: &str, value: f64) {
        if self.takes_words {
            self.stage_word(name, word, Reading::Value(value));
        } else {
            self.add(name, Reading::Value(value), "");
        }
    }

    /// Stages an unresolved word. `usual` is its meaning if the sink knows none, or a fault for none.
    fn stage_word(&mut self, name: &str, word: &str, usual: Reading) {
        let (refused, index) = (self.refused, self.staged.len());
        self.add(name, usual, "");
        self.refused = refused;
        if let Some(staged) = self.staged.get_mut(index) {
            self.text.push_str(word);
            (staged.end, staged.unit_length, staged.is_word) = (self.text.len(), word.len(), true);
            (self.words, self.needs_resolving) = (self.words + 1, true);
        }
    }

    /// Keeps `word` for [`Self::seen_words`]. With `is_under_path`, the path goes before `name`.
    pub(super) fn see_word(&mut self, is_under_path: bool, name: &str, word: &str, is_read: bool) {
        // Dates, versions and addresses start with a digit.
        if !word.starts_with(char::is_alphabetic) {
            return;
        }
        let text = &mut self.seen_text;
        text.truncate(self.seen_words.last().map_or(0, |last| last.end));
        if is_under_path {
            // A longer path makes no name, and is not worth copying for each word under it.
            if self.path.len() > super::MAX_NAME_BYTES {
                return;
            }
            text.push_str(&self.path);
            if self.path.len() > self.prefix_length && !name.is_empty() {
                text.push('.');
            }
        }
        text.push_str(name);
        let start = text.len();
        text.push_str(word);
        self.seen_words.push(SeenWord {
            start,
            end: text.len(),
            is_read,
        });
    }

    /// Returns each word of the record with its channel's name, and whether it became a reading.
    #[inline]
    pub fn seen_words(&self) -> impl Iterator<Item = (&str, &str, bool)> {
        let mut name_start = 0;
        self.seen_words.iter().map(move |seen| {
            let name = std::mem::replace(&mut name_start, seen.end)..seen.start;
            let text = &self.seen_text;
            (&text[name], &text[seen.start..seen.end], seen.is_read)
        })
    }
}
