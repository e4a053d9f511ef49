//! Draws the ends of a band as a pair of brackets round a meter's bar.
//!
//! A cell has one colour, so a mark in a cell would vanish where the bar ends, which is where a band is. Each bracket
//! is therefore a sprite, which also moves by the pixel without a change to any cell or glyph.

use core::ops::Range;

use super::{Marks, Meter};
use crate::frame::{CELL, Frame, SPRITE_HEIGHT, SPRITE_WIDTH, Sprite};

/// The thickness of a bracket's stem, in pixels.
const STEM: usize = 2;
/// A bracket's arms are solid for this many pixels, and then dotted, unless they meet the other's.
const SOLID_ARM: usize = 5;

/// Where a meter's bar is on the screen.
pub(super) struct Track {
    pub upright: bool,
    /// Its first cell, from the left or the top.
    pub start: usize,
    /// Its length in cells.
    pub cells: usize,
    /// The pixels across it that the brackets enclose, with their arms.
    pub across: Range<usize>,
}

impl Meter {
    /// Draws the band's brackets. Returns the meter to draw under them, which has the band's ends as its alarm limits
    /// if the frame has run out of sprites.
    pub(super) fn with_brackets(self, frame: &mut Frame, track: &Track) -> Self {
        let Some(band) = self.band else {
            return self;
        };
        let mut free = frame.sprites.iter_mut().filter(|slot| slot.is_none());
        let (Some(first), Some(second)) = (free.next(), free.next()) else {
            let marks = Marks {
                alarm_low: band.low.or(self.marks.alarm_low),
                alarm_high: band.high.or(self.marks.alarm_high),
                ..self.marks
            };
            return Self { marks, ..self };
        };
        let scale = self.scale.with_zero_on_edge(track.cells);
        let pixels = track.cells * CELL;
        // The stems stand just outside the band, but never outside the track.
        let stem = |value: f64, before: usize| {
            (scale.pixel(value, pixels).saturating_sub(before)).min(pixels.saturating_sub(STEM))
        };
        let low = band.low.map(|it| stem(it, STEM));
        let high = band.high.map(|it| stem(it, 0) + STEM);
        let width = low.zip(high).map(|(low, high)| high.saturating_sub(low));
        *first = low.map(|low| track.bracket(low, false, width, band.ink));
        *second = high.map(|high| track.bracket(high, true, width, band.ink));
        self
    }
}

impl Track {
    /// Returns the x and y of a point that is given along the track and across it.
    fn position<T>(&self, along: T, across: T) -> (T, T) {
        match self.upright {
            true => (across, along),
            false => (along, across),
        }
    }

    /// Returns a bracket whose outer edge is `edge` pixels from the scale's low end. `width` is from there to that of
    /// the other bracket.
    fn bracket(&self, edge: usize, is_high: bool, width: Option<usize>, color: u8) -> Sprite {
        let (length, breadth) = match self.upright {
            true => (SPRITE_HEIGHT, SPRITE_WIDTH),
            false => (SPRITE_WIDTH, SPRITE_HEIGHT),
        };
        let (pixels, across) = (self.cells * CELL, self.across.len().clamp(3, breadth));
        let room = if is_high { edge } else { pixels - edge };
        let arm = width
            .map_or(room, |width| width.div_ceil(2))
            .clamp(STEM, length);
        let is_closed = width.is_some_and(|width| width <= 2 * length);
        // Whether its stem is at the sprite's right or bottom.
        let is_far = is_high != self.upright;
        let mut bitmap = [[0; SPRITE_WIDTH / 8]; SPRITE_HEIGHT];
        for along in 0..arm {
            for side in 0..across {
                let is_set = match side == 0 || side == across - 1 {
                    true => along > 0 && (is_closed || along <= SOLID_ARM || along % 2 == 1),
                    false => along < STEM,
                };
                let along = if is_far { length - 1 - along } else { along };
                let (x, y) = self.position(along, side);
                bitmap[y][x / 8] |= u8::from(is_set) << (7 - x % 8);
            }
        }
        let edge = self.start * CELL + if self.upright { pixels - edge } else { edge };
        let along = edge as i16 - if is_far { length as i16 } else { 0 };
        let side = (self.across.start + self.across.len().saturating_sub(across) / 2) as i16;
        let (x, y) = self.position(along, side);
        Sprite {
            x,
            y,
            color,
            behind: false,
            bitmap,
        }
    }
}
