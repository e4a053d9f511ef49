//! Matches a log's channel names to the bench file's regardless of case, so that a column `RPM` gets the
//! limits of `rpm`.

use foldhash::{HashMap, HashSet};

use crate::base::names::NamePattern;
use crate::model::config::Config;

const MAX_CACHED: usize = 16_384;

/// The names in a bench file.
#[derive(Default)]
pub(super) struct KnownNames {
    exact: HashSet<String>,
    by_lower_case: HashMap<String, String>,
    globs: Vec<NamePattern>,
    cache: HashMap<String, String>,
}

impl KnownNames {
    pub fn of(config: &Config) -> Self {
        let mut known = Self::default();
        for rule in &config.channels {
            let Some(name) = rule.name.exact() else {
                known.globs.push(rule.name.clone());
                continue;
            };
            known.exact.insert(name.to_owned());
            let alike = known.by_lower_case.entry(name.to_lowercase());
            alike.or_insert_with(|| name.to_owned());
        }
        known
    }

    /// Returns `name` as the bench file spells it, or unchanged if nothing there matches.
    pub fn canonical(&self, name: &str) -> String {
        let lower = name.to_lowercase();
        let has_glob = |name: &str| self.globs.iter().any(|glob| glob.matches(name));
        match self.exact.get(name).or(self.by_lower_case.get(&lower)) {
            Some(exact) => exact.clone(),
            None if !has_glob(name) && has_glob(&lower) => lower,
            None => name.to_owned(),
        }
    }

    /// Returns whether `name` is in the cache of [`Self::canonical_cached`].
    pub fn is_cached(&self, name: &str) -> bool {
        self.cache.contains_key(name)
    }

    /// Does what [`Self::canonical`] does, with a cache for names that repeat in row after row.
    pub fn canonical_cached<'a>(&'a mut self, name: &'a str) -> &'a str {
        if !self.cache.contains_key(name) {
            if self.cache.len() == MAX_CACHED {
                self.cache.clear();
            }
            self.cache.insert(name.to_owned(), self.canonical(name));
        }
        &self.cache[name]
    }
}
