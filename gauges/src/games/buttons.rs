//! A game step's input and output: the buttons and the sounds. Each is a bit set of one byte, as in the wire format.

use core::ops::{BitOr, BitOrAssign};

macro_rules! set_of_bits {
    ($set:ident) => {
        impl $set {
            /// The empty set.
            pub const NONE: Self = Self(0);

            /// Whether the set is empty.
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether all of `other` is in the set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether any of `other` is in the set.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
        }

        impl BitOr for $set {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl BitOrAssign for $set {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
}

/// The buttons that are down during a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(pub u8);

set_of_bits!(Buttons);

impl Buttons {
    /// Moves left.
    pub const LEFT: Self = Self(1);
    /// Moves right.
    pub const RIGHT: Self = Self(2);
    /// Does the same as fire in every game, so that a board needs only four buttons.
    pub const UP: Self = Self(4);
    /// Shoots, thrusts or starts.
    pub const FIRE: Self = Self(8);
    /// Goes one level out: to the title, to the autopilot, or out of the game.
    pub const BACK: Self = Self(16);

    /// The button called `left`, `right`, `up`, `fire` or `back`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "left" => Some(Self::LEFT),
            "right" => Some(Self::RIGHT),
            "up" => Some(Self::UP),
            "fire" => Some(Self::FIRE),
            "back" => Some(Self::BACK),
            _ => None,
        }
    }

    /// −1 for left, 1 for right, 0 for both or neither.
    pub(crate) const fn direction(self) -> i32 {
        self.contains(Self::RIGHT) as i32 - self.contains(Self::LEFT) as i32
    }

    /// The button that moves toward the sign of `offset`.
    pub(crate) const fn toward(offset: i32) -> Self {
        match offset {
            ..0 => Self::LEFT,
            0 => Self::NONE,
            1.. => Self::RIGHT,
        }
    }

    /// Whether fire or up is down.
    pub(crate) const fn fires(self) -> bool {
        self.intersects(Self(Self::FIRE.0 | Self::UP.0))
    }

    /// Returns these buttons, with fire added if `wanted`.
    pub(crate) const fn firing(self, wanted: bool) -> Self {
        if wanted {
            Self(self.0 | Self::FIRE.0)
        } else {
            self
        }
    }

    /// The buttons that are down now and were not `before`.
    pub(crate) const fn since(self, before: Self) -> Self {
        Self(self.0 & !before.0)
    }
}

/// The sounds of a step. Whoever shows the game may synthesise them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sounds(pub u8);

set_of_bits!(Sounds);

impl Sounds {
    /// A shot leaves.
    pub const SHOT: Self = Self(1);
    /// The player's craft blows up.
    pub const EXPLOSION: Self = Self(2);
    /// A bell rings once.
    pub const BELL: Self = Self(4);
    /// An enemy blows up.
    pub const HIT: Self = Self(8);
    /// One beat of the invaders' march.
    pub const MARCH: Self = Self(16);
    /// A thruster burns during this step.
    pub const THRUST: Self = Self(32);
    /// One chirp of the bonus object.
    pub const BONUS: Self = Self(64);
    /// Set on every step during which the title tune should play.
    pub const TUNE: Self = Self(128);
}
