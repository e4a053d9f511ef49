//! The three games.
//!
//! Each is a pure step from state and buttons to state and sounds, in integers, so the same seed
//! and buttons give the same game on every machine. [`crate::arcade`] runs them.

mod blast;
mod buttons;
pub(crate) mod card;
mod hints;
pub(crate) mod invaders;
pub(crate) mod lander;
#[cfg(test)]
mod model;
#[cfg(test)]
pub(crate) mod probe;
mod shape;
pub(crate) mod space94;
mod stage;

pub use buttons::{Buttons, Sounds};
pub use hints::{Hints, Keys};

/// The rate at which a game must be stepped, whatever the display's frame rate is.
pub const STEPS_PER_SECOND: u32 = 60;

/// Which game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Block Invaders.
    Invaders,
    /// Lunar Lander.
    Lander,
    /// Space 94.
    Space94,
}

impl Kind {
    /// Every game, in the order in which the demo shows them.
    pub const ALL: [Self; 3] = [Self::Invaders, Self::Lander, Self::Space94];

    /// The name in a view, as in `game/invaders`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Invaders => "invaders",
            Self::Lander => "lander",
            Self::Space94 => "space94",
        }
    }

    /// The name that people read.
    pub const fn title(self) -> &'static str {
        match self {
            Self::Invaders => "Block Invaders",
            Self::Lander => "Lunar Lander",
            Self::Space94 => "Space 94",
        }
    }

    /// The game with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The game that follows this one in the demo.
    pub const fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

/// Which high score a game holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum HighScoreKind {
    #[default]
    None,
    Today,
    Ever,
}

/// What a game needs from outside to draw its head-up display: the high scores and the button hints.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hud {
    /// The highest score ever.
    pub high_score: u32,
    pub today: u32,
    pub record: HighScoreKind,
    /// Whether this game has passed an earlier high score.
    pub has_overtaken: bool,
    /// Whether a person is playing.
    pub played: bool,
    /// The button hints for that person.
    pub hints: Hints,
    pub keys: Keys,
    /// The step count, which times what blinks.
    pub steps: u32,
}
