//! The terminal's own text over and under the picture: help, the log, banners and key hints. The status line is
//! never covered.

use super::grid::{Cell, CellGrid, Window};
use super::translate::TextScreen;
use crate::base::log;
use crate::screen::views::wrap;

const HINTS: &str = "← → pages   1-4 views   A acknowledge   ? keys   Q quit";
const TEST_HINTS: &str = "← → pages   X X abort   A acknowledge   ? keys   Q quit";
const KEYS: [(&str, &str); 15] = [
    ("← →", "Turn the page, or change a trend's span"),
    ("↑ ↓ Enter", "Choose a gauge, and open its trend"),
    ("1 to 4", "Gauges, alarms, sources, games"),
    ("Esc", "Back to the gauges"),
    ("A", "Acknowledge"),
    ("Y N", "Answer a test's question"),
    ("X twice", "Abort the test"),
    ("P", "Freeze the picture, or let it go"),
    ("S", "Save the picture in this folder"),
    ("M", "Ring the bell for new alarms, or stop"),
    ("L", "The log"),
    ("Space", "Play the game that is on show"),
    ("Ctrl-L", "Draw everything again"),
    ("?", "This list"),
    ("Q", "Quit"),
];

/// A page of text in place of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overlay {
    Keys,
    Log,
}

impl Overlay {
    pub fn draw(self, screen: &mut TextScreen, address: &str) {
        let (room, width) = (screen.grid.rows.len() - 1, screen.grid.width());
        let mut lines: Vec<String>;
        if self == Self::Keys {
            lines = vec![String::new(), format!("  {address}"), String::new()];
            lines.extend(KEYS.map(|(key, action)| format!("  {key:<11}{action}")));
        } else {
            let log = log::held(room);
            let log = log.iter().flat_map(|line| wrap(line, width.max(2)));
            lines = log.collect();
            lines.drain(..lines.len().saturating_sub(room.saturating_sub(1)));
            if lines.is_empty() {
                lines.push("Nothing has been logged to this terminal".to_owned());
            }
        }
        for row in 0..room {
            screen.grid.rows[row].fill(Cell::BLANK);
        }
        for (row, line) in (1..room).zip(&lines) {
            screen.grid.write(0, row, line, screen.text, false);
        }
        let title = if self == Self::Keys { "KEYS" } else { "LOG" };
        banner(screen, &format!("{title}: Esc goes back"));
    }
}

/// Writes `words` as a banner across the top row.
pub(super) fn banner(screen: &mut TextScreen, words: &str) {
    stripe(screen, 0, words);
}

/// Shows that the link is down, and why.
pub(super) fn lost(screen: &mut TextScreen, cause: &str, has_picture: bool) {
    let old = "NO LINK: THIS PICTURE IS OLD";
    banner(screen, if has_picture { old } else { "NO LINK" });
    for (row, line) in (1..4).zip(wrap(cause, screen.grid.width().max(4) - 2)) {
        stripe(screen, row, &line);
    }
}

fn stripe(screen: &mut TextScreen, row: usize, words: &str) {
    let (grid, amber) = (&mut screen.grid, screen.amber);
    if row == 0 || row + 1 < grid.rows.len() {
        let width = grid.width();
        grid.write(0, row, &format!("{words:^width$}"), amber, true);
    }
}

/// Centres the screen in the window, above a line of key hints if there is room.
pub(super) fn framed(screen: TextScreen, window: Window, shows_test: bool) -> CellGrid {
    let hints = if shows_test { TEST_HINTS } else { HINTS };
    let mut grid = screen.grid;
    let width = grid.width();
    if grid.rows.len() + 2 <= window.rows && hints.chars().count() <= width {
        grid.rows.extend(vec![vec![Cell::BLANK; width]; 2]);
        let faint = std::array::from_fn(|part| screen.text[part].midpoint(grid.ground[part]));
        let hints = format!("{hints:^width$}");
        grid.write(0, grid.rows.len() - 1, &hints, faint, false);
    }
    grid.corner = (
        window.columns.saturating_sub(width) / 2,
        window.rows.saturating_sub(grid.rows.len()) / 2,
    );
    grid
}
