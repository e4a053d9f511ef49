//! The alarm list, the shelves and what happened lately.

use std::cmp::Reverse;
use std::ops::Range;

use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::{Icon, Thickness};

use super::canvas::Canvas;
use super::theme::{self, GOOD, MUTED, STRONG, TEXT};
use super::words::{number, printable};
use super::{Local, Look, badges, labels};
use crate::model::bench::{Alarm, AlarmEvent, Cause, EventKind, Level, Shelf};

/// The `alarms` view. `events` are newest first.
pub fn alarms(
    look: &Look,
    alarms: &[Alarm],
    shelves: &[Shelf],
    events: &[AlarmEvent],
    local: &Local,
) -> Frame {
    let mut canvas = Canvas::new(look, Thickness::Slim);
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
        log(&mut canvas, look, events, local, row + 2);
    }
    canvas.frame
}

/// Sorts the most urgent first: unseen, then worse, then still standing, then first out, then older.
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

/// What raised an alarm, and the value that it reached.
pub(super) fn reason(cause: Cause, value: Option<f64>) -> String {
    let word = match cause {
        Cause::High => "high",
        Cause::Low => "low",
        Cause::Silent => "silent",
        Cause::Fault => "fault",
    };
    value.map_or_else(
        || word.to_owned(),
        |value| format!("{word} {}", number(value, 5)),
    )
}

pub(super) fn level_word(level: Level) -> &'static str {
    if level == Level::Alarm {
        "ALARM"
    } else {
        "WARN"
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
        &labels::shorten(&names, index, columns.len()),
        color,
    );
}

/// Draws the list above the last `kept` rows, and returns the row after it.
fn list(canvas: &mut Canvas, look: &Look, alarms: &[Alarm], local: &Local, kept: usize) -> usize {
    if alarms.is_empty() {
        canvas.icon(1, 2, Icon::On, GOOD);
        canvas.write(3, 2, "No alarms", TEXT);
        return 3;
    }
    let mut sorted: Vec<&Alarm> = alarms.iter().collect();
    sorted.sort_by_key(|alarm| urgency(alarm));
    let room = canvas.end_row - 2 - kept;
    let pitch = (room / alarms.len()).clamp(1, if alarms.len() <= 4 { 3 } else { 2 });
    sorted.truncate(if alarms.len() > room { room - 1 } else { room });
    let names = names(sorted.iter().map(|alarm| look.label(&alarm.channel)));
    let mut end = 2;
    for (index, alarm) in sorted.iter().enumerate() {
        let (row, color) = (2 + index * pitch, theme::of_level(alarm.level));
        if alarm.awaits_acknowledgement() {
            canvas.icon(0, row, Icon::Bell, color);
        }
        canvas.icon(
            1,
            row,
            badges::icon_of(alarm.level),
            if alarm.active { color } else { MUTED },
        );
        let time = canvas.write_right(COLUMNS, row, &local.clock(alarm.since), MUTED);
        let reason = reason(alarm.cause, alarm.extreme);
        if pitch == 1 {
            let start = canvas.write_right(
                time - 1,
                row,
                &reason,
                if alarm.active { color } else { MUTED },
            );
            canvas.write(2, row, if alarm.first_out { "*" } else { "" }, STRONG);
            name(canvas, &names, index, 3..start - 1, row, STRONG);
        } else {
            name(canvas, &names, index, 3..time - 1, row, STRONG);
            let (column, channel) = (4 + width(&names[index]), printable(&alarm.channel));
            if channel != names[index] && column + width(&channel) < time {
                canvas.write(column, row, &channel, MUTED);
            }
            canvas.write(
                3,
                row + 1,
                &format!("{} {reason}", level_word(alarm.level)),
                color,
            );
            let state = match (alarm.latched, alarm.active) {
                (true, _) => "latched",
                (_, true) => "active",
                (_, false) => "cleared",
            };
            let end = canvas.write_right(
                COLUMNS,
                row + 1,
                state,
                if alarm.active { TEXT } else { MUTED },
            );
            canvas.write_right(
                end - 1,
                row + 1,
                if alarm.first_out { "first out" } else { "" },
                STRONG,
            );
        }
        end = row + pitch.min(2);
    }
    if sorted.len() < alarms.len() {
        canvas.write(
            3,
            end,
            &format!("and {} more", alarms.len() - sorted.len()),
            MUTED,
        );
        end += 1;
    }
    end
}

fn log(canvas: &mut Canvas, look: &Look, events: &[AlarmEvent], local: &Local, first_row: usize) {
    let rows = first_row..canvas.end_row;
    let names = names(
        events
            .iter()
            .take(rows.len())
            .map(|event| look.label(&event.channel)),
    );
    for (index, (row, event)) in rows.zip(events).enumerate() {
        let (word, color) = match (event.kind, event.level) {
            (EventKind::Trip, Some(level)) => (level_word(level), theme::of_level(level)),
            (EventKind::Trip, None) => ("trip", TEXT),
            (EventKind::Clear, _) => ("clear", GOOD),
            (EventKind::Acknowledge, _) => ("ack", MUTED),
            (EventKind::Shelve, _) => ("shelf", MUTED),
            (EventKind::Unshelve, _) => ("back", MUTED),
        };
        let column = canvas.write(0, row, &local.clock(event.time), MUTED) + 1;
        canvas.write(column, row, word, color);
        let detail = match (event.value, event.cause) {
            (Some(extreme), _) if event.kind == EventKind::Clear => {
                format!("was {}", number(extreme, 5))
            }
            (Some(value), _) => number(value, 5).to_string(),
            (None, Some(cause)) if event.kind == EventKind::Trip => reason(cause, None),
            _ => String::new(),
        };
        let end = canvas.write_right(COLUMNS, row, &detail, MUTED);
        name(canvas, &names, index, column + 6..end - 1, row, TEXT);
    }
}
