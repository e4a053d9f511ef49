//! The overlays that all games share: the pause notice, the countdown, and the summary at the end.

use core::fmt::{Arguments, Write};

use super::stage::{self, BANNER_ROWS, QUARTERS, hash_noise};
use super::{HighScoreKind, Hints, Hud, Keys};
use crate::frame::{AMBER, BLANK, COLUMNS, Frame, RED, SPRITES, TEXT};
use crate::text;

/// Players are still pressing fire when a game ends, so it is ignored for this many steps.
pub const OVER_STEPS: u32 = 60;
/// The autopilot starts a new game this many steps after the last one ended.
pub const DEMO_OVER_STEPS: u32 = 240;

/// The first row of the summary, which takes `ROWS` rows.
const FIRST_ROW: usize = 5;
const ROWS: usize = 15;
/// The confetti's colours. Every game's palette has them, and none selects multicolour mode.
const FESTIVE: [u8; 4] = [AMBER, RED, TEXT, 3];

pub fn paused(frame: &mut Frame, hints: Hints, keys: Keys) {
    make_room(frame, 7, BANNER_ROWS + 6);
    stage::banner(frame, 9, "PAUSED", TEXT);
    self::hints(frame, 14, hints, keys, AMBER);
}

/// Draws the countdown as one large digit, which hides as little of the game as it can.
pub fn count(frame: &mut Frame, number: u8) {
    for (column, row) in (18..23).flat_map(|column| (10..16).map(move |row| (column, row))) {
        frame.put(column, row, BLANK, 0);
    }
    let digit = ["1", "2", "3"][usize::from(number.clamp(1, 3) - 1)];
    stage::banner(frame, 11, digit, AMBER);
}

/// Draws the summary of a game that is over. `facts` is one line of the game's own statistics.
pub fn over(frame: &mut Frame, score: u32, facts: Arguments, hud: Hud) {
    make_room(frame, FIRST_ROW, ROWS);
    let Hud {
        high_score, today, ..
    } = hud;
    if hud.record == HighScoreKind::Ever {
        confetti(frame, hud.steps);
        stage::banner(frame, 6, "HIGH SCORE!", festive(hud.steps));
    } else {
        stage::banner(frame, 6, "GAME OVER", TEXT);
    }
    say(frame, 11, format_args!("SCORE {score}"), TEXT);
    say(frame, 13, facts, TEXT);
    let standing = match hud.record {
        _ if !hud.played || high_score == 0 => format_args!(""),
        HighScoreKind::Ever => format_args!("THE BEST EVER"),
        HighScoreKind::Today => format_args!("THE BEST TODAY!  BEST EVER {}", { high_score }),
        HighScoreKind::None if today == high_score || today == 0 => {
            format_args!("BEST EVER {}", { high_score })
        }
        HighScoreKind::None => format_args!("TODAY {}  BEST EVER {}", { today }, { high_score }),
    };
    say(frame, 15, standing, AMBER);
    hints(frame, 18, hud.hints, hud.keys, TEXT);
}

/// Draws a celebration within a game: confetti, a banner and two lines of text.
pub fn triumph(frame: &mut Frame, words: &str, lines: [Arguments; 2], hud: Hud) {
    make_room(frame, FIRST_ROW, ROWS);
    confetti(frame, hud.steps);
    stage::banner(frame, 7, words, festive(hud.steps));
    say(frame, 13, lines[0], TEXT);
    say(frame, 16, lines[1], AMBER);
}

/// Writes what fire and back do, in the middle of `row`.
pub fn hints(frame: &mut Frame, row: usize, hints: Hints, keys: Keys, color: u8) {
    let (fire, back) = (keys.fire(), keys.back());
    match (hints.fire, hints.back) {
        ("", "") => {}
        (does, "") => say(frame, row, format_args!("{fire}: {does}"), color),
        ("", does) => say(frame, row, format_args!("{back}: {does}"), color),
        (one, other) => say(
            frame,
            row,
            format_args!("{fire}: {one}   {back}: {other}"),
            color,
        ),
    }
}

/// Writes in capitals in the middle of `row`.
pub fn say(frame: &mut Frame, row: usize, words: Arguments, color: u8) {
    text::write_centered(frame, row, &capitals(words), color);
}

/// Formats `words` in capitals, as far as they fit in a row.
pub fn capitals(words: Arguments) -> heapless::String<COLUMNS> {
    let mut line = heapless::String::new();
    let _ = line.write_fmt(words);
    line.make_ascii_uppercase();
    line
}

/// Blanks rows, and the parts of sprites that would lie over them.
fn make_room(frame: &mut Frame, first_row: usize, rows: usize) {
    stage::erase(frame, first_row, rows);
    let top = 8 * first_row as i32 + i32::from(frame.scroll.offset);
    for slot in 0..SPRITES {
        stage::hide_lines(&mut frame.sprites[slot], top..top + 8 * rows as i32);
    }
}

fn festive(steps: u32) -> u8 {
    FESTIVE[steps as usize / 24 % FESTIVE.len()]
}

/// Draws confetti that falls at both sides, clear of the text.
fn confetti(frame: &mut Frame, steps: u32) {
    for piece in 0..28 {
        let noise = hash_noise(7, piece, 0) as usize;
        let half_rows = (noise / 8 + steps as usize / (4 + noise % 4)) % (2 * ROWS);
        let inset = piece as usize / 2 % 4;
        let column = [inset, COLUMNS - 1 - inset][piece as usize % 2];
        let quarter = 1 << (2 * (half_rows % 2) + (half_rows / 3 + noise) % 2);
        let color = FESTIVE[noise / 256 % FESTIVE.len()];
        let row = FIRST_ROW + half_rows / 2;
        frame.put(column, row, QUARTERS.code(quarter), color);
    }
}
