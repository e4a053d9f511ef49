//! A named page, which selects its channels by glob patterns.

use crate::text;

/// Channels that are shown together. Those that do not fit go on to a further page.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub(super) name: &'static str,
    pub(super) channels: &'static [&'static str],
}

impl Page {
    /// Creates a page of the channels that match these patterns, in this order. `*` stands for any characters, and `?`
    /// for one.
    pub const fn new(name: &'static str, channels: &'static [&'static str]) -> Self {
        Self { name, channels }
    }

    /// Returns the index of the first pattern that `name` matches.
    pub(super) fn pattern_index(&self, name: &str) -> Option<usize> {
        self.channels
            .iter()
            .position(|pattern| text::matches(pattern.chars(), name))
    }
}
