//! The application state: handles to the parts of the daemon that the routes read and act on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use parking_lot::Mutex;

use super::access::Access;
use super::error::Refusals;
use crate::forward::Forwarders;
use crate::history::History;
use crate::input::Sources;
use crate::model::live::Live;
use crate::playback::Playback;
use crate::runs::RunController;
use crate::screen::hub::Hub;
use crate::sequencer::Sequencer;
use crate::setup::ActiveConfig;
use crate::state::Saver;

/// The longest that a request waits for the state file, so that a stalled disk cannot block it.
const SAVE_TIMEOUT: Duration = Duration::from_millis(500);

/// The extractor that gives a handler the [`AppState`].
pub(super) type SharedState = State<Arc<AppState>>;

pub(crate) struct AppState {
    pub setup: Arc<ActiveConfig>,
    pub live: Arc<Live>,
    pub sources: Arc<Sources>,
    pub hub: Arc<Hub>,
    pub runs: Arc<RunController>,
    pub tests: Arc<Sequencer>,
    pub history: Option<Arc<History>>,
    pub forwarders: Arc<Forwarders>,
    pub playback: Option<Arc<Playback>>,
    pub saver: Option<Saver>,
    pub access: Access,
    pub refusals: Arc<Refusals>,
    /// The value that each command was last sent with.
    pub sent: Arc<Mutex<BTreeMap<String, f64>>>,
}

impl AppState {
    /// Waits until the persistent state is on disk, so that a crash cannot undo what a response has reported.
    pub(super) async fn state_saved(&self) {
        if let Some(saver) = &self.saver {
            saver.settled(SAVE_TIMEOUT).await;
        }
    }
}
