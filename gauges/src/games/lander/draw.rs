//! The picture, but for the instruments, which go in rows 1 and 2.

use super::art::{self, color};
use super::terrain::TILE_COUNT;
use super::{AFTERGLOW, Lander, Mishap, Phase};
use crate::frame::{AMBER, COLUMNS, Frame, RED, TEXT};
use crate::games::shape::{SHAPE_HEIGHT, SHAPE_WIDTH};
use crate::games::stage::{self, QUARTERS, scatter};
use crate::games::{Billing, blast};
use crate::text;

const TILES: u8 = QUARTERS.end();
const STARS: u8 = TILES + TILE_COUNT as u8;
const STAR_KINDS: usize = 4;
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

    /// Stars are foreground, so those that the lander would touch are left out, as if it hid them.
    fn draw_sky(&self, frame: &mut Frame) {
        let (left, top) = self.corner();
        let is_in_one_piece = !matches!(self.phase, Phase::Crashed(_));
        for star in 0..56 {
            let (place, kind) = (scatter(94, star as u32, 0) as usize, star % STAR_KINDS);
            let (column, row) = (place % COLUMNS, 4 + place / COLUMNS % 14);
            let (across, down) = (2 * kind, 5 * kind % 8);
            let (x, y) = ((8 * column + across) as i32, (8 * row + down) as i32);
            let code = STARS + kind as u8;
            frame.charset[usize::from(code)][down] = 0x80 >> across;
            let is_hidden =
                (0..SHAPE_WIDTH).contains(&(x - left)) && (0..SHAPE_HEIGHT).contains(&(y - top));
            if y + 24 < self.terrain.height_at(x) && !(is_hidden && is_in_one_piece) {
                let twinkles = (usize::from(self.steps_in_phase) / 12 + star) % 23 == 0;
                let color = [color::STAR, color::STAR, color::RIDGE][star % 3];
                frame.put(column, row, code, if twinkles { TEXT } else { color });
            }
        }
        frame.sprites[7] = Some(art::EARTH.at((290, 28), color::BLUE));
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
        if self.afterglow > 0 {
            frame.sprites[3] = Some(
                art::FLAMES[usize::from(self.afterglow == AFTERGLOW) * flicker]
                    .at((x, y + 17), [AMBER, color::ORANGE][flicker]),
            );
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
            ("BACK: AUTOPILOT", color::STAR)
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
                return stage::banner(frame, 6, "LUNAR LANDER", color::CYAN);
            }
            Phase::Ready => return text::write_centered(frame, 7, "GET READY", TEXT),
            Phase::Flying => return,
            _ if self.steps_in_phase < DELIBERATION => return,
            Phase::Landed => ("LANDED", color::GREEN, "THE HOG APPROVES"),
            Phase::Crashed(_) if self.craft.fuel == 0 => ("CRASHED", RED, "OUT OF FUEL"),
            Phase::Crashed(Mishap::OffThePad) => ("CRASHED", RED, "MISSED THE PAD"),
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
