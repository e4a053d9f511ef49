//! A token bucket, which limits an average rate while allowing bursts.
//!
//! The cost of an action is often known only afterwards, so the bucket may go into debt.

use super::clock::Moment;

pub(crate) struct TokenBucket {
    tokens_per_second: f64,
    capacity: f64,
    /// The balance at `updated`. It is negative while the bucket is in debt.
    tokens: f64,
    updated: Moment,
}

impl TokenBucket {
    /// Creates a full bucket.
    pub fn new(tokens_per_second: f64, capacity: f64) -> Self {
        Self {
            tokens_per_second,
            capacity,
            tokens: capacity,
            updated: Moment::START,
        }
    }

    /// Returns the balance at `now`, which is negative while the bucket is in debt.
    pub fn balance(&self, now: Moment) -> f64 {
        let refill = (now - self.updated).as_secs_f64() * self.tokens_per_second;
        (self.tokens + refill).min(self.capacity)
    }

    /// Takes `tokens` out, going into debt if there are too few.
    pub fn spend(&mut self, tokens: f64, now: Moment) {
        self.tokens = self.balance(now) - tokens;
        self.updated = now;
    }

    /// Cancels any debt.
    pub fn forgive_debt(&mut self, now: Moment) {
        self.spend(self.balance(now).min(0.0), now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_refills_up_to_its_capacity_and_a_debt_is_repaid_or_forgiven() {
        let at = |seconds: u64| Moment::from_millis(1000 * seconds);
        let mut bucket = TokenBucket::new(10.0, 100.0);
        assert_eq!(bucket.balance(at(5)), 100.0);
        bucket.spend(130.0, at(5));
        let balances = [5, 8, 10, 60].map(|seconds| bucket.balance(at(seconds)));
        assert_eq!(balances, [-30.0, 0.0, 20.0, 100.0]);
        bucket.forgive_debt(at(6));
        assert_eq!(bucket.balance(at(7)), 10.0);
        bucket.forgive_debt(at(7));
        assert_eq!(bucket.balance(at(7)), 10.0);
    }
}
