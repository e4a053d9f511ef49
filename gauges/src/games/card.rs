//! What is said over a game that stands still.

use super::stage::{self, BANNER_ROWS};
use crate::frame::{AMBER, BLANK, Frame, TEXT};

pub fn paused(frame: &mut Frame) {
    stage::erase(frame, 8, BANNER_ROWS + 4);
    stage::banner(frame, 9, "PAUSED", TEXT);
}

/// One large digit, which hides as little of the game as it can.
pub fn count(frame: &mut Frame, number: u8) {
    for (column, row) in (18..23).flat_map(|column| (10..16).map(move |row| (column, row))) {
        frame.put(column, row, BLANK, 0);
    }
    let digit = ["1", "2", "3"][usize::from(number.clamp(1, 3) - 1)];
    stage::banner(frame, 11, digit, AMBER);
}
