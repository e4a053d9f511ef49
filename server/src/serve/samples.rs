//! `POST /api/samples`: values from a program, which are judged before the response.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::channels::Channel;
use super::error::{ApiError, JsonBody};
use super::recording::require_active;
use super::state::SharedState;
use crate::decode::{MAX_NAME_BYTES, MAX_UNIT_BYTES, Reading, Refusal, Sample};
use crate::model::bench::Posted;
use crate::model::config::Config;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SamplesRequest {
    values: Map<String, Value>,
    /// The ID of the run that the values belong to.
    run: Option<String>,
}

pub(super) async fn post(
    State(state): SharedState,
    JsonBody(request): JsonBody<SamplesRequest>,
) -> Result<Json<Vec<Channel>>, ApiError> {
    if state.playback.is_some() {
        let message = "a replay takes no samples";
        return Err(ApiError::new(StatusCode::CONFLICT, message));
    }
    let values = request.values.iter().map(|(name, value)| {
        parse(name, value).map_err(|cause| ApiError::bad_request(format!("{name:.200?}: {cause}")))
    });
    let values = values.collect::<Result<Vec<_>, _>>()?;
    if values.is_empty() {
        return Err(ApiError::bad_request("`values` is empty"));
    }
    let config = state.live.read(|bench, _| bench.config().clone());
    check_case(&request.values, &config).map_err(ApiError::bad_request)?;
    require_active(&state, request.run.as_deref()).await?;
    state.live.update(|bench, now| {
        bench
            .post(&values, now)
            .map_err(|error| match error.refusal {
                Refusal::Computed => ApiError::bad_request(error),
                Refusal::TooManyChannels => ApiError::new(StatusCode::CONFLICT, error),
            })?;
        let gauges = values
            .iter()
            .filter_map(|it| bench.gauge(it.sample.name, now));
        Ok(Json(gauges.map(Channel::from).collect()))
    })
}

/// Refuses a name that the bench file has only in another letter case, since its limits would not see the value.
fn check_case(values: &Map<String, Value>, config: &Config) -> Result<(), String> {
    let own = HashSet::from_iter(config.exact_names());
    let unknown = values.keys().filter(|name| !own.contains(name.as_str()));
    let unknown = HashMap::from_iter(unknown.map(|name| (name.to_lowercase(), name)));
    let mut unsent = config.exact_names().filter(|it| !values.contains_key(*it));
    match unsent.find_map(|meant| Some((unknown.get(&meant.to_lowercase())?, meant))) {
        Some((name, meant)) => Err(format!("{name:?}: the bench file spells it {meant:?}")),
        None => Ok(()),
    }
}

/// Reads `value`, or `{"value": value, "unit": unit}`.
fn parse<'a>(name: &'a str, value: &'a Value) -> Result<Posted<'a>, String> {
    check_text("name", name, MAX_NAME_BYTES)?;
    let (value, unit) = match (value.get("value"), value.get("unit"), value.as_object()) {
        (Some(inner), Some(Value::String(unit)), Some(keys)) if keys.len() == 2 => {
            check_text("unit", unit, MAX_UNIT_BYTES)?;
            (inner, Some(unit.as_str()))
        }
        _ => (value, None),
    };
    let reading = match value {
        Value::Null => Reading::Fault,
        Value::Bool(is_true) => Reading::Value(f64::from(*is_true)),
        _ => Reading::of(value.as_f64().ok_or(
            r#"write a number, true, false, null for a fault, or {"value": 5, "unit": "V"}"#,
        )?),
    };
    Ok(Posted {
        sample: Sample {
            name,
            reading,
            unit,
        },
        is_boolean: value.is_boolean(),
    })
}

fn check_text(what: &str, text: &str, max_bytes: usize) -> Result<(), String> {
    if !(1..=max_bytes).contains(&text.len()) {
        Err(format!("a {what} has 1 to {max_bytes} bytes"))
    } else if text.contains(char::is_control) || text.trim() != text {
        Err(format!(
            "a {what} cannot have a control character, or a space at either end"
        ))
    } else {
        Ok(())
    }
}
