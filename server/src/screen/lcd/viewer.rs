//! A board as one of the hub's viewers. It holds a seat only while it answers.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use blockgauge_gauges::games::Buttons;
use blockgauge_gauges::link::Input;
use tokio::sync::watch;

use super::{Link, Report, Trouble};
use crate::model::bench::Span;
use crate::model::live::Live;
use crate::screen::hub::{Absent, Hub, Subscription, Update};
use crate::setup::Lcd;

pub(super) struct Viewer {
    hub: Arc<Hub>,
    live: Arc<Live>,
    settings: watch::Receiver<Lcd>,
    trouble: Trouble,
    seat: Option<Subscription>,
    /// The size that the board has asked for.
    grid: Grid,
    /// Set while `auto` stands in for a view that does not exist yet, such as a channel that has sent nothing.
    awaits_view: bool,
    shows_alarms: bool,
    /// What the hub knows the board by, so that its game outlasts a loose cable.
    ticket: u64,
}

impl Viewer {
    pub fn new(
        hub: Arc<Hub>,
        live: Arc<Live>,
        settings: watch::Receiver<Lcd>,
        trouble: Trouble,
    ) -> Self {
        Self {
            hub,
            live,
            settings,
            trouble,
            seat: None,
            grid: Grid::FULL,
            awaits_view: false,
            shows_alarms: false,
            ticket: fastrand::u64(..),
        }
    }

    /// Runs until the settings' sender is dropped.
    pub async fn attend(mut self, mut link: Link) {
        let mut is_linked = false;
        loop {
            tokio::select! {
                changed = self.settings.changed() => match changed {
                    Ok(()) if is_linked => self.sit(),
                    Ok(()) => {}
                    Err(_) => return,
                },
                report = link.next() => match report {
                    Report::Linked => {
                        is_linked = true;
                        self.sit();
                    }
                    Report::Down(cause) => {
                        (is_linked, self.seat) = (false, None);
                        // The next board may be one that does not ask.
                        self.resize(Grid::FULL);
                        self.trouble.set(Some(cause));
                    }
                    Report::Size(grid) => self.resize(grid),
                    Report::Input(input) => self.obey(input),
                },
                update = next(&mut self.seat, is_linked) => match update {
                    Some(Update::Picture(picture)) => {
                        self.shows_alarms = picture.status.view == "alarms";
                        link.show(picture.header, &picture.frame);
                    }
                    Some(Update::Heartbeat(_)) => {
                        link.heartbeat();
                        if self.awaits_view {
                            self.go_home();
                        }
                    }
                    None => self.sit(),
                },
            }
        }
    }

    fn sit(&mut self) {
        self.seat = None;
        let rotate = self.settings.borrow().rotate;
        match self
            .hub
            .seat("auto", Span::default(), self.grid, rotate, Absent::Refused)
        {
            Ok(seat) => {
                self.seat = Some(seat);
                self.go_home();
                if let Some(seat) = &mut self.seat {
                    seat.claim(self.ticket);
                }
            }
            Err(denial) => self.trouble.set(Some(denial.to_string())),
        }
    }

    /// Its own view may be a page that only this size has.
    fn resize(&mut self, grid: Grid) {
        if std::mem::replace(&mut self.grid, grid) != grid
            && let Some(seat) = &mut self.seat
        {
            seat.resize(grid);
            self.go_home();
        }
    }

    fn go_home(&mut self) {
        let Some(seat) = &mut self.seat else { return };
        let view = self.settings.borrow().view.clone();
        self.awaits_view = seat.show(&view, Span::default()).is_err();
        self.trouble.set(
            self.awaits_view
                .then(|| format!("has no view {view:?} to show")),
        );
    }

    fn obey(&mut self, input: Input) {
        let Some(seat) = &mut self.seat else { return };
        if seat.shows_verdict() && input != Input::Buttons(0) {
            self.hub.dismiss();
            if !matches!(input, Input::Acknowledge(_)) {
                return;
            }
        }
        // With every game taken the demo just goes on, and the alarm list always exists.
        match input {
            Input::Buttons(held) => _ = seat.press(Buttons(held)),
            Input::Turn(by) => seat.turn(by.into()),
            Input::Acknowledge(up_to) => {
                _ = self
                    .live
                    .update(|bench, now| bench.acknowledge(None, Some(up_to.into()), now))
            }
            Input::Back if self.shows_alarms => {
                let _ = seat.show("auto", Span::default());
                self.go_home();
            }
            Input::Back => _ = seat.show("alarms", Span::default()),
        }
    }
}

/// The seat's next update, or `None` when it is time to ask again for a seat that was denied.
async fn next(seat: &mut Option<Subscription>, is_wanted: bool) -> Option<Update> {
    match seat {
        Some(seat) => Some(seat.next().await),
        None if is_wanted => {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            None
        }
        None => std::future::pending().await,
    }
}
