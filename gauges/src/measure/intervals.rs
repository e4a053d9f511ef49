//! The usual interval between samples, estimated from the last few.

const KEPT: usize = 5;

/// The last five intervals, in microseconds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intervals {
    micros: [u64; KEPT],
    count: usize,
}

impl Intervals {
    /// Adds an interval, and returns the median of those kept. Unlike a mean, it is not raised by one outage.
    pub fn add(&mut self, micros: u64) -> u64 {
        self.micros[self.count % KEPT] = micros;
        self.count += 1;
        let known = &self.micros[..self.count.min(KEPT)];
        // Finding the median by counting takes some kilobytes less code than a sort.
        let covers_half =
            |one: &&u64| 2 * known.iter().filter(|other| other <= one).count() >= known.len();
        *known.iter().filter(covers_half).min().unwrap_or(&micros)
    }

    /// Returns how many intervals have been added.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Returns whether it holds as many intervals as it keeps.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.count >= KEPT
    }
}
