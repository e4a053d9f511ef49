//! Where a daemon keeps its files.
//!
//! Unless the user names another place, the recordings, the history and the daemon's own bench file
//! all go beside the state file.

use std::net::SocketAddr;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::flags::{DEFAULT_ADDRESS, Flags};
use super::role::Role;
use crate::base::keys::ConfigError;
use crate::history::History;
use crate::model::live::Live;
use crate::setup::Setup;
use crate::state::StateFolder;

/// Returns the path of `--state`, or else the default for this bench file or HTTP address.
///
/// The built-in demo has no default, because its alarms are not worth keeping.
pub(super) fn state_path(flags: &Flags, http: Option<SocketAddr>) -> Option<PathBuf> {
    if flags.state.is_some() {
        return flags.state.clone();
    }
    let folder = StateFolder::of_user()?;
    match &flags.config {
        Some(bench_file) => folder.file_for_bench(bench_file),
        None if flags.demo => None,
        None => Some(folder.file_for_port(http.unwrap_or(DEFAULT_ADDRESS).port())),
    }
}

/// Links the default state file to its bench file. If that state is new, says so and names those that the user may
/// have expected.
fn adopt_default_state(flags: &Flags) {
    let (Some(folder), Some(state)) = (StateFolder::of_user(), state_path(flags, flags.http))
    else {
        return;
    };
    let Some(bench_file) = &flags.config else {
        let (own, ports) = (flags.http.unwrap_or(DEFAULT_ADDRESS).port(), folder.ports());
        if !ports.is_empty() && !ports.contains(&own) {
            let others = ports.iter().map(|&port| {
                let setup = beside(&folder.file_for_port(port), "setup.toml");
                match setup.exists() {
                    true => format!("--http {port} ({})", setup.display()),
                    false => format!("--http {port}"),
                }
            });
            tracing::warn!(
                "this is a new set-up, without limits, tares, runs or history, because each HTTP port has its own. The others start with {}",
                Vec::from_iter(others).join(", ")
            );
        }
        return;
    };
    if !folder.has(&state) {
        let orphans = folder.orphans(bench_file);
        let others = Vec::from_iter(orphans.iter().map(|it| format!("--state {}", it.display())));
        if !others.is_empty() {
            tracing::warn!(
                "{} starts with a new state, without tares, alarms, runs or history. If it was moved here, give its earlier one: {}",
                bench_file.display(),
                others.join(" or ")
            );
        }
    }
    match folder.remember(&state, bench_file) {
        Ok(Some(before)) => tracing::info!(
            "the bench file was moved from {}, and keeps its state in {}",
            before.display(),
            state.display()
        ),
        Ok(None) => {}
        Err(error) => tracing::warn!("cannot note where the bench file is: {error}"),
    }
}

/// Loads the file of `--config`, or else the daemon's own, and fills in the default paths of `flags`.
pub(super) fn load_setup(flags: &mut Flags) -> Result<Option<Setup>, ConfigError> {
    let given = flags.config.as_deref().map(Setup::load).transpose()?;
    if flags.demo {
        return Ok(given);
    }
    if flags.state.is_none() {
        adopt_default_state(flags);
    }
    // The path is fixed here, so that an `http` key in the daemon's own file does not move it.
    flags.state = state_path(flags, flags.http);
    let Some(Ok(state)) = flags.state.as_ref().map(path::absolute) else {
        return Ok(given);
    };
    flags.default_record = Some(beside(&state, "recordings"));
    // A state file `bench.json` must not lead to `bench.toml`, which may be the user's own.
    let own = beside(&state, "setup.toml");
    if given.is_some() || !own.exists() && !is_writable(&own) {
        return Ok(given);
    }
    if own.exists() {
        tracing::info!("going on with the set-up in {}", own.display());
    }
    Setup::load_own(flags.own_file.insert(own)).map(Some)
}

/// Starts the history, unless it is off. `setup` has the flags applied.
///
/// Without `--history`, that of a check, a replay or the demo is temporary.
pub(super) fn start_history(
    flags: &Flags,
    setup: &Setup,
    role: &Role,
    state_file: Option<&Path>,
    live: &Arc<Live>,
) -> Result<Option<Arc<History>>, String> {
    let settings = &setup.history;
    let is_persistent = flags.history.is_some() || (matches!(role, Role::Watch) && !flags.demo);
    // Nothing could read the temporary history of a check without a viewer or a forwarder.
    let is_unused = matches!(role, Role::Check)
        && setup.http.is_none()
        && !is_persistent
        && setup.forwards.is_empty();
    if !settings.is_on || is_unused {
        return Ok(None);
    }
    let default = state_file.map(|file| beside(file, "history"));
    let folder = settings.dir.clone().or(default).filter(|_| is_persistent);
    // A replay's history is filled from its log, and not from the bench.
    let observed = role.playback().is_none().then(|| live.clone());
    let live = live.clone();
    let on_failure = Box::new(move |failure| live.set_failure("store", failure));
    History::start(folder.as_deref(), settings.max_bytes, observed, on_failure).map(Some)
}

/// Returns the folder for the `finally`, the checkpoint and the fields of tests.
pub(super) fn test_folder(state_file: &Path) -> PathBuf {
    beside(state_file, "tests")
}

fn is_writable(file: &Path) -> bool {
    let folder = file.ancestors().skip(1).find(|folder| folder.exists());
    folder.is_some_and(|folder| tempfile::tempfile_in(folder).is_ok())
}

/// Turns `bench.json` into `bench.EXTENSION`. Any other name has the extension appended.
fn beside(state_file: &Path, extension: &str) -> PathBuf {
    match state_file.extension() {
        Some(json) if json == "json" => state_file.with_extension(extension),
        _ => state_file.with_added_extension(extension),
    }
}
