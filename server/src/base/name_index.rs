//! Finds the patterns that fit a name without trying them all.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::names::NamePattern;

/// The places of patterns in a list. A glob is filed under its longer fixed end.
#[derive(Debug, Default)]
pub(crate) struct NameIndex {
    exact: HashMap<Box<str>, Vec<usize>>,
    starts: Ends,
    ends: Ends,
}

#[derive(Debug, Default)]
struct Ends {
    globs: HashMap<Box<str>, Vec<(usize, NamePattern)>>,
    lengths: BTreeSet<usize>,
}

impl NameIndex {
    pub fn of<'a>(patterns: impl IntoIterator<Item = &'a NamePattern>) -> Self {
        let mut index = Self::default();
        for (place, pattern) in patterns.into_iter().enumerate() {
            if let Some(name) = pattern.exact() {
                index.exact.entry(name.into()).or_default().push(place);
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
            alike.push((place, pattern.clone()));
        }
        index
    }

    /// The places of `name` itself, in order.
    pub fn exact(&self, name: &str) -> &[usize] {
        self.exact.get(name).map_or(&[], Vec::as_slice)
    }

    /// The places of the globs that fit `name`, in order.
    pub fn globs(&self, name: &str) -> Vec<usize> {
        let starts = self.starts.under(|length| name.get(..length));
        let ends = (self.ends).under(|length| name.get(name.len().checked_sub(length)?..));
        let fitting = starts.chain(ends).filter(|(_, glob)| glob.matches(name));
        let mut places: Vec<_> = fitting.map(|(place, _)| *place).collect();
        places.sort_unstable();
        places
    }
}

impl Ends {
    /// The globs under each end that `cut` gives.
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
                .filter(|&place| patterns[place].matches(&name))
                .partition(|&place| patterns[place].exact().is_some());
            assert_eq!((index.exact(&name), index.globs(&name)), (&*exact, globs));
        }
    }
}
