//! The marks that tell a gauge's states apart, with or without colour.

use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::{Icon, Scale};

use super::canvas::Canvas;
use super::theme::{self, FAULT, MUTED, STALE, STRONG};
use super::words::age;
use crate::model::bench::{Gauge, Level, Quality};

/// An icon and what it means.
pub(super) struct Badge {
    pub icon: Icon,
    pub color: u8,
    /// Follows the icon where there is room.
    pub word: String,
    /// Follows it where there is not.
    pub brief: String,
}

/// The level that a gauge is coloured for.
pub(super) fn standing_level(gauge: &Gauge) -> Option<Level> {
    let latched = gauge
        .alarm
        .as_ref()
        .filter(|alarm| alarm.latched)
        .map(|alarm| alarm.level);
    gauge.tripped.or(latched).or_else(|| {
        gauge
            .alarm
            .as_ref()
            .filter(|alarm| alarm.active)
            .map(|alarm| alarm.level)
    })
}

pub(super) fn icon_of(level: Level) -> Icon {
    match level {
        Level::Warning => Icon::Warning,
        Level::Alarm => Icon::Alarm,
    }
}

/// The badges of `gauge`, the most urgent first.
pub(super) fn of(gauge: &Gauge, scale: Option<Scale>, blink: bool) -> Vec<Badge> {
    let badge = |icon, color, word: &str| Badge {
        icon,
        color,
        word: word.to_owned(),
        brief: String::new(),
    };
    let mut badges = Vec::new();
    let level = standing_level(gauge);
    if let Some(alarm) = gauge
        .alarm
        .as_ref()
        .filter(|alarm| alarm.awaits_acknowledgement())
    {
        let word = match alarm.level {
            _ if alarm.latched => "LATCHED",
            _ if level.is_some() => "NEW",
            Level::Warning => "was warning",
            Level::Alarm => "was alarm",
        };
        badges.push(badge(Icon::Bell, theme::blinking(alarm.level, blink), word));
    }
    if let Some(level) = level {
        let word = if level == Level::Alarm {
            "ALARM"
        } else {
            "WARNING"
        };
        badges.push(badge(icon_of(level), theme::of_level(level), word));
    }
    match (gauge.quality, gauge.age.map(age)) {
        (Quality::Good, _) => {}
        (Quality::Fault, _) => badges.push(badge(Icon::Fault, FAULT, "sensor")),
        (Quality::Stale, None) => badges.push(badge(Icon::Stale, STALE, "no data")),
        (Quality::Stale, Some(age)) => badges.push(Badge {
            word: format!("stale {age}"),
            brief: age,
            icon: Icon::Stale,
            color: STALE,
        }),
    }
    match scale.zip(gauge.bar) {
        Some((scale, value)) if scale.is_over(value) => {
            badges.push(badge(Icon::Right, STRONG, "over"))
        }
        Some((scale, value)) if scale.is_under(value) => {
            badges.push(badge(Icon::Left, STRONG, "under"))
        }
        _ => {}
    }
    if let Some(left) = gauge.shelved_for {
        // Whole minutes, so that a shelf costs a frame a minute.
        let minutes =
            std::time::Duration::from_secs(left.as_secs().div_ceil(60).saturating_mul(60));
        badges.push(badge(
            Icon::Shelved,
            MUTED,
            &format!("shelved {}", age(minutes)),
        ));
    }
    if gauge.disarmed {
        badges.push(badge(Icon::Disarmed, MUTED, "disarmed"));
    }
    if gauge.tare.is_some() {
        badges.push(badge(Icon::Tared, MUTED, "tared"));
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
    // The bell blinks, so it is the first to do without its word.
    let skip = usize::from(badges.len() > 1 && badges[0].icon == Icon::Bell);
    let mut choices = std::iter::once(0..badges.len())
        .chain((skip..=badges.len()).rev().map(|worded| skip..worded));
    let cells = |worded: &std::ops::Range<usize>| -> usize {
        let cells = |(index, badge): (usize, &Badge)| {
            if worded.contains(&index) {
                width(&badge.word) + 2
            } else {
                width(&badge.brief) + 1
            }
        };
        badges.iter().enumerate().map(cells).sum()
    };
    let worded = choices
        .find(|worded| column + cells(worded) <= end + 1)
        .unwrap_or(0..0);
    for (index, badge) in badges.iter().enumerate() {
        if column >= end {
            break;
        }
        canvas.icon(column, row, badge.icon, badge.color);
        column += 1;
        let text = if worded.contains(&index) {
            &badge.word
        } else {
            &badge.brief
        };
        if column + width(text) <= end {
            column =
                canvas.write(column, row, text, badge.color) + usize::from(worded.contains(&index));
        }
    }
    column
}
