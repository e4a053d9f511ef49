//! The debris of a crash, which bounces and rolls downhill.

use fastrand::Rng;

use super::art::PIECES;
use super::physics::{Craft, GRAVITY, PIXEL};
use super::terrain::Terrain;
use crate::frame::WIDTH;
use crate::games::shape::Point;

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

impl Piece {
    /// Bounces off ground that falls by `fall` over `RUN` pixels to the right, and loses speed to friction.
    fn bounce(&mut self, fall: i32) {
        const RUN: i32 = 2 * RADIUS;
        let impact = (RUN * self.sink - fall * self.drift).max(0) / (RUN * RUN + fall * fall);
        let rebound = impact * 3 / 2;
        self.drift = (self.drift + rebound * fall) * 7 / 8;
        self.sink = (self.sink - rebound * RUN) * 7 / 8;
    }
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
                piece.bounce(terrain.height_at(x + RADIUS) - terrain.height_at(x - RADIUS));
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
