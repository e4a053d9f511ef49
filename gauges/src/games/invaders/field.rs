//! The dimensions of the playing field.

use crate::frame::WIDTH;

pub const RIGHT_WALL: i32 = WIDTH as i32;
/// The cell row of the player's gun barrel, just above its base.
pub const BARREL_ROW: i32 = 21;
pub const BASE_ROW: i32 = 22;
pub const GROUND_ROW: i32 = 23;
