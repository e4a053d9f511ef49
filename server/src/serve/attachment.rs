//! `POST /api/recording/attach`: ties a run to a connection, so that a script that is killed leaves no run going.
//!
//! The operating system closes a dead process's connections, so the script needs no thread to send heartbeats.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use futures_util::stream;
use serde::Deserialize;
use tokio::time::sleep;

use super::error::{ApiError, JsonBody};
use super::recording::require_active;
use super::state::SharedState;
use super::wait::KEEP_ALIVE_INTERVAL;
use crate::runs::RunController;

/// A daemon that shuts down closes its connections too. It has suspended the run by then, to resume it later.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AttachRequest {
    run: String,
}

/// Ends its run when it is dropped, unless that has ended already.
struct Attachment {
    runs: Arc<RunController>,
    id: String,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let (runs, id) = (self.runs.clone(), std::mem::take(&mut self.id));
        tokio::spawn(async move {
            sleep(SHUTDOWN_GRACE).await;
            if runs.active_id().await == Some(id) {
                runs.abandon("its script ended without stopping it").await;
            }
        });
    }
}

/// Sends line breaks until the run ends.
pub(super) async fn attach(
    State(state): SharedState,
    JsonBody(request): JsonBody<AttachRequest>,
) -> Result<Body, ApiError> {
    require_active(&state, Some(&request.run)).await?;
    let attachment = Attachment {
        runs: state.runs.clone(),
        id: request.run,
    };
    let line_breaks = stream::unfold(attachment, async |attachment| {
        sleep(KEEP_ALIVE_INTERVAL).await;
        let is_active = attachment.runs.active_id().await.as_ref() == Some(&attachment.id);
        is_active.then_some((Ok::<_, Infallible>("\n"), attachment))
    });
    Ok(Body::from_stream(line_breaks))
}
