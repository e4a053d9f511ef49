//! The board's behaviour, against the daemon's real sender.

mod alone;
mod buttons;
mod gauges;
mod linked;
mod rig;
