//! Threads with names, which the log and a debugger show.

use std::thread::JoinHandle;

/// Starts a named thread.
pub(crate) fn spawn(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> Result<JoinHandle<()>, String> {
    let thread = std::thread::Builder::new()
        .name(name.to_owned())
        .spawn(work);
    thread.map_err(|error| format!("cannot start the {name} thread: {error}"))
}
