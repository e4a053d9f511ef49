//! Formats alarms as text: one for the bottom row, and a list for the alarm view. Both drop details as the screen gets
//! narrower.

use heapless::Vec;

use super::{Canvas, labels};
use crate::Level;
use crate::font::ELLIPSIS;
use crate::frame::ROWS;
use crate::measure::Cause;
use crate::text::{self, Line, width};
use crate::theme::{GOOD, MUTED, STRONG, TEXT};
use crate::widgets::Icon;

/// The fewest cells that a shortened name is given before other details are dropped.
const LEAST_NAME: usize = 6;

/// One alarm, as the texts and flags that are shown. A text that is not known stays empty.
#[derive(Clone, Copy, Debug)]
pub struct AlarmEntry<'a> {
    /// The channel's label.
    pub label: &'a str,
    /// The worst level reached.
    pub level: Level,
    /// What raised that level.
    pub cause: Cause,
    /// The value furthest beyond the limit.
    pub extreme: &'a str,
    /// The unit of `extreme`.
    pub unit: &'a str,
    /// When the alarm tripped, in a long and a short form.
    pub time: [&'a str; 2],
    /// Whether the alarm is still active.
    pub active: bool,
    /// Whether it waits for an acknowledgement.
    pub unacknowledged: bool,
}

impl AlarmEntry<'_> {
    /// Formats the alarm for a bottom row of `cells`. `others` is the number of further alarms in the list.
    pub fn headline(&self, others: usize, blink: bool, cells: usize) -> Line {
        let unseen = match (self.unacknowledged, blink) {
            (false, _) => "",
            (true, true) => "*",
            (true, false) => " ",
        };
        let before: Line = text::format(format_args!("{unseen}{} ", self.level.word()));
        let others: Line = match others {
            0 => Line::new(),
            _ => text::format(format_args!("+{others}")),
        };
        let (value, unit, [time, minute]) = (self.extreme, self.unit, self.time);
        let cause = self.cause.word();
        // From the longest wording to the shortest: the cause, the seconds and the unit are dropped before the name is
        // shortened.
        let wordings = match value {
            "" => [time, time, minute, minute, ""].map(|when| [cause, "", "", when]),
            _ => [
                [cause, value, unit, time],
                ["", value, unit, time],
                ["", value, unit, minute],
                ["", value, "", minute],
                ["", value, "", ""],
            ],
        };
        let after = |[a, b, c, d]: [&str; 4]| spaced(&[a, b, c, d, &others]);
        let leaves = |name: usize| {
            let before = before.len();
            move |after: &Line| before + name + width(after) <= cells
        };
        let (name, afters) = (width(self.label), wordings.into_iter().map(after));
        // A long name is shortened rather than lose the time, unless nothing would be left of it.
        let after = (afters.clone().take(4).find(leaves(name)))
            .or_else(|| afters.skip(3).find(leaves(name.min(LEAST_NAME))))
            .or_else(|| Some(after([""; 4])).filter(leaves(name.min(LEAST_NAME / 2))))
            .unwrap_or_default();
        between(
            &before,
            self.label,
            &after,
            cells.saturating_sub(before.len() + width(&after)),
        )
    }
}

/// Joins the words that are not empty, with a space before each.
fn spaced(words: &[&str]) -> Line {
    let words = words.iter().filter(|word| !word.is_empty());
    text::collect(words.flat_map(|word| [' '].into_iter().chain(word.chars())))
}

/// Joins `before`, `name` and `after`, and shortens the name so that the result fits in `cells`. The name keeps at
/// least six cells.
pub fn fit_name(before: &str, name: &str, after: &str, cells: usize) -> Line {
    let room = cells.saturating_sub(width(before) + width(after));
    between(before, name, after, room.max(LEAST_NAME))
}

/// Joins the three texts, with `name` shortened to `room` cells. A cut is marked with `~`, since a game's character set
/// has no `…`.
fn between(before: &str, name: &str, after: &str, room: usize) -> Line {
    let name = labels::shorten(&[name], 0, room);
    let name = name.chars().map(|it| if it == ELLIPSIS { '~' } else { it });
    text::collect(before.chars().chain(name).chain(after.chars()))
}

impl Canvas<'_> {
    /// Draws the title row and the list of `entries`, which must be sorted with the most urgent first. Returns the row
    /// after the list.
    pub fn alarm_list(&mut self, entries: &[AlarmEntry]) -> usize {
        let (all, columns) = (entries.len(), self.columns());
        let summary: Line = match entries.iter().filter(|it| it.unacknowledged).count() {
            _ if all == 0 => Line::new(),
            0 => text::format(format_args!("{all} listed")),
            new => text::format(format_args!("{new} new")),
        };
        self.title("Alarms", &summary);
        if entries.is_empty() {
            self.icon(1, 2, Icon::On, GOOD);
            self.write(3, 2, "No alarms", TEXT);
            return 3;
        }
        let room = self.end_row - 1;
        let shown = &entries[..if all > room { room - 1 } else { all }];
        let pitch = (room / all).clamp(1, 3);
        let names: Vec<&str, ROWS> = shown.iter().map(|entry| entry.label).collect();
        let mut row = 1 + usize::from(pitch * all < room || pitch == 3);
        for (index, entry) in shown.iter().enumerate() {
            let color = if entry.active {
                entry.level.color()
            } else {
                MUTED
            };
            if entry.unacknowledged {
                self.icon(0, row, Icon::Bell, entry.level.color());
            }
            self.icon(1, row, entry.level.icon(), color);
            let (cause, value, unit) = (entry.cause.word(), entry.extreme, entry.unit);
            let reason = |cells: usize| {
                let wordings = [
                    [cause, value, unit],
                    [cause, value, ""],
                    ["", value, ""],
                    [cause, "", ""],
                ];
                let mut wordings = wordings
                    .iter()
                    .skip(if value.is_empty() { 3 } else { 0 })
                    .map(|words| spaced(words));
                wordings.find(|it| width(it) <= cells).unwrap_or_default()
            };
            let name = width(entry.label);
            let end = if pitch == 1 {
                let reason = reason(columns - 3 - name.min(columns / 3));
                self.write_right(columns, row, &reason, color)
            } else {
                let used = self.write(2, row + 1, &reason(columns - 2), entry.level.color());
                let state = if entry.active { "active" } else { "cleared" };
                if used + state.len() < columns {
                    self.write_right(
                        columns,
                        row + 1,
                        state,
                        if entry.active { TEXT } else { MUTED },
                    );
                }
                let [time, minute] = entry.time.map(|time| spaced(&[time]));
                let fits = |time: &Line, name: usize| 3 + name + width(time) <= columns;
                let time = if fits(&time, name) {
                    &time
                } else if fits(&minute, name.min(LEAST_NAME)) {
                    &minute
                } else {
                    ""
                };
                self.write_right(columns, row, time, MUTED)
            };
            self.write(3, row, &labels::shorten(&names, index, end - 3), STRONG);
            row += pitch;
        }
        if shown.len() < all {
            let more: Line = text::format(format_args!("and {} more", all - shown.len()));
            self.write(3, row, &more, MUTED);
            row += 1;
        }
        row - usize::from(pitch == 3)
    }
}
