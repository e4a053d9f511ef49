//! The limits on viewers and games, and the reasons for which the hub refuses a request.

pub(crate) const MAX_VIEWERS: usize = 2000;
pub(super) const MAX_PLAYERS: usize = 64;

/// Why the hub refuses a viewer's request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ViewError {
    /// No view has that name.
    #[error("there is no view {name:?}: choose from {}", views.join(", "))]
    UnknownView {
        /// The requested name.
        name: String,
        /// The names of the views that exist.
        views: Vec<String>,
    },
    /// The limit on viewers is reached.
    #[error("the daemon already has {MAX_VIEWERS} viewers: try again later")]
    TooManyViewers,
    /// The limit on games is reached.
    #[error("{MAX_PLAYERS} games are already being played: try again later")]
    TooManyGames,
}

/// What to do when a viewer asks for a page or a channel that does not exist at present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingView {
    /// Refuse the request.
    Refuse,
    /// Show a waiting screen, with a live status line, until it appears.
    Await,
}
