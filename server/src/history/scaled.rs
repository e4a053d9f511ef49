//! Fixed-point conversion: finds the fewest decimals at which all values are exact integers, as those of most
//! senders are.

use anyhow::Result;

use super::blocks::Blocks;
use super::checksum::Damaged;

const POWERS: [f64; 10] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

/// Returns ten to the power of `decimals`.
pub(super) fn power(decimals: u8) -> Result<f64> {
    Ok(*POWERS.get(usize::from(decimals)).ok_or(Damaged)?)
}

pub(super) struct Scaled {
    pub decimals: u8,
    /// A fault repeats the number before it.
    pub numbers: Vec<i64>,
    /// The indexes of the faults.
    pub faults: Vec<i64>,
}

impl Scaled {
    /// Converts `values`, or returns `None` if they are not exact at nine decimals or fewer. The loops are
    /// branchless so that they vectorise.
    pub fn of(values: &[f64]) -> Option<Self> {
        /// Adding this rounds any number below a third of it to an integer, which is then in the lowest bits of the
        /// sum.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let (decimals, power) = (0..).zip(POWERS).find(|&(_, power)| {
            let is_exact = |value: f64| {
                let number = value * power + ROUNDER - ROUNDER;
                (number / power == value) & (number.abs() < ROUNDER / 3.0) | value.is_nan()
            };
            let are_exact = |some: &[f64]| some.iter().fold(true, |all, &it| all & is_exact(it));
            values.chunks(256).all(are_exact)
        })?;
        let number = |value: &f64| {
            (value * power + ROUNDER)
                .to_bits()
                .wrapping_sub(ROUNDER.to_bits())
        };
        let mut numbers = Vec::from_iter(values.iter().map(|value| number(value) as i64));
        let mut faults = Vec::new();
        if values.iter().fold(false, |any, value| any | value.is_nan()) {
            for index in (0..values.len()).filter(|&index| values[index].is_nan()) {
                numbers[index] = index.checked_sub(1).map_or(0, |before| numbers[before]);
                faults.push(index as i64);
            }
        }
        Some(Self {
            decimals,
            numbers,
            faults,
        })
    }

    /// Returns the numbers bit-packed, if that is possible and there is no fault.
    pub fn blocks(&self) -> Option<Blocks> {
        self.faults.is_empty().then(|| Blocks::of(&self.numbers))?
    }

    pub fn values(self) -> Result<Vec<f64>> {
        let power = power(self.decimals)?;
        let numbers = self.numbers.into_iter();
        let mut values: Vec<_> = numbers.map(|number| number as f64 / power).collect();
        for index in self.faults {
            *values.get_mut(index as usize).ok_or(Damaged)? = f64::NAN;
        }
        Ok(values)
    }
}
