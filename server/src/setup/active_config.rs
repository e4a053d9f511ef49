//! The shared handle to a running daemon's configuration: anyone can read it, and submit an edit.
//!
//! Edits are only queued here. A single task takes them from the queue, so they never interleave
//! with each other or with a reload.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::options::{ConfigLocation, StartOptions};
use super::parse::Setup;
use super::undo::{EditLabel, UndoStack, UndoStep};
use crate::base::keys::ConfigError;
use crate::base::lanes::Lanes;
use crate::input::Source;
use crate::model::config::Config;
use crate::model::live::Live;

/// Makes the bench file's new text from its present contents.
type Rewrite = dyn Fn(&Config) -> Result<String, ConfigError> + Send;

/// A viewer's change to the bench file.
pub enum Edit {
    /// Rewrites the text. The function runs again if an editor saves the file meanwhile.
    Rewrite(EditLabel, Box<Rewrite>),
    /// Empties the daemon's own file, even an invalid one.
    Clear(EditLabel),
    /// Undoes the step with this number, unless the file has changed since.
    Undo(u64),
}

/// A queued edit. The reply is sent once it has been saved and applied, or refused.
pub struct EditRequest {
    pub edit: Edit,
    pub reply: oneshot::Sender<Result<(), ConfigError>>,
}

/// The configuration that a running daemon uses.
pub struct ActiveConfig {
    pub options: StartOptions,
    live: Arc<Live>,
    /// The set-up as the file gives it, and the same with the flags applied.
    setups: Mutex<(Arc<Setup>, Arc<Setup>)>,
    pub(super) undo_stack: Mutex<UndoStack>,
    requests: mpsc::UnboundedSender<EditRequest>,
    /// Admits one edit at a time, and refuses those that wait too long behind a hung disk.
    lanes: Lanes,
}

impl ActiveConfig {
    /// Returns the handle, and the queue that its edits arrive on.
    pub fn new(
        from_file: Setup,
        with_flags: Arc<Setup>,
        options: StartOptions,
        live: Arc<Live>,
    ) -> (Arc<Self>, mpsc::UnboundedReceiver<EditRequest>) {
        let (requests, queue) = mpsc::unbounded_channel();
        let active = Self {
            options,
            live,
            setups: Mutex::new((Arc::new(from_file), with_flags)),
            undo_stack: Mutex::default(),
            requests,
            lanes: Lanes::default(),
        };
        (Arc::new(active), queue)
    }

    /// Returns the bench file's set-up with the command-line flags applied.
    pub fn get(&self) -> Arc<Setup> {
        self.setups.lock().1.clone()
    }

    /// Returns the set-up as the bench file gives it, without the flags.
    pub fn without_flags(&self) -> Arc<Setup> {
        self.setups.lock().0.clone()
    }

    /// Returns the sources that a flag names and the bench file does not.
    pub fn flagged_sources(&self) -> Vec<Source> {
        let (from_file, with_flags) = self.setups.lock().clone();
        let is_in_file = |source: &Source| {
            from_file
                .sources
                .iter()
                .any(|it| it.shares_endpoint(source))
        };
        let flagged = with_flags.sources.iter().filter(|it| !is_in_file(it));
        flagged.cloned().collect()
    }

    /// Returns the channels and pages that the bench is using.
    ///
    /// They differ from those of [`Self::get`] once a replay has reached a reload in its recording.
    pub fn live_config(&self) -> Arc<Config> {
        self.live.read(|bench, _| bench.config().clone())
    }

    /// Publishes a new set-up to readers. Only the task that applies it calls this.
    pub fn publish(&self, from_file: Setup, with_flags: Arc<Setup>) {
        *self.setups.lock() = (Arc::new(from_file), with_flags);
    }

    /// Returns whether the daemon was started with `--config`.
    pub fn has_file(&self) -> bool {
        matches!(self.options.location, ConfigLocation::Given(_))
    }

    /// Returns whether viewers may change sources, commands and `on_alarm`, and type to a port.
    pub fn is_open(&self) -> bool {
        self.options.is_open || self.get().is_open
    }

    /// Returns the edit that Undo would take back.
    pub fn last_edit(&self) -> Option<UndoStep> {
        self.undo_stack.lock().last(&self.get().bench.text).cloned()
    }

    /// Queues `edit`, and waits until it has been validated, saved and applied.
    pub async fn submit(&self, edit: Edit) -> Result<(), ConfigError> {
        let (requests, (reply, outcome)) = (self.requests.clone(), oneshot::channel());
        let exchange = move || {
            requests.send(EditRequest { edit, reply }).ok()?;
            outcome.blocking_recv().ok()
        };
        let failure = |cause: &str| ConfigError::new(Path::new(""), cause);
        let outcome = self.lanes.run("the bench file", exchange).await;
        let outcome = outcome.map_err(|cause| failure(&cause))?;
        outcome.ok_or_else(|| failure("the change was interrupted: see the daemon's log"))?
    }
}
