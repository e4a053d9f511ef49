//! The terminal as one of the hub's viewers.

use std::sync::Arc;

use blockgauge_gauges::games::{Buttons, Keys};
use blockgauge_gauges::link::Input;

use super::{Outline, Terminal, Wish};
use crate::model::bench::Span;
use crate::model::live::Live;
use crate::screen::hub::{Hub, Update};

/// Shows this daemon's screen until someone quits.
pub(crate) async fn attend(hub: Arc<Hub>, live: Arc<Live>, address: String) -> Result<(), String> {
    let seat = hub.join("auto", Span::default(), None);
    let mut seat = seat.map_err(|denial| denial.to_string())?;
    seat.set_keys(Keys::Keyboard);
    seat.claim(fastrand::u64(..));
    let mut terminal = Terminal::open(address)?;
    let mut described = None;
    loop {
        let done = tokio::select! {
            update = seat.next() => {
                if let Update::Picture(picture) = update {
                    let before = described.replace(picture.status.clone());
                    if before.is_none_or(|before| !Arc::ptr_eq(&before, &picture.status)) {
                        // As a remote terminal gets it.
                        let outline = serde_json::to_value(&picture.status).and_then(serde_json::from_value::<Outline>);
                        terminal.describe(outline.unwrap_or_default());
                    }
                    terminal.show(picture.header, picture.frame.clone());
                }
                Ok(())
            }
            wish = terminal.next() => match wish {
                None => return Ok(()),
                Some(Wish::View(view)) => seat.show(&view, Span::default()),
                Some(Wish::Size(grid, view)) => {
                    seat.resize(grid);
                    view.map_or(Ok(()), |view| seat.show(&view, Span::default()))
                }
                Some(Wish::Pause(paused)) => {
                    seat.pause(paused);
                    Ok(())
                }
                Some(Wish::Input(Input::Back)) => seat.show("auto", Span::default()),
                Some(Wish::Input(Input::Buttons(held))) => seat.press(Buttons(held)),
                Some(Wish::Input(Input::Turn(by))) => {
                    seat.turn(by.into());
                    Ok(())
                }
                Some(Wish::Input(Input::Acknowledge(up_to))) => {
                    live.update(|bench, now| bench.acknowledge(None, Some(up_to.into()), now));
                    Ok(())
                }
            },
        };
        if let Err(denial) = done {
            terminal.tell(denial);
        }
    }
}
