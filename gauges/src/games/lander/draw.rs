//! The picture, but for the instruments, which go in rows 1 and 2.

use super::art::{self, color};
use super::terrain::TILE_COUNT;
use super::{Lander, Mishap, Phase};
use crate::frame::{AMBER, COLUMNS, Frame, RED, TEXT};
use crate::games::shape::{SHAPE_HEIGHT, SHAPE_WIDTH};
use crate::games::stage::{self, QUARTERS, scatter};
use crate::games::{Billing, Buttons, blast};
use crate::text;

const TILES: u8 = QUARTERS.end();
const STARS: u8 = TILES + TILE_COUNT as u8;
const STAR_KINDS: u8 = 4;
/// Bit 3 of a cell's colour.
const MULTICOLOR: u8 = 8;
/// The hog needs a moment to make up its mind.
const DELIBERATION: u16 = 24;

impl Lander {
    pub fn draw(&self, frame: &mut Frame, billing: Billing) {
        stage::clear(frame, &art::PALETTE, 0);
        self.draw_sky(frame);
        let beckons = self.phase == Phase::Flying && self.steps_in_phase / 30 % 2 == 1;
        self.terrain
            .draw(frame, TILES, if beckons { TEXT } else { color::GREEN });
        self.draw_hog(frame);
        if let Phase::Crashed(_) = self.phase {
            self.draw_wreck(frame);
        } else {
            self.draw_craft(frame);
        }
        self.draw_tally(frame, billing);
        self.draw_verdict(frame);
    }

    /// Stars are drawn in the pair `01`, which is not foreground, so nothing collides with them.
    fn draw_sky(&self, frame: &mut Frame) {
        frame.multicolor = true;
        frame.shared_colors = [color::STAR, 0];
        for kind in 0..STAR_KINDS {
            frame.charset[usize::from(STARS + kind)][usize::from(kind * 5 % 8)] = 1 << (2 * kind);
        }
        for star in 0..44 {
            let place = scatter(94, star, 0) as usize;
            let (column, row) = (place % COLUMNS, 4 + place / COLUMNS % 14);
            if 8 * (row as i32 + 3) < self.terrain.height_at(8 * column as i32) {
                frame.put(column, row, STARS + star as u8 % STAR_KINDS, MULTICOLOR);
            }
        }
        frame.sprites[7] = Some(art::EARTH.at((286, 34), color::BLUE));
    }

    fn draw_hog(&self, frame: &mut Frame) {
        let steps = self.steps_in_phase;
        let (pose, paddle_color, hop) = match self.phase {
            Phase::Landed if steps >= DELIBERATION => (
                &art::RAISED,
                color::GREEN,
                [0, 2, 3, 2, 0, 0][usize::from(steps / 4 % 6)],
            ),
            Phase::Crashed(_) if steps >= DELIBERATION => (&art::LOWERED, RED, 0),
            _ => (&art::LEVEL, AMBER, 0),
        };
        let at = (
            self.terrain.ledge(),
            self.terrain.pad_height() - SHAPE_HEIGHT - hop,
        );
        frame.sprites[5] = Some(pose.paddles.at(at, paddle_color));
        frame.sprites[6] = Some(pose.hog.at(at, color::PINK));
    }

    fn draw_craft(&self, frame: &mut Frame) {
        let (x, y) = self.corner();
        frame.sprites[0] = Some(art::FRAMEWORK.at((x, y), TEXT));
        frame.sprites[1] = Some(art::HULL.at((x, y), color::GOLD));
        frame.sprites[2] = Some(art::ROBOT.at((x, y), color::CYAN));
        if self.phase != Phase::Flying {
            return;
        }
        let flicker = usize::from(self.steps_in_phase / 3 % 2);
        if self.burning.contains(Buttons::FIRE) {
            frame.sprites[3] =
                Some(art::FLAMES[flicker].at((x, y + 17), [AMBER, color::ORANGE][flicker]));
        }
        frame.sprites[4] = match self.burning.direction() {
            1 => Some(art::JETS[0].at((x - 5, y + 10), AMBER)),
            -1 => Some(art::JETS[1].at((x + SHAPE_WIDTH - 2, y + 10), AMBER)),
            _ => None,
        };
    }

    fn draw_wreck(&self, frame: &mut Frame) {
        frame.sprites[0] = blast::sprite(self.corner(), self.steps_in_phase.into());
        let pieces = self.debris.pieces().zip(&art::WRECKAGE);
        for (sprite, ((at, turn), (turns, color))) in frame.sprites[1..].iter_mut().zip(pieces) {
            *sprite = Some(turns[turn].at(at, *color));
        }
    }

    fn draw_tally(&self, frame: &mut Frame, billing: Billing) {
        let end = stage::figure(
            frame,
            (0, 0),
            ("LANDED", color::RIDGE),
            (self.landings, 1, TEXT),
        );
        stage::figure(
            frame,
            (end + 2, 0),
            ("CRASHED", color::RIDGE),
            (self.crashes, 1, TEXT),
        );
        let (mode, color) = if self.on_autopilot {
            ("AUTOPILOT", color::GREEN)
        } else {
            ("BACK: AUTOPILOT", color::DIM)
        };
        text::write_right(frame, COLUMNS, 0, mode, color);
        stage::erase(frame, 23, 1);
        if billing.played {
            stage::figure(
                frame,
                (0, 23),
                ("SCORE", color::RIDGE),
                (self.score, 5, TEXT),
            );
            stage::figure(
                frame,
                (COLUMNS - 10, 23),
                ("HIGH", color::RIDGE),
                (billing.high_score, 5, TEXT),
            );
        }
    }

    /// Letters are foreground too, so they are in the sky only while nothing flies.
    fn draw_verdict(&self, frame: &mut Frame) {
        let (words, color, reason) = match self.phase {
            Phase::Ready if self.landings + self.crashes == 0 => {
                return text::write_centered(frame, 7, "L U N A R   L A N D E R", TEXT);
            }
            Phase::Ready => return text::write_centered(frame, 7, "GET READY", TEXT),
            Phase::Flying => return,
            _ if self.steps_in_phase < DELIBERATION => return,
            Phase::Landed => ("LANDED", color::GREEN, "THE HOG APPROVES"),
            Phase::Crashed(_) if self.craft.fuel == 0 => ("CRASHED", RED, "OUT OF FUEL"),
            Phase::Crashed(Mishap::OffThePad) => ("CRASHED", RED, "BOTH FEET ON THE PAD"),
            Phase::Crashed(Mishap::TooFast) => ("CRASHED", RED, "SINKING TOO FAST"),
            Phase::Crashed(Mishap::Sideways) => ("CRASHED", RED, "DRIFTING TOO FAST"),
        };
        stage::banner(frame, 4, words, color);
        if self.phase == Phase::Landed && !self.helped {
            stage::figure(
                frame,
                (13, 8),
                ("FUEL BONUS", TEXT),
                (self.reward(), 1, TEXT),
            );
        } else {
            text::write_centered(frame, 8, reason, TEXT);
        }
    }
}
