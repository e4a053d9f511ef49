//! Size and time limits that HTTP requests and WebSocket messages share.

use std::time::Duration;

/// The largest WebSocket message, request body or request head that a client may send.
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// The time allowed for a request's head, and then again for the rest of the request.
pub(super) const REQUEST_TIME: Duration = Duration::from_secs(10);
/// The time allowed for making an envelope, which plays whole recordings.
pub(super) const ENVELOPE_TIME: Duration = Duration::from_secs(300);
