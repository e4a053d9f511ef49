//! Carries frames over a serial line that may damage them. See `docs/wire.md`.
//!
//! Nothing here does I/O or reads a clock. Times are milliseconds from any fixed moment.

mod dead;
mod message;
mod packet;
mod sender;
#[cfg(test)]
mod tests;

pub use dead::{DEAD_AFTER_MS, mark_dead, mark_dead_in};
pub use message::{Down, Input, Up};
pub use packet::{MAX_PACKET, Unpacker};
pub use sender::{Event, Sender};
