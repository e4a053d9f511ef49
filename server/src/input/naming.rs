//! The two defaults of a source that depend on the other sources: the prefix of its unnamed
//! columns, and whether it is called by its whole path.
//!
//! Neither belongs to the transport, so a change of either leaves the port open. A viewer's edit
//! never changes a column prefix: see `setup/column_prefixes.rs`.

use super::report::SourceKind;
use super::source::Source;

impl SourceKind {
    /// Returns whether its table has the key `column_prefix`.
    pub const fn has_column_prefix(self) -> bool {
        matches!(self, Self::Serial | Self::Tcp)
    }
}

impl Source {
    /// Returns a copy with its defaults settled for running as one of `all`.
    pub fn named_among(&self, all: &[Self]) -> Self {
        let mut named = Self {
            is_called_by_path: self.shares_default_name(all),
            ..self.clone()
        };
        let kind = self.transport.kind();
        if self.column_prefix.is_none() && kind.has_column_prefix() {
            let could_be_bare = |other: &&Self| {
                other.transport.kind() == kind
                    && other.column_prefix.as_ref().is_none_or(String::is_empty)
            };
            let has_rival = all.iter().filter(could_be_bare).count() > 1;
            named.column_prefix = Some(match has_rival {
                true => named.shown_name(),
                false => String::new(),
            });
        }
        named
    }

    /// Returns whether it is one of several unnamed serial ports whose paths end alike.
    fn shares_default_name(&self, all: &[Self]) -> bool {
        let default_name = |source: &Self| {
            let is_serial = source.transport.kind() == SourceKind::Serial;
            (is_serial && source.name.is_none()).then(|| source.transport.default_name())
        };
        let own = default_name(self);
        own.is_some() && all.iter().filter(|it| default_name(it) == own).count() > 1
    }
}
