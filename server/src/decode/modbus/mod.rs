//! The logic of a Modbus client, without I/O: what to request, when, and what the answers mean.

mod block;
mod register;
mod request;
mod schedule;
#[cfg(test)]
mod tests;

pub use block::{Answer, Block, ReadEntry};
pub use register::{Area, Register, Span};
pub use request::{MAX_FRAME_BYTES, Mismatch, Protocol, Request};
pub use schedule::{BUSY_WAITS, Failure, Schedule};
