//! Tracks which limit set applies to each channel, including while the channel sends nothing.

use std::sync::Arc;

use foldhash::HashMap;

use super::channel_stats::ChannelStats;
use crate::base::clock::Moment;
use crate::model::bench::BenchView;
use crate::model::expr::Expr;

/// Caches what it needs of the bench file, so it must be replaced when that changes.
#[derive(Default)]
pub(super) struct StepTracker {
    whens: Option<Vec<Arc<Expr>>>,
    /// For each channel, whether it is an input of any `when` condition.
    is_read: Vec<bool>,
    /// The indices of the channels that have limit sets.
    stepped: Vec<usize>,
}

/// Chooses again for the channels that have limits for a test's step, after a hold has begun or ended.
pub(super) fn follow_hold(now: Moment, all_stats: &mut [ChannelStats], bench: &BenchView<'_>) {
    for stats in all_stats {
        if stats
            .steps
            .all
            .iter()
            .any(|it| it.set.when.step().is_some())
        {
            stats.enter_step(bench.limit_set_number(&stats.name, now), now);
        }
    }
}

impl StepTracker {
    /// Evaluates every `when` again if one of the channels `fed` is an input of any.
    pub fn read(
        &mut self,
        now: Moment,
        mut fed: impl Iterator<Item = usize>,
        all_stats: &mut [ChannelStats],
        bench: &BenchView<'_>,
    ) {
        let whens = self.whens.get_or_insert_with(|| {
            let rules = bench.config().channels.iter();
            let whens = rules
                .flat_map(|rule| rule.settings.limit_sets())
                .filter_map(|set| set.when.expr());
            let by_text: HashMap<_, _> = whens.map(|when| (when.text(), when)).collect();
            by_text.into_values().cloned().collect()
        });
        if whens.is_empty() {
            return;
        }
        for (index, stats) in all_stats.iter().enumerate().skip(self.is_read.len()) {
            (self.is_read).push(whens.iter().any(|when| when.reads(&stats.name)));
            if !stats.steps.all.is_empty() {
                self.stepped.push(index);
            }
        }
        if fed.any(|index| self.is_read[index]) {
            for &index in &self.stepped {
                let stats = &mut all_stats[index];
                let set = bench.limit_set_number(&stats.name, now);
                stats.enter_step(set, now);
            }
        }
    }
}
