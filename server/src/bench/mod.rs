//! The state of a bench: its channels and their alarms. No I/O, and no clock.

mod snapshot;

pub use snapshot::*;
