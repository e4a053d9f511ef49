//! `/api/envelopes`: makes an envelope from good runs and puts it in force, previews one, or removes one.

mod preview;
mod request;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::editing::{EditResponse, submit};
use crate::base::files::{FileRole, StagedFile};
use crate::import::write_envelope;
use crate::model::config::edit::set_envelope;
use crate::model::config::{Config, Test};
use crate::model::envelope::file_ending;
use crate::runs::envelope::{ChannelTolerance, Recipe, make_envelope};
use crate::runs::{RecordedRun, VerdictKind};
use crate::serve::error::{ApiError, JsonBody};
use crate::serve::slow_work::Slow;
use crate::serve::state::{AppState, SharedState};
use crate::setup::{Edit, EditLabel};
use preview::EnvelopePreview;
use request::EnvelopeRequest;

/// Fewer runs than this show little of how units differ.
const FEW_RUNS: usize = 3;

#[derive(Serialize, TS)]
pub(in crate::serve) struct EnvelopeOutcome {
    /// The file, as the bench file spells it. It is null for a preview.
    file: Option<String>,
    channels: Vec<ChannelTolerance>,
    warnings: Vec<String>,
    preview: Option<EnvelopePreview>,
}

fn find_test(state: &AppState, name: &str) -> Result<Arc<Test>, ApiError> {
    if state.playback.is_some() {
        return Err(ApiError::new(
            StatusCode::CONFLICT,
            "a replay has the envelope of its recording",
        ));
    }
    let test = state.setup.live_config().test(name).cloned();
    test.ok_or_else(|| ApiError::not_found(format!("there is no test {name:?}")))
}

pub(super) async fn make(
    slow_work: Slow,
    State(state): SharedState,
    JsonBody(request): JsonBody<EnvelopeRequest>,
) -> Result<Json<EnvelopeOutcome>, ApiError> {
    let (test, own) = (find_test(&state, &request.test)?, state.clone());
    let name = test.name.clone();
    let (outcome, path) = slow_work
        .run(move || work_out(&own, &test, &request))
        .await??;
    if let Some(path) = path {
        let edited = edit(&state, name, outcome.file.clone()).await;
        let _ = edited.inspect_err(|_| drop(fs::remove_file(path)))?;
    }
    Ok(Json(outcome))
}

/// Makes the envelope, and previews it or writes its file, whose path it returns. It blocks.
fn work_out(
    state: &AppState,
    test: &Test,
    request: &EnvelopeRequest,
) -> Result<(EnvelopeOutcome, Option<PathBuf>), ApiError> {
    let recipe = Recipe {
        config: &state.setup.live_config(),
        test,
        channels: request.channels().map_err(ApiError::bad_request)?,
        slack: request.slack().map_err(ApiError::bad_request)?,
    };
    let is_chosen = |run: &RecordedRun| request.runs.iter().any(|id| id == run.id());
    let is_past = |run: &RecordedRun| request.preview && run.test() == Some(&*test.name);
    let runs = state.runs.list(|run| is_chosen(run) || is_past(run));
    let (chosen, others): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_chosen);
    if let Some(id) = request
        .runs
        .iter()
        .find(|&id| chosen.iter().all(|run| run.id() != id))
    {
        return Err(ApiError::not_found(format!("there is no run {id:?}")));
    }
    let made = make_envelope(&recipe, &chosen);
    let made = made.map_err(|error| ApiError::bad_request(format!("{error:#}")))?;
    let fit = state.live.visit(|bench, _| bench.check_units(&made.bands));
    fit.map_err(ApiError::bad_request)?;
    let failed = chosen
        .iter()
        .filter(|run| run.verdict_kind() == Some(VerdictKind::Fail));
    let mut warnings = Vec::from_iter(
        failed.map(|run| format!("{} failed, and the envelope takes it for good", run.title())),
    );
    if chosen.len() < FEW_RUNS {
        warnings.push(format!(
            "fewer than {FEW_RUNS} runs show little of how good units differ"
        ));
    }
    let mut outcome = EnvelopeOutcome {
        file: None,
        channels: made.tolerances,
        warnings: [warnings, made.warnings].concat(),
        preview: None,
    };
    if request.preview {
        outcome.preview = Some(EnvelopePreview::of(made.bands, made.means, test, &others));
        return Ok((outcome, None));
    }
    let saved = save(state, test, &write_envelope(&made.bands));
    let (file, path) =
        saved.map_err(|error| ApiError::internal(format!("cannot write the envelope: {error}")))?;
    outcome.file = Some(file);
    Ok((outcome, Some(path)))
}

/// Writes a new file beside the bench file, or among the recordings if there is none. Returns how the bench file
/// spells it, and its path. An earlier envelope stays, so that the edit can be undone.
fn save(state: &AppState, test: &Test, text: &str) -> io::Result<(String, PathBuf)> {
    let beside = state.setup.options.location.path().and_then(Path::parent);
    let recordings = state.setup.get().record.as_ref().map(|it| it.dir.clone());
    let folder = match beside {
        Some(folder) => folder.to_owned(),
        None => std::path::absolute(recordings.unwrap_or_default())?,
    };
    let words = test.name.split(|it: char| !it.is_ascii_alphanumeric());
    let stem = String::from_iter(
        words
            .filter(|it| !it.is_empty())
            .map(|it| it.to_lowercase() + "-"),
    );
    let mut number = 0;
    loop {
        number += 1;
        let name = format!("{stem:.48}envelope-{number}{}", file_ending(test));
        let path = folder.join(&name);
        if !path.exists()
            && StagedFile::write(&path, text.as_bytes(), FileRole::Generated)?.create()?
        {
            return Ok((
                beside.map_or_else(|| path.display().to_string(), |_| name),
                path,
            ));
        }
    }
}

async fn edit(state: &AppState, test: String, file: Option<String>) -> EditResponse {
    let verb = if file.is_some() { "making" } else { "removing" };
    let label = EditLabel {
        words: format!("{verb} the envelope of {test}"),
        needs_setup: false,
    };
    let change = move |config: &Config| set_envelope(config, &test, file.as_deref());
    submit(state, Edit::Rewrite(label, Box::new(change))).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Removal {
    test: String,
}

/// Takes a test's envelope out of force. Its file stays.
pub(super) async fn remove(
    State(state): SharedState,
    JsonBody(removal): JsonBody<Removal>,
) -> EditResponse {
    find_test(&state, &removal.test)?;
    edit(&state, removal.test, None).await
}
