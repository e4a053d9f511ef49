//! Badges: the icons and words beside a gauge that show its state, such as alarm, stale or shelved. Each state has its
//! own icon, so they can be told apart without colour.

use core::ops::Range;
use core::time::Duration;

use heapless::{String, Vec};

use super::{Canvas, Snapshot};
use crate::text::{self, age, width};
use crate::theme::{ALARM_ZONE, FAULT, MUTED, STALE, STRONG, WARNING_ZONE};
use crate::widgets::{Icon, Scale};
use crate::{Level, Quality};

/// An icon and what it means.
pub(super) struct Badge {
    pub icon: Icon,
    pub color: u8,
    /// The text after the icon, where there is room.
    pub word: String<24>,
    /// The shorter text after the icon, where `word` does not fit.
    pub brief: String<16>,
}

pub(super) type Badges = Vec<Badge, 7>;

/// Returns the colour of an unacknowledged alarm's bell, which is dimmed for half of each blink.
fn blinking(level: Level, lit: bool) -> u8 {
    match level {
        _ if lit => level.color(),
        Level::Warning => WARNING_ZONE,
        Level::Alarm => ALARM_ZONE,
    }
}

/// Returns the badges of `gauge`, the most urgent first.
pub(super) fn of(gauge: &Snapshot, scale: Option<Scale>, blink: bool) -> Badges {
    let mut badges = Badges::new();
    let mut add = |icon, color, word: &str, time: Option<Duration>| {
        let time = time.map(age).unwrap_or_default();
        let word = text::format(format_args!("{word}{time}"));
        let brief = if icon == Icon::Stale {
            time
        } else {
            String::new()
        };
        let _ = badges.push(Badge {
            icon,
            color,
            word,
            brief,
        });
    };
    if let Some(level) = gauge.unacknowledged {
        let word = match level {
            _ if gauge.latched => "LATCHED",
            _ if gauge.level.is_some() => "NEW",
            Level::Warning => "was warning",
            Level::Alarm => "was alarm",
        };
        add(Icon::Bell, blinking(level, blink), word, None);
    }
    if let Some(level) = gauge.level {
        let word = if level == Level::Alarm {
            "ALARM"
        } else {
            "WARNING"
        };
        add(level.icon(), level.color(), word, None);
    }
    match (gauge.quality, gauge.age) {
        (Quality::Good, _) => {}
        (Quality::Fault, _) => add(Icon::Fault, FAULT, "sensor", None),
        (Quality::Stale, None) => add(Icon::Stale, STALE, "no data", None),
        (Quality::Stale, age) => add(Icon::Stale, STALE, "stale ", age),
    }
    match scale.zip(gauge.bar) {
        Some((scale, value)) if scale.is_over(value) => add(Icon::Right, STRONG, "over", None),
        Some((scale, value)) if scale.is_under(value) => add(Icon::Left, STRONG, "under", None),
        _ => {}
    }
    if let Some(left) = gauge.shelved_for {
        // Rounded up to whole minutes, so that the countdown changes the frame only once a minute.
        let minutes = Duration::from_secs(left.as_secs().div_ceil(60).saturating_mul(60));
        add(Icon::Shelved, MUTED, "shelved ", Some(minutes));
    }
    if gauge.disarmed {
        add(Icon::Disarmed, MUTED, "disarmed", None);
    }
    if gauge.tared {
        add(Icon::Tared, MUTED, "tared", None);
    }
    badges
}

/// Draws `badges` from `column` up to `end`, with the words of as many as there is room for.
///
/// Returns the column after them.
pub(super) fn draw(
    canvas: &mut Canvas,
    mut column: usize,
    end: usize,
    row: usize,
    badges: &[Badge],
) -> usize {
    // The bell blinks, which says enough, so its word is the first to be dropped.
    let skip = usize::from(badges.len() > 1 && badges[0].icon == Icon::Bell);
    let mut choices = core::iter::once(0..badges.len()).chain(
        (skip..=badges.len())
            .rev()
            .map(|with_words| skip..with_words),
    );
    let cells = |with_words: &Range<usize>| -> usize {
        let cells = |(index, badge): (usize, &Badge)| {
            if with_words.contains(&index) {
                width(&badge.word) + 2
            } else {
                width(&badge.brief) + 1
            }
        };
        badges.iter().enumerate().map(cells).sum()
    };
    let with_words = choices
        .find(|with_words| column + cells(with_words) <= end + 1)
        .unwrap_or(0..0);
    for (index, badge) in badges.iter().enumerate() {
        if column >= end {
            break;
        }
        canvas.icon(column, row, badge.icon, badge.color);
        column += 1;
        let text: &str = if with_words.contains(&index) {
            &badge.word
        } else {
            &badge.brief
        };
        if column + width(text) <= end {
            column = canvas.write(column, row, text, badge.color)
                + usize::from(with_words.contains(&index));
        }
    }
    column
}
