//! The part of the bench file that says how channels are judged and shown: `[[channel]]`,
//! `[[page]]`, `[[test]]` and a few top-level keys.
//!
//! Sources and outputs are deliberately kept in `setup`. A recording carries its own bench file,
//! and reading that as a [`Config`] can never open a port.

mod bench_config;
mod channel;
mod computed;
pub mod edit;
mod form;
mod keys;
mod page;
mod read;
mod rules;
mod scaling;
mod step_channel;
mod test;

pub use blockgauge_gauges::{Style, Theme};

pub use bench_config::Config;
pub(crate) use bench_config::IDLE_AFTER;
pub use channel::{Calibration, Deadband, LimitSet, LimitSets, Limits, Scale, Setpoint, When};
pub use edit::Changes;
pub use keys::{ChannelRule, ChannelSettings};
pub use page::{Page, PageKind, SpectrumPage, TrendPage, XyPage};
pub use read::{KnownCommands, parse_alone, read};
pub(crate) use rules::Rules;
pub(crate) use scaling::{Rescale, Scaling, ValueInfo};
pub(crate) use step_channel::STEP_CHANNEL;
pub use test::{Measure, Ramp, SendCommand, Step, Sweep, Take, Test};
