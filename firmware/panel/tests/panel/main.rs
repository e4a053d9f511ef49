//! The board's behaviour, against the daemon's real sender.

mod alone;
mod buttons;
mod linked;
mod rig;
