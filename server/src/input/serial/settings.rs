//! A serial source's settings.

use std::fmt;
use std::path::PathBuf;

pub use serial2::Parity;

use crate::input::stream::Poll;

/// The keys of `[[serial]]` that say how to open a port, and what to ask of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Serial {
    pub path: PathBuf,
    pub baud: u32,
    /// Whether `baud` is only the first rate to try.
    pub finds_baud: bool,
    pub framing: Framing,
    /// Whether to raise DTR.
    pub dtr: bool,
    pub poll: Option<Poll>,
}

impl Serial {
    /// Returns the settings that read `path` at 8N1, without polling.
    pub fn on(path: PathBuf, baud: u32) -> Self {
        Self {
            path,
            baud,
            finds_baud: false,
            framing: Framing {
                data_bits: 8,
                parity: Parity::None,
                stop_bits: 1,
            },
            dtr: true,
            poll: None,
        }
    }
}

/// The data bits, parity and stop bits of a serial line. It prints as in `7E1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Framing {
    /// 5 to 8.
    pub data_bits: u8,
    /// The parity bit.
    pub parity: Parity,
    /// 1 or 2.
    pub stop_bits: u8,
}

impl fmt::Display for Framing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parity = match self.parity {
            Parity::None => 'N',
            Parity::Even => 'E',
            Parity::Odd => 'O',
        };
        write!(out, "{}{parity}{}", self.data_bits, self.stop_bits)
    }
}
