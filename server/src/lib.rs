//! The Blockgauge daemon: measurements in, one character screen out.
//!
//! The crate is a program, and [`main`] is its only supported entry point.
//! `docs/architecture.md` describes the modules.

mod base;
mod cli;
mod decode;
mod export;
mod forward;
mod history;
mod import;
mod input;
mod model;
mod output;
mod playback;
mod recording;
mod report;
mod runs;
mod screen;
mod sequencer;
mod serve;
mod setup;
mod state;
#[doc(hidden)]
pub mod testing;
mod verdict;

pub use cli::main;

/// A property test that tries the same `cases` in every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4025),
        ..Default::default()
    }
}
