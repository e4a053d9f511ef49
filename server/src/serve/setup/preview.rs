//! Previews: a source runs with the keys in a viewer's form before they are saved.
//!
//! A preview holds a port, so it has a lease. Each poll by its viewer renews the lease, and a
//! background thread ends the previews whose lease has expired.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use data_encoding::HEXUPPER;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::editing::{authorize, require_open};
use crate::base::threads::spawn;
use crate::input::{Preview, SourceReport};
use crate::model::bench::Quality;
use crate::serve::error::{ApiError, JsonBody};
use crate::serve::response::Empty;
use crate::serve::slow_work::run_blocking;
use crate::serve::state::{AppState, SharedState};
use crate::setup::Surroundings;
use crate::setup::tables::TableChange;

const MAX_PREVIEWS: usize = 4;
/// A preview ends this long after its last poll, so that a closed tab releases its port.
const LEASE: Duration = Duration::from_secs(5);
/// How long to wait for the list of previews, which is locked while one of them stops.
const LOCK_TIMEOUT: Duration = Duration::from_secs(4);

struct Lease {
    change: TableChange,
    renewed_at: Instant,
    preview: Preview,
}

#[derive(Default)]
struct Leases {
    by_id: HashMap<u64, Lease>,
    /// Whether the thread that ends expired previews is running.
    has_reaper: bool,
}

#[derive(Clone, Default)]
pub struct Previews(Arc<Mutex<Leases>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PreviewRequest {
    /// Identifies the preview. The viewer chooses it.
    id: u64,
    /// The source to preview. `None` ends the preview.
    source: Option<TableChange>,
}

/// What a previewed source has received so far.
#[derive(Serialize, TS)]
pub struct PreviewStatus {
    source: Option<SourceReport>,
    channels: Vec<PreviewChannel>,
    /// The names among `channels` that another source of the bench feeds.
    conflicts: Vec<SharedName>,
    /// The latest packets or pieces of the stream, in hexadecimal.
    bytes: Vec<String>,
    stream: bool,
    /// Whether the preview has taken over the port of a running source.
    borrows: bool,
}

#[derive(Serialize, TS)]
struct SharedName {
    channel: Arc<str>,
    source: Arc<str>,
}

#[derive(Serialize, TS)]
struct PreviewChannel {
    name: Arc<str>,
    value: Option<f64>,
    unit: Option<Arc<str>>,
    #[ts(type = "Quality")]
    quality: Quality,
}

/// Starts, updates, polls or ends a preview.
pub async fn show(
    State(state): SharedState,
    Extension(previews): Extension<Previews>,
    JsonBody(request): JsonBody<PreviewRequest>,
) -> Result<Response, ApiError> {
    require_open(&state)?;
    let status = run_blocking(move || previews.poll(&state, request)).await??;
    Ok(status.map_or_else(
        || Json(Empty {}).into_response(),
        |it| Json(it).into_response(),
    ))
}

impl Previews {
    /// Ends any preview on the port or address that `change` is about to use. It blocks.
    pub(super) fn release_for(&self, change: &TableChange) {
        let endpoint = |change: &TableChange| {
            ["path", "listen", "connect", "url"].map(|key| change.keys.as_ref()?.get(key).cloned())
        };
        self.0
            .lock()
            .by_id
            .retain(|_, lease| endpoint(&lease.change) != endpoint(change));
    }

    /// Returns the status of the preview, or `None` if the request ended it. It blocks.
    fn poll(
        &self,
        state: &AppState,
        PreviewRequest { id, source }: PreviewRequest,
    ) -> Result<Option<PreviewStatus>, ApiError> {
        let conflict = |cause: String| ApiError::new(StatusCode::CONFLICT, cause);
        let leases = self.0.try_lock_for(LOCK_TIMEOUT);
        let Leases {
            by_id: leases,
            has_reaper,
        } = &mut *leases.ok_or_else(|| conflict("another preview is slow to stop".into()))?;
        let Some(change) = source else {
            leases.remove(&id);
            return Ok(None);
        };
        if let Some(lease) = leases.get_mut(&id) {
            // The lease is renewed even if the new keys are invalid, so the port stays open while they are fixed.
            lease.renewed_at = Instant::now();
            if lease.change == change {
                return Ok(Some(describe(&lease.preview, &change, state)));
            }
        }
        authorize(state, &change)?;
        let path = state.setup.options.location.path().unwrap_or("".as_ref());
        let flagged = &state.setup.flagged_sources();
        let source = change
            .source(&state.setup.get().bench, &Surroundings { path, flagged })
            .map_err(ApiError::bad_request)?;
        let kept = leases
            .remove(&id)
            .and_then(|mut lease| lease.preview.go_on_as(&source).then_some(lease.preview));
        if leases.len() >= MAX_PREVIEWS {
            return Err(conflict(format!(
                "{MAX_PREVIEWS} previews are open already: close one"
            )));
        }
        let preview = kept
            .map_or_else(|| Preview::start(source, &state.sources), Ok)
            .map_err(conflict)?;
        if !*has_reaper {
            let leases = Arc::downgrade(&self.0);
            spawn("previews", move || reap_expired(&leases)).map_err(ApiError::internal)?;
            *has_reaper = true;
        }
        let status = describe(&preview, &change, state);
        leases.insert(
            id,
            Lease {
                change,
                renewed_at: Instant::now(),
                preview,
            },
        );
        Ok(Some(status))
    }
}

/// Ends previews as their leases expire, and returns when none is left.
fn reap_expired(leases: &Weak<Mutex<Leases>>) {
    while let Some(leases) = leases.upgrade() {
        let mut leases = leases.lock();
        leases
            .by_id
            .retain(|_, lease| lease.renewed_at.elapsed() < LEASE);
        if leases.by_id.is_empty() {
            leases.has_reaper = false;
            return;
        }
        drop(leases);
        std::thread::sleep(LEASE / 20);
    }
}

fn describe(preview: &Preview, change: &TableChange, state: &AppState) -> PreviewStatus {
    let (bytes, gauges) = (preview.bytes(), preview.gauges());
    let mut others = state.sources.named();
    others.retain(|(_, other)| !preview.replaces(other) && !change.changes(other));
    let conflicts: Vec<_> = state.live.read(|bench, _| {
        let known = gauges.iter().filter_map(|it| bench.provenance(&it.name));
        let shared = known.filter_map(|known| {
            let source = known.source?;
            let is_other = others.iter().any(|(name, _)| *name == source);
            is_other.then_some(SharedName {
                channel: known.channel,
                source,
            })
        });
        shared.collect()
    });
    let channels = gauges.into_iter().map(|gauge| PreviewChannel {
        name: gauge.name,
        value: gauge.value,
        unit: gauge.unit,
        quality: gauge.quality,
    });
    PreviewStatus {
        source: preview.report(),
        channels: channels.collect(),
        conflicts,
        bytes: bytes.pieces.iter().map(|it| HEXUPPER.encode(it)).collect(),
        stream: bytes.is_stream,
        borrows: preview.borrows(),
    }
}
