//! Utilities that every layer may use. Nothing here depends on the bench.

pub mod clock;
pub(crate) mod columnar;
pub mod comparable;
pub(crate) mod conversion;
pub mod files;
pub mod fonts;
pub mod keys;
pub mod lanes;
pub mod log;
pub mod name_index;
pub mod names;
pub mod number;
pub mod process;
pub mod span;
pub mod threads;
pub mod tls;
pub mod token_bucket;
pub mod view;
