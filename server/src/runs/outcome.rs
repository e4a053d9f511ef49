//! The summary of a run's verdict. This is the format of its `.verdict.json` file.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::results::Results;
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::Verdict;

/// The most channels that a run's plot begins with, which is as many as one plot shows well.
const CHANNELS_LISTED: usize = 6;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Outcome {
    pub(super) name: Option<String>,
    pub verdict: VerdictKind,
    pub reason: String,
    pub ended: Timestamp,
    pub samples: u64,
    /// The channels to plot, worst first.
    pub channels: Vec<String>,
    /// The total size of the run's events files when it was judged. A larger size invalidates the outcome.
    pub(super) events_bytes: u64,
    /// An outcome that an earlier release saved has none, until they have been read from its recording.
    #[serde(flatten)]
    pub results: Option<Results>,
    /// Whether the outcome is saved. One that is not is provisional.
    #[serde(skip)]
    pub(super) is_saved: bool,
}

impl Outcome {
    /// Copies the summary of `verdict`.
    pub(super) fn summarize(&mut self, verdict: &Verdict) {
        let mut channels = Vec::from_iter(&verdict.channels);
        channels.retain(|channel| channel.stats.samples() > 0);
        channels.sort_by_key(|channel| Reverse((channel.shown_grade(), !channel.bands.is_empty())));
        let names = channels.iter().map(|it| it.stats.name.to_string());
        self.channels = names.take(CHANNELS_LISTED).collect();
        (self.verdict, self.results) = (verdict.kind(), Some(Results::of(verdict)));
        (self.reason, self.samples) = (verdict.reason(), verdict.samples);
        self.ended =
            Timestamp::from_microsecond(verdict.timeline.micros(verdict.end)).unwrap_or(self.ended);
    }
}
