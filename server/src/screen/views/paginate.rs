//! Which channels are on which page.

use std::collections::HashMap;
use std::ops::Range;

use blockgauge_gauges::Grid;
use blockgauge_gauges::page::Paginator;

use super::trend::most_traces;
use crate::model::config::{Page, Style};

/// The page of the channels that no `[[page]]` names.
const REST: &str = "other";

/// The channels of one screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PagePlan {
    /// Its name in `page/NAME`.
    pub name: String,
    /// Indexes into the list that was paginated.
    pub channels: Vec<usize>,
}

/// The traces of a trend page that one screen shows.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub page: String,
    pub traces: Range<usize>,
}

/// Deals `channels`, in the order that they were first seen, onto at least one page.
///
/// Without named `pages` they are called `1`, `2` and so on. A named page that overflows goes on as
/// `NAME-2`, and channels on no named page go to `other`.
pub fn paginate(pages: &[Page], channels: &[(&str, Style)]) -> Vec<PagePlan> {
    paginate_in(Grid::FULL, pages, channels, |_| None).0
}

/// The same for a screen of any size. `traces` counts those of a trend page, each of whose screens gets a [`Part`].
pub(crate) fn paginate_in(
    grid: Grid,
    pages: &[Page],
    channels: &[(&str, Style)],
    traces: impl Fn(&str) -> Option<usize>,
) -> (Vec<PagePlan>, Vec<Option<Part>>) {
    if pages.is_empty() {
        let screens = split(0..channels.len(), channels, grid)
            .into_iter()
            .zip(1..);
        let plan = |(channels, number): (_, usize)| {
            (
                PagePlan {
                    name: number.to_string(),
                    channels,
                },
                None,
            )
        };
        return screens.map(plan).unzip();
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

    let (mut plans, mut parts) = (Vec::<PagePlan>::new(), Vec::new());
    for (group, (name, members)) in groups.into_iter().enumerate() {
        let mut number = 0;
        let screens = match traces(name).filter(|_| group < pages.len()) {
            Some(count) => {
                let most = most_traces(grid);
                let part = |first: usize| Part {
                    page: name.to_owned(),
                    traces: first..count.min(first + most),
                };
                parts.extend((0..count).step_by(most).map(part).map(Some));
                vec![Vec::new(); count.div_ceil(most)]
            }
            None => split(members.into_iter(), channels, grid),
        };
        parts.resize(plans.len() + screens.len(), None);
        for channels in screens {
            let name = loop {
                number += 1;
                let name = if number == 1 {
                    name.to_owned()
                } else {
                    format!("{name}-{number}")
                };
                let is_own = number == 1 && group < pages.len();
                if is_own
                    || pages.iter().all(|page| page.name != name)
                        && plans.iter().all(|plan| plan.name != name)
                {
                    break name;
                }
            };
            plans.push(PagePlan { name, channels });
        }
    }
    (plans, parts)
}

fn split(
    members: impl Iterator<Item = usize>,
    channels: &[(&str, Style)],
    grid: Grid,
) -> Vec<Vec<usize>> {
    let (mut screens, mut screen, mut paginator) = (Vec::new(), Vec::new(), Paginator::new(grid));
    for index in members {
        if paginator.add(channels[index].1) {
            screens.push(std::mem::take(&mut screen));
        }
        screen.push(index);
    }
    screens.push(screen);
    screens
}
