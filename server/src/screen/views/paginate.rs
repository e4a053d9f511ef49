//! Which channels are on which page.

use std::collections::HashMap;

use blockgauge_gauges::frame::HOST_ROW;

use super::{columns, layout};
use crate::model::config::{Page, Style};

/// The rows under the title.
const ROWS: usize = HOST_ROW - 1;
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

/// Deals `channels`, in the order that they were first seen, onto at least one page.
///
/// Without named `pages` they are called `1`, `2` and so on. A named page that overflows goes on as
/// `NAME-2`, and channels on no named page go to `other`.
pub fn paginate(pages: &[Page], channels: &[(&str, Style)]) -> Vec<PagePlan> {
    if pages.is_empty() {
        let screens = split(0..channels.len(), channels).into_iter().zip(1..);
        return screens
            .map(|(channels, number)| PagePlan {
                name: number.to_string(),
                channels,
            })
            .collect();
    }
    let by_name: HashMap<&str, usize> = channels.iter().map(|(name, _)| *name).zip(0..).collect();
    let mut is_placed = vec![false; channels.len()];
    let mut groups = Vec::new();
    for page in pages {
        let mut is_member = vec![false; channels.len()];
        let mut members = Vec::new();
        for pattern in &page.channels {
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

    let mut plans: Vec<PagePlan> = Vec::new();
    for (group, (name, members)) in groups.into_iter().enumerate() {
        let mut number = 0;
        for channels in split(members.into_iter(), channels) {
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
    plans
}

/// Fills one screen after another, so that a new channel never moves an older one.
fn split(members: impl Iterator<Item = usize>, channels: &[(&str, Style)]) -> Vec<Vec<usize>> {
    let fits = |lines: usize, upright: usize| {
        let block = if upright == 0 {
            0
        } else {
            layout::LEAST_COLUMN_ROWS + columns::foot_rows(upright)
        };
        upright <= columns::MOST && lines + block <= ROWS
    };
    let (mut screens, mut screen) = (Vec::new(), Vec::new());
    let mut upright = 0;
    for index in members {
        let is_column = usize::from(channels[index].1 == Style::Column);
        if !fits(screen.len() - upright + 1 - is_column, upright + is_column) {
            screens.push(std::mem::take(&mut screen));
            upright = 0;
        }
        screen.push(index);
        upright += is_column;
    }
    screens.push(screen);
    screens
}
