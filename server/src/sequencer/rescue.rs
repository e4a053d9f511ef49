//! Sends a stored `finally` when Blockgauge cannot start, as with a mistake in the bench file or a port in use.

use std::path::Path;

use super::commands::detached_sources;
use super::store::Store;
use super::stuck_ports::deliver_all;
use crate::setup::Setup;

/// Tries the `finally` that is stored in `folder`, if there is one, once. It stays stored, because its run has yet to
/// be ended. Blocks on the devices.
pub(crate) fn send_stored_finally(folder: &Path) {
    let Some((_store, stored)) = Store::with_test(folder) else {
        return;
    };
    let (sources, present) = (detached_sources(), Setup::default());
    let outcomes = deliver_all(&Vec::from_iter(&stored.finally), |command| {
        command.deliver(&sources, &present, || stored.setup())
    });
    for (command, outcome) in stored.finally.iter().zip(outcomes) {
        let (name, test) = (&command.name, &stored.test);
        match outcome {
            Ok(()) => {
                tracing::warn!("sent {name:?}, of the `finally` of the interrupted test {test:?}")
            }
            Err(cause) => {
                tracing::error!("the rig may not be safe: {name:?} was not sent: {cause}")
            }
        }
    }
}
