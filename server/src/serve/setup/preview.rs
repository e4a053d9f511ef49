//! Sources on trial. Each lasts as long as its viewer keeps asking for it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use data_encoding::HEXUPPER;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::require_open;
use super::tables::admit;
use crate::base::threads::spawn;
use crate::input::Preview;
use crate::serve::error::{Failure, Posted};
use crate::serve::slow_work::run_blocking;
use crate::serve::state::{AppState, Shared};
use crate::setup::tables::TableChange;

const MAX_PREVIEWS: usize = 4;
/// A closed tab gives its port back after this long.
const LEASE: Duration = Duration::from_secs(5);
/// Stopping another may take this long.
const TURN_WAITS: Duration = Duration::from_secs(4);

struct Trial {
    asked: TableChange,
    asked_at: Instant,
    preview: Preview,
}

#[derive(Default)]
struct Trials {
    by_id: HashMap<u64, Trial>,
    /// Whether a thread looks for those that were abandoned.
    are_watched: bool,
}

#[derive(Clone, Default)]
pub struct Previews(Arc<Mutex<Trials>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asked {
    /// The viewer's own choice.
    id: u64,
    /// Without one the preview ends.
    source: Option<TableChange>,
}

pub async fn show(
    State(state): Shared,
    Extension(previews): Extension<Previews>,
    Posted(asked): Posted<Asked>,
) -> Result<Json<Value>, Failure> {
    require_open(&state)?;
    run_blocking(move || previews.answer(&state, asked))
        .await?
        .map(Json)
}

impl Previews {
    /// Frees the port or address that `change` is about to take. It blocks.
    pub(super) fn end_those_of(&self, change: &TableChange) {
        let place = |change: &TableChange| {
            ["path", "listen", "connect", "url"].map(|key| change.keys.as_ref()?.get(key).cloned())
        };
        self.0
            .lock()
            .by_id
            .retain(|_, trial| place(&trial.asked) != place(change));
    }

    fn answer(&self, state: &AppState, Asked { id, source }: Asked) -> Result<Value, Failure> {
        let conflict = |cause: String| Failure::new(StatusCode::CONFLICT, cause);
        let trials = self.0.try_lock_for(TURN_WAITS);
        let Trials {
            by_id: trials,
            are_watched,
        } = &mut *trials.ok_or_else(|| conflict("another preview is slow to stop".into()))?;
        let Some(asked) = source else {
            trials.remove(&id);
            return Ok(json!({}));
        };
        if let Some(trial) = trials.get_mut(&id) {
            // Also if the new keys are wrong: the port stays open while they are mended.
            trial.asked_at = Instant::now();
            if trial.asked == asked {
                return Ok(describe(&trial.preview));
            }
        }
        admit(state, &asked)?;
        let path = state.setup.terms.home.path().unwrap_or("".as_ref());
        let source = asked
            .source(&state.setup.get().bench, path)
            .map_err(Failure::bad_request)?;
        let kept = trials
            .remove(&id)
            .and_then(|mut trial| trial.preview.go_on_as(&source).then_some(trial.preview));
        if trials.len() >= MAX_PREVIEWS {
            return Err(conflict(format!(
                "{MAX_PREVIEWS} previews are open already: close one"
            )));
        }
        let preview = kept
            .map_or_else(|| Preview::start(source, &state.sources), Ok)
            .map_err(conflict)?;
        if !*are_watched {
            let trials = Arc::downgrade(&self.0);
            spawn("previews", move || end_the_abandoned(&trials)).map_err(Failure::internal)?;
            *are_watched = true;
        }
        let answer = describe(&preview);
        trials.insert(
            id,
            Trial {
                asked,
                asked_at: Instant::now(),
                preview,
            },
        );
        Ok(answer)
    }
}

/// Runs while there are any.
fn end_the_abandoned(trials: &Weak<Mutex<Trials>>) {
    while let Some(trials) = trials.upgrade() {
        let mut trials = trials.lock();
        trials
            .by_id
            .retain(|_, trial| trial.asked_at.elapsed() < LEASE);
        if trials.by_id.is_empty() {
            trials.are_watched = false;
            return;
        }
        drop(trials);
        std::thread::sleep(LEASE / 20);
    }
}

fn describe(preview: &Preview) -> Value {
    let bytes = preview.bytes();
    let channels = preview.gauges().into_iter().map(|gauge| {
        json!({ "name": gauge.name, "value": gauge.value, "unit": gauge.unit, "quality": gauge.quality })
    });
    json!({
        "source": preview.report(),
        "channels": channels.collect::<Value>(),
        "bytes": bytes.pieces.iter().map(|piece| HEXUPPER.encode(piece)).collect::<Value>(),
        "stream": bytes.is_stream,
        "borrows": preview.borrows(),
    })
}
