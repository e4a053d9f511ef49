//! A cache of the pagination (which channels are on which page) for each screen size in use. It is cleared when the
//! bench's layout changes.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use foldhash::HashMap;

use crate::model::bench::Bench;
use crate::model::config::{Page, Style};
use crate::screen::views::{self, PagePlan};

/// The pages for one screen size.
pub(super) struct Layout {
    pub plans: Vec<PagePlan>,
    pub names: Arc<[String]>,
}

impl Layout {
    pub fn index_of(&self, page: &str) -> Option<usize> {
        self.names.iter().position(|name| name == page)
    }
}

#[derive(Default)]
pub(super) struct Layouts {
    revision: Option<u64>,
    /// The visible channels. A page plan holds indices into this list.
    pub channels: Vec<Arc<str>>,
    styles: Vec<Style>,
    pages: Vec<Page>,
    /// How many traces each trend page has.
    traces: HashMap<String, usize>,
    /// Needs no eviction, since there are only 450 screen sizes.
    by_size: HashMap<Grid, Arc<Layout>>,
}

impl Layouts {
    pub fn refresh(&mut self, bench: &Bench) {
        if self.revision.replace(bench.layout_revision()) == Some(bench.layout_revision()) {
            return;
        }
        let styled = bench
            .channels()
            .filter(|(name, _)| !bench.rules().hides(name))
            .map(|(name, settings)| (name.clone(), settings.style.unwrap_or_default()));
        (self.channels, self.styles) = styled.unzip();
        self.pages.clone_from(&bench.config().pages);
        self.traces = bench
            .trace_counts()
            .map(|(page, count)| (page.to_owned(), count))
            .collect();
        self.by_size.clear();
    }

    pub fn of(&mut self, grid: Grid) -> Arc<Layout> {
        let layout = self.by_size.entry(grid).or_insert_with(|| {
            let names = self.channels.iter().map(|name| &**name);
            let styled = Vec::from_iter(names.zip(self.styles.iter().copied()));
            let traces = |page: &str| self.traces.get(page).copied();
            let plans = views::paginate(grid, &self.pages, &styled, traces);
            let names = plans.iter().map(|plan| plan.name.clone()).collect();
            Arc::new(Layout { plans, names })
        });
        layout.clone()
    }
}
