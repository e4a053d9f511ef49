//! The Blockgauge daemon: measurements in, one character screen out.

// The layers, which `docs/architecture.md` maps. They are private: `released` chooses what is public.
mod base;
mod commands;
mod decode;
mod input;
mod model;
mod output;
mod released;
mod screen;
mod serve;
mod setup;
mod store;

pub use released::exports::*;
#[doc(hidden)]
pub use released::harness::Harness;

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
