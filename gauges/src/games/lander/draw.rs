//! Draws Lunar Lander, apart from its instruments, which the arcade draws in rows 1 and 2.

use super::art::{self, color};
use super::terrain::TILE_COUNT;
use super::{AFTERGLOW, CrashCause, Lander, Phase, VERDICT_DELAY};
use crate::frame::{AMBER, COLUMNS, Frame, Glyph, RED, TEXT};
use crate::games::shape::{SHAPE_HEIGHT, SHAPE_WIDTH};
use crate::games::stage::{self, QUARTERS, hash_noise};
use crate::games::{Hud, blast, card};
use crate::glyphs::picture;
use crate::text;

const TILES: u8 = QUARTERS.end();
const STARS: u8 = TILES + TILE_COUNT as u8;
const STAR_KINDS: usize = 4;
const SPARE: u8 = STARS + STAR_KINDS as u8;
const SPARE_GLYPH: Glyph =
    picture("..###... .#...#.. .#####.. #######. .#...#.. .#...#.. ##...##. ........");

impl Lander {
    pub fn draw(&self, frame: &mut Frame, hud: Hud) {
        stage::clear(frame, &art::PALETTE, 0);
        self.draw_sky(frame);
        let beckons = self.phase == Phase::Flying && self.steps_in_phase / 30 % 2 == 1;
        self.terrain
            .draw(frame, TILES, if beckons { TEXT } else { color::GREEN });
        self.draw_hog(frame);
        match self.phase {
            Phase::Crashed(_) => self.draw_wreck(frame),
            Phase::Over => {}
            _ => self.draw_craft(frame),
        }
        self.draw_tally(frame, hud);
        self.draw_verdict(frame, hud);
    }

    /// Draws the stars and the Earth. Stars within the lander's box are left out, so that it seems to hide them.
    fn draw_sky(&self, frame: &mut Frame) {
        let (left, top) = self.corner();
        let is_in_one_piece = !matches!(self.phase, Phase::Crashed(_));
        for star in 0..56 {
            let (place, kind) = (hash_noise(94, star as u32, 0) as usize, star % STAR_KINDS);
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
            Phase::Landed if steps >= VERDICT_DELAY => (
                &art::RAISED,
                color::GREEN,
                [0, 2, 3, 2, 0, 0][usize::from(steps / 4 % 6)],
            ),
            Phase::Crashed(_) if steps >= VERDICT_DELAY => (&art::LOWERED, RED, 0),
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

    fn draw_tally(&self, frame: &mut Frame, hud: Hud) {
        stage::scores(frame, [0, 14], self.score, color::RIDGE, hud);
        let first = text::write(frame, COLUMNS - 12, 0, "LANDERS ", color::RIDGE);
        frame.charset[usize::from(SPARE)] = SPARE_GLYPH;
        for lander in 0..usize::from(self.landers) {
            frame.put(first + lander, 0, SPARE, color::GOLD);
        }
        stage::erase(frame, 23, 1);
        let end = stage::figure(
            frame,
            (0, 23),
            ("LANDED", color::RIDGE),
            (self.landings, 1, TEXT),
        );
        let color = if self.streak > 1 { AMBER } else { TEXT };
        stage::figure(
            frame,
            (end + 2, 23),
            ("STREAK", color::RIDGE),
            (self.streak, 1, color),
        );
        let (mode, color) = match self.phase {
            Phase::Over => return,
            _ if self.on_autopilot => (card::capitals(format_args!("AUTOPILOT")), color::GREEN),
            _ if hud.hints.back.is_empty() => return,
            _ => (
                card::capitals(format_args!("{}: AUTOPILOT", hud.keys.back())),
                color::STAR,
            ),
        };
        text::write_right(frame, COLUMNS, 23, &mode, color);
    }

    /// Draws the briefing, or the result of a flight. During a flight there is no text in the sky, where it would look
    /// like an obstacle.
    fn draw_verdict(&self, frame: &mut Frame, hud: Hud) {
        let (words, color, reason) = match self.phase {
            Phase::Ready => return self.draw_briefing(frame, hud),
            Phase::Flying => return,
            Phase::Over => {
                let facts = format_args!(
                    "LANDED {}, LONGEST STREAK {}",
                    self.landings, self.longest_streak
                );
                stage::erase(frame, 3, 21);
                frame.sprites.fill(None);
                return card::over(frame, self.score, facts, hud);
            }
            _ if self.steps_in_phase < VERDICT_DELAY => return,
            Phase::Landed => ("LANDED", color::GREEN, "NO POINTS FOR THE AUTOPILOT"),
            Phase::Crashed(_) if self.craft.fuel == 0 => ("CRASHED", RED, "OUT OF FUEL"),
            Phase::Crashed(CrashCause::OffThePad) => ("CRASHED", RED, "MISSED THE PAD"),
            Phase::Crashed(CrashCause::TooFast) => ("CRASHED", RED, "SINKING TOO FAST"),
            Phase::Crashed(CrashCause::Sideways) => ("CRASHED", RED, "DRIFTING TOO FAST"),
        };
        stage::banner(frame, 4, words, color);
        if self.phase == Phase::Landed && !self.helped {
            let (fuel, factor, reward) = (self.craft.fuel, self.factor(), self.reward());
            card::say(
                frame,
                8,
                format_args!("FUEL BONUS {fuel} * STREAK {factor} = {reward}"),
                TEXT,
            );
        } else {
            text::write_centered(frame, 8, reason, TEXT);
        }
        self.draw_fire_hint(frame, hud);
    }

    fn draw_briefing(&self, frame: &mut Frame, hud: Hud) {
        if self.landings == 0 && self.landers == super::LANDERS {
            stage::banner(frame, 7, "LUNAR LANDER", color::CYAN);
        }
        if !self.on_autopilot {
            stage::erase(frame, 11, 4);
            text::write_centered(frame, 12, "LAND WITH SINK AND DRIFT GREEN", TEXT);
            if !hud.hints.fire.is_empty() {
                let fire = hud.keys.fire();
                card::say(
                    frame,
                    14,
                    format_args!("{fire}: THRUST, AND OFF YOU GO"),
                    AMBER,
                );
            }
        }
    }

    fn draw_fire_hint(&self, frame: &mut Frame, hud: Hud) {
        let mut hints = hud.hints;
        hints.back = "";
        card::hints(frame, 9, hints, hud.keys, color::STAR);
    }
}
