//! The running test as the screens show it, with a progress bar that glides.

use std::sync::Arc;
use std::time::Duration;

use crate::base::clock::Moment;
use crate::screen::test_input::{TestRequest, TestStatus};
use crate::screen::views::TestProgress;

/// The time in which the bar makes up a jump of the progress.
const CATCH_UP: Duration = Duration::from_millis(400);

pub(super) type TestHandler = Arc<dyn Fn(TestRequest) + Send + Sync>;

/// The test that the screens show.
pub(super) struct ShownTest {
    pub progress: TestProgress,
    since: Moment,
    /// How far the bar was behind the progress then.
    lag: f64,
}

impl ShownTest {
    pub fn after(before: Option<&Self>, progress: TestProgress, clock: Moment) -> Self {
        Self {
            since: clock,
            lag: before.map_or(0.0, |before| progress.progress - before.bar(clock)),
            progress,
        }
    }

    /// Returns the length of the progress bar at `clock`, from 0 to 1.
    pub fn bar(&self, clock: Moment) -> f64 {
        let elapsed = clock.max(self.since) - self.since;
        let lag = self.lag * (1.0 - elapsed.div_duration_f64(CATCH_UP)).max(0.0);
        self.progress.progress_after(elapsed) - lag
    }

    pub fn status(&self) -> TestStatus {
        TestStatus {
            question: (self.progress.question.as_ref()).map(|question| question.number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_moves_evenly_between_reports_and_never_jumps() {
        let report = |progress, ahead| TestProgress {
            progress,
            ahead,
            ..TestProgress::default()
        };
        let at = Moment::from_millis;
        let hold = report(0.2, Some((0.4, Duration::from_secs(2))));
        let first = ShownTest::after(None, hold, at(1000));
        let second = ShownTest::after(Some(&first), report(0.8, None), at(5000));
        let percent = |test: &ShownTest, millis| (100.0 * test.bar(at(millis))).round();
        assert_eq!(
            [1000, 2000, 5000].map(|t| percent(&first, t)),
            [20.0, 30.0, 40.0]
        );
        assert_eq!(
            [5000, 5200, 9000].map(|t| percent(&second, t)),
            [40.0, 60.0, 80.0]
        );
    }
}
