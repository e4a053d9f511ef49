//! Turns the collected statistics into each channel's verdict, with the labels and hints for its reasons.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::channel::ChannelVerdict;
use super::channel_stats::ChannelStats;
use super::evidence::{describe_gap, missing};
use super::inputs::operands;
use super::wording::word_condition;
use crate::base::clock::Moment;
use crate::base::names::nearest;
use crate::model::bench::Bench;
use crate::model::config::Config;
use crate::model::measuring::TestRecord;

/// Limits the "did you mean" hints, since each compares a name with all the others.
const MAX_HINTS: usize = 50;

/// Grades the channels of a run from `start` to `end`.
pub(super) fn grade_channels(
    mut all_stats: Vec<ChannelStats>,
    tests: &[Arc<TestRecord>],
    bench: &Bench,
    start: Moment,
    end: Moment,
) -> Vec<ChannelVerdict> {
    all_stats.extend(unmatched_globs(bench.config(), &all_stats));
    all_stats.retain(|stats| stats.is_checked() || !bench.config().is_step_channel(&stats.name));
    let own_steps = HashSet::from_iter(
        tests
            .iter()
            .flat_map(|test| &test.steps)
            .map(String::as_str),
    );
    for step in all_stats.iter_mut().flat_map(|stats| &mut stats.steps.all) {
        step.is_for_other_test = (step.set.when.step()).is_some_and(|it| !own_steps.contains(it));
    }
    let came = all_stats.iter().filter(|stats| stats.samples() > 0);
    let came = Vec::from_iter(came.map(|stats| (stats.name.clone(), stats.has_limits())));
    let mut label_uses = HashMap::<String, usize>::default();
    for label in all_stats
        .iter()
        .filter_map(|stats| stats.settings.label.clone())
    {
        *label_uses.entry(label).or_default() += 1;
    }
    let shown_settings = |name: &str| match bench.gauge(name, end) {
        Some(gauge) => gauge.settings,
        None => bench.view().settings_of(name),
    };
    let mut hints = 0..MAX_HINTS;
    let channel = |mut stats: ChannelStats| {
        let steps = stats.steps.all.iter_mut().map(|step| &mut step.condition);
        for condition in steps.chain(stats.steps.undecided.as_mut().map(|it| &mut it.condition)) {
            *condition = word_condition(condition, shown_settings);
        }
        if let Some(input) = &mut stats.overloaded_input
            && let Some(label) = &shown_settings(input).label
        {
            *input = label.as_str().into();
        }
        let unit = stats.unit.clone();
        let is_missed = stats.samples() == 0 && hints.next().is_some();
        let hint = is_missed
            .then(|| hint(&stats, &came))
            .flatten()
            .unwrap_or_default();
        let missing = missing(&stats, &hint, start);
        let allowed_gap = stats.gaps.notable.filter(|_| missing.is_none());
        ChannelVerdict {
            title: match &stats.settings.label {
                Some(label) if label_uses[label] > 1 => format!("{label} ({})", stats.name),
                Some(label) => label.clone(),
                None => stats.name.to_string(),
            },
            unit,
            shown: shown_settings(&stats.name),
            allowed_gap: allowed_gap.map(|gap| describe_gap(gap, &stats, start)),
            missing,
            hint,
            bands: Vec::new(),
            envelope: None,
            stats,
        }
    };
    all_stats.into_iter().map(channel).collect()
}

/// Returns empty statistics for each glob that has limits but matched no channel, so that it is reported.
fn unmatched_globs(config: &Config, all_stats: &[ChannelStats]) -> Vec<ChannelStats> {
    let mut seen = HashSet::default();
    let rules = config.channels.iter();
    rules
        .filter(|rule| rule.name.exact().is_none())
        .filter(|rule| rule.settings.has_limits())
        .filter(|rule| !all_stats.iter().any(|it| rule.name.matches(&it.name)))
        .map(|rule| Arc::from(rule.name.to_string()))
        .filter(|name: &Arc<str>| seen.insert(name.clone()))
        .map(|name| {
            // A glob matches its own text, so this finds its settings.
            let settings = config.settings_for(&name);
            let mut stats = ChannelStats {
                settings: settings.clone().into(),
                name,
                ..ChannelStats::default()
            };
            stats.steps.reconfigure(settings.limit_sets());
            stats
        })
        .collect()
}

/// Suggests why a channel had no samples. `came` lists the channels that had some, and whether each has
/// limits.
fn hint(stats: &ChannelStats, came: &[(Arc<str>, bool)]) -> Option<String> {
    let Some(expr) = &stats.settings.expr else {
        // A channel with limits of its own is not a misspelling of another.
        let unclaimed = came.iter().filter(|(_, has_limits)| !has_limits);
        let name = stats.name.replace(['*', '?'], "");
        let alike = nearest(&name, unclaimed.map(|(name, _)| &**name))?;
        return Some(format!("; did you mean {alike:?}?"));
    };
    let missing = operands(expr).find(|input| !came.iter().any(|(name, _)| input.matches(name)))?;
    Some(format!("; nor did its input {:?}", missing.to_string()))
}
