//! Where a daemon keeps what nobody has named a place for: beside its state file.

use std::path::{self, Path, PathBuf};

use super::Flags;
use super::flags::DEFAULT_ADDRESS;
use crate::base::keys::ConfigError;
use crate::setup::Setup;
use crate::state;

/// Reads the file of `--config` or else the daemon's own, and notes in `flags` where all is kept.
pub(super) fn load(flags: &mut Flags) -> Result<Option<Setup>, ConfigError> {
    let given = flags.config.as_deref().map(Setup::load).transpose()?;
    if flags.demo {
        return Ok(given);
    }
    // Settled here, so that an `http` in the daemon's own file does not move it.
    let port = flags.http.unwrap_or(DEFAULT_ADDRESS).port();
    let default = || state::default_path(flags.config.as_deref(), port);
    flags.state = flags.state.clone().or_else(default);
    let Some(state) = flags
        .state
        .as_ref()
        .and_then(|file| path::absolute(file).ok())
    else {
        return Ok(given);
    };
    flags.default_record = Some(beside(&state, "recordings"));
    // Never `bench.toml` for `bench.json`: that may be the user's.
    let own = beside(&state, "setup.toml");
    if given.is_some() || !own.exists() && !is_writable(&own) {
        return Ok(given);
    }
    if own.exists() {
        tracing::info!("going on with the set-up in {}", own.display());
    }
    Setup::load_own(flags.own_file.insert(own)).map(Some)
}

fn is_writable(file: &Path) -> bool {
    let folder = file.ancestors().skip(1).find(|folder| folder.exists());
    folder.is_some_and(|folder| tempfile::tempfile_in(folder).is_ok())
}

/// `bench.json` has `bench.history`, and any other name gets the ending added.
pub(super) fn beside(state_file: &Path, ending: &str) -> PathBuf {
    match state_file.extension() {
        Some(json) if json == "json" => state_file.with_extension(ending),
        _ => state_file.with_added_extension(ending),
    }
}
