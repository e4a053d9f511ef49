//! Runs the bench file's tests on real hardware, and leaves the rig safe however they end.
//!
//! The logic does no I/O and reads no clock, but acts through a [`rig::Rig`], so the property tests drive it on
//! virtual time. `procedure` takes a test from its beginning to its `finally`, and `steps` runs the steps between, in
//! the order of `plan`. `signals` carries whatever ends or wakes a test from other threads, and `watch` raises those
//! that come from the bench. The bench itself measures.
//!
//! [`Sequencer`] is the interface for the rest of the daemon. It gives each test a thread for its `job`, whose `live_rig`
//! sends `commands` as they were at the start, and keeps in the `store` what the next start needs after a crash.
//! `stuck_ports` keeps one device from holding back the `finally` of another.

mod checkpoint_file;
mod commands;
mod controller;
mod display;
mod ending;
mod fields;
mod finally;
mod job;
mod live_rig;
mod plan;
mod procedure;
mod ramp;
mod rescue;
mod rig;
mod signals;
mod status;
mod steps;
mod store;
mod stuck_ports;
#[cfg(test)]
mod tests;
mod watch;

pub(crate) use controller::{Sequencer, StartError, StartRequest};
pub(crate) use display::connect_screens;
pub(crate) use live_rig::Parts;
pub(crate) use rescue::send_stored_finally;
pub(crate) use status::{Phase, Question, Status, TestRun};
