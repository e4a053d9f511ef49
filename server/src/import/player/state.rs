//! A player's state, and what can be read from it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use crate::base::clock::Moment;
use crate::import::findings::Findings;
use crate::import::progress::ReadProgress;
use crate::import::section::LogSection;
use crate::import::section_files::SectionFiles;
use crate::import::source::LogSource;
use crate::import::timeline::Timeline;
use crate::model::bench::{Bench, Memory, Origin};
use crate::model::config::Config;
use crate::recording::files::SegmentFiles;

/// A position in a log, from which it is played one record or event at a time.
pub(crate) struct LogPlayer {
    pub(super) log: LogSource,
    pub(super) remaining: VecDeque<Arc<SectionFiles>>,
    pub(super) section: LogSection,
    /// The bench file at the start.
    pub config: Arc<Config>,
    pub timeline: Timeline,
    /// The log time that corresponds to [`Moment::START`] in this section. It is shifted if the clock went
    /// back between sections.
    pub(super) zero: i64,
    /// The start and the end of the selected range.
    pub from: Moment,
    pub(super) until: Option<Moment>,
    /// The moment of the last step.
    pub now: Moment,
    /// The start of the current section. If only one file of a segment is played, earlier events are applied
    /// at this moment.
    pub(super) section_start: Moment,
    /// What the current section's elapsed times would count from if it were played alone.
    pub(super) section_zero: Moment,
    /// Whether the current segment's stop event has been played.
    pub has_stopped: bool,
    /// Whether that stop was an interruption, such as a shutdown, rather than requested.
    pub(super) is_interrupted: bool,
    /// The name of the run that the current segment belongs to.
    pub(super) name: Option<String>,
    /// The test that a script performed in that run.
    pub(super) script_test: Option<String>,
    /// Whether another run preceded this one. `None` before the first segment.
    pub(super) has_other_runs: Option<bool>,
    /// Whether the current position is in a period that was not recorded.
    pub(super) is_unwatched: bool,
    /// Whether this section's rows mark the start of each record.
    pub(super) marks_records: bool,
    pub(super) origin: Origin,
    pub(super) progress: ReadProgress,
    pub findings: Findings,
}

impl LogPlayer {
    /// Makes a bench in the state before the first step.
    pub fn bench(&self) -> Bench {
        Bench::new(
            self.config.clone(),
            self.timeline.bench_start(),
            Memory::default(),
        )
    }

    /// Returns the run's name, if everything played so far belongs to one run.
    pub fn name(&self) -> Option<String> {
        self.name
            .clone()
            .filter(|_| self.has_other_runs == Some(false))
    }

    /// Likewise returns the test that a script performed in it.
    pub fn script_test(&self) -> Option<String> {
        self.script_test
            .clone()
            .filter(|_| self.has_other_runs == Some(false))
    }

    /// Returns the zero of the current section, and a file of it that stays the same.
    pub fn section_origin(&self) -> (Moment, PathBuf) {
        let events = self
            .section
            .files
            .segment
            .as_ref()
            .map(SegmentFiles::events);
        (
            self.section_zero,
            events.unwrap_or_else(|| self.section.current_file().into()),
        )
    }

    /// Returns the moment of the next step, or `None` at the end.
    pub fn next_moment(&self) -> Option<Moment> {
        let next = self.section.next_time().map(|time| self.moment(time));
        next.filter(|&next| self.until.is_none_or(|until| next <= until))
    }

    #[inline]
    pub(super) fn moment(&self, time: i64) -> Moment {
        let moment = moment_of(time, self.zero);
        // If only one file of a segment is played, time stops at its last row.
        let is_over = self.section.row_time().is_none() && !self.section.files.has_end;
        if is_over {
            self.now
        } else {
            moment.max(self.now)
        }
    }

    #[inline]
    pub(super) fn set_unwatched(&mut self, unwatched: bool, bench: &mut Bench) {
        if std::mem::replace(&mut self.is_unwatched, unwatched) != unwatched {
            bench.set_unwatched(unwatched, self.now);
        }
    }

    pub(super) fn segment_name(&self) -> String {
        let segment = self.section.files.segment.as_ref();
        segment
            .map(|segment| segment.stem.clone())
            .unwrap_or_default()
    }
}

/// Converts a log time to a moment, given the log time `zero` of [`Moment::START`].
pub(super) fn moment_of(time: i64, zero: i64) -> Moment {
    Moment(time.saturating_sub(zero).max(0) as u64)
}
