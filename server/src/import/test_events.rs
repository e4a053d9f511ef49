//! Plays a test's events from a recording.

use super::envelope_file::read_envelope;
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::measuring::TestEvent;

/// Applies a recorded event. If the user has named a bench file, its envelope takes the place of the recorded one.
/// A recording's own bench file may come from anyone, so the file that it names is never opened.
pub(super) fn play_test_event(
    event: &TestEvent,
    bench: &mut Bench,
    now: Moment,
    has_users_file: bool,
) -> anyhow::Result<()> {
    if has_users_file && matches!(event, TestEvent::Envelope(_)) {
        return Ok(());
    }
    bench.test_event(now, event);
    if let TestEvent::Began { test, .. } | TestEvent::Resumed { test, .. } = event
        && let Some(test) = bench.config().test(test).filter(|_| has_users_file)
        && let Some(envelope) = read_envelope(test)?
    {
        bench.test_event(now, &TestEvent::Envelope(envelope));
    }
    Ok(())
}
