//! A remote daemon's screen in the terminal.

use tokio::sync::{mpsc, watch};

use super::remote::Sight;
use crate::screen::terminal::{Outline, Terminal, Wish};

/// Ends when someone quits.
pub(super) async fn show(
    mut terminal: Terminal,
    mut sights: watch::Receiver<Sight>,
    mut outlines: watch::Receiver<Outline>,
    wishes: mpsc::Sender<Wish>,
) {
    sights.mark_changed();
    loop {
        tokio::select! {
            biased;
            wish = terminal.next() => match wish {
                Some(wish) => _ = wishes.try_send(wish),
                None => return,
            },
            Ok(()) = outlines.changed() => terminal.describe(outlines.borrow_and_update().clone()),
            Ok(()) = sights.changed() => match &*sights.borrow_and_update() {
                Sight::Live(header, frame) => terminal.show(*header, frame.clone()),
                Sight::Lost(cause, _) => terminal.lose(cause),
            },
        }
    }
}
