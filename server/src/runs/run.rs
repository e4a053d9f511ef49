//! One recorded run: its files, and judging it from them.
//!
//! A run is judged by playing its files, so that it gets the same verdict as `blockgauge check` gives them.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use anyhow::bail;
use jiff::Timestamp;

use super::evidence::recorded_failure;
use super::outcome::Outcome;
use super::results::Results;
use super::samples::{RunSamples, write_samples};
use crate::base::files::{FileRole, write_atomic};
use crate::export::{ExportOptions, LogExport};
use crate::import::{FilesRead, Following, LogPlayer, LogSource, ReadProgress};
use crate::model::verdict_kind::VerdictKind;
use crate::recording::files::{Parts, SegmentFiles, SegmentHeader};
use crate::report::html;
use crate::verdict::Verdict;

const OUTCOME_ENDING: &str = ".verdict.json";
/// The results of a run whose outcome an earlier release saved. That file is never rewritten.
const RESULTS_ENDING: &str = ".results.json";
const SAMPLES_ENDING: &str = ".plot";
const REPORT_ENDING: &str = ".report.html";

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
    has_stopped: bool,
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

    /// Judges the run, which was `played` while it was recorded, or else is played here. If its recording is complete, saves the outcome and the report beside it.
    pub(super) fn judge(&self, played: Option<PlayedRun>) -> Outcome {
        let mut outcome = Outcome {
            name: self.name.clone(),
            ended: self.started,
            events_bytes: self.events_bytes(),
            ..Outcome::default()
        };
        match played.map_or_else(|| self.play(None), Ok) {
            Ok(PlayedRun {
                verdict,
                has_stopped,
                ..
            }) => {
                outcome.summarize(&verdict);
                match has_stopped.then(|| self.save(&outcome, &verdict)) {
                    Some(Ok(())) => outcome.is_saved = true,
                    Some(Err(error)) => {
                        tracing::warn!("cannot keep the verdict of run {}: {error}", self.id());
                    }
                    None => {}
                }
            }
            Err(error) => {
                tracing::warn!("cannot judge run {}: {error:#}", self.id());
                outcome.reason = format!("its recording cannot be read: {}", error.root_cause());
                if let Some(failure) = recorded_failure(self.segments.iter().map(|it| &it.0)) {
                    (outcome.verdict, outcome.reason) = (VerdictKind::Fail, failure);
                }
                outcome.results = Some(Results::without_evidence(outcome.verdict, &outcome.reason));
            }
        }
        outcome
    }

    /// Adds the results to an outcome that an earlier release saved, and leaves its verdict as it is. A recording that
    /// no longer has the samples that were judged gives no figures.
    pub(super) fn add_results(&self, saved: &Outcome) -> Outcome {
        let verdict = self.play(None).ok().map(|played| played.verdict);
        let verdict = verdict.filter(|verdict| verdict.samples == saved.samples);
        let mut results = verdict.as_ref().map(Results::of);
        if let Some(results) = &mut results {
            if saved.verdict != VerdictKind::Fail {
                results.failures.clear();
            }
            let json = serde_json::to_vec_pretty(results).map_err(io::Error::from);
            let path = self.path(RESULTS_ENDING);
            if let Err(error) =
                json.and_then(|json| write_atomic(&path, &json, FileRole::Generated))
            {
                tracing::warn!("cannot keep the results of run {}: {error}", self.id());
            }
        }
        Outcome {
            results: results
                .or_else(|| Some(Results::without_evidence(saved.verdict, &saved.reason))),
            ..saved.clone()
        }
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

    fn save(&self, outcome: &Outcome, verdict: &Verdict) -> io::Result<()> {
        write_atomic(
            &self.path(REPORT_ENDING),
            html_report(verdict).as_bytes(),
            FileRole::Generated,
        )?;
        write_atomic(
            &self.path(OUTCOME_ENDING),
            &serde_json::to_vec_pretty(outcome)?,
            FileRole::Generated,
        )
    }

    /// Loads the saved outcome, unless the run has grown since it was judged. Later damage does not change it.
    pub(super) fn saved_outcome(&self) -> Option<Outcome> {
        let json = fs::read(self.path(OUTCOME_ENDING)).ok()?;
        let mut outcome: Outcome = serde_json::from_slice(&json).ok()?;
        outcome.is_saved = true;
        if outcome.results.is_none() {
            let json = fs::read(self.path(RESULTS_ENDING)).unwrap_or_default();
            outcome.results = serde_json::from_slice(&json).ok();
        }
        (outcome.events_bytes >= self.events_bytes()).then_some(outcome)
    }

    /// Returns the HTML report: the saved one if it is current, or else a new one.
    pub fn report(&self) -> anyhow::Result<Vec<u8>> {
        let is_saved = self.outcome.as_ref().is_some_and(|it| it.is_saved);
        match is_saved.then(|| fs::read(self.path(REPORT_ENDING))) {
            Some(Ok(page)) if !page.is_empty() => Ok(page),
            _ => Ok(html_report(&self.play(None)?.verdict).into()),
        }
    }

    fn path(&self, ending: &str) -> PathBuf {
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

fn html_report(verdict: &Verdict) -> String {
    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = html::report(verdict, &mut page);
    page
}
