//! What is left after a crash, bouncing and rolling downhill.

use fastrand::Rng;

use super::terrain::Terrain;
use super::{Craft, GRAVITY, PIXEL};
use crate::frame::WIDTH;
use crate::games::shape::Point;

pub const PIECES: usize = 4;
/// Half the size of a piece's picture.
const RADIUS: i32 = 4;
/// Debris falls faster than the lander, so that it settles before the next flight.
const WEIGHT: i32 = 6 * GRAVITY;

#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    x: i32,
    y: i32,
    drift: i32,
    sink: i32,
}

#[derive(Clone, Debug, Default)]
pub struct Debris([Piece; PIECES]);

impl Debris {
    pub(super) fn burst(rng: &mut Rng, craft: &Craft) -> Self {
        Self(core::array::from_fn(|index| Piece {
            x: craft.x,
            y: craft.y,
            drift: craft.drift / 4
                + (2 * index as i32 - 3) * PIXEL / 6
                + rng.i32(-PIXEL / 8..PIXEL / 8),
            sink: -rng.i32(PIXEL / 2..3 * PIXEL / 2),
        }))
    }

    pub fn tumble(&mut self, terrain: &Terrain) {
        for piece in &mut self.0 {
            piece.sink += WEIGHT;
            piece.x =
                (piece.x + piece.drift).clamp(RADIUS * PIXEL, (WIDTH as i32 - RADIUS) * PIXEL);
            piece.y += piece.sink;
            let x = piece.x / PIXEL;
            let rest = (terrain.height_at(x) - RADIUS) * PIXEL;
            if piece.y >= rest {
                // The blow against a slope throws the piece downhill.
                let fall = terrain.height_at(x + RADIUS) - terrain.height_at(x - RADIUS);
                piece.drift += fall * piece.sink.max(WEIGHT) / 16 - piece.drift / 8;
                piece.sink = -piece.sink.abs() / 3;
                piece.y = rest;
            }
        }
    }

    /// Each piece's top left, and how many quarter turns it has rolled.
    pub fn pieces(&self) -> impl Iterator<Item = (Point, usize)> {
        self.0.iter().map(|piece| {
            let (x, y) = (piece.x / PIXEL, piece.y / PIXEL);
            ((x - RADIUS, y - RADIUS), (x / RADIUS % 4) as usize)
        })
    }
}
