//! Binary number types, and the linear scaling that turns a raw number into a physical value.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Little,
    Big,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    U8,
    U16,
    U24,
    U32,
    U64,
    I8,
    I16,
    I24,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U24 | Self::I24 => 3,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(
            self,
            Self::U8 | Self::U16 | Self::U24 | Self::U32 | Self::U64
        )
    }

    /// Reads the number at the start of `bytes`, which must be long enough.
    #[inline(always)]
    pub fn read(self, bytes: &[u8], order: Order) -> f64 {
        #[inline(always)]
        fn little<const N: usize>(bytes: &[u8], order: Order) -> [u8; N] {
            let mut little = [0; N];
            little.copy_from_slice(&bytes[..N]);
            if order == Order::Big {
                little.reverse();
            }
            little
        }
        let widened = |[low, middle, high]: [u8; 3]| [0, low, middle, high];
        match self {
            Self::U8 => bytes[0].into(),
            Self::U16 => u16::from_le_bytes(little(bytes, order)).into(),
            Self::U24 => (u32::from_le_bytes(widened(little(bytes, order))) >> 8).into(),
            Self::U32 => u32::from_le_bytes(little(bytes, order)).into(),
            Self::U64 => u64::from_le_bytes(little(bytes, order)) as f64,
            Self::I8 => bytes[0].cast_signed().into(),
            Self::I16 => i16::from_le_bytes(little(bytes, order)).into(),
            Self::I24 => (i32::from_le_bytes(widened(little(bytes, order))) >> 8).into(),
            Self::I32 => i32::from_le_bytes(little(bytes, order)).into(),
            Self::I64 => i64::from_le_bytes(little(bytes, order)) as f64,
            Self::F32 => f32::from_le_bytes(little(bytes, order)).into(),
            Self::F64 => f64::from_le_bytes(little(bytes, order)),
        }
    }

    /// Encodes the nearest number of this type, big-endian. Returns `None` if `value` is out of
    /// range.
    pub fn write(self, value: f64) -> Option<Vec<u8>> {
        let bits = 8 * self.bytes();
        let low = if self.is_unsigned() {
            0
        } else {
            -(1_i128 << (bits - 1))
        };
        match (self, value.round() as i128) {
            _ if !value.is_finite() => None,
            (Self::F32, _) => (value as f32)
                .is_finite()
                .then(|| (value as f32).to_be_bytes().into()),
            (Self::F64, _) => Some(value.to_be_bytes().into()),
            (_, whole) => (low..low + (1 << bits))
                .contains(&whole)
                .then(|| whole.to_be_bytes()[16 - self.bytes()..].into()),
        }
    }
}

/// `raw * factor + offset`, computed with integers where both are short decimals. That makes 3
/// times 0.1 exactly 0.3, so it does not break a limit of 0.3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    times: f64,
    plus: f64,
    over: f64,
}

impl Scaling {
    pub const NONE: Self = Self {
        times: 1.0,
        plus: 0.0,
        over: 1.0,
    };

    pub fn new(factor: f64, offset: f64) -> Self {
        let in_parts_of = |over: f64| Self {
            times: (factor * over).round(),
            plus: (offset * over).round(),
            over,
        };
        let mut decimal = (0..=9).map(|places| in_parts_of(10_u32.pow(places).into()));
        let exact = decimal.find(|it| it.times / it.over == factor && it.plus / it.over == offset);
        exact.unwrap_or(Self {
            times: factor,
            plus: offset,
            over: 1.0,
        })
    }

    #[inline(always)]
    pub fn apply(self, raw: f64) -> f64 {
        (raw * self.times + self.plus) / self.over
    }

    /// Returns the raw number that gives `value`.
    pub fn undo(self, value: f64) -> f64 {
        (value * self.over - self.plus) / self.times
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_factor_gives_the_decimal_that_a_person_would_write() {
        assert_eq!(Scaling::new(0.1, 0.0).apply(3.0), 0.3);
        assert_eq!(Scaling::new(0.01, -273.15).apply(29_315.0), 20.0);
        assert_eq!(Scaling::new(1.0 / 3.0, 0.0).apply(3.0), 1.0);
        assert_eq!(Scaling::new(0.1, -40.0).undo(21.5), 615.0);
    }

    #[test]
    fn whole_numbers_are_written_up_to_the_ends_of_their_range() {
        for (kind, low, high) in [
            (Type::U8, 0.0, 255.0),
            (Type::I16, -32_768.0, 32_767.0),
            (Type::U24, 0.0, 16_777_215.0),
            (Type::I24, -8_388_608.0, 8_388_607.0),
            (Type::U32, 0.0, 4_294_967_295.0),
        ] {
            for value in [low, high] {
                let mut bytes = kind.write(value).unwrap();
                assert_eq!(kind.read(&bytes, Order::Big), value);
                bytes.reverse();
                assert_eq!(kind.read(&bytes, Order::Little), value);
            }
            assert_eq!(
                (kind.write(low - 1.0), kind.write(high + 1.0)),
                (None, None)
            );
        }
    }
}
