//! Compensates for a sender's clock that runs slower than the daemon's. All times are in
//! microseconds.
//!
//! One late batch may just have been delayed. Only if every batch in a second is late has the clock
//! fallen behind, and that lag is then slewed out gradually.

const WINDOW: f64 = 1e6;
const WINDOW_BATCHES: u32 = 3;
/// Less than this is left alone, so that a good clock keeps its exact spacing.
const TOLERATED: f64 = 1000.0;
/// The highest slew rate. A lag that would need more is not drift, and is corrected in one step.
const FASTEST: f64 = 0.1;

#[derive(Default)]
pub(super) struct Drift {
    since: f64,
    batches: u32,
    /// How late the window's first batch was, and its least late one.
    first: f64,
    least: f64,
    /// The lag that is still to be corrected, and the rate at which to slew it.
    lag: f64,
    rate: f64,
}

impl Drift {
    /// Begins a window with a batch that is `late`.
    pub fn restart(&mut self, arrival: f64, late: f64) {
        *self = Self {
            since: arrival,
            first: late,
            least: late,
            ..Self::default()
        };
    }

    /// Returns the correction to add to a batch that is `late` and that ends `advance` after the
    /// last one.
    pub fn shift(&mut self, arrival: f64, late: f64, advance: f64) -> f64 {
        self.least = self.least.min(late);
        self.batches = self.batches.saturating_add(1);
        let window = arrival - self.since;
        if window >= WINDOW && self.batches >= WINDOW_BATCHES {
            let is_backlog = self.first - late > FASTEST * window;
            let lag = Some(self.least).filter(|&least| least > TOLERATED && !is_backlog);
            self.restart(arrival, late);
            self.lag = lag.unwrap_or(0.0);
            self.rate = self.lag / window;
        }
        let due = match self.rate > FASTEST {
            true => self.lag,
            false => self.lag.min(advance * self.rate),
        };
        // Whole microseconds, or rounding would make even stamps uneven.
        let shift = due.ceil().min(late.floor());
        for behind in [&mut self.lag, &mut self.first, &mut self.least] {
            *behind -= shift;
        }
        shift
    }
}
