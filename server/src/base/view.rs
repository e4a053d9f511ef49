//! The things that a viewer can choose to see, and their names.

use std::fmt;

use blockgauge_gauges::games::Kind;

use super::span::Span;

/// Who is looking, which decides how much is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Audience {
    /// Has the token, or is at the bench.
    Owner,
    /// Is admitted only by `public_view`. It sees no run's name, and no text that went to or came from a device.
    Public,
}

/// What a viewer has chosen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View {
    Auto,
    Page(String),
    Channel(String, Span),
    Alarms,
    Sources,
    Game(Kind),
    Testcard,
    /// The picture that accompanies the tiles of a wall, which only a WebSocket can carry.
    Wall,
    /// A page as a tile of a wall, where nothing takes its place.
    Tile(String),
}

/// The name of [`View::Wall`].
pub(crate) const WALL: &str = "wall";

impl View {
    /// Parses a view's name. The caller checks whether its page or channel exists.
    pub fn parse(name: &str, span: Span) -> Option<Self> {
        Some(match name.split_once('/') {
            Some(("page", page)) => Self::Page(page.to_owned()),
            Some(("channel", channel)) => Self::Channel(channel.to_owned(), span),
            Some(("game", game)) => Self::Game(Kind::from_name(game)?),
            _ if name.is_empty() => Self::Auto,
            _ => Self::fixed().find(|view| view.to_string() == name)?,
        })
    }

    /// Returns the views that every bench has.
    pub fn fixed() -> impl Iterator<Item = Self> {
        [Self::Auto, Self::Alarms, Self::Sources, Self::Testcard]
            .into_iter()
            .chain(Kind::ALL.map(Self::Game))
    }

    /// Returns whether the view is drawn at the full size even for a viewer that prefers fewer columns.
    pub fn needs_full_size(&self) -> bool {
        matches!(self, Self::Game(_) | Self::Testcard | Self::Wall)
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Channel(_, span) => *span,
            _ => Span::default(),
        }
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Page(name) | Self::Tile(name) => write!(out, "page/{name}"),
            Self::Channel(name, _) => write!(out, "channel/{name}"),
            Self::Alarms => out.write_str("alarms"),
            Self::Sources => out.write_str("sources"),
            Self::Game(kind) => write!(out, "game/{}", kind.name()),
            Self::Testcard => out.write_str("testcard"),
            Self::Wall => out.write_str(WALL),
        }
    }
}
