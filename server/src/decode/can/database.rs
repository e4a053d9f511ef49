//! The messages and signals of a DBC file, and the extraction of a signal's bits from a frame.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::decode::Label;
use crate::decode::raw::{Order, Scaling};

/// The most data in a frame, with CAN FD.
pub const MAX_DATA_BYTES: usize = 64;
/// Marks a 29-bit id, in a DBC as in SocketCAN.
pub const EXTENDED: u32 = 1 << 31;

/// A frame's data, padded so that 16 bytes can be loaded from any offset.
pub type Data = [u8; MAX_DATA_BYTES + 16];

#[derive(Debug, Default, PartialEq)]
pub struct Database {
    /// The messages by id, including the [`EXTENDED`] flag.
    pub(super) messages: HashMap<u32, Message>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Message {
    pub name: String,
    pub length: usize,
    pub groups: Vec<Group>,
}

/// Signals that are present under the same multiplexor values.
#[derive(Debug, PartialEq)]
pub(super) struct Group {
    /// The signals are present if all of these hold.
    pub conditions: Vec<Condition>,
    pub signals: Vec<Signal>,
}

/// The raw values that a multiplexor must have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Condition {
    pub switch: Bits,
    pub values: Vec<RangeInclusive<u64>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Signal {
    pub bits: Bits,
    pub coding: Coding,
    pub scaling: Scaling,
    pub label: Label,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Coding {
    Unsigned,
    Signed,
    Float,
    Double,
}

/// A run of 1 to 64 bits inside a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bits {
    first_byte: u8,
    /// How many bits of the first byte come before the run.
    skipped: u8,
    size: u8,
    is_big: bool,
}

impl Database {
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        let groups = self.messages.values().flat_map(|message| &message.groups);
        groups
            .flat_map(|group| &group.signals)
            .map(|signal| &signal.label)
    }
}

impl Bits {
    /// `start` is a little-endian signal's lowest bit, and a big-endian one's highest. Returns
    /// `None` if the run does not fit in `length` bytes.
    pub fn new(start: u64, size: u64, order: Order, length: usize) -> Option<Self> {
        let is_big = order == Order::Big;
        let position = if is_big { start ^ 7 } else { start };
        let fits = (1..=64).contains(&size)
            && position.checked_add(size)? <= 8 * length.min(MAX_DATA_BYTES) as u64;
        fits.then_some(Self {
            first_byte: (position / 8) as u8,
            skipped: (position % 8) as u8,
            size: size as u8,
            is_big,
        })
    }

    /// Returns the bits, aligned to the top of a word.
    #[inline(always)]
    fn at_top(self, data: &Data) -> u64 {
        let mut window = [0; 16];
        window.copy_from_slice(&data[usize::from(self.first_byte)..][..16]);
        if self.is_big {
            (u128::from_be_bytes(window) << self.skipped >> 64) as u64
        } else {
            ((u128::from_le_bytes(window) >> self.skipped) as u64) << (64 - self.size)
        }
    }

    #[inline(always)]
    fn unsigned(self, data: &Data) -> u64 {
        self.at_top(data) >> (64 - self.size)
    }
}

impl Group {
    #[inline]
    pub fn is_in(&self, data: &Data) -> bool {
        self.conditions.iter().all(|condition| {
            let value = condition.switch.unsigned(data);
            condition.values.iter().any(|range| range.contains(&value))
        })
    }
}

impl Signal {
    #[inline(always)]
    pub fn value(&self, data: &Data) -> f64 {
        let bits = self.bits;
        self.scaling.apply(match self.coding {
            Coding::Unsigned => bits.unsigned(data) as f64,
            Coding::Signed => (bits.at_top(data).cast_signed() >> (64 - bits.size)) as f64,
            Coding::Float => f32::from_bits(bits.unsigned(data) as u32).into(),
            Coding::Double => f64::from_bits(bits.unsigned(data)),
        })
    }
}
