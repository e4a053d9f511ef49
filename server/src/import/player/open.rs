//! Opens a log: finds its sections, its first bench file, its timeline and the selected range.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, bail};

use super::state::LogPlayer;
use crate::base::clock::Moment;
use crate::import::bound::TimeBound;
use crate::import::findings::Findings;
use crate::import::journal;
use crate::import::progress::ReadProgress;
use crate::import::section::LogSection;
use crate::import::section_files::SectionFiles;
use crate::import::source::LogSource;
use crate::import::timeline::Timeline;
use crate::model::bench::Origin;
use crate::model::config::Config;
use crate::recording::files::{Parts, SegmentFiles};
use crate::setup::without_games;

impl LogPlayer {
    /// Opens `log`, and reads as far as its first row.
    pub fn open(log: &LogSource, progress: ReadProgress) -> anyhow::Result<Self> {
        let mut remaining =
            SectionFiles::all_at(&log.path).with_context(|| log.path.display().to_string())?;
        for path in &log.later_segments {
            remaining
                .extend(SectionFiles::all_at(path).with_context(|| path.display().to_string())?);
        }
        Self::open_sections(log, remaining, progress)
    }

    /// Like [`Self::open`], for a caller that has listed the log's `segments`. It does not list their folder again,
    /// which would make judging every run of a folder quadratic.
    pub fn open_listed(
        log: &LogSource,
        segments: &[(SegmentFiles, Parts)],
        progress: ReadProgress,
    ) -> anyhow::Result<Self> {
        let sections = segments.iter().map(SectionFiles::of_segment);
        let mut sections = sections.collect::<Result<VecDeque<_>, _>>()?;
        if let Some(last) = sections.back_mut() {
            last.following.clone_from(&log.following);
        }
        Self::open_sections(log, sections, progress)
    }

    fn open_sections(
        log: &LogSource,
        mut remaining: VecDeque<SectionFiles>,
        progress: ReadProgress,
    ) -> anyhow::Result<Self> {
        progress
            .bar
            .set_length(remaining.iter().map(SectionFiles::bytes).sum());
        let mut findings = Findings::default();
        findings.has_own_bench = log.config.is_none();
        let default = || without_games(Config::default()).into();
        let mut config = log.config.clone().unwrap_or_else(default);
        let mut section = loop {
            let files = remaining.pop_front().context("there is nothing to read")?;
            let bar = progress.bar.clone();
            let section = LogSection::open(files, log, config.clone(), bar, &mut findings)?;
            if section.start_time().is_some() || remaining.is_empty() {
                break section;
            }
        };
        if let (None, Some(entry), Some(segment)) =
            (&log.config, section.next_entry(), &section.files.segment)
        {
            config =
                journal::bench_of(entry, &segment.folder, &mut findings)?.map_or(config, Arc::new);
        }
        let zero = section.earliest_time().unwrap_or(0);
        let timeline = Timeline::new(zero, section.is_elapsed || section.start_time().is_none());
        let moment = |bound: Option<TimeBound>, earliest| {
            let order = log.flags.options.dates;
            bound
                .map(|it| it.moment(&timeline, earliest, order))
                .transpose()
        };
        let from = moment(log.flags.from, Moment::START)
            .context("--from")?
            .unwrap_or_default();
        let until = moment(log.flags.to, from).context("--to")?;
        if until.is_some_and(|until| until <= from) {
            bail!("--to must be later than {}", timeline.format_moment(from));
        }
        Ok(Self {
            log: log.clone(),
            remaining: remaining.into_iter().map(Arc::new).collect(),
            timeline,
            from,
            until,
            section,
            config,
            zero,
            now: Moment::START,
            section_start: Moment::START,
            section_zero: Moment::START,
            has_stopped: false,
            is_interrupted: false,
            name: None,
            script_test: None,
            has_other_runs: None,
            is_unwatched: false,
            marks_records: false,
            origin: Origin {
                source: "file".into(),
                peer: None,
            },
            progress,
            findings,
        })
    }
}
