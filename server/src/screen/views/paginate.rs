//! Pagination: assigns channels to pages, and splits the pages that do not fit on the screen.

use std::collections::HashMap;
use std::ops::Range;

use blockgauge_gauges::Grid;
use blockgauge_gauges::page::Paginator;

use crate::model::config::{Page, Style};

/// The page of the channels that no `[[page]]` names.
const REST: &str = "other";

/// The contents of one screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PagePlan {
    /// Its name in `page/NAME`.
    pub name: String,
    /// Its gauges, as indices into the list of channels that was paginated.
    pub channels: Vec<usize>,
    /// Set instead if the screen shows a trend, spectrum or XY page.
    pub plot: Option<TraceRange>,
}

impl PagePlan {
    /// Returns whether all of it fits on a screen of size `grid`. `styles` has the style of each paginated channel.
    pub(crate) fn fits(&self, grid: Grid, styles: &[Style]) -> bool {
        let mut paginator = Paginator::new(grid);
        let traces = self.plot.as_ref().map_or(0, |part| part.traces.len());
        traces <= most_traces(grid)
            && !self
                .channels
                .iter()
                .any(|&index| paginator.add(styles[index]))
    }
}

/// The traces of a trend, spectrum or XY page that one screen shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceRange {
    /// The name of the `[[page]]`.
    pub page: String,
    /// Indices into that page's traces.
    pub traces: Range<usize>,
}

/// Distributes `channels`, in the order that they were first seen, over at least one page.
///
/// Without configured `pages` they are called `1`, `2` and so on. A configured page that overflows continues as
/// `NAME-2`, and channels on no such page go to `other`. `traces` returns the number of traces if a page is a chart
/// of any kind.
pub fn paginate(
    grid: Grid,
    pages: &[Page],
    channels: &[(&str, Style)],
    traces: impl Fn(&str) -> Option<usize>,
) -> Vec<PagePlan> {
    if pages.is_empty() {
        let mut plans = split(0..channels.len(), channels, grid);
        for (number, plan) in (1_usize..).zip(&mut plans) {
            plan.name = number.to_string();
        }
        return plans;
    }
    let by_name: HashMap<&str, usize> = channels.iter().map(|(name, _)| *name).zip(0..).collect();
    let mut is_placed = vec![false; channels.len()];
    let mut groups = Vec::new();
    for page in pages {
        let mut is_member = vec![false; channels.len()];
        let mut members = Vec::new();
        for pattern in page.channels() {
            let matching: Vec<usize> = match pattern.exact() {
                Some(name) => Vec::from_iter(by_name.get(name).copied()),
                None => (0..channels.len())
                    .filter(|&index| pattern.matches(channels[index].0))
                    .collect(),
            };
            for index in matching {
                if !std::mem::replace(&mut is_member[index], true) {
                    is_placed[index] = true;
                    members.push(index);
                }
            }
        }
        groups.push((page.name.as_str(), members));
    }
    let rest: Vec<usize> = (0..channels.len())
        .filter(|&index| !is_placed[index])
        .collect();
    if !rest.is_empty() {
        groups.push((REST, rest));
    }

    let mut plans = Vec::<PagePlan>::new();
    for (group, (name, members)) in groups.into_iter().enumerate() {
        let is_configured = group < pages.len();
        let screens = match traces(name).filter(|_| is_configured) {
            Some(count) => {
                let most = most_traces(grid);
                let screen = |first: usize| PagePlan {
                    plot: Some(TraceRange {
                        page: name.to_owned(),
                        traces: first..count.min(first + most),
                    }),
                    ..PagePlan::default()
                };
                (0..count).step_by(most).map(screen).collect()
            }
            None => split(members.into_iter(), channels, grid),
        };
        let mut number = 0;
        for screen in screens {
            let name = loop {
                number += 1;
                let name = match number {
                    1 => name.to_owned(),
                    _ => format!("{name}-{number}"),
                };
                if number == 1 && is_configured
                    || pages.iter().all(|page| page.name != name)
                        && plans.iter().all(|plan| plan.name != name)
                {
                    break name;
                }
            };
            plans.push(PagePlan { name, ..screen });
        }
    }
    plans
}

/// Returns the most traces on one screen: each needs a row for its name, and two to be drawn in.
fn most_traces(grid: Grid) -> usize {
    (grid.rows() - 3) / 3
}

/// Splits `members` into as many unnamed screens as they need, and at least one.
fn split(
    members: impl Iterator<Item = usize>,
    channels: &[(&str, Style)],
    grid: Grid,
) -> Vec<PagePlan> {
    let (mut screens, mut screen, mut paginator) =
        (Vec::new(), PagePlan::default(), Paginator::new(grid));
    for index in members {
        if paginator.add(channels[index].1) {
            screens.push(std::mem::take(&mut screen));
        }
        screen.channels.push(index);
    }
    screens.push(screen);
    screens
}
