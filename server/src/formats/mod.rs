//! Turns what senders write into samples. No I/O, and no clock.

mod options;
mod sample;

pub use options::{Format, Pattern, ReadOptions};
pub use sample::{MAX_NAME_BYTES, MAX_UNIT_BYTES, Reading, Refusal, Sample, Sink};
