//! The units that a sender's timestamps can be in.

use serde::Deserialize;

/// What a stamp counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    S,
    Ms,
    #[serde(alias = "µs", alias = "μs")]
    Us,
    Ns,
}

impl Unit {
    pub(super) const ALL: [Self; 4] = [Self::S, Self::Ms, Self::Us, Self::Ns];

    pub(super) fn micros(self) -> f64 {
        [1e6, 1e3, 1.0, 1e-3][self as usize]
    }

    pub(super) fn symbol(self) -> &'static str {
        ["s", "ms", "µs", "ns"][self as usize]
    }
}
