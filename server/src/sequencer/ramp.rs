//! The times and the setpoints of a ramp.

use std::time::Duration;

use crate::base::number::{decimals, to_decimals};
use crate::model::config::Ramp;

/// Returns the setpoint at `elapsed` into `hold`. It has only the decimals that resolve a tenth of the change between
/// two commands, so that a device is sent 0.3 and not 0.30000000000000004.
pub(super) fn setpoint(ramp: &Ramp, hold: Duration, elapsed: Duration) -> f64 {
    let Ramp { from, to, .. } = *ramp;
    if elapsed >= hold || from == to {
        return to;
    }
    let increment = (to - from).abs() * ramp.every.min(hold).div_duration_f64(hold);
    let needed = (1.0 - increment.log10()).ceil().clamp(0.0, 30.0) as usize;
    let exact = from + (to - from) * elapsed.div_duration_f64(hold);
    let rounded = to_decimals(exact, needed.max(decimals(from)).max(decimals(to)));
    rounded.clamp(from.min(to), from.max(to))
}

/// Returns when the command after the one at `last` is due, as a time into `hold`. If `elapsed` is past several,
/// because the device is slow, all but the latest are left out. The last command is at the hold's end.
pub(super) fn next_due(ramp: &Ramp, hold: Duration, last: Duration, elapsed: Duration) -> Duration {
    let late = Duration::from_micros((elapsed.as_micros() % ramp.every.as_micros()) as u64);
    (last + ramp.every).max(elapsed - late).min(hold)
}
