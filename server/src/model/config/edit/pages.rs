//! Applies a viewer's changes to the `[[page]]` tables. A page keeps its globs and ranges unless
//! the new order cannot be expressed with them.

use std::path::Path;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};
use ts_rs::TS;

use super::tables::{append, put, remove, reorder, tables, update};
use super::{document, render, to_json, to_toml};
use crate::base::keys::ConfigError;
use crate::base::names::NamePattern;
use crate::model::config::{Config, PageKind};

/// One change to the pages. A `from` or `to` of `None` means the channels that are on no page, and
/// a `before` of `None` means the end.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Adds a page with these keys, or else an empty page of gauges.
    Add {
        page: String,
        #[serde(default)]
        keys: Map<String, Json>,
    },
    /// Sets some keys of a page, `name` included. Null removes one.
    Change {
        page: String,
        keys: Map<String, Json>,
    },
    Rename {
        page: String,
        to: String,
    },
    Remove {
        page: String,
    },
    MovePage {
        page: String,
        before: Option<String>,
    },
    Move {
        channel: String,
        from: Option<String>,
        to: Option<String>,
        before: Option<String>,
    },
    /// Moves gauges from whichever pages they are on to the end of one.
    Gather {
        channels: Vec<String>,
        to: Option<String>,
    },
}

/// A page and the channels on it, hidden ones too.
#[derive(Serialize, TS)]
pub struct Group {
    pub page: Option<String>,
    pub trend: bool,
    /// The key that says what the page shows.
    #[ts(type = r#""channels" | "trend" | "spectrum" | "xy""#)]
    pub kind: &'static str,
    pub channels: Vec<String>,
    /// The keys of a page that plots, as the bench file has them.
    #[ts(type = "Record<string, any> | null")]
    pub keys: Option<Map<String, Json>>,
}

/// Returns a group for each page, and a last group with the `channels` that are on none.
pub fn groups(config: &Config, channels: &[&str]) -> Vec<Group> {
    let mut placed = HashSet::default();
    let mut groups = Vec::new();
    // Parsing the file is the slowest part, and only a page that plots needs it.
    let has_plots = config.pages.iter().any(|page| !page.plotted().is_empty());
    let mut file = match has_plots {
        true => document(config),
        false => Default::default(),
    };
    let written = tables(&mut file, "page");
    for (index, page) in config.pages.iter().enumerate() {
        let kind = page.kind.key();
        let plotted = page.plotted().into_iter().map(str::to_owned);
        let members = members(page.channels(), channels);
        placed.extend(members.iter().cloned());
        groups.push(Group {
            page: Some(page.name.clone()),
            trend: page.trend().is_some(),
            kind,
            channels: members.into_iter().chain(plotted).collect(),
            keys: (written.get(index).filter(|_| kind != PageKind::GAUGES))
                .map(|table| to_json(&**table)),
        });
    }
    let rest = channels.iter().filter(|name| !placed.contains(**name));
    groups.push(Group {
        page: None,
        trend: false,
        kind: PageKind::GAUGES,
        keys: None,
        channels: rest.map(|&name| name.to_owned()).collect(),
    });
    groups
}

/// Returns the channels that match `patterns`, in order and without duplicates. Exact names are
/// included even if no such channel exists yet.
fn members(patterns: &[NamePattern], channels: &[&str]) -> Vec<String> {
    let mut seen = HashSet::default();
    let fitting = patterns.iter().flat_map(|pattern| match pattern.exact() {
        Some(name) => vec![name],
        None => Vec::from_iter(
            channels
                .iter()
                .copied()
                .filter(|name| pattern.matches(name)),
        ),
    });
    let first = fitting.filter(|name| seen.insert(*name));
    first.map(str::to_owned).collect()
}

/// The text of `config` after `step`. `channels` are those of the bench, in its order.
pub fn arrange(config: &Config, step: &Step, channels: &[&str]) -> Result<String, ConfigError> {
    let mut pages = Pages {
        config,
        channels,
        document: document(config),
    };
    match pages.take(step) {
        Ok(()) => Ok(render(&pages.document, &config.text)),
        Err(cause) => Err(ConfigError::new(Path::new(""), cause)),
    }
}

struct Pages<'a> {
    config: &'a Config,
    channels: &'a [&'a str],
    document: DocumentMut,
}

impl Pages<'_> {
    fn take(&mut self, step: &Step) -> Result<(), String> {
        match step {
            Step::Add { page, keys } => {
                self.require_free(page)?;
                // Otherwise the empty page would come first, and every gauge would vanish from the
                // screen.
                if self.config.pages.is_empty() && !self.channels.is_empty() {
                    let name = if page == "main" { "first" } else { "main" };
                    self.add(name, self.channels);
                }
                let index = self.add(page, &[]);
                if PageKind::PLOTS.iter().any(|key| keys.contains_key(*key)) {
                    self.table(index).remove(PageKind::GAUGES);
                }
                self.set_keys(index, keys);
            }
            Step::Change { page, keys } => {
                self.set_keys(self.index_of(page)?, keys);
                let name = keys.get("name").map(|it| it.as_str().unwrap_or_default());
                if let Some(to) = name.filter(|name| name != page) {
                    self.rename(page, to)?;
                }
            }
            Step::Rename { page, to } => self.rename(page, to)?,
            Step::Remove { page } => {
                let index = self.index_of(page)?;
                remove(&mut self.document, "page", index);
            }
            Step::MovePage { page, before } => {
                let from = self.index_of(page)?;
                let before = before
                    .as_ref()
                    .map(|page| self.index_of(page))
                    .transpose()?;
                let before = before.unwrap_or(self.config.pages.len());
                let to = before - usize::from(before > from);
                reorder(&mut self.document, "page", from, to);
            }
            Step::Move {
                channel,
                from,
                to,
                before,
            } => {
                let from = from.as_ref().map(|page| self.index_of(page)).transpose()?;
                let to = to.as_ref().map(|page| self.index_of(page)).transpose()?;
                self.move_channel(channel, from, to, before.as_deref())?;
            }
            Step::Gather { channels, to } => {
                let to = to.as_ref().map(|page| self.index_of(page)).transpose()?;
                self.gather(channels, to)?;
            }
        }
        Ok(())
    }

    fn rename(&mut self, page: &str, to: &str) -> Result<(), String> {
        let index = self.index_of(page)?;
        self.require_free(to)?;
        put(self.table(index), "name", to.into());
        let view = format!("page/{page}");
        for lcd in tables(&mut self.document, "lcd") {
            if lcd.get("view").and_then(Item::as_str) == Some(&view) {
                put(lcd, "view", format!("page/{to}").into());
            }
        }
        Ok(())
    }

    /// Sets or removes each of `keys` but `name`. One that already has its value keeps its spelling.
    fn set_keys(&mut self, page: usize, keys: &Map<String, Json>) {
        let table = self.table(page);
        let mut old = to_json(table);
        old.retain(|key, _| key != "name" && keys.contains_key(key));
        let mut new = keys.clone();
        new.remove("name");
        update(table, &old, &new);
    }

    fn gather(&mut self, channels: &[String], to: Option<usize>) -> Result<(), String> {
        let groups = groups(self.config, self.channels);
        if to.is_some_and(|to| groups[to].kind != PageKind::GAUGES) {
            return Err("only a page of gauges can gather channels".to_owned());
        }
        let of_gauges = || {
            groups
                .iter()
                .enumerate()
                .filter(|(_, it)| it.kind == PageKind::GAUGES)
        };
        let listed = HashSet::from_iter(of_gauges().flat_map(|(_, group)| &group.channels));
        if let Some(channel) = channels.iter().find(|name| !listed.contains(name)) {
            return Err(format!("{channel:?} is no longer there: look again"));
        }
        let mut moving = HashSet::default();
        let channels = channels.iter().map(String::as_str);
        let channels = Vec::from_iter(channels.filter(|name| moving.insert(*name)));
        for (index, group) in of_gauges().filter(|(_, group)| group.page.is_some()) {
            if Some(index) == to {
                self.place(index, &channels, Some(None));
            } else if group.channels.iter().any(|name| moving.contains(&**name)) {
                self.place(index, &channels, None);
            }
        }
        Ok(())
    }

    fn move_channel(
        &mut self,
        channel: &str,
        from: Option<usize>,
        to: Option<usize>,
        before: Option<&str>,
    ) -> Result<(), String> {
        let groups = groups(self.config, self.channels);
        let source = &groups[from.unwrap_or(groups.len() - 1)];
        if !source.channels.iter().any(|name| name == channel) {
            return Err(format!("{channel:?} is no longer there: look again"));
        }
        let is_fixed = |page: usize| matches!(groups[page].kind, "spectrum" | "xy");
        if from.into_iter().chain(to).any(is_fixed) {
            return Err("the channels of a spectrum or XY page are chosen in its form".to_owned());
        }
        // Adding a trace to a trend page leaves the channel's gauge where it is.
        let is_copy = to.is_some_and(|to| groups[to].trend) && !source.trend;
        if let Some(from) = from.filter(|&from| Some(from) != to && !is_copy) {
            if source.trend && source.channels.len() == 1 {
                return Err("a trend needs a channel: remove the page".to_owned());
            }
            self.place(from, &[channel], None);
        }
        match (from, to) {
            (_, Some(to)) => self.place(to, &[channel], Some(before)),
            (Some(_), None) => {}
            // Only a page can store an order, so reordering the unassigned channels creates one.
            (None, None) => {
                let names = ["main".to_owned()].into_iter();
                let mut names = names.chain((2..).map(|number| format!("page {number}")));
                let name = names.find(|name| self.index_of(name).is_err());
                let order = moved(&source.channels, &[channel], Some(before));
                self.add(
                    &name.unwrap_or_default(),
                    &Vec::from_iter(order.iter().map(String::as_str)),
                );
            }
        }
        Ok(())
    }

    /// Moves `moving` within a page. `place` is `Some(before)` to insert them, or `None` to remove
    /// them.
    fn place(&mut self, page: usize, moving: &[&str], place: Option<Option<&str>>) {
        let channels = self.channels;
        let table = self.table(page);
        let key = if table.contains_key("trend") {
            "trend"
        } else {
            "channels"
        };
        let written = table.get(key).and_then(Item::as_value);
        let items = written.and_then(|value| value.as_array());
        let items = items.map_or(Vec::from_iter(written), |items| items.iter().collect());
        let items = items
            .iter()
            .filter_map(|item| Some(item.as_str()?.trim().to_owned()));
        let mut items: Vec<String> = items.collect();

        let shown = |items: &[String]| {
            let patterns = items.iter().flat_map(|item| NamePattern::expand(item));
            members(&Vec::from_iter(patterns.flatten()), channels)
        };
        let has = |item: &String, name: &str| {
            let patterns = NamePattern::expand(item).unwrap_or_default();
            patterns.iter().any(|pattern| pattern.matches(name))
        };
        let wanted = moved(&shown(&items), moving, place);
        let entries = Vec::from_iter(moving.iter().map(|name| entry(name)));
        let is_moving = HashSet::from_iter(&entries);
        items.retain(|item| !is_moving.contains(item));
        if let Some(before) = place {
            let index = before.and_then(|name| items.iter().position(|item| has(item, name)));
            let index = index.unwrap_or(items.len());
            items.splice(index..index, entries);
        }
        if shown(&items) != wanted {
            // The globs are kept after the explicit names, to catch channels that appear later.
            let names = Vec::from_iter(wanted.iter().map(|name| entry(name)));
            items.retain(|item| {
                item.contains(['*', '?'])
                    && !names.contains(item)
                    && (place.is_some() || !moving.iter().any(|name| has(item, name)))
            });
            items.splice(..0, names);
        }
        if let Some(list) = to_toml(&json!(items)) {
            put(table, key, list);
        }
    }

    /// Appends a page of gauges, and returns its index.
    fn add(&mut self, name: &str, channels: &[&str]) -> usize {
        let mut table = Table::from_iter([("name", name)]);
        let list = to_toml(&channels.iter().map(|name| entry(name)).collect());
        table.extend(list.map(|list| ("channels", list)));
        append(&mut self.document, "page", table)
    }

    fn table(&mut self, index: usize) -> &mut dyn TableLike {
        tables(&mut self.document, "page").swap_remove(index)
    }

    fn index_of(&self, name: &str) -> Result<usize, String> {
        let index = self.config.pages.iter().position(|page| page.name == name);
        index.ok_or_else(|| format!("there is no page {name:?}"))
    }

    fn require_free(&self, name: &str) -> Result<(), String> {
        match self.index_of(name) {
            Ok(_) => Err(format!("there is a page {name:?} already")),
            Err(_) => Ok(()),
        }
    }
}

fn moved(names: &[String], moving: &[&str], place: Option<Option<&str>>) -> Vec<String> {
    let is_moving = HashSet::from_iter(moving.iter().copied());
    let staying = names
        .iter()
        .filter(|name| !is_moving.contains(name.as_str()));
    let mut names = Vec::from_iter(staying.cloned());
    if let Some(before) = place {
        let index = names.iter().position(|name| Some(&**name) == before);
        let index = index.unwrap_or(names.len());
        names.splice(index..index, moving.iter().map(|&name| name.to_owned()));
    }
    names
}

/// Returns `name` as a page entry. A name that would parse as a range is written as a glob.
fn entry(name: &str) -> String {
    match NamePattern::expand(name) == Ok(vec![NamePattern::new(name)]) {
        true => name.to_owned(),
        false => name.replace('{', "?"),
    }
}
