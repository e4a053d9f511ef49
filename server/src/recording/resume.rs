//! Decides at start-up which run, if any, to resume.
//!
//! The state file holds a *marker*: the folder of recordings, followed by the active run's ID. The marker only says
//! where to look, since it may be out of date or shared with another daemon. The run's own files decide.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::files::{SegmentFiles, SegmentHeader};
use super::format::JournalEvent;

/// A run that was being recorded when the daemon last ended.
pub(crate) struct InterruptedRun {
    pub(super) id: String,
    /// The header of its last segment, unless its files cannot be reached.
    pub header: Option<SegmentHeader>,
}

pub(super) fn new_run_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}

pub(super) fn marker(folder: &Path, run_id: &str) -> String {
    absolute(folder).join(run_id).to_string_lossy().into_owned()
}

fn absolute(folder: &Path) -> PathBuf {
    path::absolute(folder).unwrap_or_else(|_| folder.to_owned())
}

/// Returns the run in `folder` that `saved_marker` names, unless it was stopped or is still being recorded.
pub(super) fn interrupted_run(folder: &Path, saved_marker: &str) -> Option<InterruptedRun> {
    // The marker of an earlier release is only the folder, and its segments have no ID.
    let is_without_id = saved_marker == absolute(folder).to_string_lossy();
    let id = Path::new(saved_marker).file_name()?.to_str()?;
    let segments = SegmentFiles::all_in(folder).unwrap_or_default();
    let last = segments.iter().rev().find_map(|(segment, _)| {
        let header = segment.header()?;
        let is_own = header.run_id(segment) == id || (is_without_id && header.run.is_none());
        is_own.then_some((segment, header))
    });
    let Some((segment, header)) = last else {
        // The disk may not be mounted yet, so keep trying to record.
        let is_same_folder = is_without_id || marker(folder, id) == saved_marker;
        return is_same_folder.then(|| InterruptedRun {
            id: if is_without_id {
                new_run_id()
            } else {
                id.to_owned()
            },
            header: None,
        });
    };
    let is_requested_stop = |event| {
        matches!(
            event,
            JournalEvent::Stop {
                interrupted: false,
                ..
            }
        )
    };
    if segment.is_locked() || segment.intact_events().any(is_requested_stop) {
        return None;
    }
    // A crash leaves the lock file behind.
    fs::remove_file(segment.lock_file()).ok();
    Some(InterruptedRun {
        id: header.run_id(segment).to_owned(),
        header: Some(header),
    })
}
