//! Turns what senders write into samples. No I/O, and no clock.
//!
//! A [`Reader`] cuts bytes into records. `detect` offers each record to the formats, a module
//! each, which stage what they find in a batch. The batch reaches the [`Sink`] only once the whole
//! record has been understood.

mod batch;
pub mod binary;
pub mod can;
mod cells;
mod clean;
mod conversion;
mod decimal;
mod detect;
pub mod dump;
mod esphome;
mod frames;
mod graphite;
mod headings;
mod influx;
mod json;
mod log;
mod marks;
pub mod modbus;
mod nmea;
mod number;
mod options;
mod pairs;
mod pattern;
mod prefix;
pub mod raw;
mod reader;
mod reason;
mod records;
mod row;
mod sample;
mod senders;
mod shapes;
mod sink;
mod spelt;
mod stamp;
mod statsd;
mod tables;
mod tags;
mod teleplot;
#[cfg(test)]
mod tests;
mod units;
mod words;
mod writer;

pub(crate) use conversion::{convert, is_convertible};
pub(crate) use headings::{
    TimeUnit, bracketed_unit, is_plainly_time, mentions_time, mentions_time_or_its_unit,
    split_heading,
};
pub use log::Log;
pub(crate) use number::leading as leading_number;
pub use options::{Format, Pattern, ReadOptions};
pub use reader::{Framer, Reader};
pub use reason::Reason;
pub use sample::{Hints, MAX_NAME_BYTES, MAX_UNIT_BYTES, Reading, Refusal, Sample};
pub use sink::Sink;
pub(crate) use spelt::{is_fault_word, state_named, truth};
pub use stamp::Stamp;
pub(crate) use units::is_common as is_common_unit;
pub use writer::{ChannelWriter, Label};

/// The longest record.
pub const MAX_RECORD_BYTES: usize = 64 * 1024;
