//! The look of a picture whose link is lost.

use crate::frame::{AMBER, BLANK, COLUMNS, Frame, RED, Rgb, SPRITES, Scroll};
use crate::text;

/// Silence for this long is a lost link. It forgives one lost heartbeat, and leaves time to repaint within 3 s.
pub const DEAD_AFTER_MS: u64 = 2500;

/// Fades a frame to grey under a line that says it is old. The bottom row, and so an alarm, stays readable.
pub fn mark_dead(frame: &mut Frame) {
    let ground = frame.palette[usize::from(frame.background & 0x0f)];
    for (index, color) in (0..).zip(&mut frame.palette) {
        if index != AMBER && index != RED && *color != ground {
            *color = faded(*color, ground);
        }
    }
    frame.sprites = [None; SPRITES];
    frame.scroll = Scroll::default();
    for column in 0..COLUMNS {
        frame.put(column, 0, BLANK, AMBER);
    }
    text::write_centered(frame, 0, "#### NO LINK: THIS PICTURE IS OLD ####", AMBER);
}

fn faded(color: Rgb, ground: Rgb) -> Rgb {
    let grey = color.map(u16::from).iter().sum::<u16>() / 3;
    ground.map(|part| ((2 * grey + 3 * u16::from(part)) / 5) as u8)
}
