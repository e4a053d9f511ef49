//! Spells a log's names as the bench file does: a column called `RPM` must not slip past the limits of `rpm`.

use foldhash::{HashMap, HashSet};

use crate::base::names::NamePattern;
use crate::model::config::Config;

const MAX_REMEMBERED: usize = 16_384;

/// The names in a bench file.
#[derive(Default)]
pub(super) struct KnownNames {
    exact: HashSet<String>,
    by_lower_case: HashMap<String, String>,
    globs: Vec<NamePattern>,
    remembered: HashMap<String, String>,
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

    pub fn spell(&self, name: &str) -> String {
        let lower = name.to_lowercase();
        let has_glob = |name: &str| self.globs.iter().any(|glob| glob.matches(name));
        match self.exact.get(name).or(self.by_lower_case.get(&lower)) {
            Some(exact) => exact.clone(),
            None if !has_glob(name) && has_glob(&lower) => lower,
            None => name.to_owned(),
        }
    }

    /// Whether [`Self::spell_often`] has lately been given `name`.
    pub fn has_met(&self, name: &str) -> bool {
        self.remembered.contains_key(name)
    }

    /// [`Self::spell`] for a name that comes again in row after row.
    pub fn spell_often<'a>(&'a mut self, name: &'a str) -> &'a str {
        if !self.remembered.contains_key(name) {
            if self.remembered.len() == MAX_REMEMBERED {
                self.remembered.clear();
            }
            self.remembered.insert(name.to_owned(), self.spell(name));
        }
        &self.remembered[name]
    }
}
