//! Marks the last picture as old once the link is lost, so that nobody takes it for live data.

use crate::frame::{AMBER, BLANK, Frame, RED, Rgb, SPRITES, Scroll};
use crate::{Grid, text};

/// The link counts as lost after this much silence. That tolerates one lost heartbeat, and leaves time to repaint
/// within 3 s.
pub const DEAD_AFTER_MS: u64 = 2500;

/// Fades a frame to grey, and writes a warning in its top row. Red and amber are kept, so an alarm in the bottom row
/// stays readable.
pub fn mark_dead(frame: &mut Frame, grid: Grid) {
    let ground = frame.background_color();
    for (index, color) in (0..).zip(&mut frame.palette) {
        if index != AMBER && index != RED && *color != ground {
            *color = faded(*color, ground);
        }
    }
    frame.sprites = [None; SPRITES];
    frame.scroll = Scroll::default();
    for column in 0..grid.columns() {
        frame.put(column, 0, BLANK, AMBER);
    }
    let words = match grid.columns() {
        38.. => "#### NO LINK: THIS PICTURE IS OLD ####",
        28.. => "NO LINK: THIS PICTURE IS OLD",
        _ => "# NO LINK: OLD #",
    };
    text::write(frame, (grid.columns() - words.len()) / 2, 0, words, AMBER);
}

fn faded(color: Rgb, ground: Rgb) -> Rgb {
    let grey = color.map(u16::from).iter().sum::<u16>() / 3;
    ground.map(|part| ((2 * grey + 3 * u16::from(part)) / 5) as u8)
}
