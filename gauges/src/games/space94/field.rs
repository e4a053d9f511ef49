//! The dimensions of the playing field, in pixels, and the length of a lap.

use crate::frame::HOST_ROW;

/// The first line of pixels under the panel.
pub const TOP: i32 = 16;
pub const BOTTOM: i32 = 8 * HOST_ROW as i32;
pub const RIGHTMOST: i32 = 294;
pub const SHIP_Y: i32 = 162;

/// The waves on one way home.
pub const WAVE_COUNT: usize = 7;
