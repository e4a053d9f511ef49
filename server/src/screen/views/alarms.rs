//! The `alarms` view: the alarm list, the shelved channels and the recent events.

use std::cmp::Reverse;
use std::ops::Range;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::page::{AlarmEntry, Canvas, shorten};
use blockgauge_gauges::text::{clip, width};
use blockgauge_gauges::theme::{GOOD, MUTED, STRONG, TEXT};
use blockgauge_gauges::widgets::Icon;
use blockgauge_gauges::widgets::readout::{Digits, Format};
use jiff::Timestamp;

use super::canvas::fits_full_layout;
use super::words::{number, printable, wrap};
use super::{LocalTime, Look};
use crate::model::bench::{Alarm, AlarmEvent, Cause, EventKind, Shelf};
use crate::model::config::Scale;

/// The most cells that a number, and a unit, are given.
const MOST_DIGITS: usize = 10;
const MOST_UNIT: usize = 6;
/// Where an entry's text begins.
const INDENT: usize = 3;

/// Draws the `alarms` view. `events` are newest first.
pub(crate) fn alarms(
    look: &Look,
    grid: Grid,
    alarms: &[Alarm],
    shelves: &[Shelf],
    events: &[AlarmEvent],
    local: &LocalTime,
) -> Frame {
    let mut frame = Frame::EMPTY;
    let mut canvas = look.canvas(&mut frame, grid);
    if !fits_full_layout(grid) {
        small_list(&mut canvas, look, alarms, shelves, local);
        return frame;
    }
    let waiting = alarms
        .iter()
        .filter(|alarm| alarm.awaits_acknowledgement())
        .count();
    let summary = match (alarms.len(), waiting) {
        (0, _) => String::new(),
        (all, 0) => format!("{all} listed"),
        (all, _) => format!("{all} listed, {waiting} to acknowledge"),
    };
    canvas.title("Alarms", &summary);

    let shelf_rows = if shelves.is_empty() {
        0
    } else {
        2 + shelves.len().min(3)
    };
    let mut row = list(&mut canvas, look, alarms, local, shelf_rows);
    if !shelves.is_empty() {
        canvas.heading(row + 1, "SHELVED", &shelves.len().to_string(), MUTED);
        let rows = row + 2..(row + 2 + shelves.len().min(6)).min(canvas.end_row);
        let names = names(
            shelves
                .iter()
                .take(rows.len())
                .map(|shelf| look.label(&shelf.channel)),
        );
        for (index, (row, shelf)) in rows.clone().zip(shelves).enumerate() {
            canvas.icon(1, row, Icon::Shelved, MUTED);
            let end = canvas.write_right(
                COLUMNS,
                row,
                &format!("until {}", local.clock(shelf.until)),
                MUTED,
            );
            name(&mut canvas, &names, index, 3..end - 1, row, TEXT);
        }
        row = rows.end;
    }
    if !events.is_empty() && row + 2 < canvas.end_row {
        canvas.heading(row + 1, "RECENT", "", MUTED);
        log(&mut canvas, look, events, alarms, local, row + 2);
    }
    frame
}

/// Draws the view on a small screen: the list, and as many shelved channels as fit under it.
fn small_list(
    canvas: &mut Canvas,
    look: &Look,
    alarms: &[Alarm],
    shelves: &[Shelf],
    local: &LocalTime,
) {
    let mut sorted = Vec::from_iter(alarms);
    sorted.sort_by_key(|alarm| urgency(alarm));
    let words = Vec::from_iter(
        sorted
            .iter()
            .map(|it| AlarmTexts::of(it, look, local, printable)),
    );
    let row = canvas.alarm_list(&Vec::from_iter(words.iter().map(AlarmTexts::entry)));
    let rows = row + 1..canvas.end_row;
    let names = names(
        shelves
            .iter()
            .take(rows.len())
            .map(|shelf| look.label(&shelf.channel)),
    );
    for (index, row) in rows.take(names.len()).enumerate() {
        canvas.icon(1, row, Icon::Shelved, MUTED);
        name(canvas, &names, index, INDENT..canvas.columns(), row, TEXT);
    }
}

/// The formatted texts of one alarm, which the gauges crate's list entry borrows.
pub(super) struct AlarmTexts<'a> {
    alarm: &'a Alarm,
    label: String,
    extreme: Digits,
    unit: String,
    time: String,
}

impl<'a> AlarmTexts<'a> {
    /// `transliterate` converts users' text to the characters that the frame's font has.
    pub fn of(
        alarm: &'a Alarm,
        look: &Look,
        local: &LocalTime,
        transliterate: fn(&str) -> String,
    ) -> Self {
        let extreme = alarm.extreme.filter(|_| alarm.cause.is_limit());
        Self {
            alarm,
            label: transliterate(look.label(&alarm.channel)),
            extreme: extreme.map(|it| digits(alarm, it)).unwrap_or_default(),
            unit: transliterate(alarm.unit.as_deref().unwrap_or_default()),
            time: local.clock(time_of_extreme(alarm)),
        }
    }

    pub fn entry(&self) -> AlarmEntry<'_> {
        let (alarm, time) = (self.alarm, &*self.time);
        AlarmEntry {
            label: &self.label,
            level: alarm.level,
            cause: alarm.cause,
            extreme: &self.extreme,
            unit: &self.unit,
            time: [time, if time.contains(' ') { time } else { &time[..5] }],
            active: alarm.active,
            unacknowledged: alarm.awaits_acknowledgement(),
        }
    }
}

/// Returns the time to show on one row with an alarm's extreme, which may come from a later trip than its level.
fn time_of_extreme(alarm: &Alarm) -> Timestamp {
    let at = alarm.extreme_at.filter(|_| alarm.cause.is_limit());
    at.unwrap_or(alarm.level_since)
}

/// Returns a sort key that puts the most urgent first: unacknowledged, then higher level, then still active, then
/// first out, then older.
pub(super) fn urgency(alarm: &Alarm) -> impl Ord + use<> {
    (
        Reverse((
            alarm.awaits_acknowledgement(),
            alarm.level,
            alarm.active,
            alarm.first_out,
        )),
        alarm.since,
    )
}

/// Formats a value of a listed channel with the decimals of its gauge.
fn digits(alarm: &Alarm, value: f64) -> Digits {
    match (alarm.scale, alarm.decimals.map(usize::from)) {
        (Scale::Log, decimals) => Format::Exponent(decimals.unwrap_or(2)).write(value, MOST_DIGITS),
        (_, Some(decimals)) => Format::Fixed(decimals).write(value, MOST_DIGITS),
        (_, None) => number(value, 5),
    }
}

fn with_unit(alarm: &Alarm, value: f64) -> String {
    let unit = printable(alarm.unit.as_deref().unwrap_or_default());
    let text = format!("{} {}", digits(alarm, value), clip(&unit, MOST_UNIT));
    text.trim_end().to_owned()
}

/// Formats an alarm's cause, and the extreme value that it reached.
fn reason(alarm: &Alarm, cause: Cause, extreme: Option<f64>) -> String {
    match extreme.filter(|_| cause.is_limit()) {
        Some(value) => format!("{} {}", cause.word(), with_unit(alarm, value)),
        None => cause.word().to_owned(),
    }
}

fn names<'a>(channels: impl Iterator<Item = &'a str>) -> Vec<String> {
    channels.map(printable).collect()
}

fn name(
    canvas: &mut Canvas,
    names: &[String],
    index: usize,
    columns: Range<usize>,
    row: usize,
    color: u8,
) {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    canvas.write(
        columns.start,
        row,
        &shorten(&names, index, columns.len()),
        color,
    );
}

/// An extra row under an entry's first two: its text, its colour, and a time for its right end.
type DetailRow = (String, u8, String);

/// Returns an entry's extra rows, the most important first.
fn detail_rows(alarm: &Alarm, local: &LocalTime) -> Vec<DetailRow> {
    let other_side = alarm.other_side.map(|side| {
        let reason = reason(alarm, side.cause, side.extreme);
        (
            format!("{} {reason}", side.level.word()),
            side.level.color(),
            side.extreme_at
                .map(|at| local.clock(at))
                .unwrap_or_default(),
        )
    });
    let detail = printable(alarm.detail.as_deref().unwrap_or_default());
    let detail = wrap(&detail, COLUMNS - INDENT).into_iter().take(3);
    let times = [
        (
            "extreme at",
            alarm.extreme_at.filter(|_| alarm.cause.is_limit()),
        ),
        ("first tripped at", Some(alarm.since)),
    ];
    let times = times.into_iter().filter_map(|(what, time)| {
        let time = Some(local.clock(time?)).filter(|time| *time != local.clock(alarm.level_since));
        Some((what.to_owned(), MUTED, time?))
    });
    let detail = detail.map(|line| (line, TEXT, String::new()));
    other_side.into_iter().chain(detail).chain(times).collect()
}

/// Draws the list above the last `kept` rows, and returns the row after it.
fn list(
    canvas: &mut Canvas,
    look: &Look,
    alarms: &[Alarm],
    local: &LocalTime,
    kept: usize,
) -> usize {
    if alarms.is_empty() {
        canvas.icon(1, 2, Icon::On, GOOD);
        canvas.write(INDENT, 2, "No alarms", TEXT);
        return 3;
    }
    let mut sorted: Vec<&Alarm> = alarms.iter().collect();
    sorted.sort_by_key(|alarm| urgency(alarm));
    let room = canvas.end_row - 2 - kept;
    let is_brief = 2 * alarms.len() > room;
    sorted.truncate(if alarms.len() > room { room - 1 } else { room });
    let names = names(sorted.iter().map(|alarm| look.label(&alarm.channel)));

    // Every entry gets its first extra row before any gets its second.
    let mut added = Vec::from_iter(sorted.iter().map(|alarm| detail_rows(alarm, local)));
    let mut spare = room.saturating_sub(2 * alarms.len());
    for rank in 0..added.iter().map(Vec::len).max().unwrap_or(0) {
        for added in added.iter_mut().filter(|added| added.len() > rank) {
            match spare {
                0 => added.truncate(rank),
                _ => spare -= 1,
            }
        }
    }
    let gap = usize::from(alarms.len() <= spare.min(4));

    let mut row = 2;
    for (index, (alarm, added)) in sorted.iter().zip(added).enumerate() {
        row += gap.min(index);
        let color = alarm.level.color();
        let standing_color = if alarm.active { color } else { MUTED };
        if alarm.awaits_acknowledgement() {
            canvas.icon(0, row, Icon::Bell, color);
        }
        canvas.icon(1, row, alarm.level.icon(), standing_color);
        let time = if is_brief {
            time_of_extreme(alarm)
        } else {
            alarm.level_since
        };
        let time = canvas.write_right(COLUMNS, row, &local.clock(time), MUTED);
        let mut reason = reason(alarm, alarm.cause, alarm.extreme);
        if is_brief {
            if alarm.other_side.is_some() {
                reason += " +1";
            }
            let start = canvas.write_right(time - 1, row, &reason, standing_color);
            canvas.write(2, row, if alarm.first_out { "*" } else { "" }, STRONG);
            name(canvas, &names, index, INDENT..start - 1, row, STRONG);
            row += 1;
            continue;
        }
        name(canvas, &names, index, INDENT..time - 1, row, STRONG);
        let (column, channel) = (INDENT + 1 + width(&names[index]), printable(&alarm.channel));
        if channel != names[index] && column + width(&channel) < time {
            canvas.write(column, row, &channel, MUTED);
        }
        state(canvas, alarm, &reason, row + 1);
        row += 2;
        for (text, color, time) in added {
            let end = canvas.write_right(COLUMNS, row, &time, MUTED);
            let cells = end - INDENT - usize::from(!time.is_empty());
            canvas.write(INDENT, row, &clip(&text, cells), color);
            row += 1;
        }
    }
    if sorted.len() < alarms.len() {
        let more = format!("and {} more", alarms.len() - sorted.len());
        canvas.write(INDENT, row, &more, MUTED);
        row += 1;
    }
    row
}

/// Draws an entry's second row: its level and cause, and whether it is active, latched or cleared.
fn state(canvas: &mut Canvas, alarm: &Alarm, reason: &str, row: usize) {
    let worst = format!("{} {reason}", alarm.level.word());
    let used = canvas.write(INDENT, row, &worst, alarm.level.color());
    let state = match (alarm.latched, alarm.active) {
        (true, _) => "latched",
        (_, true) => "active",
        (_, false) => "cleared",
    };
    let end = canvas.write_right(COLUMNS, row, state, if alarm.active { TEXT } else { MUTED });
    if alarm.first_out {
        let mut marks = ["first out", "first"].into_iter();
        match marks.find(|mark| used + mark.len() + 2 <= end) {
            Some(mark) => canvas.write_right(end - 1, row, mark, STRONG),
            None => canvas.write(2, row - 1, "*", STRONG),
        };
    }
}

/// Draws the recent events, from `first_row` down.
fn log(
    canvas: &mut Canvas,
    look: &Look,
    events: &[AlarmEvent],
    alarms: &[Alarm],
    local: &LocalTime,
    first_row: usize,
) {
    let rows = first_row..canvas.end_row;
    let names = names(
        events
            .iter()
            .take(rows.len())
            .map(|event| look.label(&event.channel)),
    );
    for (index, (row, event)) in rows.zip(events).enumerate() {
        let (word, color) = match (event.kind, event.level) {
            (EventKind::Trip, Some(level)) => (level.word(), level.color()),
            (EventKind::Trip, None) => ("trip", TEXT),
            (EventKind::Clear, _) => ("clear", GOOD),
            (EventKind::Acknowledge, _) => ("ack", MUTED),
            (EventKind::Shelve, _) => ("shelf", MUTED),
            (EventKind::Unshelve, _) => ("back", MUTED),
        };
        let column = canvas.write(0, row, &local.clock(event.time), MUTED) + 1;
        canvas.write(column, row, word, color);
        let alarm = alarms.iter().find(|alarm| alarm.channel == event.channel);
        let value = event.value.map(|value| match alarm {
            Some(alarm) if alarm.unit == event.unit => digits(alarm, value).to_string(),
            // No entry above says which unit it is in.
            _ => {
                let unit = printable(event.unit.as_deref().unwrap_or_default());
                let text = format!("{} {}", number(value, 5), clip(&unit, MOST_UNIT));
                text.trim_end().to_owned()
            }
        });
        let detail = match (value, event.cause) {
            (Some(extreme), _) if event.kind == EventKind::Clear => format!("was {extreme}"),
            (Some(value), _) => value,
            (None, Some(cause)) if event.kind == EventKind::Trip => cause.word().to_owned(),
            _ => String::new(),
        };
        let end = canvas.write_right(COLUMNS, row, &detail, MUTED);
        name(canvas, &names, index, column + 6..end - 1, row, TEXT);
    }
}
