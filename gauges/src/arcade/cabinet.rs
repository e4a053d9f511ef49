//! One running game behind a common interface, played by a person or by its autopilot.

use super::instruments;
use super::scores::{HighScores, ScoreTracker};
use crate::frame::Frame;
use crate::games::card::OVER_STEPS;
use crate::games::invaders::Invaders;
use crate::games::lander::Lander;
use crate::games::space94::Space94;
use crate::games::{Buttons, HighScoreKind, Hints, Hud, Keys, Kind, STEPS_PER_SECOND, Sounds};

/// In the demo, a game ends its turn at the first break between rounds after this many steps.
const SHORTEST_TURN: u32 = 25 * STEPS_PER_SECOND;
/// In the demo, a game ends its turn after this many steps even without a break.
pub(super) const LONGEST_TURN: u32 = 50 * STEPS_PER_SECOND;

#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "there is no allocator to box one with"
)]
enum Game {
    Invaders(Invaders),
    Lander(Lander),
    Space94(Space94),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Demo { seed: u64, steps: u32 },
    Autopilot,
    Played,
    Left,
}

/// One running game, and who controls it: a person or the autopilot.
#[derive(Clone, Debug)]
pub struct Cabinet {
    game: Game,
    mode: Mode,
    pub(super) held: Buttons,
    pub(super) keys: Keys,
    tracker: ScoreTracker,
    steps: u32,
    /// The steps since the game ended, or since fire was last pressed too soon after that.
    quiet_steps: u32,
}

impl Cabinet {
    /// Starts the demo, in which the autopilots play the games in turn, without end.
    pub fn demo(seed: u64) -> Self {
        Self::new(Kind::ALL[0], seed, Mode::Demo { seed, steps: 0 })
    }

    /// Starts one game that the autopilot plays again and again.
    pub fn autopilot(kind: Kind, seed: u64) -> Self {
        Self::new(kind, seed, Mode::Autopilot)
    }

    /// Starts a game for a person to play.
    pub fn play(kind: Kind, seed: u64) -> Self {
        Self::new(kind, seed, Mode::Played)
    }

    fn new(kind: Kind, seed: u64, mode: Mode) -> Self {
        let game = match kind {
            Kind::Invaders => Game::Invaders(Invaders::new(seed)),
            Kind::Lander => Game::Lander(Lander::new(seed, mode != Mode::Played)),
            Kind::Space94 => Game::Space94(Space94::new(seed, mode != Mode::Played)),
        };
        // The press that started the game is not also its first move.
        Self {
            game,
            mode,
            held: Buttons::FIRE | Buttons::UP,
            keys: Keys::default(),
            tracker: ScoreTracker::default(),
            steps: 0,
            quiet_steps: 0,
        }
    }

    /// Returns which game is running.
    pub fn kind(&self) -> Kind {
        match self.game {
            Game::Invaders(_) => Kind::Invaders,
            Game::Lander(_) => Kind::Lander,
            Game::Space94(_) => Kind::Space94,
        }
    }

    /// Whether it was made by [`play`](Self::play).
    pub fn is_played(&self) -> bool {
        matches!(self.mode, Mode::Played | Mode::Left)
    }

    /// Whether the player has left with the back button. The game then stands still.
    pub fn has_left(&self) -> bool {
        self.mode == Mode::Left
    }

    /// Whether the game has ended, and shows its summary.
    pub fn is_over(&self) -> bool {
        match &self.game {
            Game::Invaders(game) => game.is_over(),
            Game::Lander(game) => game.is_over(),
            Game::Space94(game) => game.is_over(),
        }
    }

    /// Returns what the buttons do in the game at the moment.
    pub fn hints(&self) -> Hints {
        match &self.game {
            _ if !self.is_played() => Hints::default(),
            _ if self.keeps_summary() => Hints::over(false),
            Game::Invaders(game) => game.hints(),
            Game::Lander(game) => game.hints(),
            Game::Space94(game) => game.hints(),
        }
    }

    /// Advances by one step. Only a game that a person plays uses `buttons` or raises a high score.
    pub fn step(&mut self, buttons: Buttons, scores: &mut HighScores) -> Sounds {
        let held = if self.is_played() {
            buttons
        } else {
            self.autopilot_buttons()
        };
        let mut pressed = held.since(self.held);
        self.held = held;
        if pressed.contains(Buttons::BACK) && !self.uses_back() {
            self.mode = Mode::Left;
        }
        if self.has_left() {
            return Sounds::NONE;
        }
        if !self.is_over() {
            self.quiet_steps = 0;
        } else if self.keeps_summary() {
            self.quiet_steps = if pressed.fires() {
                0
            } else {
                self.quiet_steps + 1
            };
            pressed = Buttons::NONE;
        }
        self.steps = self.steps.wrapping_add(1);
        let (mut sounds, score) = match &mut self.game {
            Game::Invaders(game) => (game.step(held, pressed), game.score()),
            Game::Lander(game) => (game.step(held, pressed), game.score()),
            Game::Space94(game) => (game.step(held, pressed), game.score()),
        };
        if self.is_played() && self.tracker.follow(self.kind(), score, scores) {
            sounds |= Sounds::BELL;
        }
        if self.is_over() && self.tracker.record == HighScoreKind::Ever {
            sounds |= Sounds::TUNE;
        }
        self.take_turns();
        sounds
    }

    /// Draws the game. It sets everything in `frame` but the cells of the bottom row.
    pub fn draw(&self, scores: &HighScores, frame: &mut Frame) {
        self.draw_with(self.hints(), scores, frame);
    }

    pub(super) fn draw_with(&self, hints: Hints, scores: &HighScores, frame: &mut Frame) {
        let hud = Hud {
            high_score: scores.get(self.kind()),
            today: scores.today(self.kind()),
            record: self.tracker.record,
            has_overtaken: self.tracker.has_overtaken(),
            played: self.is_played(),
            hints,
            keys: self.keys,
            steps: self.steps,
        };
        match &self.game {
            Game::Invaders(game) => game.draw(frame, hud),
            Game::Lander(game) => {
                game.draw(frame, hud);
                instruments::draw(frame, game.readings());
            }
            Game::Space94(game) => game.draw(frame, hud),
        }
    }

    pub(super) fn leave(&mut self) {
        self.mode = Mode::Left;
    }

    fn autopilot_buttons(&self) -> Buttons {
        match &self.game {
            Game::Invaders(game) => game.autopilot(),
            // The lander runs its own autopilot, since a player can hand over to it.
            Game::Lander(_) => Buttons::NONE,
            Game::Space94(game) => game.autopilot(),
        }
    }

    /// Whether fire is ignored, because the player of a game that has ended has not yet stopped tapping it.
    fn keeps_summary(&self) -> bool {
        self.is_played() && self.is_over() && self.quiet_steps < OVER_STEPS
    }

    /// Whether back means something within the game at the moment.
    fn uses_back(&self) -> bool {
        match &self.game {
            Game::Invaders(_) => false,
            Game::Lander(game) => !game.is_on_autopilot() && !game.is_over(),
            Game::Space94(game) => !game.is_over(),
        }
    }

    fn take_turns(&mut self) {
        let Mode::Demo { seed, steps } = &mut self.mode else {
            return;
        };
        *steps += 1;
        let is_between_rounds = match &self.game {
            Game::Invaders(game) => game.is_between_rounds(),
            Game::Lander(game) => game.is_between_rounds(),
            Game::Space94(game) => game.is_between_rounds(),
        };
        if *steps >= LONGEST_TURN || is_between_rounds && *steps >= SHORTEST_TURN {
            let seed = seed.wrapping_add(1);
            *self = Self::new(self.kind().next(), seed, Mode::Demo { seed, steps: 0 });
        }
    }
}
