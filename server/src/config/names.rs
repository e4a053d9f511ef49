//! Names that stand for one channel or for many.

use wildmatch::WildMatch;

/// An exact channel name, or a glob with `*` and `?`.
#[derive(Clone, Debug, PartialEq)]
pub enum NamePattern {
    /// One channel.
    Exact(String),
    /// Every channel that fits.
    Glob(WildMatch),
}

impl NamePattern {
    /// A glob if `text` has a wildcard, and otherwise an exact name.
    pub fn new(text: &str) -> Self {
        if text.contains(['*', '?']) {
            Self::Glob(WildMatch::new(text))
        } else {
            Self::Exact(text.to_owned())
        }
    }

    /// Whether it stands for the channel `name`.
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => exact == name,
            Self::Glob(glob) => glob.matches(name),
        }
    }

    /// The name, unless it is a glob.
    pub fn exact(&self) -> Option<&str> {
        match self {
            Self::Exact(exact) => Some(exact),
            Self::Glob(_) => None,
        }
    }
}
