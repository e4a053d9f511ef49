//! `/api/history/find`: the next moment at which an expression turns true.
//!
//! The history's samples are played into a bench of their own that computes the expression, so globs, windows and
//! staleness work as they do live.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::query::{self, MAX_CHANNELS};
use super::request::{HistoryRequest, millis};
use super::samples::{Chosen, Cursor, PAGE_SAMPLES, SAMPLE_BUDGET};
use crate::base::clock::{Moment, timestamp};
use crate::decode::{Reading, Sample, Sink};
use crate::history::{History, Micros};
use crate::model::bench::{Bench, Memory, Observer, Origin};
use crate::model::config::parse_alone;
use crate::model::expr::{Expr, Operand};
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::{AppState, SharedState};

/// The name of the channel that computes the expression.
const RESULT: &str = "(the searched expression)";
/// The search starts this long before the range and the expression's windows, to learn whether it is true already.
const LEAD_IN: Micros = 1_000_000;

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryFound {
    /// The time of the sample that made it true, if one did.
    time: Option<String>,
    time_ms: Option<f64>,
    /// If the search stopped at its limit of samples, the `from` with which it goes on.
    resume: Option<String>,
}

/// Watches for a rising edge of the result from a moment on.
struct EdgeWatcher {
    from: Moment,
    is_true: bool,
    has_risen: bool,
}

impl Observer for EdgeWatcher {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        if **channel == *RESULT {
            let is_true = value.is_some_and(|value| value != 0.0);
            self.has_risen |= is_true && !self.is_true && now >= self.from;
            self.is_true = is_true;
        }
    }

    fn follows_records(&self) -> bool {
        false
    }
}

/// Returns the channels that `expr` reads.
fn inputs(state: &AppState, history: &History, expr: &Expr) -> Result<Vec<Chosen>> {
    let known = history.channels(None)?;
    let known = known.iter().map(|channel| &*channel.name);
    let named = expr.operands().iter().filter_map(|operand| match operand {
        Operand::Channel(name) => Some(&**name),
        Operand::Aggregate(..) => None,
    });
    let names = BTreeSet::from_iter(known.filter(|name| expr.reads(name)).chain(named));
    if !(1..=MAX_CHANNELS).contains(&names.len()) {
        let cause = format!(
            "the expression reads {} channels: it may read 1 to {MAX_CHANNELS}",
            names.len()
        );
        return Err(ApiError::bad_request(cause).into());
    }
    names
        .into_iter()
        .map(|name| Chosen::find(state, history, name))
        .collect()
}

/// Returns a bench that computes `expr` from `inputs`, and whose time begins at `start`.
fn bench_for(expr: &Expr, inputs: &[Chosen], start: Micros) -> Result<Bench> {
    let quoted = toml_edit::Value::from;
    let mut text = format!(
        "[[channel]]\nname = '{RESULT}'\nexpr = {}\n",
        quoted(expr.text())
    );
    for input in inputs {
        if let Some(stale_after) = input.settings.stale_after {
            let (name, micros) = (quoted(&input.quantity.name), stale_after.as_micros());
            writeln!(
                text,
                "[[channel]]\nname = {name}\nstale_after = '{micros}us'"
            )?;
        }
    }
    let config = parse_alone(&text, Path::new(""))
        .map_err(|error| ApiError::bad_request(error.to_string()))?;
    Ok(Bench::new(
        Arc::new(config),
        timestamp(start),
        Memory::default(),
    ))
}

fn search(
    history: &History,
    expr: &Expr,
    inputs: &[Chosen],
    range: &Range<Micros>,
) -> Result<HistoryFound> {
    let lead_in = range.start - LEAD_IN - 2 * expr.longest_window().as_micros() as Micros;
    let (mut cursors, mut start) = (Vec::new(), lead_in);
    for Chosen { quantity, .. } in inputs {
        // A slow channel's value comes from its last sample before the search.
        let before = history.plot(quantity, &(lead_in..lead_in + 1), 1)?.before;
        let from = before.map_or(lead_in, |before| before.0);
        cursors.push(Cursor::new(
            history,
            quantity,
            from..range.end,
            PAGE_SAMPLES,
        ));
        start = start.min(from);
    }
    let moment = |time: Micros| Moment(time.abs_diff(start));
    let mut bench = bench_for(expr, inputs, start)?;
    bench.add_observer(EdgeWatcher {
        from: moment(range.start),
        is_true: false,
        has_risen: false,
    });
    let origin = Origin {
        source: "history".into(),
        peer: None,
    };
    let (mut budget, mut found, mut resume) = (SAMPLE_BUDGET / 2, None, None);
    while found.is_none() {
        let mut earliest = None;
        for cursor in &mut cursors {
            earliest = cursor.next_time()?.into_iter().chain(earliest).min();
        }
        let Some(time) = earliest else { break };
        if budget == 0 && time <= range.start {
            return Err(ApiError::bad_request(
                "the expression's window has too many samples: shorten it",
            )
            .into());
        } else if budget == 0 {
            resume = Some(query::text(time));
            break;
        }
        let mut feed = bench.feed(moment(time), origin.clone());
        for cursor in &mut cursors {
            if cursor.next_time()? == Some(time) {
                let (value, _) = cursor.pop();
                budget = budget.saturating_sub(1);
                let reading = if value.is_finite() {
                    Reading::Value(value)
                } else {
                    Reading::Fault
                };
                feed.sample(Sample {
                    name: &cursor.quantity.name,
                    reading,
                    unit: None,
                })?;
            }
        }
        feed.end_record();
        drop(feed);
        let watcher = bench.observer::<EdgeWatcher>();
        found = watcher.is_some_and(|it| it.has_risen).then_some(time);
    }
    Ok(HistoryFound {
        time: found.map(query::text),
        time_ms: found.map(millis),
        resume,
    })
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::new(&state, query)?;
    let expr = Expr::parse(request.query.expr.as_deref().unwrap_or_default());
    let expr =
        expr.map_err(|error| ApiError::bad_request(format!("the expression is wrong: {error}")))?;
    let answer = move || {
        let (range, history) = (request.range()?, &request.history);
        let inputs = inputs(&state, history, &expr)?;
        search(history, &expr, &inputs, &range)
    };
    slow_work.json(answer).await
}
