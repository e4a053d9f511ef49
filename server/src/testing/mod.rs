//! The internals that this crate's integration tests, benchmarks and fuzz targets use.
//!
//! Nothing here is a public interface, and the daemon does not use this module.

mod can;
mod harness;

use std::path::Path;
use std::sync::Arc;

use crate::base::keys::ConfigError;
use crate::import::{LogFlags, LogPlayer, ReadProgress};
use crate::setup::Setup;

pub use can::read_can_log;
pub use harness::Harness;

pub use crate::base::clock::Moment;
pub use crate::base::span::Span;
pub use crate::base::view::Audience;
pub use crate::decode::{
    Format, Framer, Hints, MAX_NAME_BYTES, MAX_RECORD_BYTES, MAX_UNIT_BYTES, Pattern, ReadOptions,
    Reader, Reading, Refusal, Sample, Sink, Stamp,
};
pub use crate::input::Sources;
pub use crate::model::bench::{Bench, Memory, Origin};
pub use crate::model::config::{Config, Style};
pub use crate::model::expr::Expr;
pub use crate::model::live::Live;
pub use crate::screen::hub::{Hub, MissingView};
pub use crate::screen::views::{self, Look};
pub use crate::serve::ViewerMessage;

/// Reads a whole bench file, and returns its channels and pages.
pub fn parse_config(text: &str, path: &Path) -> Result<Config, ConfigError> {
    Setup::parse(text, path).map(|setup| Arc::unwrap_or_clone(setup.bench))
}

/// Plays the log at `path` into a bench, and returns the moment of each step.
pub fn play_log(path: &Path) -> anyhow::Result<Vec<Moment>> {
    let log = LogFlags::default().log(path.to_owned(), None);
    let mut player = LogPlayer::open(&log, ReadProgress::hidden())?;
    let (mut bench, mut moments) = (player.bench(), Vec::new());
    player.run(&mut bench, |_, now| {
        moments.push(now);
        Ok(true)
    })?;
    Ok(moments)
}
