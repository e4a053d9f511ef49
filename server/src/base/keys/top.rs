//! The keys at the top level of a bench file, and what a recording may do with each.
//!
//! The tables of sources are listed by their transports.

use std::borrow::Cow;

use toml_edit::DocumentMut;

/// Whether a key is copied into recordings, and whether a replay obeys it. Recordings are shared,
/// so they must neither leak a secret nor make a replay open a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It may hold a password or a secret address, so no recording has it.
    Secret,
    /// A recording's copy has it, but a replay ignores it: it connects, admits or names a file.
    Copied,
    /// It only judges and draws, so a replay obeys it, even from a stranger.
    Replayed,
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub reach: Reach,
}

const fn key(name: &'static str, reach: Reach) -> Key {
    Key { name, reach }
}

/// The keys that stand above the first table.
pub const SETTINGS: &[Key] = &[
    key("title", Reach::Replayed),
    key("theme", Reach::Replayed),
    key("font", Reach::Copied),
    key("idle_after", Reach::Copied),
    key("max_channels", Reach::Replayed),
    key("max_gap", Reach::Replayed),
    key("max_faults", Reach::Replayed),
    key("http", Reach::Copied),
    key("public_view", Reach::Copied),
    key("setup", Reach::Copied),
    key("record", Reach::Copied),
    key("history", Reach::Copied),
];

pub const TABLES: &[Key] = &[
    key("channel", Reach::Replayed),
    key("page", Reach::Replayed),
    key("test", Reach::Replayed),
    key("command", Reach::Copied),
    key("lcd", Reach::Copied),
    key("notify", Reach::Secret),
    key("forward", Reach::Secret),
];

/// Returns `text` with only those of `keys` whose reach is at least `reach`.
pub fn only<'a>(
    text: &'a str,
    keys: &[Key],
    reach: Reach,
) -> Result<Cow<'a, str>, toml_edit::TomlError> {
    let is_allowed = |name: &str| {
        keys.iter()
            .any(|key| key.name == name && key.reach >= reach)
    };
    let mut file: DocumentMut = text.parse()?;
    if file.iter().all(|(name, _)| is_allowed(name)) {
        return Ok(text.into());
    }
    file.retain(|name, _| is_allowed(name));
    Ok(file.to_string().into())
}
