//! The verdict screen: PASS, FAIL, INCOMPLETE or SAVED, large enough to be read from across a room.

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{CELL, Frame, RED};
use blockgauge_gauges::page::{Canvas, enlarged_width};
use blockgauge_gauges::text::clip;
use blockgauge_gauges::theme::{GOOD, MUTED, STRONG, TEXT, TITLE, WARNING};
use blockgauge_gauges::widgets::Area;
use jiff::Timestamp;

use super::words::{printable, wrap};
use super::{LocalTime, Look};
use crate::model::verdict_kind::VerdictKind;

/// The result of a run, as the screen shows it.
#[derive(Clone, Debug)]
pub(crate) struct Announcement {
    pub verdict: VerdictKind,
    pub name: String,
    pub reason: String,
    pub time: Timestamp,
}

/// A bitmap of a word. `#` is a full dot, and a digit is a dot without the corner at which that digit lies on a
/// number pad.
type Word = [&'static [u8]; 7];

const PASS: Word = [
    b"####9 7###9 7#### 7####",
    b"#   # #   # #     #    ",
    b"#   # #   # #     #    ",
    b"####3 ##### 1###9 1###9",
    b"#     #   #     #     #",
    b"#     #   #     #     #",
    b"#     #   # ####3 ####3",
];
const FAIL: Word = [
    b"##### 7###9  ###  #    ",
    b"#     #   #   #   #    ",
    b"#     #   #   #   #    ",
    b"####  #####   #   #    ",
    b"#     #   #   #   #    ",
    b"#     #   #   #   #    ",
    b"#     #   #  ###  #####",
];
const INCOMPLETE: Word = [
    b"### #   # 7#### 7###9 #   # ####9 #     ##### ##### #####",
    b" #  ##  # #     #   # ## ## #   # #     #       #   #    ",
    b" #  ##  # #     #   # # # # #   # #     #       #   #    ",
    b" #  # # # #     #   # # # # ####3 #     ####    #   #### ",
    b" #  #  ## #     #   # #   # #     #     #       #   #    ",
    b" #  #  ## #     #   # #   # #     #     #       #   #    ",
    b"### #   # 1#### 1###3 #   # #     ##### #####   #   #####",
];
const SAVED: Word = [
    b"7#### 7###9 #   # ##### ####9",
    b"#     #   # #   # #     #   #",
    b"#     #   # #   # #     #   #",
    b"1###9 ##### #   # ####  #   #",
    b"    # #   # #9 7# #     #   #",
    b"    # #   # 1###3 #     #   #",
    b"####3 #   #  1#3  ##### ####3",
];

fn appearance(verdict: VerdictKind) -> (&'static str, Word, u8) {
    match verdict {
        VerdictKind::Pass => ("PASS", PASS, GOOD),
        VerdictKind::Unjudged => ("SAVED", SAVED, MUTED),
        VerdictKind::Incomplete => ("INCOMPLETE", INCOMPLETE, WARNING),
        VerdictKind::Fail => ("FAIL", FAIL, RED),
    }
}

pub(crate) fn verdict(
    look: &Look,
    grid: Grid,
    announcement: &Announcement,
    local: &LocalTime,
) -> Frame {
    let mut frame = Frame::EMPTY;
    let mut canvas = Canvas::new(&mut frame, grid, look.theme);
    let (columns, rows) = (canvas.columns(), canvas.end_row);
    let (word, dots, color) = appearance(announcement.verdict);
    let name = printable(&announcement.name);
    let mut row = 0;
    if rows >= 12 && columns >= 24 {
        let place = format!("{word} {}", local.clock(announcement.time));
        canvas.heading(0, &name, &place, TITLE);
        row = 1;
    }
    let area = Area {
        column: 0,
        row,
        width: columns,
        // A long word cannot fill a tall area, and its reason needs the room.
        height: (rows - row)
            * if announcement.verdict == VerdictKind::Incomplete {
                3
            } else {
                5
            }
            / 8,
    };
    draw_word(&mut canvas, area, dots, color);
    row += area.height;

    let gap = usize::from(rows - row >= 6);
    row += gap;
    let centred = |width: usize| columns.saturating_sub(width) / 2;
    let enlarged = (2..=3).rev().find(|&times| {
        let width = enlarged_width(&name, times);
        width <= columns
            && row + times + gap + 2 <= rows
            && canvas.write_enlarged(centred(width), row, &name, times, STRONG)
    });
    let mut write = |row: usize, text: &str, most: usize, color| {
        let mut lines = wrap(text, columns);
        if lines.len() > most && most > 0 {
            let rest = lines.split_off(most - 1).join(" ");
            lines.push(clip(&rest, columns).to_string());
        }
        for (row, line) in (row..row + most).zip(&lines) {
            canvas.write_centered(row, line, color);
        }
        lines.len().min(most)
    };
    row += enlarged.unwrap_or_else(|| write(row, &name, 1 + gap, STRONG)) + gap;
    write(
        row,
        &printable(&announcement.reason),
        rows.saturating_sub(row),
        TEXT,
    );
    frame
}

/// Fills `area` with `color`, with the word cut out of it.
fn draw_word(canvas: &mut Canvas<'_>, area: Area, word: Word, color: u8) {
    let (width, height) = (area.width * CELL, area.height * CELL);
    let largest = (width / (word[0].len() + 2)).min(height / (word.len() + 1));
    // Dots in multiples of half a cell need few distinct glyphs, which leaves some for the name.
    let dot = if largest >= CELL {
        largest & !3
    } else {
        largest.max(1)
    };
    // The dots of a word that is too long for square ones of a cell's size are a cell high.
    let tall = if dot < CELL && height > word.len() * CELL && 2 * dot >= CELL {
        CELL
    } else {
        dot
    };
    let margin = |room: usize, dots: usize, dot: usize| match room.saturating_sub(dots * dot) / 2 {
        margin if dot >= CELL => margin & !3,
        margin => margin,
    };
    let (left, top) = (
        margin(width, word[0].len(), dot),
        margin(height, word.len(), tall),
    );
    let is_ink = |x: usize, y: usize| {
        let (x, y) = (x.checked_sub(left)?, y.checked_sub(top)?);
        let (across, down) = (x % dot, y % tall * dot / tall);
        Some(match word.get(y / tall)?.get(x / dot)? {
            b'#' => true,
            b'1' => across >= down,
            b'3' => across + down < dot,
            b'7' => across + down + 1 >= dot,
            b'9' => across <= down,
            _ => false,
        })
    };
    canvas.picture(area, color, &|x, y| is_ink(x, y) != Some(true));
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn every_screen_has_room_for_the_word_the_name_and_the_reason() {
        let time = Timestamp::UNIX_EPOCH;
        let local = LocalTime {
            now: time,
            zone: TimeZone::UTC,
        };
        let sizes = (16..=40).flat_map(|columns| (8..=25).map(move |rows| (columns, rows)));
        for (index, (columns, rows)) in sizes.enumerate() {
            use VerdictKind::{Fail, Incomplete, Pass, Unjudged};
            let kinds = [
                (Pass, GOOD),
                (Fail, RED),
                (Incomplete, WARNING),
                (Unjudged, MUTED),
            ];
            let (grid, (kind, color)) = (Grid::new(columns, rows).unwrap(), kinds[index % 4]);
            let (name, reason) = ("SN-7 ".repeat(1000), "amps ".repeat(1000));
            let announcement = Announcement {
                verdict: kind,
                name,
                reason,
                time,
            };
            let frame = verdict(&Look::default(), grid, &announcement, &local);
            let text = String::from_utf8_lossy(&frame.codes);
            assert!(text.contains("SN-7") && text.contains("amps"), "{grid}");
            let coloured = frame.colors.iter().filter(|&&own| own == color).count();
            assert!(coloured >= columns * 2, "{grid}");
        }
    }
}
