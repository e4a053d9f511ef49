//! Shows a remote daemon's screen in the terminal, and passes key presses back.

use tokio::sync::{mpsc, watch};

use super::remote::RemoteScreen;
use crate::screen::terminal::{Terminal, ViewRequest, ViewStatus};

/// Runs until the user quits.
pub(super) async fn show(
    mut terminal: Terminal,
    mut screens: watch::Receiver<RemoteScreen>,
    mut statuses: watch::Receiver<ViewStatus>,
    requests: mpsc::Sender<ViewRequest>,
) {
    screens.mark_changed();
    loop {
        tokio::select! {
            biased;
            request = terminal.next() => match request {
                Some(request) => _ = requests.try_send(request),
                None => return,
            },
            Ok(()) = statuses.changed() => terminal.set_status(statuses.borrow_and_update().clone()),
            Ok(()) = screens.changed() => match &*screens.borrow_and_update() {
                RemoteScreen::Live(header, frame) => terminal.show(*header, frame.clone()),
                RemoteScreen::Lost(cause, _) => terminal.mark_lost(cause),
            },
        }
    }
}
