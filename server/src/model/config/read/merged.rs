//! Validates what can only be checked after all rules are merged: conflicting keys, and cycles
//! among computed channels.

use std::collections::HashSet;

use crate::base::keys::{Problem, Result, Table};
use crate::base::number::plain;
use crate::model::config::{ChannelSettings, Config, Rules, Scale, computed};

/// Checks the merged settings. `tables` has the source table of each rule, for error positions.
pub(super) fn check(config: &Config, tables: &[Table<'_>]) -> Result<()> {
    // The error points at the last line that set one of the keys.
    let problem = |name: &str, keys: &[&'static str], message: String| {
        let place = |&key| {
            config
                .rules_for(name)
                .filter_map(|i| tables[i].field(key))
                .last()
        };
        let offset = keys
            .iter()
            .filter_map(place)
            .map(|field| field.offset())
            .max();
        Problem {
            offset: offset.unwrap_or_default(),
            message,
        }
    };
    let rules = Rules::of(config);
    let mut checked = HashSet::new();
    for rule in &config.channels {
        // A glob's own text is a name that it and every wider glob fit.
        let name = rule.name.to_string();
        if checked.insert(name.clone())
            && let Some((keys, conflict)) = conflict(&rules.settings_for(&name))
        {
            return Err(problem(&name, &keys, format!("in {name:?}, {conflict}")));
        }
    }
    computed::in_order(config).map(drop).map_err(|cycle| {
        let path = cycle.join(" -> ");
        let message = format!("`expr` makes a cycle, {path:.200}: compute one from other channels");
        problem(&cycle[0], &["expr"], message)
    })
}

/// Finds two keys that contradict each other. Returns them with an error message.
fn conflict(settings: &ChannelSettings) -> Option<([&'static str; 2], String)> {
    if let (Some(min), Some(max)) = (settings.min, settings.max)
        && !(min < max && (max - min).is_finite())
    {
        let (min, max) = (plain(min), plain(max));
        let message = format!("`min` ({min}) must be below `max` ({max}): change one of them");
        return Some((["min", "max"], message));
    }
    for (key, end) in [("min", settings.min), ("max", settings.max)] {
        if settings.scale == Some(Scale::Log) && end.is_some_and(|end| end <= 0.0) {
            let message = format!("a log scale needs `{key}` above 0: write one such as 1e-3");
            return Some(([key, "scale"], message));
        }
    }
    settings.limits.disorder()
}
