//! `name_from` for pairs and rows, where a key may follow the values that it names.

use super::{Batch, is_damaged};
use crate::decode::Reason;

#[derive(Debug)]
pub(super) struct Key {
    label: String,
    /// Its value in this record; empty for none.
    pub value: String,
}

impl Batch {
    /// The values of `labels` will go before the names.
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

    /// Takes the `value` of `label`, if that is one of the keys.
    #[inline]
    pub fn takes_key<'a>(&mut self, label: &str, value: impl FnOnce() -> &'a str) -> bool {
        let Some(key) = self.keys.iter_mut().find(|key| key.label == label) else {
            return false;
        };
        key.value.clear();
        key.value.push_str(value());
        self.is_unsettled = true;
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
                // A value that its topic names has no more to its name.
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
