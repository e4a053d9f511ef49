//! Opens a history and starts its threads.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::capture::{Capture, ROWS};
use super::restore::restore_trends;
use super::series::Micros;
use super::store::History;
use super::writer::{FailureCallback, Writer};
use crate::base::threads::spawn;
use crate::model::live::Live;

impl History {
    /// Opens the history in the folder `place`, or a temporary one, and stores the values of `live` from then on.
    pub fn start(
        place: Option<&Path>,
        max_bytes: u64,
        live: Option<Arc<Live>>,
        on_failure: FailureCallback,
    ) -> Result<Arc<Self>, String> {
        let (close, has_closed) = oneshot::channel();
        let mut store = Self {
            live,
            has_closed: Mutex::new(Some(has_closed)),
            max_bytes: max_bytes.into(),
            ..Self::default()
        };
        let writer = Writer::open(&store, place, on_failure);
        store.recent.get_mut().earlier_clocks_end = writer.latest_time().unwrap_or(Micros::MAX);
        store.folder = writer.persistent_folder().map(Into::into);
        let store = Arc::new(store);
        let history = store.clone();
        spawn("history-writer", move || {
            writer.run(&history);
            close.send(()).ok();
        })?;
        if let Some(live) = &store.live {
            let history = store.clone();
            let collector = spawn("history", move || {
                while !history.is_finished.load(Relaxed) {
                    let pause = history.collector.lock().pause();
                    std::thread::park_timeout(pause);
                    history.gather();
                }
            })?;
            live.visit(|bench, _| Capture::add_to(bench, ROWS, Some(collector.thread().clone())));
            let (history, live) = (store.clone(), live.clone());
            spawn("history-recall", move || {
                if let Err(error) = restore_trends(&history, &live) {
                    tracing::warn!(
                        "the trends begin empty, since the history cannot be read: {error}"
                    );
                }
            })?;
        }
        Ok(store)
    }
}
