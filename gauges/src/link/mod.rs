//! The link protocol, which carries frames to an LCD board over a serial line that may damage them.
//! See `docs/internals/wire.md`.
//!
//! Nothing here does I/O or reads a clock. Times are milliseconds from any fixed moment.

#[cfg(feature = "games")]
mod controls;
mod dead;
mod message;
mod packet;
mod sender;
#[cfg(test)]
mod tests;

#[cfg(feature = "games")]
pub use controls::Controls;
pub use dead::{DEAD_AFTER_MS, mark_dead};
pub use message::{BoardMessage, DaemonMessage, Input};
pub use packet::{MAX_PACKET, Unpacker};
pub use sender::{BoardEvent, FrameSender};
