//! The routes behind a channel's form: saving its keys, checking an expression, and taking a reading for calibration.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, sleep};
use ts_rs::TS;

use super::editing::{EditResponse, require_open, submit};
use crate::base::names::nearest;
use crate::model::bench::{ActionError, Bench, Gauge, Quality};
use crate::model::config::{Changes, Config, edit};
use crate::model::expr::{Expr, Operand};
use crate::model::live::Live;
use crate::serve::error::{ApiError, JsonBody};
use crate::serve::slow_work::run_blocking;
use crate::serve::state::SharedState;
use crate::setup::{Edit, EditLabel};

/// The most channels that one edit changes.
const MAX_EDITED: usize = 1000;
/// A reading is the mean of the samples in this time.
const READING_TIME: Duration = Duration::from_secs(1);
/// How long to wait for a slow channel's next sample.
const READING_TIMEOUT: Duration = Duration::from_secs(8);
const READ_EVERY: Duration = Duration::from_millis(5);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelEdit {
    channel: Option<String>,
    #[serde(default)]
    channels: Vec<String>,
    set: Changes,
}

pub async fn edit(
    State(state): SharedState,
    JsonBody(request): JsonBody<ChannelEdit>,
) -> EditResponse {
    let ChannelEdit {
        channel,
        mut channels,
        set,
    } = request;
    channels.extend(channel);
    if !(1..=MAX_EDITED).contains(&channels.len()) {
        let cause = format!("name a `channel`, or up to {MAX_EDITED} `channels`");
        return Err(ApiError::bad_request(cause));
    }
    let needs_setup = set.get("on_alarm").is_some();
    if needs_setup {
        require_open(&state)?;
    }
    let live = state.live.clone();
    let (words, edits) = run_blocking(move || complete(&live, channels, &set)).await??;
    let label = EditLabel { words, needs_setup };
    let queued = edits.clone();
    let change = move |config: &Config| {
        edit::apply_to_each(config, queued.iter().map(|(name, set)| (&**name, set)))
    };
    let outcome = submit(&state, Edit::Rewrite(label, Box::new(change))).await?;
    if let Some(playback) = state.playback.as_ref().filter(|_| !state.setup.has_file()) {
        // The replay repeats the edit on each copy of the bench file in its recording.
        for (channel, set) in edits {
            playback.edits.lock().add(channel, set);
        }
    }
    Ok(outcome)
}

/// Returns the words for an edit, and what it means for each channel. It takes the bench's lock for one at a time.
fn complete(
    live: &Live,
    channels: Vec<String>,
    set: &Changes,
) -> Result<(String, Vec<(String, Changes)>), ApiError> {
    let mut verb = match set.get("hidden").and_then(Value::as_bool) {
        Some(true) => "hiding",
        _ => "changing",
    };
    let subject = match &channels[..] {
        [only] => only.clone(),
        several => format!("{} channels", several.len()),
    };
    // A key whose values are words has no channel until it has states.
    let makes_channel = set.get("expr").is_some_and(Value::is_string)
        || set.get("states").is_some_and(Value::is_object);
    let mut edits = Vec::new();
    for channel in channels {
        let (exists, set) = live.read(|bench, now| {
            let exists = bench.gauge(&channel, now).is_some();
            (exists, bench.complete_edit(&channel, set.clone()))
        });
        let set = set.map_err(ApiError::bad_request)?;
        match (exists, makes_channel) {
            (true, _) => {}
            (false, true) => verb = "adding",
            (false, false) => return Err(ActionError::NoSuchChannel(channel).into()),
        }
        edits.push((channel, set));
    }
    Ok((format!("{verb} {subject}"), edits))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpressionRequest {
    text: String,
    /// The channel that the expression would compute. A condition has none.
    computes: Option<String>,
}

/// The result of checking an expression. It is sent as an object with one of these keys.
#[derive(Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExpressionCheck {
    /// The present value. NaN is sent as `null`.
    Value(#[ts(as = "Option<f64>")] f64),
    /// The expression is valid, but reads a channel that does not exist yet.
    Warning(String),
    Error(String),
}

pub async fn check_expression(
    State(state): SharedState,
    JsonBody(request): JsonBody<ExpressionRequest>,
) -> Result<Json<ExpressionCheck>, ApiError> {
    let check = move || {
        let expr = Expr::parse(&request.text).map_err(|error| error.to_string())?;
        let target = request.computes.as_deref().filter(|name| !name.is_empty());
        if let Some(target) = target {
            let config = state.setup.live_config();
            let text = edit::apply_in_place(&config, target, &Changes::of("expr", &*request.text));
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
            Ok(values) => ExpressionCheck::Value(expr.eval(&values)),
            Err(missing) => ExpressionCheck::Warning(missing),
        })
    };
    let checked = run_blocking(check).await?;
    Ok(Json(checked.unwrap_or_else(ExpressionCheck::Error)))
}

/// Returns an operand's value, which is NaN unless its quality is good. It fails if no such channel exists yet.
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
pub struct ReadingRequest {
    channel: String,
}

/// A channel's uncalibrated value. `raw` is the mean of the samples.
#[derive(Serialize, TS)]
pub struct RawReading {
    raw: f64,
    min: f64,
    max: f64,
    samples: usize,
    /// The unit of the readings, if the channel is sent one.
    unit: Option<Arc<str>>,
}

/// Measures a channel's raw value, using only samples that arrive after the request.
pub async fn reading(
    State(state): SharedState,
    JsonBody(ReadingRequest { channel }): JsonBody<ReadingRequest>,
) -> Result<Json<RawReading>, ApiError> {
    let latest = || {
        let seen = state.live.read(|bench, now| {
            Some((
                bench.gauge(&channel, now)?.count,
                bench.raw_reading(&channel),
            ))
        });
        seen.ok_or_else(|| ActionError::NoSuchChannel(channel.clone()))
    };
    let refuse = |cause| ApiError::new(StatusCode::CONFLICT, format_args!("{channel:?} {cause}"));
    let (began, (mut last, _), mut values) = (Instant::now(), latest()?, Vec::new());
    let mut unit = None;
    while began.elapsed() < READING_TIME || values.is_empty() && began.elapsed() < READING_TIMEOUT {
        sleep(READ_EVERY).await;
        let (count, (raw, sent_in)) = latest()?;
        if std::mem::replace(&mut last, count) != count {
            if std::mem::replace(&mut unit, sent_in) != unit && !values.is_empty() {
                return Err(refuse("changed its unit"));
            }
            values.push(raw.ok_or_else(|| refuse("has a fault"))?);
        }
    }
    if values.is_empty() {
        return Err(refuse("sent nothing in 8 s"));
    }
    Ok(Json(RawReading {
        raw: values.iter().map(|value| value / values.len() as f64).sum(),
        min: values.iter().copied().fold(f64::INFINITY, f64::min),
        max: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        samples: values.len(),
        unit,
    }))
}
