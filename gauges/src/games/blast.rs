//! An explosion that grows and shrinks.

use super::shape::{Point, SHAPE_HEIGHT, SHAPE_WIDTH, Shape};
use crate::frame::{AMBER, RED, Sprite, TEXT};

const STEPS_PER_SHAPE: usize = 4;
/// How long an explosion lasts.
pub const STEPS: usize = STEPS_PER_SHAPE * STAGES.len();

static STAGES: [(Shape, u8); 7] = [
    (ball(4, 0), TEXT),
    (ball(7, 0), TEXT),
    (ball(10, 0), AMBER),
    (ball(12, 4), AMBER),
    (ball(10, 4), RED),
    (ball(7, 3), RED),
    (ball(4, 2), RED),
];

/// Returns the explosion's sprite `age` steps after it began, or `None` once it is over.
pub fn sprite(at: Point, age: usize) -> Option<Sprite> {
    let (shape, color) = STAGES.get(age / STEPS_PER_SHAPE)?;
    Some(shape.at(at, *color))
}

/// Builds a fireball with a ragged rim, which is mostly empty within the radius `hollow`.
const fn ball(radius: i32, hollow: i32) -> Shape {
    let mut shape = Shape::EMPTY;
    let mut pixel = 0;
    while pixel < SHAPE_WIDTH * SHAPE_HEIGHT {
        let (x, y) = (pixel % SHAPE_WIDTH, pixel / SHAPE_WIDTH);
        let (across, down) = (2 * x + 1 - SHAPE_WIDTH, 2 * y + 1 - SHAPE_HEIGHT);
        let squared = (across * across + down * down) / 4;
        let noise = (super::stage::hash_noise(radius as u32, x as u32, y as u32) % 100) as i32;
        if squared * 100 < radius * radius * (30 + noise * 7 / 10)
            && squared * 50 >= hollow * hollow * noise
        {
            shape.0[y as usize] |= 1 << (31 - x);
        }
        pixel += 1;
    }
    shape
}
