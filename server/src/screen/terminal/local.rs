//! The daemon's own terminal as one of the hub's viewers, for `--tty`.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use blockgauge_gauges::games::Keys;

use super::{Terminal, ViewRequest, ViewStatus};
use crate::base::view::Audience;
use crate::model::bench::Span;
use crate::screen::hub::{Hub, MissingView, Update};

/// Shows this daemon's screen until someone quits.
pub(crate) async fn run(hub: Arc<Hub>, address: String) -> Result<(), String> {
    let subscription = hub.subscribe(
        "auto",
        Span::default(),
        Grid::FULL,
        None,
        MissingView::Refuse,
        Audience::Owner,
    );
    let mut subscription = subscription.map_err(|error| error.to_string())?;
    subscription.set_keys(Keys::Keyboard);
    subscription.identify(fastrand::u64(..));
    let mut terminal = Terminal::open(address)?;
    let mut described = None;
    loop {
        let done = tokio::select! {
            update = subscription.next() => {
                if let Update::Picture(picture) = update {
                    let before = described.replace(picture.status.clone());
                    if before.is_none_or(|before| !Arc::ptr_eq(&before, &picture.status)) {
                        // Converted through JSON, so that it is exactly what a remote terminal gets.
                        let status = serde_json::to_value(&picture.status).and_then(serde_json::from_value::<ViewStatus>);
                        terminal.set_status(status.unwrap_or_default());
                    }
                    terminal.show(picture.header, picture.frame.clone());
                }
                Ok(())
            }
            request = terminal.next() => match request {
                None => return Ok(()),
                Some(ViewRequest::View(view)) => subscription.show(&view, Span::default()),
                Some(ViewRequest::Size(grid, view)) => {
                    subscription.resize(grid);
                    view.map_or(Ok(()), |view| subscription.show(&view, Span::default()))
                }
                Some(ViewRequest::Pause(paused)) => {
                    subscription.pause(paused);
                    Ok(())
                }
                Some(ViewRequest::Input(input)) => subscription.input(input),
                Some(ViewRequest::Test(request)) => {
                    hub.request_of_test(request);
                    Ok(())
                }
            },
        };
        if let Err(error) = done {
            terminal.show_note(error);
        }
    }
}
