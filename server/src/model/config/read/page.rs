//! `[[page]]`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{MAX_NAMES, names};
use crate::base::keys::{self, Field, Result, Table, Taken};
use crate::base::names::NamePattern;
use crate::base::span::Span;
use crate::model::config::{Config, Page, keys::expression};
use crate::model::expr::Expr;

const MAX_TRACES: usize = 4;
const LEAST_SPAN_MILLIS: u64 = 50;

/// A `[[page]]` with `trend`. Among [`Config::pages`] it is one without channels.
#[derive(Debug, PartialEq)]
pub struct TrendPage {
    pub name: String,
    /// Channels by name, each once.
    pub traces: Vec<String>,
    pub span: Duration,
    pub trigger: Option<Arc<Expr>>,
}

impl Config {
    /// The public types have no room for them, so they are read from the text again.
    pub(crate) fn trend_pages(&self) -> Vec<Arc<TrendPage>> {
        if self.pages.iter().all(|page| !page.channels.is_empty()) {
            return Vec::new();
        }
        let read = keys::read_file(&self.text, Path::new(""), |document, _| {
            pages(Table::lenient(document))
        });
        // A mistake was refused when the text was first read.
        let pages = read.unwrap_or_default().into_iter();
        pages.filter_map(|(_, trend)| trend.map(Arc::new)).collect()
    }
}

pub(super) fn pages(top: Table<'_>) -> Result<Vec<(Page, Option<TrendPage>)>> {
    let mut taken = Taken::default();
    let mut room = MAX_NAMES;
    top.list("page", |field| {
        let known = ["name", "channels", "trend", "span", "trigger"];
        let table = field.table("[[page]]", &[&known])?;
        let name = taken.name("page", table.require("name", "\"engine\"")?)?;
        let trend = table.get("trend", |field| trend(&name, table, field))?;
        if trend.is_none() {
            if let Some(field) = table.field("span").or(table.field("trigger")) {
                return Err(field.problem("needs `trend`: add trend = [\"rpm\"]"));
            }
            table.require("channels", "[\"rpm\", \"oil.*\"]")?;
        }
        let channels = table
            .list("channels", |item| names(item, &mut room))?
            .concat();
        Ok((Page { name, channels }, trend))
    })
}

fn trend(name: &str, table: Table<'_>, field: Field<'_>) -> Result<TrendPage> {
    if let Some(channels) = table.field("channels") {
        return Err(channels.problem("cannot go with `trend`: give each a [[page]] of its own"));
    }
    let mut traces = Vec::new();
    for item in field.items() {
        for pattern in names(item, &mut { MAX_NAMES })? {
            match pattern {
                NamePattern::Exact(name) if traces.contains(&name) => {}
                NamePattern::Exact(name) if traces.len() < MAX_TRACES => traces.push(name),
                NamePattern::Exact(_) => {
                    return Err(item.problem("has over four channels: add another [[page]]"));
                }
                NamePattern::Glob(_) => {
                    return Err(item.problem("cannot have a glob: write names, or \"cell.{0..3}\""));
                }
            }
        }
    }
    if traces.is_empty() {
        return Err(field.problem("is empty: name up to four channels"));
    }
    let span = table.get("span", |field| field.interval(LEAST_SPAN_MILLIS))?;
    Ok(TrendPage {
        name: name.to_owned(),
        traces,
        span: span.unwrap_or(Span::default().duration()),
        trigger: table.get("trigger", expression)?,
    })
}
