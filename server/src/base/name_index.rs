//! Finds the patterns that match a name without trying them all.
//!
//! Exact names are in a hash table. A glob is filed under the longer of its literal prefix and
//! suffix, so only the globs that share one with the name are tried.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::names::NamePattern;

/// An index of a list of patterns. Look-ups return positions in that list.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameIndex {
    exact: HashMap<Box<str>, Vec<usize>>,
    starts: AffixTable,
    ends: AffixTable,
}

/// Globs by their literal prefix or suffix, and the lengths that those have.
#[derive(Clone, Debug, Default)]
struct AffixTable {
    globs: HashMap<Box<str>, Vec<(usize, NamePattern)>>,
    lengths: BTreeSet<usize>,
}

impl NameIndex {
    pub fn of<'a>(patterns: impl IntoIterator<Item = &'a NamePattern>) -> Self {
        let mut index = Self::default();
        for (position, pattern) in patterns.into_iter().enumerate() {
            if let Some(name) = pattern.exact() {
                index.exact.entry(name.into()).or_default().push(position);
                continue;
            }
            let text = pattern.to_string();
            let mut fixed = text.split(['*', '?']);
            let (start, end) = fixed.next().zip(fixed.next_back()).unwrap_or_default();
            let (ends, key) = if start.len() >= end.len() {
                (&mut index.starts, start)
            } else {
                (&mut index.ends, end)
            };
            ends.lengths.insert(key.len());
            let alike = ends.globs.entry(key.into()).or_default();
            alike.push((position, pattern.clone()));
        }
        index
    }

    /// Returns the positions of the exact patterns equal to `name`, in order.
    pub fn exact(&self, name: &str) -> &[usize] {
        self.exact.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns the positions of the globs that match `name`, in order.
    pub fn globs(&self, name: &str) -> Vec<usize> {
        let starts = self.starts.under(|length| name.get(..length));
        let ends = (self.ends).under(|length| name.get(name.len().checked_sub(length)?..));
        let fitting = starts.chain(ends).filter(|(_, glob)| glob.matches(name));
        let mut positions: Vec<_> = fitting.map(|(position, _)| *position).collect();
        positions.sort_unstable();
        positions
    }

    /// Returns the positions of all the patterns that match `name`: the globs, and then the exact ones.
    pub fn matching(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        let exact = self.exact(name).iter().copied();
        self.globs(name).into_iter().chain(exact)
    }
}

impl AffixTable {
    /// Returns the globs filed under a name's prefixes or suffixes. `cut` gives the one of each
    /// length.
    fn under<'a>(
        &'a self,
        cut: impl Fn(usize) -> Option<&'a str>,
    ) -> impl Iterator<Item = &'a (usize, NamePattern)> {
        let lengths = self.lengths.iter();
        lengths
            .filter_map(move |&length| self.globs.get(cut(length)?))
            .flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_trying_every_pattern_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |letters: &[char]| -> String {
            let length = random.usize(1..6);
            let mut letter = |_| letters[random.usize(..letters.len())];
            (0..length).map(&mut letter).collect()
        };
        let patterns: Vec<_> = (0..300)
            .map(|_| NamePattern::new(&word(&['a', 'b', 'é', '*', '?'])))
            .collect();
        let index = NameIndex::of(&patterns);
        for _ in 0..300 {
            let name = word(&['a', 'b', 'é', '*']);
            let (exact, globs): (Vec<_>, Vec<_>) = (0..patterns.len())
                .filter(|&position| patterns[position].matches(&name))
                .partition(|&position| patterns[position].exact().is_some());
            assert_eq!((index.exact(&name), index.globs(&name)), (&*exact, globs));
        }
    }
}
