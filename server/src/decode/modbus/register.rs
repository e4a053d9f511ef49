//! One value of a Modbus device: where it is, and how it is stored.

use std::fmt;

use serde::Deserialize;

use crate::decode::raw::{Order, Scaling, Type};

/// The four data tables of a Modbus device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Holding,
    Input,
    Coil,
    Discrete,
}

impl Area {
    pub const ALL: [Self; 4] = [Self::Holding, Self::Input, Self::Coil, Self::Discrete];

    /// Returns the table's key in the bench file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Holding => "holding",
            Self::Input => "input",
            Self::Coil => "coil",
            Self::Discrete => "discrete",
        }
    }

    pub fn has_bits(self) -> bool {
        matches!(self, Self::Coil | Self::Discrete)
    }

    /// Returns how many registers or bits one request may read.
    pub fn max_count(self) -> u32 {
        if self.has_bits() { 2000 } else { 125 }
    }

    /// Suggests the zero-based address, if `address` looks like a manual's 40001 or 400001.
    pub fn numbering_advice(self, address: u32) -> Option<String> {
        let lead = match self {
            Self::Holding => 4,
            Self::Input => 3,
            Self::Discrete => 1,
            Self::Coil => return None,
        };
        let within =
            |(first, count): (u32, u32)| address.checked_sub(first).filter(|&meant| meant < count);
        let meant = [(lead * 10_000 + 1, 9999), (lead * 100_000 + 1, 65_536)]
            .into_iter()
            .find_map(within)?;
        Some(format!(
            "addresses count from 0, so a manual's {address} is {} = {meant}",
            self.key()
        ))
    }
}

/// The order of a number's bytes on the wire, with A the highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WordOrder {
    #[default]
    Abcd,
    Cdab,
    Badc,
    Dcba,
}

impl WordOrder {
    /// Converts between the wire's byte order and big-endian, in either direction.
    fn rearrange(self, bytes: &mut [u8]) {
        if matches!(self, Self::Cdab | Self::Dcba) {
            bytes.reverse();
        }
        if matches!(self, Self::Cdab | Self::Badc) {
            bytes.chunks_mut(2).for_each(<[u8]>::reverse);
        }
    }
}

/// A range of registers or bits on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub device: u8,
    pub area: Area,
    pub start: u16,
    pub count: u16,
}

impl Span {
    pub fn end(self) -> u32 {
        u32::from(self.start) + u32::from(self.count)
    }

    /// Returns the length of the span's data in an answer.
    pub fn bytes(self) -> usize {
        let count = usize::from(self.count);
        if self.area.has_bits() {
            count.div_ceil(8)
        } else {
            2 * count
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "device {}, {} {}",
            self.device,
            self.area.key(),
            self.start
        )?;
        if self.count > 1 {
            write!(out, " to {}", self.end() - 1)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Register {
    pub span: Span,
    /// The number type. It is ignored for coils and discrete inputs.
    pub kind: Type,
    pub order: WordOrder,
    pub scaling: Scaling,
}

impl Register {
    /// Extracts the register's value from `data`, the answer to a read of `around`.
    pub fn read(&self, around: Span, data: &[u8]) -> f64 {
        let place = usize::from(self.span.start - around.start);
        if self.span.area.has_bits() {
            return (data[place / 8] >> (place % 8) & 1).into();
        }
        let bytes = &mut [0; 8][..self.kind.bytes()];
        bytes.copy_from_slice(&data[2 * place..][..self.kind.bytes()]);
        self.order.rearrange(bytes);
        self.scaling.apply(self.kind.read(bytes, Order::Big))
    }

    /// Encodes the nearest value that the register can hold. Returns `None` if `value` is out of
    /// range.
    pub fn write(&self, value: f64) -> Option<Vec<u8>> {
        if self.span.area.has_bits() {
            return (0.0..=1.0)
                .contains(&value)
                .then(|| vec![value.round() as u8]);
        }
        let mut bytes = self.kind.write(self.scaling.undo(value))?;
        self.order.rearrange(&mut bytes);
        Some(bytes)
    }
}
