//! The tags of StatsD, InfluxDB and Graphite. Their values are appended to the name, sorted by key.

use std::ops::Range;

/// A record's tags, stored as ranges of its text so that the list can be reused.
#[derive(Debug, Default)]
pub struct Tags(Vec<(Range<usize>, Range<usize>)>);

impl Tags {
    /// Removes the previous record's tags.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds a tag whose `key` and `value` are slices of `record`.
    #[inline]
    pub fn add(&mut self, record: &str, key: &str, value: &str) {
        self.0
            .push((range_in(record, key), range_in(record, value)));
    }

    /// Adds each `key=value` in `list`, a slice of `record`. A tag without `sign` is its own value.
    pub fn add_list(&mut self, record: &str, list: &str, separator: char, sign: char) {
        for tag in list.split(separator) {
            let (key, value) = tag.split_once(sign).unwrap_or((tag, tag));
            self.add(record, key.trim_ascii(), value.trim_ascii());
        }
    }

    /// Returns the values, sorted by key.
    #[inline]
    pub fn values<'a>(&mut self, record: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .sort_unstable_by_key(|(key, value)| (&record[key.clone()], &record[value.clone()]));
        self.0.iter().map(|(_, value)| &record[value.clone()])
    }
}

/// Returns the range of `part`, which must be a slice of `whole`.
#[inline]
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
