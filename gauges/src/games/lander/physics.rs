//! The lander's position and speed in fixed point, and the constants of its flight.

use crate::games::shape::SHAPE_WIDTH;

/// One pixel, in the fixed-point unit of positions, speeds and accelerations.
pub const PIXEL: i32 = 1 << 16;
/// A full tank, in tenths of a unit of fuel.
pub const TANK: i32 = 1_000;
/// The sink rate that a landing must be under, at full difficulty.
pub const SINK_LIMIT: i32 = scaled(800);
/// The drift that a landing must be under, at full difficulty.
pub const DRIFT_LIMIT: i32 = scaled(500);
/// The feet are this far below the lander's centre.
pub const FEET: i32 = 10;
/// The feet reach this far to each side of it.
pub const STANCE: i32 = SHAPE_WIDTH / 2;
pub const GRAVITY: i32 = scaled(12);
pub const MAIN_THRUST: i32 = scaled(46);
pub const SIDE_THRUST: i32 = scaled(22);
pub const MAIN_BURN: i32 = 3;
pub const SIDE_BURN: i32 = 1;
/// The lander's centre stays below this, clear of the instruments.
pub const CEILING: i32 = 24 + FEET;

/// Converts thousandths of a pixel to fixed point. The constants are given for a lander whose feet are 16 pixels below
/// its centre, and are scaled to this one's size.
pub const fn scaled(thousandths: i32) -> i32 {
    thousandths * (PIXEL * FEET / 16) / 1_000
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Craft {
    pub x: i32,
    pub y: i32,
    pub drift: i32,
    pub sink: i32,
    pub fuel: i32,
}
