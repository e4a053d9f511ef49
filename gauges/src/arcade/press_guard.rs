//! Keeps a player from dismissing an alarm by accident.

const QUIET_MICROS: u64 = 1_500_000;

/// A timer that ignores presses until there has been a pause. A player presses buttons all the time, so a press answers
/// an alarm only after 1.5 s with no other press and no newer alarm. Times are microseconds since any fixed moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct PressGuard {
    began: u64,
}

impl PressGuard {
    /// Restarts the timer, because an alarm has appeared or a button has been pressed.
    pub fn restart(&mut self, now: u64) {
        self.began = now;
    }

    /// Whether a press at `now` counts.
    pub fn is_over(&self, now: u64) -> bool {
        now.saturating_sub(self.began) >= QUIET_MICROS
    }
}
