//! A remote daemon's screen in the terminal.

use tokio::sync::{mpsc, watch};

use super::remote::Sight;
use crate::screen::terminal::{Terminal, ViewRequest, ViewStatus};

/// Ends when someone quits.
pub(super) async fn show(
    mut terminal: Terminal,
    mut sights: watch::Receiver<Sight>,
    mut statuses: watch::Receiver<ViewStatus>,
    requests: mpsc::Sender<ViewRequest>,
) {
    sights.mark_changed();
    loop {
        tokio::select! {
            biased;
            request = terminal.next() => match request {
                Some(request) => _ = requests.try_send(request),
                None => return,
            },
            Ok(()) = statuses.changed() => terminal.set_status(statuses.borrow_and_update().clone()),
            Ok(()) = sights.changed() => match &*sights.borrow_and_update() {
                Sight::Live(header, frame) => terminal.show(*header, frame.clone()),
                Sight::Lost(cause, _) => terminal.mark_lost(cause),
            },
        }
    }
}
