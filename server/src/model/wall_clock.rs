//! Follows the computer's clock when it is set, as on a Raspberry Pi soon after it boots.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::live::Live;

const CHECK_EVERY: Duration = Duration::from_secs(1);
/// A smaller difference is ignored, so that a leap second or a small correction does not disturb the samples' times.
const LEAST_STEP: SignedDuration = SignedDuration::from_secs(2);
/// The two clocks must be read this close together to be compared.
const READ_WITHIN: Duration = Duration::from_millis(10);

/// Keeps the bench's UTC times in step with the computer's clock, and calls `on_step` after each change. It never
/// returns.
pub(crate) async fn follow(live: &Live, on_step: impl Fn()) {
    loop {
        tokio::time::sleep(CHECK_EVERY).await;
        if let Some(step) = take_step(live) {
            on_step();
            let direction = if step.is_negative() {
                "back"
            } else {
                "forward"
            };
            let size = humantime::format_duration(Duration::from_secs(
                step.as_secs_f64().abs().round() as u64,
            ));
            tracing::warn!(
                "the computer's clock was set {direction} by {size}; later times follow it"
            );
            live.wake();
        }
    }
}

/// Moves the bench's clock to the computer's if they differ, and returns by how much.
fn take_step(live: &Live) -> Option<SignedDuration> {
    live.visit(|bench, now| {
        let difference = Timestamp::now().as_microsecond() - bench.time(now).as_microsecond();
        let step = SignedDuration::from_micros(difference);
        let is_step = step.abs() >= LEAST_STEP && live.now() - now < READ_WITHIN;
        is_step.then(|| {
            bench.step_clock(step, now);
            step
        })
    })
}
