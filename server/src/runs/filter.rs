//! Selects runs, and puts them in order.

use std::cmp::Ordering;

use jiff::Timestamp;

use super::run::RecordedRun;
use crate::model::verdict_kind::VerdictKind;

/// A run is selected if it meets every condition that is given.
#[derive(Default)]
pub(crate) struct RunFilter {
    pub test: Option<String>,
    /// In lower case: a part of the run's name or of a field's value, or `name=` or `FIELD=` and the whole of it.
    pub search: Option<String>,
    pub verdict: Option<VerdictKind>,
    /// The run began at or after `from`, and before `to`.
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

impl RunFilter {
    pub fn selects(&self, run: &RecordedRun) -> bool {
        self.from.is_none_or(|from| run.started >= from)
            && self.to.is_none_or(|to| run.started < to)
            && self.verdict.is_none_or(|it| run.verdict_kind() == Some(it))
            && (self.test.is_none() || self.test.as_deref() == run.test())
            && self.search.as_ref().is_none_or(|it| is_found(run, it))
    }
}

/// A search whose `=` follows no key of the run is plain text, since a scanned name may have one.
fn is_found(run: &RecordedRun, search: &str) -> bool {
    let fields = run.results().into_iter().flat_map(|it| &it.fields);
    let fields = fields.map(|(key, text)| (key.as_str(), text.as_str()));
    let mut texts = fields.chain([("name", run.title())]);
    let is_same = |text: &str, wanted: &str| text.trim().to_lowercase() == wanted.trim();
    match search.split_once('=') {
        Some((key, value)) if texts.clone().any(|it| is_same(it.0, key)) => {
            texts.any(|it| is_same(it.0, key) && is_same(it.1, value))
        }
        _ => texts.any(|(_, text)| text.to_lowercase().contains(search)),
    }
}

/// Sorts runs, which are newest first, by the column `key`, or in reverse by `-key`. Equal ones stay newest first.
pub(crate) fn sort_runs(runs: &mut [RecordedRun], key: &str) -> Result<(), String> {
    let (column, is_reversed) = key.strip_prefix('-').map_or((key, false), |it| (it, true));
    let field = column.strip_prefix("fields.").unwrap_or_default();
    let compare: fn(&RecordedRun, &RecordedRun, &str) -> Ordering = match column {
        "started" => {
            // The runs' numbers keep their order even if the clock was wrong.
            if !is_reversed {
                runs.reverse();
            }
            return Ok(());
        }
        "name" => |a, b, _| natural_order(a.title(), b.title()),
        "test" => |a, b, _| a.test().cmp(&b.test()),
        "verdict" => |a, b, _| a.verdict_kind().cmp(&b.verdict_kind()),
        "reason" => |a, b, _| {
            let [a, b] = [a, b].map(|run| run.outcome.as_ref().map_or("", |it| &it.reason));
            natural_order(a, b)
        },
        "duration" => |a, b, _| {
            let [a, b] = [a, b].map(|run| run.ended().map(|end| end.duration_since(run.started)));
            a.cmp(&b)
        },
        _ if !field.is_empty() => |a, b, field| {
            let [a, b] = [a, b].map(|run| run.results().and_then(|it| it.fields.get(field)));
            natural_order(a.map_or("", String::as_str), b.map_or("", String::as_str))
        },
        _ => {
            return Err(format!(
                "`sort` cannot be {key:.60?}: give started, name, test, verdict, reason, duration or fields.NAME, with `-` in front to reverse it"
            ));
        }
    };
    runs.sort_by(|a, b| match is_reversed {
        true => compare(b, a, field),
        false => compare(a, b, field),
    });
    Ok(())
}

/// Compares texts with their numbers by value, so that `SN-9` comes before `SN-10`.
fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let parts = text
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        parts.map(|part| match part[0] {
            b'0'..=b'9' => {
                let digits = &part[part.iter().take_while(|&&it| it == b'0').count()..];
                (b'0', digits.len(), digits)
            }
            other => (other.to_ascii_lowercase(), 0, &[][..]),
        })
    }
    parts(a).cmp(parts(b))
}

#[test]
fn numbers_in_names_sort_by_value() {
    let sorted = ["", "7", "a", "SN-2", "sn-09", "SN-10", "SN-10b", "SN-a"];
    assert!(sorted.is_sorted_by(|a, b| natural_order(a, b).is_lt()));
}
