//! Brings a slow clock up to the daemon's. All its times are in microseconds.
//!
//! A batch may be late because it was held up. Only when every batch of a second is late is it
//! the clock that has fallen behind.

const WINDOW: f64 = 1e6;
const WINDOW_BATCHES: u32 = 3;
/// Less than this is left alone, so that a good clock keeps its exact spacing.
const TOLERATED: f64 = 1000.0;
/// What would take a larger share of the time to make up is no drift, and is made up at once.
const FASTEST: f64 = 0.1;

#[derive(Default)]
pub(super) struct Drift {
    since: f64,
    batches: u32,
    /// How late the window's first batch was, and its least late one.
    first: f64,
    least: f64,
    /// What has yet to be made up, and its share of the time.
    owed: f64,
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

    /// How much later to put a batch that is `late` and that goes on by `advance`.
    pub fn shift(&mut self, arrival: f64, late: f64, advance: f64) -> f64 {
        self.least = self.least.min(late);
        self.batches = self.batches.saturating_add(1);
        let window = arrival - self.since;
        if window >= WINDOW && self.batches >= WINDOW_BATCHES {
            let is_backlog = self.first - late > FASTEST * window;
            let owed = Some(self.least).filter(|&least| least > TOLERATED && !is_backlog);
            self.restart(arrival, late);
            self.owed = owed.unwrap_or(0.0);
            self.rate = self.owed / window;
        }
        let due = match self.rate > FASTEST {
            true => self.owed,
            false => self.owed.min(advance * self.rate),
        };
        // Whole microseconds, or rounding would make even stamps uneven.
        let shift = due.ceil().min(late.floor());
        for behind in [&mut self.owed, &mut self.first, &mut self.least] {
            *behind -= shift;
        }
        shift
    }
}
