//! The checksum or CRC that ends a frame.

use std::fmt;
use std::sync::Arc;

use crc::{Crc, NoTable, Table};

use super::catalogue::{CATALOGUE, CrcSpec, is_same_name};
use super::sums::{SUMS, Sum};
use crate::base::names::nearest;
use crate::decode::raw::Order;

#[derive(Clone)]
pub enum Check {
    Sum(Sum),
    Crc(&'static CrcSpec, Arc<Crc<u64, Table<16>>>),
}

impl Check {
    /// Looks up a check by name. The error suggests a fix.
    pub fn named(name: &str) -> Result<Self, String> {
        match (
            SUMS.iter().find(|sum| is_same_name(sum.name, name)),
            CATALOGUE.iter().find(|entry| entry.is_called(name)),
        ) {
            (Some(&sum), _) => Ok(Self::Sum(sum)),
            (_, Some(entry)) => Ok(Self::Crc(
                entry,
                Arc::new(Crc::<u64, Table<16>>::new(&entry.algorithm)),
            )),
            _ => {
                let names: Vec<_> = CATALOGUE.iter().map(CrcSpec::name).collect();
                let aliases = CATALOGUE
                    .iter()
                    .flat_map(|entry| entry.aliases)
                    .copied()
                    .chain(SUMS.map(|sum| sum.name));
                Err(
                    match nearest(
                        name,
                        names
                            .iter()
                            .map(String::as_str)
                            .chain(aliases.map(|alias| alias as &str)),
                    ) {
                        Some(nearest) => format!("did you mean {nearest:?}?"),
                        None => format!(
                            "write one of {:?}, or a CRC's name such as \"CRC-16/MODBUS\"",
                            SUMS.map(|sum| sum.name)
                        ),
                    },
                )
            }
        }
    }

    pub fn bits(&self) -> u8 {
        match self {
            Self::Sum(sum) => sum.bits,
            Self::Crc(entry, _) => entry.algorithm.width,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bits().div_ceil(8).into()
    }

    #[inline]
    pub fn of(&self, bytes: &[u8]) -> u64 {
        match self {
            Self::Sum(sum) => sum.of(bytes),
            Self::Crc(_, crc) => crc.checksum(bytes),
        }
    }

    /// Searches the checks of this width for one that `frame`, without its tail, passes. Returns the
    /// bench file keys for it. Widths under 16 bits are skipped, since some would fit by chance.
    pub fn guess(&self, frame: &[u8], sync_bytes: usize, order: Order) -> Option<String> {
        let bits = Some(self.bits()).filter(|&bits| bits >= 16)?;
        let (covered, sent) = frame.split_at(frame.len() - self.bytes());
        let orders = [(Order::Little, "little"), (Order::Big, "big")];
        let ways = [sync_bytes, 0, sync_bytes.min(1), sync_bytes.min(2)]
            .into_iter()
            .flat_map(|start| orders.map(|order| (start, order)));
        let way_of = |check: &dyn Fn(&[u8]) -> u64| {
            ways.clone()
                .find(|&(start, (order, _))| check(&covered[start..]) == number(sent, order))
        };
        let sums = SUMS.iter().filter(|sum| sum.bits == bits);
        let sums =
            sums.filter_map(|sum| Some((sum.name.to_owned(), way_of(&|bytes| sum.of(bytes))?)));
        let crcs = CATALOGUE
            .iter()
            .filter(|entry| entry.algorithm.width == bits);
        let crcs = crcs.filter_map(|entry| {
            let crc = Crc::<u64, NoTable>::new(&entry.algorithm);
            Some((entry.name(), way_of(&|bytes| crc.checksum(bytes))?))
        });
        let (name, (start, (own_order, order_name))) = crcs.chain(sums).next()?;
        let mut keys = format!("check = {name:?}");
        match start {
            _ if start == sync_bytes => {}
            0 => keys += ", check_sync = true",
            _ => keys += &format!(", check_from = {start}"),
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
            Self::Sum(sum) => out.write_str(sum.name),
            Self::Crc(entry, _) => out.write_str(&entry.name()),
        }
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Crc(own, _), Self::Crc(other, _)) => own == other,
            (Self::Sum(own), Self::Sum(other)) => own == other,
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
            ("sum8-negated", 0x23),
            ("sum8_inverted", 0x22),
            ("sum16", 0x01DD),
            ("sum16-negated", 0xFE23),
            ("sum16-inverted", 0xFE22),
            ("fletcher8", 0x15DD),
            ("Fletcher-16", 0x1EDE),
        ] {
            assert_eq!(Check::named(name).unwrap().of(b"123456789"), expected);
        }
    }
}
