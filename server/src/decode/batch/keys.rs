//! Implements `name_from` for pairs and rows. A key may come after the samples that it names, so
//! names are rewritten once the record is complete.

use super::{Batch, Key, is_damaged};
use crate::decode::Reason;

impl Batch {
    /// Creates a batch that puts the values of `labels` before its names.
    pub fn naming_from(labels: &[String]) -> Self {
        let key = |label: &String| Key {
            label: label.clone(),
            value: String::new(),
        };
        Self {
            keys: labels.iter().map(key).collect(),
            ..Self::default()
        }
    }

    /// Stores `value` if `label` is one of the keys, and returns whether it is.
    #[inline]
    pub fn takes_key<'a>(&mut self, label: &str, value: impl FnOnce() -> &'a str) -> bool {
        let Some(key) = self.keys.iter_mut().find(|key| key.label == label) else {
            return false;
        };
        key.value.clear();
        key.value.push_str(value());
        self.needs_resolving = true;
        true
    }

    pub(super) fn put_keys_first(&mut self) {
        let keys = std::mem::take(&mut self.keys);
        let values = || {
            let values = keys.iter().map(|key| key.value.as_str());
            values.filter(|value| !value.is_empty())
        };
        if values().any(is_damaged) {
            self.revise(|_, _| {});
            self.refuse(Reason::DamagedName);
        } else if values().next().is_some() {
            let base = self.base_length + usize::from(self.has_topic());
            self.revise(|old, new| {
                // A value that is named by its topic has nothing after the base.
                let (start, rest) = old.name.split_at_checked(base).unwrap_or((old.name, ""));
                let parts = values().flat_map(|value| match rest {
                    "" => [".", value],
                    _ => [value, "."],
                });
                new.stage(old, [start].into_iter().chain(parts).chain([rest]));
            });
        }
        self.keys = keys;
    }
}
