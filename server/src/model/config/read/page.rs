//! Reads the `[[page]]` tables.

use std::sync::Arc;
use std::time::Duration;

use super::names::NameBudget;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::base::names::NamePattern;
use crate::base::span::Span;
use crate::model::config::{Page, PageKind, SpectrumPage, TrendPage, XyPage, keys::expression};

const MAX_TRACES: usize = 4;
const MIN_SPAN_MILLIS: u64 = 50;
const SPECTRUM_SPAN: Duration = Duration::from_secs(1);
/// The most spectrum and XY pages together. Each keeps its channels' recent samples.
const MAX_PLOTS: usize = 64;

/// The keys that say what a page shows. A page has one of them.
const KINDS: [&str; 4] = ["trend", "spectrum", "xy", "channels"];
/// The other keys, each with the kinds of page that take it.
const OPTIONS: [(&str, &[&str]); 5] = [
    ("span", &PageKind::PLOTS),
    ("trigger", &["trend"]),
    ("band", &["spectrum"]),
    ("scale", &["spectrum"]),
    ("max", &["spectrum"]),
];

pub(super) fn pages(top: Table<'_>) -> Result<Vec<Page>> {
    let (mut taken, mut budget, mut plots) = (Taken::default(), NameBudget::new(), 0);
    top.list("page", |field| {
        let known = ["name", "channels", "trend", "spectrum", "xy"];
        let table = field.table("[[page]]", &[&known, &OPTIONS.map(|option| option.0)])?;
        let name = taken.name("page", table.require("name", "\"engine\"")?)?;
        let (key, field) = kind_of(table)?;
        let kind = match key {
            "trend" => PageKind::Trend(Arc::new(trend(table, field)?)),
            "spectrum" => PageKind::Spectrum(Arc::new(spectrum(table, field)?)),
            "xy" => PageKind::Xy(Arc::new(xy(table, field)?)),
            _ => PageKind::Gauges(table.list(key, |item| budget.expand(item))?.concat()),
        };
        plots += usize::from(matches!(key, "spectrum" | "xy"));
        if plots > MAX_PLOTS {
            return Err(field.problem(format_args!(
                "makes over {MAX_PLOTS} spectrum and XY pages: remove some"
            )));
        }
        Ok(Page { name, kind })
    })
}

/// Returns the key that says what the page shows, and checks that its other keys go with that.
fn kind_of(table: Table<'_>) -> Result<(&'static str, Field<'_>)> {
    let mut given = (KINDS.into_iter()).filter_map(|key| Some((key, table.field(key)?)));
    let kind = given.next();
    if let Some(((key, _), (_, other))) = kind.zip(given.next()) {
        return Err(other.problem(format_args!(
            "cannot go with `{key}`: give each a [[page]] of its own"
        )));
    }
    for (option, kinds) in OPTIONS {
        if let Some(field) = table.field(option)
            && !kind.is_some_and(|(key, _)| kinds.contains(&key))
        {
            let wanted = kinds.join("` or `");
            return Err(field.problem(format_args!("needs `{wanted}` on its page: remove it")));
        }
    }
    match kind {
        Some(kind) => Ok(kind),
        None => Ok((
            "channels",
            table.require("channels", "[\"rpm\", \"oil.*\"]")?,
        )),
    }
}

fn trend(table: Table<'_>, field: Field<'_>) -> Result<TrendPage> {
    Ok(TrendPage {
        traces: traces(field)?,
        span: span(table, Span::default().duration())?,
        trigger: table.get("trigger", expression)?,
    })
}

fn spectrum(table: Table<'_>, field: Field<'_>) -> Result<SpectrumPage> {
    let max = table.get("max", |field| match field.number()? {
        max if max > 0.0 => Ok(max),
        _ => Err(field.problem("must be above 0")),
    })?;
    Ok(SpectrumPage {
        channel: one_channel(field)?,
        span: span(table, SPECTRUM_SPAN)?,
        band: table.get("band", band)?,
        scale: table.get("scale", Field::choice)?.unwrap_or_default(),
        max,
    })
}

fn band(field: Field<'_>) -> Result<(f64, f64)> {
    let ends: Vec<f64> = field.items().map(Field::number).collect::<Result<_>>()?;
    match ends[..] {
        [low, high] if 0.0 <= low && low < high => Ok((low, high)),
        _ => Err(field
            .problem("must be two frequencies in Hz, the lower first: write it as in [0, 500]")),
    }
}

fn xy(table: Table<'_>, field: Field<'_>) -> Result<XyPage> {
    let axes = field.table("xy", &[&["x", "y"]])?;
    Ok(XyPage {
        x: one_channel(axes.require("x", "\"throttle\"")?)?,
        y: traces(axes.require("y", "[\"thrust\"]")?)?,
        span: span(table, Span::default().duration())?,
    })
}

fn span(table: Table<'_>, default: Duration) -> Result<Duration> {
    let span = table.get("span", |field| field.interval(MIN_SPAN_MILLIS))?;
    Ok(span.unwrap_or(default))
}

fn one_channel(field: Field<'_>) -> Result<String> {
    match &NameBudget::new().expand(field)?[..] {
        [NamePattern::Exact(name)] => Ok(name.clone()),
        _ => Err(field.problem("takes one channel: write its name")),
    }
}

/// Reads the names of up to four channels.
fn traces(field: Field<'_>) -> Result<Vec<String>> {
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
    Ok(traces)
}
