//! The form of one channel: saving it, checking an expression, and a reading to calibrate by.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{require_open, saved};
use crate::base::names::nearest;
use crate::model::bench::{ActionError, Bench, Gauge, Quality};
use crate::model::config::{Changes, Config, edit};
use crate::model::expr::{Expr, Operand};
use crate::screen::views;
use crate::serve::error::{Failure, Posted};
use crate::serve::slow_work::run_blocking;
use crate::serve::state::Shared;
use crate::setup::Action;

/// A reading is the mean over this time, or a slow channel's next sample.
const READING_TAKES: Duration = Duration::from_secs(1);
const READING_WAITS: Duration = Duration::from_secs(8);
const READ_EVERY: Duration = Duration::from_millis(5);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    channel: String,
    set: Changes,
}

pub async fn edit(
    State(state): Shared,
    Posted(Edit { channel, set }): Posted<Edit>,
) -> Result<Json<Value>, Failure> {
    let needs_setup = set.get("on_alarm").is_some();
    if needs_setup {
        require_open(&state)?;
    }
    let is_there = state
        .live
        .read(|bench, now| bench.gauge(&channel, now))
        .is_some();
    let verb = match set.get("hidden").and_then(Value::as_bool) {
        _ if !is_there && set.get("expr").is_some_and(Value::is_string) => "adding",
        _ if !is_there => return Err(ActionError::NoSuchChannel(channel).into()),
        Some(true) => "hiding",
        _ => "changing",
    };
    let action = Action {
        words: format!("{verb} {channel}"),
        needs_setup,
    };
    let (name, changes) = (channel.clone(), set.clone());
    let change = move |config: &Config| edit::apply_in_place(config, &name, &changes);
    state
        .setup
        .change(action, change)
        .await
        .map_err(Failure::bad_request)?;
    if let Some(playback) = state.playback.as_ref().filter(|_| !state.setup.has_file()) {
        playback.edits.lock().add(channel, set);
        // No reload follows, which would bring the screen its labels.
        let labels = views::Look::labels_of(&state.setup.get().bench);
        state.hub.edit_look(|look| look.labels = labels);
    }
    Ok(saved(&state))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Typed {
    text: String,
    /// The channel that it would compute, if it is no condition.
    computes: Option<String>,
}

/// Says what is wrong with an expression, or what it comes to now.
pub async fn check(
    State(state): Shared,
    Posted(typed): Posted<Typed>,
) -> Result<Json<Value>, Failure> {
    let check = move || {
        let expr = Expr::parse(&typed.text).map_err(|error| error.to_string())?;
        let target = typed.computes.as_deref().filter(|name| !name.is_empty());
        if let Some(target) = target {
            let config = state.setup.with_present_bench().bench;
            let text = edit::apply_in_place(&config, target, &Changes::of("expr", &*typed.text));
            text.and_then(|text| config.with_channels_of(&text))
                .map_err(|error| error.message)?;
        }
        let mut gauges = state.live.read(Bench::gauges);
        gauges.retain(|gauge| Some(&*gauge.name) != target);
        let values: Result<Vec<_>, _> = expr
            .operands()
            .iter()
            .map(|operand| value_of(operand, &gauges))
            .collect();
        Ok(match values {
            Ok(values) => json!({ "value": expr.eval(&values) }),
            Err(missing) => json!({ "warning": missing }),
        })
    };
    let checked: Result<Value, String> = run_blocking(check).await?;
    Ok(Json(
        checked.unwrap_or_else(|error| json!({ "error": error })),
    ))
}

/// NaN unless it is good. The error is for a channel that is not there, which may still come.
fn value_of(operand: &Operand, gauges: &[Gauge]) -> Result<f64, String> {
    let good = |gauge: &Gauge| {
        gauge
            .value
            .filter(|_| gauge.quality == Quality::Good)
            .unwrap_or(f64::NAN)
    };
    match operand {
        Operand::Channel(name) => gauges
            .iter()
            .find(|gauge| *gauge.name == **name)
            .map(good)
            .ok_or_else(
                || match nearest(name, gauges.iter().map(|gauge| &*gauge.name)) {
                    Some(nearest) => {
                        format!("there is no channel {name:?} yet: did you mean {nearest:?}?")
                    }
                    None => format!("there is no channel {name:?} yet"),
                },
            ),
        Operand::Aggregate(figure, glob) => {
            let mut members = gauges
                .iter()
                .filter(|gauge| glob.matches(&gauge.name))
                .peekable();
            members
                .peek()
                .ok_or_else(|| format!("no channel fits {glob} yet"))?;
            Ok(figure.of(members.map(good)))
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Named {
    channel: String,
}

/// Measures a channel's raw value, from samples that come after the request.
pub async fn reading(
    State(state): Shared,
    Posted(Named { channel }): Posted<Named>,
) -> Result<Json<Value>, Failure> {
    let look = || {
        let seen = state.live.read(|bench, now| {
            Some((bench.gauge(&channel, now)?.count, bench.raw_value(&channel)))
        });
        seen.ok_or_else(|| ActionError::NoSuchChannel(channel.clone()))
    };
    let refuse = |cause| Failure::new(StatusCode::CONFLICT, format_args!("{channel:?} {cause}"));
    let (began, (mut last, _), mut values) = (Instant::now(), look()?, Vec::new());
    while began.elapsed()
        < if values.is_empty() {
            READING_WAITS
        } else {
            READING_TAKES
        }
    {
        sleep(READ_EVERY).await;
        let (count, raw) = look()?;
        if std::mem::replace(&mut last, count) != count {
            values.push(raw.ok_or_else(|| refuse("has a fault"))?);
        }
    }
    if values.is_empty() {
        return Err(refuse("sent nothing in 8 s"));
    }
    Ok(Json(json!({
        "raw": values.iter().map(|value| value / values.len() as f64).sum::<f64>(),
        "min": values.iter().copied().reduce(f64::min),
        "max": values.iter().copied().reduce(f64::max),
        "samples": values.len(),
    })))
}
