//! The preview of an envelope: its bands, and the past runs that it would have failed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::model::config::Test;
use crate::model::envelope::{Band, Envelope};
use crate::runs::envelope::first_excursion;
use crate::runs::{RecordedRun, VerdictKind};

/// Past runs are tried from the newest back, until either of these is used up.
const MAX_TRIALS: usize = 200;
const TRIAL_TIME: Duration = Duration::from_secs(4);

#[derive(Serialize, TS)]
pub(in crate::serve) struct EnvelopePreview {
    bands: Vec<PreviewedBand>,
    /// The test's other runs that had the same steps, newest first.
    trials: Vec<EnvelopeTrial>,
    /// How many older runs were not tried.
    untried: usize,
}

#[derive(Serialize, TS)]
struct PreviewedBand {
    #[serde(flatten)]
    band: Band,
    /// The seconds, and the mean of the chosen runs then.
    mean: Vec<(f64, f64)>,
}

#[derive(Serialize, TS)]
struct EnvelopeTrial {
    id: String,
    name: Option<String>,
    #[ts(type = "string")]
    started: Timestamp,
    /// The verdict that it has.
    verdict: Option<VerdictKind>,
    /// Where it leaves the envelope. It is null if it stays inside.
    failure: Option<String>,
}

impl EnvelopePreview {
    /// Tries `bands` on the `others`. It blocks.
    pub(super) fn of(
        bands: Vec<Arc<Band>>,
        means: Vec<Vec<(f64, f64)>>,
        test: &Test,
        others: &[RecordedRun],
    ) -> Self {
        let (began, file) = (Instant::now(), String::new());
        let envelope = Arc::new(Envelope { file, bands });
        let (mut trials, mut untried) = (Vec::new(), others.len());
        for run in others
            .iter()
            .take(MAX_TRIALS)
            .take_while(|_| began.elapsed() < TRIAL_TIME)
        {
            untried -= 1;
            // A run of other steps, or one that cannot be read, says nothing about this envelope.
            trials.extend(first_excursion(run, test, &envelope).ok().map(|failure| {
                EnvelopeTrial {
                    id: run.id().to_owned(),
                    name: run.name.clone(),
                    started: run.started,
                    verdict: run.verdict_kind(),
                    failure,
                }
            }));
        }
        let previewed = |(band, mean): (&Arc<Band>, _)| PreviewedBand {
            band: Band::clone(band),
            mean,
        };
        let bands = envelope.bands.iter().zip(means).map(previewed).collect();
        Self {
            bands,
            trials,
            untried,
        }
    }
}
