//! Which channels are on which page.

use super::Dashboard;
use crate::page::Filler;
use crate::{Grid, text};

/// Channels that are shown together. Those that do not fit go on to a further page.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    name: &'static str,
    channels: &'static [&'static str],
}

impl Page {
    /// With the `channels` of these names, in this order. `*` stands for any characters, and `?` for one.
    pub const fn new(name: &'static str, channels: &'static [&'static str]) -> Self {
        Self { name, channels }
    }

    /// The place of the first pattern that `name` fits.
    fn place_of(&self, name: &str) -> Option<usize> {
        self.channels
            .iter()
            .position(|pattern| text::matches(pattern.chars(), name))
    }
}

impl<const N: usize> Dashboard<N> {
    /// How many pages the channels take on a screen of this size. It is at least one.
    pub fn page_count(&self, grid: Grid) -> usize {
        self.deal(grid, &mut |_, _, _| {})
    }

    /// Turns `by` pages, round and round. From the alarm list it goes back to the page.
    pub fn turn(&mut self, by: i32, grid: Grid) {
        let count = self.page_count(grid);
        if !core::mem::take(&mut self.shows_alarms) {
            self.page = (self.page + by.rem_euclid(count as i32) as usize) % count;
        }
    }

    /// Shows the alarm list, or the page again.
    pub fn show_alarms(&mut self, shown: bool) {
        self.shows_alarms = shown;
    }

    /// Whether the alarm list is shown.
    pub fn shows_alarms(&self) -> bool {
        self.shows_alarms
    }

    /// Tells `visit` each page's number and name, first alone and then with each of its channels. Returns the count.
    pub(super) fn deal(
        &self,
        grid: Grid,
        visit: &mut dyn FnMut(usize, &'static str, Option<usize>),
    ) -> usize {
        let name = |index: usize| self.trackers[index].channel.name();
        let mut count = 0;
        let mut group = |title, members: &mut dyn Iterator<Item = usize>| {
            let mut filler = Filler::new(grid);
            visit(count, title, None);
            for index in members {
                count += usize::from(filler.add(self.trackers[index].channel.style));
                visit(count, title, Some(index));
            }
            count += 1;
        };
        for page in self.pages {
            let fitting =
                |place| (0..self.len()).filter(move |&it| page.place_of(name(it)) == Some(place));
            group(page.name, &mut (0..page.channels.len()).flat_map(fitting));
        }
        let is_left = |&index: &usize| {
            self.pages
                .iter()
                .all(|page| page.place_of(name(index)).is_none())
        };
        let mut rest = (0..self.len()).filter(is_left).peekable();
        if self.pages.is_empty() {
            group("", &mut rest);
        } else if rest.peek().is_some() {
            group("other", &mut rest);
        }
        count
    }
}
