//! Judges a recorded run, and saves its outcome and its report beside the recording.
//!
//! A run is judged by playing its files, so that it gets the same verdict as `blockgauge check` gives them.

use std::{fs, io};

use super::evidence::recorded_failure;
use super::outcome::Outcome;
use super::results::Results;
use super::run::{PlayedRun, RecordedRun};
use crate::base::files::{FileRole, write_atomic};
use crate::model::verdict_kind::VerdictKind;
use crate::report::html;
use crate::verdict::Verdict;

const OUTCOME_ENDING: &str = ".verdict.json";
/// The results of a run whose outcome an earlier release saved. That file is never rewritten.
const RESULTS_ENDING: &str = ".results.json";
const REPORT_ENDING: &str = ".report.html";

impl RecordedRun {
    /// Judges the run, which was `played` while it was recorded, or else is played here. If its recording is
    /// complete, saves the outcome and the report beside it.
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
}

fn html_report(verdict: &Verdict) -> String {
    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = html::report(verdict, &mut page);
    page
}
