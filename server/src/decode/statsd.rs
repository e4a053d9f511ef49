//! StatsD, with the extensions of DogStatsD and Telegraf:
//! `name[,key=value…]:value[:value…]|type[|@rate][|#key:value,…]`.

use super::batch::Batch;
use super::marks::{self, BAR, COLON, COMMA};
use super::tags::Tags;
use super::{Reading, Stamp, number};

/// How to interpret a gauge's `-n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Minus {
    /// The channel's history decides.
    Unknown,
    /// A change, as StatsD specifies.
    Change,
    /// A value, because the previous line set the gauge to zero.
    Value,
}

#[derive(Clone, Copy, PartialEq)]
enum MetricType {
    Gauge,
    Counter,
    /// A timer, a histogram or a distribution.
    Measure,
    Set,
}

/// Returns the metric type that `text` starts with, and the fields after it.
#[inline]
fn kind(text: &str) -> Option<(MetricType, &str)> {
    let (letters, fields) = marks::until(text, BAR);
    let kind = match letters {
        "g" => MetricType::Gauge,
        "c" => MetricType::Counter,
        "ms" | "h" | "d" => MetricType::Measure,
        "s" => MetricType::Set,
        _ => return None,
    };
    Some((kind, fields))
}

/// Whether `record` has a StatsD metric type after its first bar.
pub fn looks_like(record: &str) -> bool {
    record
        .split_once('|')
        .is_some_and(|(_, rest)| kind(rest).is_some())
}

/// Stages the samples of `record`, if it is valid.
#[inline(always)]
pub fn read(record: &str, minus: Minus, tags: &mut Tags, batch: &mut Batch) -> Option<()> {
    if record.starts_with("_e{") || record.starts_with("_sc|") {
        return Some(());
    }
    let (name, rest) = marks::until(record, COLON | BAR | COMMA);
    if let Some(value) = rest.strip_prefix(':')
        && let Some((reading, "|g")) = number::leading(value)
    {
        // The usual line, which needs none of the work below.
        batch.add(name.trim_ascii_end(), gauge(value, reading, minus), "");
        batch.found_value(value);
        return Some(());
    }
    read_in_full(record, minus, tags, batch)
}

#[inline(never)]
fn read_in_full(record: &str, minus: Minus, tags: &mut Tags, batch: &mut Batch) -> Option<()> {
    let (head, rest) = marks::until(record, BAR);
    let (kind, fields) = kind(rest.strip_prefix('|')?)?;
    let (series, values) = marks::until(head, COLON);
    let values = values.strip_prefix(':')?;
    if kind == MetricType::Set {
        return Some(());
    }

    tags.clear();
    let (name, name_tags) = marks::until(series, COMMA);
    if let Some(list) = name_tags.strip_prefix(',') {
        tags.add_list(record, list, ',', '=');
    }
    let mut rate = 1.0;
    // The other fields, such as a container or a time, say nothing of the value.
    for field in fields.split('|') {
        if let Some(list) = field.strip_prefix('#') {
            tags.add_list(record, list, ',', ':');
        } else if let Some(text) = field.strip_prefix('@') {
            rate = text
                .parse()
                .ok()
                .filter(|&rate| rate > 0.0 && rate <= 1.0)?;
        }
    }
    batch.push(Some(name.trim_ascii()).filter(|name| !name.is_empty())?);
    tags.values(record).for_each(|value| batch.push(value));

    let is_gauge = kind == MetricType::Gauge;
    let values = if is_gauge && minus != Minus::Change {
        without_time(values, batch)
    } else {
        values
    };
    let mut values = values.split(':').map(str::trim_ascii).peekable();
    while let Some(mut text) = values.next() {
        let mut minus = minus;
        if is_gauge
            && is_zero(text)
            && let Some(negative) = values.next_if(|next| next.starts_with('-'))
        {
            (text, minus) = (negative, Minus::Value);
        }
        let (reading, "") = number::leading_with_comma(text)? else {
            return None;
        };
        let reading = match (kind, reading) {
            (MetricType::Gauge, _) => gauge(text, reading, minus),
            (MetricType::Counter, Reading::Value(count)) if (count / rate).is_finite() => {
                Reading::Change(count / rate)
            }
            (MetricType::Counter, _) => Reading::Fault,
            _ => reading,
        };
        batch.add("", reading, "");
        batch.end_record();
    }
    Some(())
}

/// Turns a gauge's `reading` into a change if `text` starts with a sign that means one.
#[inline]
pub fn gauge(text: &str, reading: Reading, minus: Minus) -> Reading {
    match (reading, text.as_bytes().first(), minus) {
        (Reading::Value(value), Some(b'+'), _)
        | (Reading::Value(value), Some(b'-'), Minus::Change) => Reading::Change(value),
        (Reading::Value(value), Some(b'-'), Minus::Unknown) => Reading::Negative(value),
        _ => reading,
    }
}

/// Removes the time from the `name:ms:value|g` of older Teleplot clients. It would otherwise show
/// as a spike.
fn without_time<'a>(values: &'a str, batch: &mut Batch) -> &'a str {
    let size = |text| match number::whole(text) {
        Some(Reading::Value(value)) => value.abs(),
        _ => 0.0,
    };
    match values.split_once(':') {
        Some((time, value))
            if (1e12..1e13).contains(&size(time)) && !value.contains(':') && size(value) < 1e11 =>
        {
            batch.stamp("time", Stamp::in_text(time));
            value
        }
        _ => values,
    }
}

fn is_zero(text: &str) -> bool {
    text.starts_with('0') && number::leading_with_comma(text) == Some((Reading::Value(0.0), ""))
}

/// Whether `line` sets a gauge to zero only so that the first of the `following` lines can take it
/// below zero, which is how StatsD's clients send a negative value.
pub fn is_reset_before(line: &str, following: &str) -> bool {
    let is_pair = || {
        let (series, rest) = line.split_once(':')?;
        let (zero, fields) = rest.split_once('|')?;
        let next = following
            .trim_ascii_start()
            .strip_prefix(series)?
            .strip_prefix(":-")?;
        let (_, next) = number::leading_with_comma(next)?;
        let after = next.strip_prefix('|')?.strip_prefix(fields)?;
        let is_whole_line = after.is_empty() || after.starts_with(['\r', '\n', '\0']);
        Some(is_whole_line && is_zero(zero) && kind(fields)?.0 == MetricType::Gauge)
    };
    is_pair() == Some(true)
}
