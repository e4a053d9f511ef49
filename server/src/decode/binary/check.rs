//! The checksum or CRC that ends a frame.

use std::fmt;
use std::sync::Arc;

use crc::{Crc, NoTable, Table};

use super::catalogue::{CATALOGUE, CrcSpec};
use crate::base::names::nearest;
use crate::decode::raw::Order;

#[derive(Clone)]
pub enum Check {
    Sum8,
    Xor8,
    Crc(&'static CrcSpec, Arc<Crc<u64, Table<16>>>),
}

impl Check {
    /// Looks up a check by name. The error suggests a fix.
    pub fn named(name: &str) -> Result<Self, String> {
        match (
            &*name.to_ascii_lowercase(),
            CATALOGUE.iter().find(|entry| entry.is_called(name)),
        ) {
            ("sum8", _) => Ok(Self::Sum8),
            ("xor8", _) => Ok(Self::Xor8),
            (_, Some(entry)) => Ok(Self::Crc(
                entry,
                Arc::new(Crc::<u64, Table<16>>::new(&entry.algorithm)),
            )),
            _ => {
                let names: Vec<_> = CATALOGUE.iter().map(CrcSpec::name).collect();
                let aliases = CATALOGUE
                    .iter()
                    .flat_map(|entry| entry.aliases)
                    .chain(&["sum8", "xor8"]);
                Err(
                    match nearest(
                        name,
                        names.iter().map(String::as_str).chain(aliases.copied()),
                    ) {
                        Some(nearest) => format!("did you mean {nearest:?}?"),
                        None => {
                            "write \"sum8\", \"xor8\" or a CRC's name, such as \"CRC-16/MODBUS\""
                                .into()
                        }
                    },
                )
            }
        }
    }

    pub fn bits(&self) -> u8 {
        match self {
            Self::Sum8 | Self::Xor8 => 8,
            Self::Crc(entry, _) => entry.algorithm.width,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bits().div_ceil(8).into()
    }

    #[inline]
    pub fn of(&self, bytes: &[u8]) -> u64 {
        match self {
            Self::Sum8 => bytes
                .iter()
                .fold(0_u8, |sum, byte| sum.wrapping_add(*byte))
                .into(),
            Self::Xor8 => bytes.iter().fold(0, |sum, byte| sum ^ byte).into(),
            Self::Crc(_, crc) => crc.checksum(bytes),
        }
    }

    /// Searches the CRCs of this width for one that `frame` passes, and returns the bench file keys
    /// for it. Widths under 16 bits are skipped, since some CRC would fit by chance.
    pub fn guess(&self, frame: &[u8], sync_bytes: usize, order: Order) -> Option<String> {
        let (covered, sent) = frame.split_at(frame.len() - self.bytes());
        let orders = [(Order::Little, "little"), (Order::Big, "big")];
        let ways = [sync_bytes, 0]
            .into_iter()
            .flat_map(|start| orders.map(|order| (start, order)));
        let alike = CATALOGUE
            .iter()
            .filter(|entry| entry.algorithm.width == self.bits() && self.bits() >= 16);
        let mut tries = alike.flat_map(|entry| ways.clone().map(move |way| (entry, way)));
        let (entry, (start, (own_order, order_name))) =
            tries.find(|&(entry, (start, (order, _)))| {
                Crc::<u64, NoTable>::new(&entry.algorithm).checksum(&covered[start..])
                    == number(sent, order)
            })?;
        let mut keys = format!("check = {:?}", entry.name());
        if start < sync_bytes {
            keys += ", check_sync = true";
        }
        if own_order != order {
            keys += &format!(", check_order = {order_name:?}");
        }
        Some(keys)
    }
}

/// Reads the checksum that was sent in `bytes`.
#[inline]
pub fn number(bytes: &[u8], order: Order) -> u64 {
    let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    match order {
        Order::Little => bytes.iter().rev().fold(0, append),
        Order::Big => bytes.iter().fold(0, append),
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sum8 => out.write_str("sum8"),
            Self::Xor8 => out.write_str("xor8"),
            Self::Crc(entry, _) => out.write_str(&entry.name()),
        }
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Crc(own, _), Self::Crc(other, _)) => own == other,
            (Self::Sum8, Self::Sum8) | (Self::Xor8, Self::Xor8) => true,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_and_alias_gives_its_catalogues_check_value() {
        for entry in CATALOGUE {
            let name = entry.name();
            assert_eq!(
                Check::named(&name).unwrap().of(b"123456789"),
                entry.algorithm.check,
                "{name}"
            );
            for alias in entry.aliases {
                assert_eq!(
                    CATALOGUE
                        .iter()
                        .filter(|entry| entry.is_called(alias))
                        .count(),
                    1,
                    "{alias}"
                );
            }
        }
        for (name, expected) in [
            ("crc16-ccitt-false", 0x29B1),
            ("crc32", 0xCBF4_3926),
            ("sum8", 0xDD),
            ("XOR8", 0x31),
        ] {
            assert_eq!(Check::named(name).unwrap().of(b"123456789"), expected);
        }
    }
}
