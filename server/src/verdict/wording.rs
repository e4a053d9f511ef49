//! How all reports write levels, values, limits and conditions.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use crate::base::number::rounded;
use crate::model::bench::Level;
use crate::model::config::{ChannelSettings, Limits};

pub(crate) fn level_word(level: Level) -> &'static str {
    match level {
        Level::Warning => "warning",
        Level::Alarm => "alarm",
    }
}

/// Formats a value to seven significant digits.
pub(crate) fn format_value(value: f64) -> String {
    rounded(value, 7)
}

/// Describes a low and a high limit, as in `0.9 to 1.1` or `at most 5`, if there is either.
pub(crate) fn format_band(low: Option<f64>, high: Option<f64>) -> Option<String> {
    match (low.map(format_value), high.map(format_value)) {
        (Some(low), Some(high)) => Some(format!("{low} to {high}")),
        (Some(low), None) => Some(format!("at least {low}")),
        (None, high) => high.map(|high| format!("at most {high}")),
    }
}

/// Describes limits, as in `0.9 to 1.1, warns above 1.05`. The text is empty if there are none.
pub(crate) fn format_limits(limits: Limits) -> String {
    let parts = [
        format_band(limits.alarm_low, limits.alarm_high),
        limits
            .warn_low
            .map(|low| format!("warns below {}", format_value(low))),
        limits
            .warn_high
            .map(|high| format!("warns above {}", format_value(high))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub(super) fn state_name(settings: &ChannelSettings, value: f64) -> Option<&str> {
    let mut states = settings.states.iter().flatten();
    let state = states.find(|(number, _)| *number as f64 == value);
    state.map(|(_, name)| name.as_str())
}

/// Rewrites a condition with labels and state names: `step == 2` becomes `Step is LOAD`.
pub(super) fn word_condition(
    when: &str,
    settings_of: impl Fn(&str) -> Arc<ChannelSettings>,
) -> String {
    static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"([\p{L}_][\w.]*|"[^"]+"|'[^']+'|`[^`]+`)\s*(==|!=)\s*(-?[0-9][\w.]*)"#;
        Regex::new(pattern).expect("the pattern is a constant")
    });
    const ARITHMETIC: [char; 6] = ['+', '-', '*', '/', '%', '^'];
    let reworded = |found: &Captures<'_>| {
        let (whole, name) = (found.get(0)?, found[1].trim_matches(['"', '\'', '`']));
        let (before, after) = (
            when[..whole.start()].trim_end(),
            when[whole.end()..].trim_start(),
        );
        if before.ends_with(ARITHMETIC) || after.starts_with(ARITHMETIC) {
            return None;
        }
        let settings = settings_of(name);
        let label = settings.label.as_deref().unwrap_or(&found[1]);
        let verb = if &found[2] == "==" { "is" } else { "is not" };
        Some(match state_name(&settings, found[3].parse().ok()?) {
            Some(state) => format!("{label} {verb} {state}"),
            None => format!("{label} {} {}", &found[2], &found[3]),
        })
    };
    let replace = |found: &Captures<'_>| reworded(found).unwrap_or_else(|| found[0].to_owned());
    COMPARISON.replace_all(when, replace).into_owned()
}
