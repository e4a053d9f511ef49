//! The state of a bench: its channels, their limits and their alarms.
//!
//! It does no I/O and reads no clock. Time is always an argument, so the daemon, a replay and a
//! check all reach the same results.
//!
//! [`Bench`] (in `state`) owns one component for each concern, such as the channel `table`, the
//! `alarms` list, the `formulas` and the `traces`. A component does not know about `Bench`. The
//! operations that span several are grouped by what starts them: a sample (`feed`, `stamped`), time
//! (`timers`), an operator (`actions`), a new bench file (`membership`, `revise`), a test (`measuring`),
//! a program (`posted`, `waits`) or a replay (`rerun`).

mod actions;
mod alarms;
mod channel;
mod counters;
mod eviction;
mod feed;
mod formulas;
mod hints;
mod limit_sets;
mod measuring;
mod membership;
mod names;
mod observer;
mod origin;
mod pace;
mod persistence;
mod posted;
mod provenance;
mod queries;
mod renaming;
mod rerun;
mod revise;
mod snapshot;
mod stamped;
mod state;
mod statistics;
mod steady;
mod steady_stretch;
mod table;
mod tares;
#[cfg(test)]
mod tests;
mod timers;
mod times;
mod traces;
mod units;
mod view;
mod wait_list;
mod waits;

pub use actions::ActionError;
pub use alarms::Alarms;
pub(crate) use counters::{Stall, Stalls};
pub use feed::Feed;
pub(crate) use formulas::{Integrals, Recollection};
pub(crate) use limit_sets::Choice;
pub(crate) use observer::{Observer, OperatorAction, Violation};
pub use origin::Origin;
pub(crate) use persistence::TaredUnder;
pub(crate) use posted::Posted;
pub use snapshot::*;
pub use state::{Bench, Memory};
pub(crate) use steady_stretch::SteadyStretch;
pub(crate) use times::Times;
pub(crate) use traces::{
    Chart, Column, Hold, PASTS, Past, TRACE_COLUMNS, TRIGGER_COLUMN, Trace, breach,
};
pub(crate) use units::FirstUnits;
pub(crate) use view::BenchView;
pub(crate) use waits::MAX_WAITS;
