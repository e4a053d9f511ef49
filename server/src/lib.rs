//! The Blockgauge daemon: measurements in, one character screen out.

pub mod bench;
mod check;
pub mod cli;
pub mod clock;
pub mod config;
mod daemon;
mod display;
mod export;
pub mod expr;
pub mod fonts;
pub mod formats;
pub mod http;
pub mod hub;
mod lcd;
pub mod live;
mod logs;
pub mod notify;
mod recording;
mod replay;
mod simulate;
pub mod sources;
mod state;
mod trust;
pub mod views;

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
