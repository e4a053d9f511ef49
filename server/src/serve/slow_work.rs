//! Runs expensive request handlers on blocking threads, so that they do not delay the frames. Two
//! semaphores limit how many run at once and how much memory their responses hold.

use std::sync::Arc;

use axum::Extension;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::error::ApiError;
use super::limits::MAX_MESSAGE_BYTES;

/// The most jobs that run at once. It leaves a small computer enough CPU time for its sources.
const JOBS: usize = 2;
/// The most memory that large responses may hold while their clients have not read them.
const UNREAD_BYTES: usize = 32 << 20;

/// The extractor that gives a handler the [`SlowWork`].
pub(super) type Slow = Extension<Arc<SlowWork>>;

/// Runs `work` on another thread, so that it does not delay the frames.
pub(super) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(ApiError::internal)
}

pub(super) struct SlowWork {
    jobs: Arc<Semaphore>,
    unread: Arc<Semaphore>,
}

impl Default for SlowWork {
    fn default() -> Self {
        Self {
            jobs: Arc::new(Semaphore::new(JOBS)),
            unread: Arc::new(Semaphore::new(UNREAD_BYTES)),
        }
    }
}

/// A response body that holds its share of [`UNREAD_BYTES`] until it has been sent.
struct Unread {
    body: Vec<u8>,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Unread {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

impl SlowWork {
    /// Runs `work` on another thread, once it is its turn.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        // The job starts only after this wait, so a request that is cancelled here leaves no job running.
        let permit = self
            .jobs
            .clone()
            .acquire_owned()
            .await
            .map_err(ApiError::internal)?;
        run_blocking(move || (work(), permit).0).await
    }

    /// Like [`Self::answer`], for a body in JSON.
    pub async fn json<T: Serialize>(
        &self,
        make: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Result<Response, ApiError> {
        let body = move || Ok(serde_json::to_vec(&make()?)?);
        self.answer("application/json", body).await
    }

    /// Runs `make`, and responds with the body that it returns. An error that is not a [`ApiError`]
    /// becomes status 500.
    pub async fn answer(
        &self,
        content_type: &'static str,
        make: impl FnOnce() -> anyhow::Result<Vec<u8>> + Send + 'static,
    ) -> Result<Response, ApiError> {
        let mut body = self
            .run(make)
            .await?
            .map_err(|error| error.downcast().unwrap_or_else(ApiError::internal))?;
        body.shrink_to_fit();
        let counted = if body.len() > MAX_MESSAGE_BYTES {
            body.len().min(UNREAD_BYTES)
        } else {
            0
        };
        let busy = |_| {
            ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "too many large responses are unread: try again",
            )
        };
        let budget = self
            .unread
            .clone()
            .try_acquire_many_owned(counted as u32)
            .map_err(busy)?;
        Ok((
            [(header::CONTENT_TYPE, content_type)],
            Bytes::from_owner(Unread {
                body,
                _permit: budget,
            }),
        )
            .into_response())
    }
}
