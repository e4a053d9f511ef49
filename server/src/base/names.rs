//! Channel name patterns (exact names, globs and ranges), and suggestions for misspelt names.

use std::fmt;

use wildmatch::WildMatch;

/// The longest channel name.
pub const MAX_NAME_BYTES: usize = 128;

/// The most names that one range stands for.
const MAX_RANGE: usize = 4096;

/// An exact channel name, or a glob with `*` and `?`.
#[derive(Clone, Debug, PartialEq)]
pub enum NamePattern {
    /// One channel.
    Exact(String),
    /// Every channel that matches.
    Glob(WildMatch),
}

impl NamePattern {
    /// Returns a glob if `text` has a wildcard, and otherwise an exact name.
    pub fn new(text: &str) -> Self {
        if text.contains(['*', '?']) {
            Self::Glob(WildMatch::new(text))
        } else {
            Self::Exact(text.to_owned())
        }
    }

    /// Expands ranges such as `{0..15}` or `{01..16}` in `text` into one pattern for each number.
    pub(crate) fn expand(text: &str) -> Result<Vec<Self>, String> {
        let mut names = vec![String::new()];
        let mut rest = text;
        while let Some((before, inside, after)) = first_range(rest) {
            let (first, last) = inside.split_once("..").unwrap_or_default();
            let (Ok(from), Ok(to)) = (first.parse::<u32>(), last.parse::<u32>()) else {
                return Err(format!(
                    "{text:?} has a broken range: write two whole numbers, as in {{0..15}}"
                ));
            };
            if from > to {
                return Err(format!(
                    "the range in {text:?} runs backwards: write {{{last}..{first}}}"
                ));
            }
            if u64::from(to - from) >= (MAX_RANGE / names.len()) as u64 {
                return Err(format!(
                    "{text:?} stands for more than {MAX_RANGE} names: shorten the range, or use `*`"
                ));
            }
            let width = if first.starts_with('0') {
                first.len()
            } else {
                0
            };
            let numbered = |name| (from..=to).map(move |n| format!("{name}{before}{n:0width$}"));
            names = names.iter().flat_map(numbered).collect();
            rest = after;
        }
        Ok(names
            .into_iter()
            .map(|name| Self::new(&(name + rest)))
            .collect())
    }

    /// Returns whether the pattern matches the channel `name`.
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => exact == name,
            Self::Glob(glob) => glob.matches(name),
        }
    }

    /// Returns the name, unless the pattern is a glob.
    pub fn exact(&self) -> Option<&str> {
        match self {
            Self::Exact(exact) => Some(exact),
            Self::Glob(_) => None,
        }
    }
}

impl fmt::Display for NamePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(name) => name.fmt(formatter),
            Self::Glob(glob) => glob.fmt(formatter),
        }
    }
}

/// Returns the text before, inside and after the first braces that hold `..`.
fn first_range(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(start, _)| {
        let (inside, after) = text[start + 1..].split_once('}')?;
        inside
            .contains("..")
            .then_some((&text[..start], inside, after))
    })
}

/// Returns the one of `known` that `word` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        // Jaro-Winkler alone would rank a shared prefix above a single typo, or two swapped words.
        let is_slip = strsim::damerau_levenshtein(&word, &other) <= 1
            || word.split(['_', '-']).rev().eq(other.split('_'));
        strsim::jaro_winkler(&word, &other) + f64::from(is_slip)
    };
    let ranked = known.into_iter().map(|other| (likeness(other), other));
    let (likeness, best) = ranked.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness > 0.8).then_some(best)
}
