//! Turns the bytes that senders write into samples. Nothing here does I/O or reads a clock.
//!
//! For text, a [`Reader`] splits bytes into records (usually lines), and `detect` tries each
//! format's parser on a record. A parser *stages* its samples in a batch, which reaches the
//! [`Sink`] only if the whole record was understood. Lines that repeat with other numbers skip the
//! parsers through `templates`.
//!
//! `binary`, `can` and `modbus` know their channels beforehand, and write through a
//! [`ChannelWriter`].

mod batch;
pub mod binary;
pub mod can;
mod cells;
mod clean;
mod damage;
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
mod reading;
mod reason;
mod records;
mod row;
mod sample;
mod senders;
mod sink;
mod stamp;
mod statsd;
mod tables;
mod tags;
mod teleplot;
mod templates;
#[cfg(test)]
mod tests;
mod units;
mod unread_words;
mod value_words;
mod words;
mod writer;

pub(crate) use decimal::at as decimal_at;
pub(crate) use headings::{
    TimeUnit, bracketed_unit, is_plainly_time, mentions_time, mentions_time_or_its_unit,
    split_heading,
};
pub use log::Log;
pub(crate) use nmea::checked_sentence;
pub(crate) use number::leading as leading_number;
pub use options::{Format, Pattern, ReadOptions};
pub use reader::{Framer, Reader};
pub use reading::{Overload, Reading};
pub use reason::Reason;
pub(crate) use sample::BOOLEAN;
pub use sample::{Hints, MAX_NAME_BYTES, MAX_UNIT_BYTES, Refusal, Sample};
pub use sink::Sink;
pub use stamp::Stamp;
pub(crate) use units::is_common as is_common_unit;
pub(crate) use value_words::{fault_named, state_named, truth};
pub use writer::{ChannelWriter, Label};

/// The maximum length of a text record.
pub const MAX_RECORD_BYTES: usize = 64 * 1024;
