//! Streams a table to a client while a thread writes it, and reports how far that has come.
//!
//! A browser saves a download by itself, and tells the page nothing. So the viewer adds `progress=ID` to the query,
//! and asks `/api/exports/ID`.

use std::collections::VecDeque;
use std::io::{self, BufWriter};
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use indicatif::ProgressBar;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{Semaphore, mpsc};
use ts_rs::TS;

use super::error::ApiError;
use super::response::download;
use super::slow_work::run_blocking;
use crate::export::ExportOptions;
use crate::import::ReadProgress;

const PART_BYTES: usize = 128 << 10;
/// How long a download's head waits for the first rows, so that an early error can be its status.
const FIRST_PART_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ID_BYTES: usize = 64;
const MAX_WATCHED: usize = 64;

/// The latest downloads that have an ID.
static WATCHED: Mutex<VecDeque<(String, Arc<Mutex<Progress>>)>> = Mutex::new(VecDeque::new());

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum ExportStage {
    Reading,
    Writing,
    Done,
    Failed,
}

/// The response of `/api/exports/ID`.
#[derive(Serialize, TS)]
pub(super) struct ExportProgress {
    stage: ExportStage,
    /// How much of the stage is done, from 0 to 1.
    fraction: f64,
    error: Option<String>,
}

struct Progress {
    stage: ExportStage,
    bar: ProgressBar,
    error: Option<String>,
}

impl Progress {
    fn fail(&mut self, cause: String) {
        (self.stage, self.error) = (ExportStage::Failed, Some(cause));
    }
}

/// A blocking writer that feeds a streamed response body, with backpressure from the client.
pub(super) struct Pipe(mpsc::Sender<io::Result<Vec<u8>>>);

impl io::Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(bytes.to_vec()));
        sent.map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What the thread that writes a table needs of its download.
pub(super) struct Download {
    pub options: ExportOptions,
    parts: mpsc::Sender<io::Result<Vec<u8>>>,
    progress: Arc<Mutex<Progress>>,
}

impl Download {
    pub fn body(&self) -> BufWriter<Pipe> {
        BufWriter::with_capacity(PART_BYTES, Pipe(self.parts.clone()))
    }

    /// Returns whether the client is still there.
    pub fn is_wanted(&self) -> bool {
        !self.parts.is_closed()
    }

    /// Begins a stage, and returns what its progress is reported to.
    pub fn begin(&self, stage: ExportStage) -> ReadProgress {
        let (mut shown, progress) = (self.progress.lock(), ReadProgress::hidden());
        (shown.stage, shown.bar) = (stage, progress.bar.clone());
        progress
    }
}

/// Answers a request for a table. `prepare` checks the request, and returns the file's name without its extension and
/// whatever `write` needs. Both may block. Each download takes one of `slots`, since it occupies a thread.
pub(super) async fn respond<T: Send + 'static>(
    query: &str,
    slots: &'static Semaphore,
    prepare: impl FnOnce() -> Result<(String, T), ApiError> + Send + 'static,
    write: impl FnOnce(T, &Download) -> anyhow::Result<()> + Send + 'static,
) -> Result<Response, ApiError> {
    let progress = watch(query)?;
    let response = async {
        let options = ExportOptions::from_query(query).map_err(ApiError::bad_request)?;
        let permit = slots.try_acquire().map_err(|_| {
            let cause = "too many downloads are running: try again";
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, cause)
        })?;
        let (prepared, permit) = run_blocking(move || (prepare(), permit)).await?;
        let (name, prepared) = prepared?;
        let (parts, mut arriving) = mpsc::channel(4);
        let own = Download {
            options,
            parts,
            progress: progress.clone(),
        };
        tokio::task::spawn_blocking(move || {
            let outcome = write(prepared, &own);
            drop(permit);
            match outcome {
                Ok(()) => own.progress.lock().stage = ExportStage::Done,
                Err(_) if !own.is_wanted() => {
                    own.progress.lock().fail("it was cancelled".to_owned())
                }
                Err(error) => {
                    let cause = format!("{error:#}");
                    own.progress.lock().fail(cause.clone());
                    // An error aborts the download, so that a partial table is not mistaken for a complete one.
                    let _ = own.parts.blocking_send(Err(io::Error::other(cause)));
                }
            }
        });
        let first = match tokio::time::timeout(FIRST_PART_TIMEOUT, arriving.recv()).await {
            Ok(Some(Err(error))) => return Err(ApiError::new(StatusCode::CONFLICT, error)),
            first => first.ok().flatten(),
        };
        let rest = stream::poll_fn(move |context| arriving.poll_recv(context));
        let body = Body::from_stream(stream::iter(first).chain(rest));
        let format = options.format.unwrap_or_default();
        let name = download(&format!("{name}.{}", format.extension()));
        Ok((name, [(header::CONTENT_TYPE, format.media_type())], body).into_response())
    };
    let response = response.await;
    response.inspect_err(|error: &ApiError| progress.lock().fail(error.to_string()))
}

/// Makes a download's progress, and lists it if the query gives it an ID.
fn watch(query: &str) -> Result<Arc<Mutex<Progress>>, ApiError> {
    let progress = Arc::new(Mutex::new(Progress {
        stage: ExportStage::Reading,
        bar: ProgressBar::hidden(),
        error: None,
    }));
    let mut pairs = form_urlencoded::parse(query.as_bytes());
    if let Some((_, id)) = pairs.find(|(key, _)| key == "progress") {
        if id.len() > MAX_ID_BYTES {
            let cause = format!("`progress` has {MAX_ID_BYTES} bytes at most");
            return Err(ApiError::bad_request(cause));
        }
        let mut watched = WATCHED.lock();
        watched.truncate(MAX_WATCHED - 1);
        watched.push_front((id.into_owned(), progress.clone()));
    }
    Ok(progress)
}

pub(super) async fn progress(Path(id): Path<String>) -> Result<Json<ExportProgress>, ApiError> {
    let watched = WATCHED.lock();
    let found = watched.iter().find(|(known, _)| *known == id);
    let (_, progress) = found.ok_or_else(|| ApiError::not_found("there is no such download"))?;
    let progress = progress.lock();
    let total = progress.bar.length().unwrap_or(0).max(1);
    Ok(Json(ExportProgress {
        stage: progress.stage,
        fraction: match progress.stage {
            ExportStage::Done => 1.0,
            _ => (progress.bar.position() as f64 / total as f64).min(1.0),
        },
        error: progress.error.clone(),
    }))
}
