//! Lists the keys and labels of a source whose values are words, and so make no channel until the bench
//! file gives them `states`.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::MAX_NAME_BYTES;
use super::batch::{Batch, is_damaged};

/// Further names and words are not listed, so a sender whose text always changes allocates nothing.
const MAX_NAMES: usize = 64;
const MAX_WORDS: usize = 12;

/// The words that were not read, in order of first sight, under the name of their channel.
#[derive(Debug, Default)]
pub struct UnreadWords(HashMap<String, Vec<String>>);

impl UnreadWords {
    /// Adds the words of a record that were not read, and removes those that were.
    #[inline]
    pub fn update(&mut self, batch: &Batch) {
        for (name, word, is_read) in batch.seen_words() {
            self.see(name, word, is_read);
        }
    }

    #[inline(never)]
    fn see(&mut self, name: &str, word: &str, is_read: bool) {
        let Some(words) = self.0.get_mut(name) else {
            let is_name = || (1..=MAX_NAME_BYTES).contains(&name.len()) && !is_damaged(name);
            if !is_read && self.0.len() < MAX_NAMES && is_name() && may_name_a_state(word) {
                self.0.insert(name.to_owned(), vec![word.to_owned()]);
            }
            return;
        };
        let known = words.iter().position(|it| it.eq_ignore_ascii_case(word));
        match known {
            Some(_) if is_read && words.len() == 1 => drop(self.0.remove(name)),
            Some(index) if is_read => drop(words.remove(index)),
            None if !is_read && words.len() < MAX_WORDS && may_name_a_state(word) => {
                words.push(word.to_owned());
            }
            _ => {}
        }
    }

    /// Returns the names in order, each with its words.
    pub fn sorted(&self) -> BTreeMap<String, Vec<String>> {
        self.0.clone().into_iter().collect()
    }
}

/// Whether `word` is plain enough for a state, unlike a path, an address or a sentence.
fn may_name_a_state(word: &str) -> bool {
    word.chars()
        .all(|c| c.is_alphanumeric() || " _-+".contains(c))
        && word.split(' ').count() <= 3
}
