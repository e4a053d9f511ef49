//! The public Rust items. Their paths and shapes are fixed, and nothing in the daemon uses this module.

mod adaptors;
pub mod exports;
pub mod harness;
