//! Finds the raw values of a signal that stand for no reading.
//!
//! A DBC names raw values for two purposes. On a measurement, a name such as `SNA` (signal not
//! available) marks a code that must not be scaled into a value. On an enumeration, every name in
//! its range is a state, including `FAULT` and `Invalid`.

use std::ops::RangeInclusive;

use super::syntax::ValueName;
use crate::decode::can::database::Coding;
use crate::decode::raw::Scaling;

/// Words that say that there is no value. Each may be written as several, as in `Not available`.
const NO_VALUE: &[&str] = &[
    "sna",
    "na",
    "invalid",
    "notvalid",
    "notavailable",
    "notavail",
    "unavailable",
    "nodata",
    "novalue",
    "nosignal",
    "ungültig",
    "ungueltig",
    "nichtverfügbar",
    "nichtverfuegbar",
];
/// Words that say so only on a value that a measurement does not reach.
const TROUBLE: &[&str] = &[
    "error",
    "err",
    "fault",
    "faulty",
    "fail",
    "failed",
    "failure",
    "init",
    "unknown",
    "undefined",
    "reserved",
    "notused",
    "notsupported",
    "notinstalled",
    "outofrange",
    "fehler",
    "fehlerwert",
    "initwert",
    "nichtverbaut",
    "nichtdefiniert",
];

/// What a DBC says of one signal.
pub struct Definition<'a> {
    /// From 1 to 64 bits.
    pub size: u32,
    pub coding: Coding,
    pub scaling: Scaling,
    pub range: Option<(f64, f64)>,
    pub has_unit: bool,
    pub is_j1939: bool,
    pub names: &'a [ValueName<'a>],
}

impl<'a> Definition<'a> {
    /// Returns the bit patterns that are faults, and the names that are left as states.
    pub fn split_names(&self) -> (Vec<RangeInclusive<u64>>, Vec<&'a ValueName<'a>>) {
        let is_enumeration = self.is_enumeration();
        let (mut faults, mut states) = (Vec::from_iter(self.j1939_faults()), Vec::new());
        for name in self.names {
            let Some((pattern, raw)) = self.decode(name.raw) else {
                continue;
            };
            let is_outside = self.is_outside(raw);
            let is_fault = if says(name.name, NO_VALUE) {
                is_outside || !is_enumeration
            } else {
                says(name.name, TROUBLE)
                    && !is_enumeration
                    && (is_outside || self.is_at_an_end(pattern))
            };
            match is_fault {
                true => faults.push(pattern..=pattern),
                false => states.push(name),
            }
        }
        (faults, states)
    }

    /// J1939 sends all ones for "not available". In a number of whole bytes, a highest byte of FE
    /// means "error" and FF "not available", unless the DBC's range takes those in.
    fn j1939_faults(&self) -> Option<RangeInclusive<u64>> {
        if !self.is_j1939 || self.size < 8 || self.coding != Coding::Unsigned {
            return None;
        }
        let first_error = 0xFE_u64 << (self.size - 8);
        let has_codes = self.size.is_multiple_of(8) && self.is_outside(first_error as f64);
        let first = if has_codes {
            first_error
        } else {
            self.all_ones()
        };
        Some(first..=self.all_ones())
    }

    fn is_enumeration(&self) -> bool {
        let names_half = self.names.len() as u64 > self.all_ones() / 2;
        let has_state = || self.names.iter().any(|it| !says(it.name, NO_VALUE));
        self.scaling == Scaling::NONE && (names_half || !self.has_unit && has_state())
    }

    fn all_ones(&self) -> u64 {
        u64::MAX >> (64 - self.size)
    }

    /// Whether `pattern` is one of the two highest numbers, or a signed signal's lowest.
    fn is_at_an_end(&self, pattern: u64) -> bool {
        let highest = self.all_ones() >> u32::from(self.coding == Coding::Signed);
        pattern.abs_diff(highest) <= 1
    }

    /// Returns the bits and the raw number that a named value stands for. Files write a signed
    /// signal's values both with a sign and as unsigned bits.
    fn decode(&self, id: i64) -> Option<(u64, f64)> {
        let (pattern, unused) = (id.cast_unsigned() & self.all_ones(), 64 - self.size);
        let signed = (pattern << unused).cast_signed() >> unused;
        let fits = signed == id || pattern == id.cast_unsigned();
        match self.coding {
            Coding::Unsigned => fits.then_some((pattern, pattern as f64)),
            Coding::Signed => fits.then_some((pattern, signed as f64)),
            Coding::Float => Some(((id as f32).to_bits().into(), id as f64)),
            Coding::Double => Some(((id as f64).to_bits(), id as f64)),
        }
    }

    /// Whether `raw` is more than half a step outside the DBC's range, whose ends may be rounded.
    fn is_outside(&self, raw: f64) -> bool {
        let (a, b) = (self.scaling.apply(raw - 0.5), self.scaling.apply(raw + 0.5));
        self.range
            .is_some_and(|(min, max)| a.min(b) > max || a.max(b) < min)
    }
}

/// Whether `name` has one of `phrases` as whole words, which no `no` or `not` precedes.
fn says(name: &str, phrases: &[&str]) -> bool {
    let (letters, edges) = words(name);
    let text = |from: usize, to: usize| &letters[edges[from]..edges[to]];
    let count = edges.len() - 1;
    (0..count).any(|start| {
        let is_denied = start > 0 && matches!(text(start - 1, start), "no" | "not" | "kein");
        let mut ends = start + 1..=count.min(start + 3);
        !is_denied && ends.any(|end| phrases.contains(&text(start, end)))
    })
}

/// Splits `DI_TEMP_SNA` or `NoDataExists` into words. Returns their letters in lower case, and the
/// offset of each word's start and of the last one's end.
fn words(name: &str) -> (String, Vec<usize>) {
    let (mut letters, mut edges, mut last) = (String::with_capacity(name.len()), Vec::new(), ' ');
    for letter in name.chars() {
        let continues = last.is_alphanumeric() && !(last.is_lowercase() && letter.is_uppercase());
        if letter.is_alphanumeric() {
            edges.extend((!continues).then_some(letters.len()));
            letters.extend(letter.to_lowercase());
        }
        last = letter;
    }
    edges.push(letters.len());
    (letters, edges)
}
