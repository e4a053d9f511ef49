//! The conversion of units, for the decoders.

pub use crate::base::conversion::{convert, is_convertible};
