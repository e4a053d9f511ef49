//! A TOML table that rejects unknown keys, and suggests the one that was meant.

use toml::de::{DeTable, DeValue};

use super::field::Field;
use super::problem::{Place, Problem, Result};
use super::top;
use crate::base::names::nearest;

/// A table of the bench file.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    entries: &'a DeTable<'a>,
    /// What messages call it, as in `[[channel]]`.
    title: &'a str,
    offset: usize,
}

impl<'a> Table<'a> {
    /// Wraps `entries`, or fails on the first key that is in none of the lists in `known`.
    pub fn new(
        entries: &'a DeTable<'a>,
        title: &'a str,
        offset: usize,
        known: &[&[&str]],
    ) -> Result<Self> {
        let known = known.concat();
        let unknown = entries
            .keys()
            .filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else {
            return Ok(Self {
                entries,
                title,
                offset,
            });
        };
        let name: &str = key.get_ref();
        let fix = match nearest(name, known.iter().copied()) {
            _ if top::SETTINGS.iter().any(|key| key.name == name) => {
                "move it above the first table".to_owned()
            }
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("{title} takes {}", known.join(", ")),
        };
        Err(Problem {
            offset: key.span().start,
            message: format!("unknown key `{name:.64}`: {fix}"),
        })
    }

    /// Wraps the top level of a file without checking for unknown keys.
    pub fn lenient(entries: &'a DeTable<'a>) -> Self {
        Self {
            entries,
            title: "the file",
            offset: 0,
        }
    }

    /// Returns the value of `key`, if it is set.
    pub fn field(&self, key: &'a str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { key, value })
    }

    /// Returns the position of `key`, or of the table itself if it is not set.
    pub fn place_of(&self, key: &'a str) -> Place<'a> {
        let own = Place {
            key: self.title.trim_matches(['[', ']']),
            offset: self.offset,
        };
        self.field(key).map_or(own, Field::place)
    }

    /// Reads `key`, if it is set.
    pub fn get<T>(&self, key: &'a str, read: impl Fn(Field<'a>) -> Result<T>) -> Result<Option<T>> {
        self.field(key).map(read).transpose()
    }

    /// Reads each item of the list `key`, which may be missing.
    pub fn list<T>(
        &self,
        key: &'a str,
        read: impl FnMut(Field<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.field(key)
            .into_iter()
            .flat_map(Field::items)
            .map(read)
            .collect()
    }

    /// Like [`Self::list`], for a list that may have `most` items.
    pub fn list_up_to<T>(
        &self,
        most: usize,
        key: &'a str,
        read: impl FnMut(Field<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        match self.field(key).and_then(|field| field.items().nth(most)) {
            Some(extra) => Err(extra.problem(format_args!("has over {most} items: remove some"))),
            None => self.list(key, read),
        }
    }

    /// Returns the value of `key`, which must be set. The error suggests `example`.
    pub fn require(&self, key: &'a str, example: &str) -> Result<Field<'a>> {
        self.field(key).ok_or_else(|| Problem {
            offset: self.offset,
            message: format!(
                "{} has no `{key}`: add one, as in {key} = {example}",
                self.title
            ),
        })
    }

    /// Whether `key` is set to `false`.
    pub fn is_false(&self, key: &'a str) -> bool {
        self.field(key)
            .is_some_and(|field| matches!(field.value.get_ref(), DeValue::Boolean(false)))
    }
}

impl<'a> Field<'a> {
    /// Reads a table that has no keys but those in `known`. Messages call it `title`.
    pub fn table(self, title: &'a str, known: &[&[&str]]) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| {
            let fix = format!("write {title} with keys such as `{}`", known[0][0]);
            self.wrong_type("a table", &fix)
        })?;
        Table::new(entries, title, self.offset(), known)
    }
}
