//! Keeps the names of unnamed columns through a viewer's edits of the sources.
//!
//! Without a `column_prefix` key, a source's columns are `ch1` or `NAME.ch1`, depending on the
//! other sources. Wherever an edit would change that, the key is written with the prefix in use.

use std::path::Path;

use toml_edit::DocumentMut;

use super::parse::Setup;
use crate::input::Source;
use crate::model::config::edit;

const KEY: &str = "column_prefix";

/// What an edit did to one table, by its index among the tables of its kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TableEdit {
    Added(usize),
    Changed,
    Removed(usize),
}

/// What the sources of a bench file depend on, besides its text.
pub struct Surroundings<'a> {
    /// The bench file's path.
    pub path: &'a Path,
    /// The sources that only a flag names.
    pub flagged: &'a [Source],
}

impl Surroundings<'_> {
    /// Returns the sources `in_file`, followed by those of the flags that they do not name.
    pub(super) fn with_flagged(&self, in_file: &[Source]) -> Vec<Source> {
        let is_extra = |flagged: &&Source| !in_file.iter().any(|it| it.shares_endpoint(flagged));
        let extra = self.flagged.iter().filter(is_extra);
        in_file.iter().chain(extra).cloned().collect()
    }

    /// Returns the sources in the tables of one kind, or `None` if those are invalid.
    fn read(&self, document: &DocumentMut, kind: &str) -> Option<Vec<Source>> {
        let mut document = document.clone();
        document.retain(|key, _| key == kind);
        Some(Setup::parse(&document.to_string(), self.path).ok()?.sources)
    }

    /// Writes `column_prefix` keys into `after`, so that every source of `kind` has the prefix that
    /// it had `before`, and a new one has a prefix of its own.
    ///
    /// It returns `None` and writes nothing if the tables are invalid, which saving reports.
    pub(super) fn keep_prefixes(
        &self,
        before: &DocumentMut,
        after: &mut DocumentMut,
        kind: &str,
        table_edit: TableEdit,
    ) -> Option<()> {
        let other_kind = match kind {
            "serial" => "tcp",
            "tcp" => "serial",
            _ => return Some(()),
        };
        let (new_in_file, old_in_file) = (self.read(after, kind)?, self.read(before, kind)?);
        let old = self.with_flagged(&[old_in_file, self.read(before, other_kind)?].concat());
        let old = Vec::from_iter(old.iter().map(|source| source.named_among(&old)));
        let mut new = self.with_flagged(&new_in_file);
        new.retain(|source| source.transport.kind().name() == kind);

        let wanted = Vec::from_iter(new.iter().enumerate().map(|(index, source)| {
            let by_endpoint = || old.iter().find(|old| old.shares_endpoint(source));
            let predecessor = match table_edit {
                _ if index >= new_in_file.len() => by_endpoint(),
                TableEdit::Added(added) if index == added => by_endpoint(),
                TableEdit::Removed(removed) if index >= removed => old.get(index + 1),
                _ => old.get(index),
            };
            let kept = predecessor.and_then(|old| old.column_prefix.clone());
            kept.unwrap_or_else(|| unused_prefix(source, &old))
        }));

        // Each key changes the defaults of the sources that still have none, so they are written
        // one at a time.
        let mut next = match table_edit {
            TableEdit::Added(index) => Some(index),
            _ => first_renamed(&new, &wanted),
        };
        while let Some(index) = next {
            let table = match index < new_in_file.len() {
                true => index,
                false => edit::append(after, kind, new[index].transport.flag_keys()?),
            };
            let table = edit::tables(after, kind).swap_remove(table);
            edit::put(table, KEY, wanted[index].as_str().into());
            new[index].column_prefix = Some(wanted[index].clone());
            next = first_renamed(&new, &wanted);
        }
        Some(())
    }
}

/// Returns the index of the first source whose columns would not get their `wanted` prefix.
fn first_renamed(sources: &[Source], wanted: &[String]) -> Option<usize> {
    sources.iter().zip(wanted).position(|(source, wanted)| {
        source.named_among(sources).column_prefix.as_ref() != Some(wanted)
    })
}

/// Returns the prefix for a source that joins `others`: none for the first, and else its name.
fn unused_prefix(source: &Source, others: &[Source]) -> String {
    let used = Vec::from_iter(others.iter().filter_map(|it| it.column_prefix.as_ref()));
    if used.is_empty() {
        return String::new();
    }
    let name = source.shown_name();
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut prefixes = [name.clone()].into_iter().chain(numbered);
    prefixes.find(|it| !used.contains(&it)).unwrap_or_default()
}
