//! Which channels are on which page.

use crate::text;

/// Channels that are shown together. Those that do not fit go on to a further page.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub(super) name: &'static str,
    pub(super) channels: &'static [&'static str],
}

impl Page {
    /// With the `channels` of these names, in this order. `*` stands for any characters, and `?` for one.
    pub const fn new(name: &'static str, channels: &'static [&'static str]) -> Self {
        Self { name, channels }
    }

    /// The place of the first pattern that `name` fits.
    pub(super) fn pattern_index(&self, name: &str) -> Option<usize> {
        self.channels
            .iter()
            .position(|pattern| text::matches(pattern.chars(), name))
    }
}
