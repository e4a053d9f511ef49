//! Reads the `[[page]]` tables.

use std::sync::Arc;

use super::names::NameBudget;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::base::names::NamePattern;
use crate::base::span::Span;
use crate::model::config::{Page, PageKind, TrendPage, keys::expression};

const MAX_TRACES: usize = 4;
const MIN_SPAN_MILLIS: u64 = 50;

pub(super) fn pages(top: Table<'_>) -> Result<Vec<Page>> {
    let mut taken = Taken::default();
    let mut budget = NameBudget::new();
    top.list("page", |field| {
        let known = ["name", "channels", "trend", "span", "trigger"];
        let table = field.table("[[page]]", &[&known])?;
        let name = taken.name("page", table.require("name", "\"engine\"")?)?;
        let kind = match table.get("trend", |field| trend(table, field))? {
            Some(trend) => PageKind::Trend(Arc::new(trend)),
            None => PageKind::Gauges(gauges(table, &mut budget)?),
        };
        Ok(Page { name, kind })
    })
}

fn gauges(table: Table<'_>, budget: &mut NameBudget) -> Result<Vec<NamePattern>> {
    if let Some(field) = table.field("span").or(table.field("trigger")) {
        return Err(field.problem("needs `trend`: add trend = [\"rpm\"]"));
    }
    table.require("channels", "[\"rpm\", \"oil.*\"]")?;
    Ok(table.list("channels", |item| budget.expand(item))?.concat())
}

fn trend(table: Table<'_>, field: Field<'_>) -> Result<TrendPage> {
    if let Some(channels) = table.field("channels") {
        return Err(channels.problem("cannot go with `trend`: give each a [[page]] of its own"));
    }
    let mut traces = Vec::new();
    for item in field.items() {
        for pattern in NameBudget::new().expand(item)? {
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
    let span = table.get("span", |field| field.interval(MIN_SPAN_MILLIS))?;
    Ok(TrendPage {
        traces,
        span: span.unwrap_or(Span::default().duration()),
        trigger: table.get("trigger", expression)?,
    })
}
