//! Begins and ends a program's wait. Its condition is a formula, as a test's `until` is, and so sees every sample.

use std::sync::Arc;

use super::Bench;
use super::wait_list::{OnMet, Wait};
use crate::base::clock::Moment;
use crate::model::expr::Expr;

pub(crate) const MAX_WAITS: usize = 64;

impl Bench {
    /// Starts to wait for `expr`, which the present values may meet at once. Returns the number for
    /// [`Self::end_wait`], or `None` if there are [`MAX_WAITS`] already.
    pub(crate) fn begin_wait(
        &mut self,
        expr: Arc<Expr>,
        on_met: OnMet,
        now: Moment,
    ) -> Option<u64> {
        if self.waits.all.len() >= MAX_WAITS {
            return None;
        }
        self.waits.last_number += 1;
        self.waits.all.push(Wait {
            number: self.waits.last_number,
            expr,
            since: self.waits.last_change,
            on_met: Some(on_met),
        });
        self.bind();
        self.check_present_values(self.waits.all.len() - 1, now);
        Some(self.waits.last_number)
    }

    pub(crate) fn end_wait(&mut self, number: u64) {
        self.waits.all.retain(|wait| wait.number != number);
        self.bind();
    }
}
