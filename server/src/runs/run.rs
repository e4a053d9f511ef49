//! One recorded run: its files, and playing them for a verdict, a table or a plot.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use jiff::Timestamp;

use super::outcome::Outcome;
use super::results::Results;
use super::samples::{RunSamples, write_samples};
use crate::export::{ExportOptions, LogExport};
use crate::import::{FilesRead, Following, LogPlayer, LogSource, ReadProgress};
use crate::model::verdict_kind::VerdictKind;
use crate::recording::files::{Parts, SegmentFiles, SegmentHeader};
use crate::verdict::Verdict;

const SAMPLES_ENDING: &str = ".plot";

/// A recording segment, together with those that continued it after a restart.
#[derive(Clone)]
pub(crate) struct RecordedRun {
    pub name: Option<String>,
    pub started: Timestamp,
    /// The segments in order, each with its sample files. There is at least one.
    pub(super) segments: Vec<(SegmentFiles, Parts)>,
    /// Whether the first segment continues one that is not in this folder.
    pub(super) lacks_beginning: bool,
    /// `None` while the run is being recorded or judged.
    pub outcome: Option<Arc<Outcome>>,
    pub is_recording: bool,
}

/// The result of playing a run's files.
pub(super) struct PlayedRun {
    pub verdict: Verdict,
    /// Whether the recording has its stop event.
    pub has_stopped: bool,
    pub files: FilesRead,
}

impl RecordedRun {
    /// Returns a run of one segment, which has `header`.
    pub(super) fn beginning_with(
        header: SegmentHeader,
        segment: SegmentFiles,
        parts: Parts,
    ) -> Self {
        Self {
            name: header.name,
            started: header.time,
            segments: vec![(segment, parts)],
            lacks_beginning: header.resumed,
            outcome: None,
            is_recording: false,
        }
    }

    pub fn id(&self) -> &str {
        &self.first().stem
    }

    /// Returns its name, or else its ID.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(self.id())
    }

    /// Returns the name of the unit that was tested. A space that a scanner or a typist added is not part of it. A
    /// test that was started without a name is called after the test, which names no unit.
    pub fn unit(&self) -> Option<&str> {
        Some(self.name.as_deref()?.trim())
            .filter(|&name| !name.is_empty() && Some(name) != self.test())
    }

    pub fn ended(&self) -> Option<Timestamp> {
        Some(self.outcome.as_ref()?.ended)
    }

    pub fn verdict_kind(&self) -> Option<VerdictKind> {
        Some(self.outcome.as_ref()?.verdict)
    }

    pub fn results(&self) -> Option<&Results> {
        self.outcome.as_ref()?.results.as_ref()
    }

    pub fn test(&self) -> Option<&str> {
        self.results()?.test.as_deref()
    }

    /// Whether it has ended, and its results are still to be read from its recording.
    pub fn is_pending(&self) -> bool {
        !self.is_recording && self.results().is_none()
    }

    fn first(&self) -> &SegmentFiles {
        &self.segments[0].0
    }

    pub(super) fn last(&self) -> &SegmentFiles {
        &self.segments[self.segments.len() - 1].0
    }

    fn log(&self) -> LogSource {
        LogSource {
            path: self.first().events(),
            later_segments: Vec::from_iter(self.segments[1..].iter().map(|it| it.0.events())),
            isolates_named_runs: true,
            ..LogSource::default()
        }
    }

    /// Prepares the run's samples for export. Fails if damage would leave the table incomplete.
    pub fn table(
        &self,
        options: ExportOptions,
        progress: ReadProgress,
        is_wanted: impl Fn() -> bool,
    ) -> anyhow::Result<LogExport> {
        let table = LogExport::scan(self.log(), options, true, progress, is_wanted)?;
        let judged_bytes = self.outcome.as_ref().map_or(0, |it| it.events_bytes);
        let has_shrunk = self.events_bytes() < judged_bytes;
        let shrinkage = has_shrunk.then_some("its events file has been cut short");
        if let Some(damage) = table.damage.as_deref().or(shrinkage) {
            bail!("the run is damaged: {damage}. `blockgauge export` writes what is left");
        }
        Ok(table)
    }

    /// Opens the run's plot file, if it has a current one.
    pub fn saved_samples(&self) -> anyhow::Result<RunSamples> {
        RunSamples::open(&self.path(SAMPLES_ENDING), self.events_bytes())
    }

    /// Opens the run's plot file, after making it from the recording if necessary.
    pub fn samples(&self) -> anyhow::Result<RunSamples> {
        self.saved_samples().or_else(|_| {
            let (path, events_bytes) = (self.path(SAMPLES_ENDING), self.events_bytes());
            let player = self.open_player()?;
            write_samples(player, events_bytes, &path)?;
            RunSamples::open(&path, events_bytes)
        })
    }

    pub(super) fn open_player(&self) -> anyhow::Result<LogPlayer> {
        LogPlayer::open_listed(&self.log(), &self.segments, ReadProgress::hidden())
    }

    /// Plays the run's files. With `following`, it waits for more until the run is stopped.
    pub(super) fn play(&self, following: Option<Following>) -> anyhow::Result<PlayedRun> {
        let log = LogSource {
            following,
            ..self.log()
        };
        let mut player = LogPlayer::open_listed(&log, &self.segments, ReadProgress::hidden())?;
        let input = format!("Recording {}", self.id());
        let bench_file = "The bench file as it was then".to_owned();
        let mut verdict = Verdict::of_log(&mut player, true, input, bench_file)?;
        // The player reports these two only for a named run.
        if !player.has_stopped && player.name().is_none() {
            verdict.defects.push("its recording has no end".to_owned());
        }
        if self.lacks_beginning && self.name.is_none() {
            verdict
                .defects
                .push("its recording has no beginning".to_owned());
        }
        Ok(PlayedRun {
            verdict,
            has_stopped: player.has_stopped,
            files: player.findings.files,
        })
    }

    /// Returns the path of a file that is kept beside the recording.
    pub(super) fn path(&self, ending: &str) -> PathBuf {
        self.first().folder.join(format!("{}{ending}", self.id()))
    }

    /// Returns the total size of the events files, which shows whether the run has continued.
    pub(super) fn events_bytes(&self) -> u64 {
        let files = self
            .segments
            .iter()
            .filter_map(|(segment, _)| fs::metadata(segment.events()).ok());
        files.map(|file| file.len()).sum()
    }
}
