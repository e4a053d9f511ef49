//! A run's verdict, which takes the place of the gauges until the next run or a press.

use std::sync::Arc;

use super::Hub;
use super::scene::{Drawing, Painter};
use super::stage::Choice;
use crate::base::view::View;
use crate::screen::views::Announcement;

/// What a picture's status says that it is showing.
pub(super) const SHOWING: &str = "verdict";

impl Hub {
    /// Shows a verdict on every screen, or none as a run starts.
    pub(crate) fn announce(&self, announcement: Option<Announcement>) {
        let painter = &mut self.stage.lock().painter;
        painter.announcement = announcement.map(Arc::new);
        painter.announcements += 1;
        self.live.wake();
    }

    /// How often [`Self::announce`] has been called.
    pub(crate) fn announcements(&self) -> u64 {
        self.stage.lock().painter.announcements
    }

    /// Gives every screen its gauges back.
    pub(crate) fn dismiss(&self) {
        self.stage.lock().painter.announcement = None;
        self.live.wake();
    }
}

impl Painter {
    /// Draws what viewers have chosen, or a verdict that they have not looked past.
    pub fn chosen(&mut self, choice: &Choice) -> Drawing {
        let shows_gauges = matches!(choice.view, View::Auto | View::Page(_) | View::Channel(..));
        match self.announcement.clone() {
            Some(announcement) if shows_gauges && choice.seen != self.announcements => {
                self.verdict(&choice.view, choice.grid, &announcement)
            }
            _ => self.view(&choice.view, choice.grid, choice.turns, choice.keys),
        }
    }
}
