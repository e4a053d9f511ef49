//! What the buttons are called, and what they do at the moment.

/// The player's input device, which decides how hints name the buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Keys {
    /// Buttons that are marked fire and back, on a board or a touch screen.
    #[default]
    Buttons,
    /// Space and Esc.
    Keyboard,
    /// Space and B, for a browser in full screen, where Esc would leave full screen.
    FullScreen,
    /// A and B.
    Gamepad,
}

impl Keys {
    /// The keys called `buttons`, `keyboard`, `fullscreen` or `gamepad`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "buttons" => Some(Self::Buttons),
            "keyboard" => Some(Self::Keyboard),
            "fullscreen" => Some(Self::FullScreen),
            "gamepad" => Some(Self::Gamepad),
            _ => None,
        }
    }

    /// Returns the name of the fire button, as it is written within a sentence.
    pub const fn fire(self) -> &'static str {
        match self {
            Self::Buttons => "fire",
            Self::Keyboard | Self::FullScreen => "Space",
            Self::Gamepad => "A",
        }
    }

    /// Returns the name of the back button, as it is written within a sentence.
    pub const fn back(self) -> &'static str {
        match self {
            Self::Buttons => "back",
            Self::Keyboard => "Esc",
            Self::FullScreen | Self::Gamepad => "B",
        }
    }
}

/// What each button does at the moment, in a word or two. It is empty for one that does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// Left and right.
    pub steer: &'static str,
    /// Fire.
    pub fire: &'static str,
    /// Back.
    pub back: &'static str,
}

impl Hints {
    pub(crate) const fn new(steer: &'static str, fire: &'static str, back: &'static str) -> Self {
        Self { steer, fire, back }
    }

    /// Returns the hints for a game that is over.
    pub(crate) const fn over(can_restart: bool) -> Self {
        Self::new("", if can_restart { "play again" } else { "" }, "leave")
    }
}
