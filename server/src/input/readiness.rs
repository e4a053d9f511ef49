//! Waits for a socket with `poll`. A read time-out would be simpler, but Windows leaves a socket in an undefined state
//! once one has expired.

use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fd::AsFd;

/// Returns whether `socket` has data, a connection or an error to give within `wait`.
pub(super) fn is_readable_within(socket: &impl AsFd, wait: Duration) -> io::Result<bool> {
    let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
    Ok(poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&wait))? > 0)
}
