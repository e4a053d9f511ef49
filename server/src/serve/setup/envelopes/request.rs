//! The body of `POST /api/envelopes`, and its validation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::model::envelope::MAX_BANDED_CHANNELS;
use crate::runs::envelope::Margin;

const MAX_RUNS: usize = 200;
/// It keeps a band's limits finite.
const MAX_MARGIN: f64 = 1e15;
const MAX_SLACK_SECONDS: f64 = 86_400.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::serve) struct EnvelopeRequest {
    pub(super) test: String,
    pub(super) runs: Vec<String>,
    channels: Vec<Arc<str>>,
    #[serde(default)]
    margin: Value,
    #[serde(default)]
    slack: Value,
    /// Whether to change nothing, and try the envelope on past runs instead.
    #[serde(default)]
    pub(super) preview: bool,
}

fn check_list<T: Ord + std::fmt::Debug>(key: &str, list: &[T], most: usize) -> Result<(), String> {
    if list.is_empty() || list.len() > most {
        return Err(format!("`{key}` must list 1 to {most} {key}"));
    }
    let mut seen = BTreeSet::new();
    let repeated = list.iter().find(|item| !seen.insert(*item));
    repeated.map_or(Ok(()), |item| Err(format!("`{key}` has {item:?} twice")))
}

fn margin(value: &Value) -> Result<Margin, String> {
    let is_valid = |number: &f64| (0.0..=MAX_MARGIN).contains(number);
    let percent = |text: &str| text.trim().strip_suffix('%')?.trim().parse().ok();
    let margin = match value {
        Value::Null => Some(Margin::Default),
        Value::String(text) => percent(text).filter(is_valid).map(Margin::Percent),
        number => number.as_f64().filter(is_valid).map(Margin::Absolute),
    };
    margin.ok_or_else(|| {
        format!("`margin` must be 0 to {MAX_MARGIN:e} in the channel's unit, or a share of its range such as \"5%\"")
    })
}

impl EnvelopeRequest {
    /// Checks the lists, and returns each channel with its margin.
    pub(super) fn channels(&self) -> Result<Vec<(Arc<str>, Margin)>, String> {
        check_list("runs", &self.runs, MAX_RUNS)?;
        check_list("channels", &self.channels, MAX_BANDED_CHANNELS)?;
        let own = BTreeMap::from_iter(self.margin.as_object().into_iter().flatten());
        if let Some(name) = own
            .keys()
            .find(|name| !self.channels.contains(&name.as_str().into()))
        {
            return Err(format!(
                "`margin` names {name:?}, which is not among the `channels`"
            ));
        }
        let of_channel = |name: &Arc<str>| {
            let value = if self.margin.is_object() {
                &self.margin[&**name]
            } else {
                &self.margin
            };
            Ok((name.clone(), margin(value)?))
        };
        self.channels.iter().map(of_channel).collect()
    }

    /// Returns the slack in seconds, unless it is the default.
    pub(super) fn slack(&self) -> Result<Option<f64>, String> {
        let seconds = match &self.slack {
            Value::Null => return Ok(None),
            Value::String(text) => humantime::parse_duration(text)
                .ok()
                .map(|it| it.as_secs_f64()),
            number => number.as_f64(),
        };
        let seconds = seconds.filter(|it| (0.0..=MAX_SLACK_SECONDS).contains(it));
        let mistake =
            "`slack` must be a time such as \"20ms\" or a number of seconds, and a day at most";
        seconds.map(Some).ok_or_else(|| mistake.to_owned())
    }
}
