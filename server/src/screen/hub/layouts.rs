//! A cache of the pagination (which channels are on which page) for each screen size in use. It is cleared when the
//! bench's layout changes.

use std::cell::LazyCell;
use std::sync::Arc;

use blockgauge_gauges::Grid;
use foldhash::{HashMap, HashSet};

use crate::base::name_index::NameIndex;
use crate::base::names::NamePattern;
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
    pub styles: Vec<Style>,
    pages: Vec<Page>,
    /// The pages that have a hidden channel. They are skipped unless they have a visible one too.
    with_hidden: HashSet<String>,
    /// The present name of each page that has been renamed, by its former name.
    renamed: HashMap<String, String>,
    /// How many traces each page that plots has.
    traces: HashMap<String, usize>,
    /// Needs no eviction, since there are only 450 screen sizes.
    by_size: HashMap<Grid, Arc<Layout>>,
}

impl Layouts {
    pub fn refresh(&mut self, bench: &Bench) {
        if self.revision.replace(bench.layout_revision()) == Some(bench.layout_revision()) {
            return;
        }
        let (hidden, visible): (Vec<_>, Vec<_>) =
            (bench.channels()).partition(|(name, _)| bench.rules().hides(name));
        let styled = visible
            .iter()
            .map(|&(name, settings)| (name.clone(), settings.style.unwrap_or_default()));
        (self.channels, self.styles) = styled.unzip();
        self.note_renames(&bench.config().pages);
        self.pages.clone_from(&bench.config().pages);
        self.with_hidden = pages_with(&self.pages, hidden.iter().map(|(name, _)| &***name));
        self.traces = bench
            .trace_counts()
            .map(|(page, count)| (page.to_owned(), count))
            .collect();
        self.by_size.clear();
    }

    /// Finds the pages that `new` has under another name. If it has none, the first becomes page 1.
    fn note_renames(&mut self, new: &[Page]) {
        let has = |pages: &[Page], name: &str| pages.iter().any(|page| page.name == name);
        if self.pages == new {
            return;
        }
        for (index, old) in self.pages.iter().enumerate() {
            let name = match new.get(index) {
                _ if has(new, &old.name) => continue,
                Some(page) if page.kind == old.kind && !has(&self.pages, &page.name) => &*page.name,
                None if new.is_empty() && index == 0 => "1",
                _ => continue,
            };
            for target in self.renamed.values_mut().filter(|it| **it == old.name) {
                name.clone_into(target);
            }
            self.renamed.insert(old.name.clone(), name.to_owned());
        }
    }

    /// Returns the screen that has taken the place of `page`, if that does not exist.
    ///
    /// This follows a rename, also to the continuations `NAME-2` and so on. The numbered pages of a bench that has
    /// since been arranged go by their positions.
    pub fn successor(&mut self, page: &str, grid: Grid) -> Option<String> {
        let layout = self.of(grid);
        if layout.index_of(page).is_some() {
            return None;
        }
        let continuation = || {
            let (first, number) = page.rsplit_once('-')?;
            Some(match &**self.renamed.get(first)? {
                "1" if self.pages.is_empty() => number.to_owned(),
                first => format!("{first}-{number}"),
            })
        };
        let name = self.renamed.get(page).cloned().or_else(continuation);
        let name = name.as_deref().unwrap_or(page);
        let by_position = || name.parse::<usize>().ok()?.checked_sub(1);
        layout
            .names
            .get(layout.index_of(name).or_else(by_position)?)
            .cloned()
    }

    /// Returns the names and patterns of the channels that an empty `page` is waiting for.
    pub fn awaited_on(&self, page: &str) -> &[NamePattern] {
        let found = self.pages.iter().find(|it| it.name == page);
        found
            .filter(|_| !self.with_hidden.contains(page))
            .map_or(&[], Page::channels)
    }

    pub fn of(&mut self, grid: Grid) -> Arc<Layout> {
        let layout = self.by_size.entry(grid).or_insert_with(|| {
            let names = self.channels.iter().map(|name| &**name);
            let styled = Vec::from_iter(names.zip(self.styles.iter().copied()));
            let traces = |page: &str| self.traces.get(page).copied();
            let mut plans = views::paginate(grid, &self.pages, &styled, traces);
            let is_shown = |plan: &PagePlan| {
                !(plan.channels.is_empty() && self.with_hidden.contains(&plan.name))
            };
            if plans.iter().any(is_shown) {
                plans.retain(is_shown);
            }
            let names = plans.iter().map(|plan| plan.name.clone()).collect();
            Arc::new(Layout { plans, names })
        });
        layout.clone()
    }
}

/// Returns the names of the `pages` that list any of `channels`.
fn pages_with<'a>(pages: &[Page], channels: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let listed = pages.iter().flat_map(|page| {
        page.channels()
            .iter()
            .map(move |pattern| (pattern, &page.name))
    });
    let (patterns, owners): (Vec<_>, Vec<_>) = listed.unzip();
    let index = LazyCell::new(|| NameIndex::of(patterns));
    let positions = channels.flat_map(|name| index.matching(name));
    positions.map(|position| owners[position].clone()).collect()
}
