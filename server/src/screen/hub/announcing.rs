//! A run's verdict replaces the gauges on every screen, until the next run starts or someone dismisses it.

use super::Hub;
use crate::screen::views::Announcement;

impl Hub {
    /// Shows a verdict on every screen, or clears it with `None` when a run starts.
    pub(crate) fn announce(&self, announcement: Option<Announcement>) {
        let painter = &mut self.streams.lock().painter;
        painter.announcement = announcement;
        painter.announcements += 1;
        self.live.wake();
    }

    /// Returns how many times [`Self::announce`] has been called.
    pub(crate) fn announcements(&self) -> u64 {
        self.streams.lock().painter.announcements
    }

    /// Removes the verdict from every screen.
    pub(crate) fn dismiss(&self) {
        self.streams.lock().painter.announcement = None;
        self.live.wake();
    }
}
