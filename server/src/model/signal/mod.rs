//! Signal processing on samples that have times of their own. Expressions, spectrum and XY pages and the history's
//! analyses all use it, so they agree.
//!
//! `window` keeps the latest samples, `resample` makes them evenly spaced or says why it cannot, and `spectrum`
//! transforms them. `median` and `lowpass` are filters, and `pairs` joins two channels by time. `gap` tells a pause
//! from missing samples.

mod gap;
mod lowpass;
mod median;
mod pairs;
mod resample;
mod spectrum;
#[cfg(test)]
mod tests;
mod window;

pub(crate) use gap::longest_silence;
pub(crate) use lowpass::Lowpass;
pub(crate) use median::MovingMedian;
pub(crate) use pairs::{Track, pair_by_time};
pub(crate) use resample::Flaw;
pub(crate) use spectrum::{Peak, Spectrum};
pub(crate) use window::SampleWindow;

/// A time in microseconds, and a value. NaN is a fault.
pub(crate) type TimedValue = (i64, f64);
