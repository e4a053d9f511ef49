//! Distributes a dashboard's channels over as many pages as the screen needs, and turns the pages.

use super::Dashboard;
use crate::Grid;
use crate::page::Paginator;

impl<const N: usize> Dashboard<N> {
    /// Returns how many pages the channels take on a screen of this size, which is at least one.
    pub fn page_count(&self, grid: Grid) -> usize {
        self.paginate(grid, &mut |_, _, _| {})
    }

    /// Turns `by` pages, wrapping around at either end. If the alarm list is shown, returns to the page instead.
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

    /// Assigns the channels to pages, and returns the number of pages. `visit` is called with a page's index and name:
    /// once with `None` when a named page begins, and then with the index of each channel.
    pub(super) fn paginate(
        &self,
        grid: Grid,
        visit: &mut dyn FnMut(usize, &'static str, Option<usize>),
    ) -> usize {
        let name = |index: usize| self.trackers[index].channel.name();
        let mut count = 0;
        let mut group = |title, members: &mut dyn Iterator<Item = usize>| {
            let mut paginator = Paginator::new(grid);
            visit(count, title, None);
            for index in members {
                count += usize::from(paginator.add(self.trackers[index].channel.style));
                visit(count, title, Some(index));
            }
            count += 1;
        };
        for page in self.pages {
            let fitting = |place| {
                (0..self.len()).filter(move |&it| page.pattern_index(name(it)) == Some(place))
            };
            group(page.name, &mut (0..page.channels.len()).flat_map(fitting));
        }
        let is_unassigned = |&index: &usize| {
            self.pages
                .iter()
                .all(|page| page.pattern_index(name(index)).is_none())
        };
        let mut rest = (0..self.len()).filter(is_unassigned).peekable();
        if self.pages.is_empty() {
            group("", &mut rest);
        } else if rest.peek().is_some() {
            group("other", &mut rest);
        }
        count
    }
}
