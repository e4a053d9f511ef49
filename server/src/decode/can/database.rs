//! The messages and signals of a DBC file, and the extraction of a signal's bits from a frame.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::j1939;
use crate::decode::Label;
use crate::decode::prefix::write_prefix;
use crate::decode::raw::{Order, Scaling};

/// The most data in a frame, with CAN FD.
pub const MAX_DATA_BYTES: usize = 64;
/// Marks a 29-bit id, in a DBC as in SocketCAN.
pub const EXTENDED: u32 = 1 << 31;
pub const HIGHEST_STANDARD_ID: u32 = 0x7FF;

/// A frame's data, padded so that 16 bytes can be loaded from any offset.
pub type Data = [u8; MAX_DATA_BYTES + 16];

#[derive(Debug, Default, PartialEq)]
pub struct Database {
    /// The messages by id, including the [`EXTENDED`] flag.
    pub(super) messages: HashMap<u32, Message>,
    /// The ids of the J1939 messages, by their parameter group number.
    pub(super) ids_by_pgn: HashMap<u32, Vec<u32>>,
    pub(super) channels: usize,
    /// Why wanted signals were left out.
    pub omissions: Vec<Mistake>,
}

/// Something wrong in a DBC file.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Mistake {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

#[derive(Debug, PartialEq)]
pub(super) struct Message {
    /// Its position among the messages of the database.
    pub index: usize,
    pub name: String,
    pub length: usize,
    pub is_j1939: bool,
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
    /// The bit patterns that stand for no reading.
    pub faults: Box<[RangeInclusive<u64>]>,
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
    /// Returns the message that describes frames with `id`, and the id that the DBC gives it.
    #[inline]
    pub(super) fn find(&self, id: u32) -> Option<(u32, &Message)> {
        if let Some(message) = self.messages.get(&id) {
            return Some((id, message));
        }
        if id & EXTENDED == 0 {
            return None;
        }
        let own_id = j1939::closest(self.ids_by_pgn.get(&j1939::pgn(id))?, id)?;
        Some((own_id, &self.messages[&own_id]))
    }

    /// Describes the first few omissions, and counts the rest.
    pub fn warnings(&self) -> Vec<String> {
        let (listed, rest) = self.omissions.split_at(self.omissions.len().min(5));
        let listed = listed.iter().map(|it| format!("left out of the DBC, {it}"));
        let more = (!rest.is_empty()).then(|| format!("left out of the DBC: {} more", rest.len()));
        listed.chain(more).collect()
    }

    /// Returns the name of each message, with the names that its channels have under a source's `prefix`.
    pub fn channels_by_message(&self, prefix: &str) -> Vec<(&str, Vec<String>)> {
        let mut start = String::new();
        write_prefix(prefix, &"", &mut start);
        let messages = self.messages.values().map(|message| {
            let signals = message.groups.iter().flat_map(|group| &group.signals);
            let names = signals.map(|signal| format!("{start}{}", signal.label.name));
            (&*message.name, names.collect())
        });
        messages.collect()
    }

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

    /// Whether the run lies wholly in the first `length` bytes.
    pub fn fits(self, length: usize) -> bool {
        8 * usize::from(self.first_byte) + usize::from(self.skipped + self.size) <= 8 * length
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
    /// Whether its multiplexors lie wholly in the first `length` bytes.
    pub fn is_decided_by(&self, length: usize) -> bool {
        self.conditions.iter().all(|it| it.switch.fits(length))
    }

    #[inline]
    pub fn is_in(&self, data: &Data) -> bool {
        self.conditions.iter().all(|condition| {
            let value = condition.switch.unsigned(data);
            condition.values.iter().any(|range| range.contains(&value))
        })
    }
}

impl Signal {
    /// Returns the scaled value, or NaN for a fault.
    #[inline(always)]
    pub fn value(&self, data: &Data) -> f64 {
        let bits = self.bits;
        if self
            .faults
            .iter()
            .any(|it| it.contains(&bits.unsigned(data)))
        {
            return f64::NAN;
        }
        self.scaling.apply(match self.coding {
            Coding::Unsigned => bits.unsigned(data) as f64,
            Coding::Signed => (bits.at_top(data).cast_signed() >> (64 - bits.size)) as f64,
            Coding::Float => f32::from_bits(bits.unsigned(data) as u32).into(),
            Coding::Double => f64::from_bits(bits.unsigned(data)),
        })
    }
}
