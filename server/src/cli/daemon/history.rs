//! Where a daemon keeps its history.

use std::path::Path;
use std::sync::Arc;

use super::places::beside;
use super::{Flags, Role};
use crate::history::History;
use crate::model::live::Live;
use crate::setup::Setup;

/// Starts the history that `setup`, with the flags in force, asks for.
pub(super) fn start(
    (flags, setup, role): (&Flags, &Setup, &Role),
    state_file: Option<&Path>,
    live: &Arc<Live>,
) -> Result<Option<Arc<History>>, String> {
    let keeping = &setup.history;
    let is_lasting = flags.history.is_some() || (matches!(role, Role::Watch) && !flags.demo);
    // Nobody could look at that of a check without a viewer.
    let is_unseen = matches!(role, Role::Check)
        && setup.http.is_none()
        && !is_lasting
        && setup.forwards.is_empty();
    if !keeping.is_on || is_unseen {
        return Ok(None);
    }
    let place = keeping
        .dir
        .clone()
        .or_else(|| state_file.map(|file| beside(file, "history")));
    let place = place.filter(|_| is_lasting);
    let shown_on = live.clone();
    let live = (!matches!(role, Role::Replay(_))).then(|| live.clone());
    let complain = move |failure| shown_on.set_failure("store", failure);
    History::start(
        place.as_deref(),
        keeping.max_bytes,
        live,
        Box::new(complain),
    )
    .map(Some)
}
