//! `/api/runs/ID/csv`: a run's calibrated samples as a table.

use axum::extract::{Path, RawQuery, State};
use axum::response::Response;
use tokio::sync::Semaphore;

use super::download::{Download, ExportStage, respond};
use super::error::ApiError;
use super::run_query::find;
use super::state::SharedState;
use crate::runs::RecordedRun;

/// The most characters of a run's name in a download's file name.
const NAME_IN_FILE: usize = 60;

static DOWNLOADS: Semaphore = Semaphore::const_new(4);

pub(super) async fn get(
    State(state): SharedState,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let prepare = move || {
        let run = find(&state, &id)?;
        let name = run
            .name
            .as_ref()
            .map(|name| format!("-{name:.NAME_IN_FILE$}"));
        Ok((format!("{}{}", run.id(), name.unwrap_or_default()), run))
    };
    let write = |run: RecordedRun, download: &Download| {
        let reading = download.begin(ExportStage::Reading);
        let table = run.table(download.options, reading, || download.is_wanted())?;
        table.write(download.body(), download.begin(ExportStage::Writing))
    };
    respond(&query.unwrap_or_default(), &DOWNLOADS, prepare, write).await
}
