//! A run's verdict in short, and the two files that keep it.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::base::files::{FileRole, write_atomic};
use crate::import::{Player, Progress};
use crate::report::html;
use crate::verdict::Verdict;

/// As many as a plot shows well.
const CHANNELS_LISTED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Word {
    Pass,
    Fail,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Outcome {
    name: Option<String>,
    pub verdict: Word,
    pub reason: String,
    pub ended: Timestamp,
    pub samples: u64,
    /// The worst first.
    pub channels: Vec<String>,
    /// The length of the events that it was judged by.
    events_bytes: u64,
    /// Whether it is on the disk.
    #[serde(skip)]
    pub(super) is_kept: bool,
}

impl Outcome {
    /// Judges `run`, and keeps the result beside its files if it is over.
    pub(super) fn of(run: &Run) -> Self {
        let mut outcome = Self {
            name: run.name.clone(),
            verdict: Word::Fail,
            reason: String::new(),
            ended: run.started,
            samples: 0,
            channels: Vec::new(),
            events_bytes: run.events_bytes(),
            is_kept: false,
        };
        match run.verdict() {
            Ok((verdict, has_stopped)) => {
                outcome.sum_up(&verdict);
                let kept = has_stopped.then(|| outcome.keep(run, &verdict));
                outcome.is_kept = matches!(kept, Some(Ok(())));
                if let Some(Err(error)) = kept {
                    tracing::warn!("cannot keep the verdict of run {}: {error}", run.id());
                }
            }
            Err(error) => {
                tracing::warn!("cannot judge run {}: {error:#}", run.id());
                outcome.reason = format!("its recording cannot be read: {}", error.root_cause());
            }
        }
        outcome
    }

    fn sum_up(&mut self, verdict: &Verdict) {
        let mut channels = Vec::from_iter(&verdict.channels);
        channels.retain(|channel| channel.account.samples() > 0);
        channels.sort_by_key(|channel| Reverse(channel.grade()));
        let names = channels.iter().map(|it| it.account.name.to_string());
        self.channels = names.take(CHANNELS_LISTED).collect();
        self.verdict = if verdict.has_passed() {
            Word::Pass
        } else {
            Word::Fail
        };
        (self.reason, self.samples) = (verdict.reason(), verdict.samples);
        self.ended =
            Timestamp::from_microsecond(verdict.timeline.micros(verdict.end)).unwrap_or(self.ended);
    }

    fn keep(&self, run: &Run, verdict: &Verdict) -> io::Result<()> {
        write_atomic(
            &run.report_path(),
            page_of(verdict).as_bytes(),
            FileRole::Generated,
        )?;
        write_atomic(
            &run.outcome_path(),
            &serde_json::to_vec_pretty(self)?,
            FileRole::Generated,
        )
    }

    pub(super) fn kept_for(run: &Run) -> Option<Self> {
        let kept: Self = serde_json::from_slice(&fs::read(run.outcome_path()).ok()?).ok()?;
        kept.fits(run).then_some(Self {
            is_kept: true,
            ..kept
        })
    }

    /// Whether the run has not gone on since.
    pub(super) fn fits(&self, run: &Run) -> bool {
        self.events_bytes == run.events_bytes()
    }
}

impl Run {
    fn outcome_path(&self) -> PathBuf {
        self.first
            .folder
            .join(format!("{}.verdict.json", self.id()))
    }

    fn report_path(&self) -> PathBuf {
        self.first.folder.join(format!("{}.report.html", self.id()))
    }

    fn events_bytes(&self) -> u64 {
        let takes = [&self.first].into_iter().chain(&self.sequels);
        takes
            .filter_map(|take| fs::metadata(take.events()).ok())
            .map(|file| file.len())
            .sum()
    }

    /// Plays its files, and also tells whether those have their end.
    fn verdict(&self) -> anyhow::Result<(Verdict, bool)> {
        let mut player = Player::open(&self.log(), Progress::hidden())?;
        let input = format!("Recording {}", self.id());
        let mut verdict = Verdict::of_log(
            &mut player,
            true,
            input,
            "The bench file as it was then".to_owned(),
        )?;
        if !player.has_stopped && self.name.is_none() {
            verdict.defects.push("its recording has no end".to_owned());
        }
        Ok((verdict, player.has_stopped))
    }

    /// The page that `check --html` would write.
    pub fn report(&self) -> anyhow::Result<Vec<u8>> {
        let is_kept = self.outcome.as_ref().is_some_and(|it| it.is_kept);
        match is_kept.then(|| fs::read(self.report_path())) {
            Some(Ok(page)) if !page.is_empty() => Ok(page),
            _ => Ok(page_of(&self.verdict()?.0).into()),
        }
    }
}

fn page_of(verdict: &Verdict) -> String {
    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = html::report(verdict, &mut page);
    page
}
