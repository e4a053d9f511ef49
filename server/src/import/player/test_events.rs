//! Plays a test's events from a recording.

use crate::base::clock::Moment;
use crate::import::envelope_file::read_envelope;
use crate::model::bench::Bench;
use crate::model::measuring::TestEvent;

/// Applies a recorded event.
///
/// If the user has named a bench file, its envelope takes the place of the recorded one, which only stands in for a
/// file of the same name that is gone. A recording's own bench file may come from anyone, so the file that it names is
/// never opened.
pub(super) fn play_test_event(
    event: &TestEvent,
    bench: &mut Bench,
    now: Moment,
    has_users_file: bool,
) -> anyhow::Result<()> {
    let users_test = |bench: &Bench| {
        let name = &bench.measurer().filter(|_| has_users_file)?.record().test;
        bench.config().test(name).cloned()
    };
    if let TestEvent::Envelope(recorded) = event
        && users_test(bench).is_some_and(|test| test.envelope.as_ref() != Some(&recorded.file))
    {
        return Ok(());
    }
    bench.test_event(now, event);
    if let TestEvent::Began { .. } | TestEvent::Resumed { .. } = event
        && let Some(test) = users_test(bench)
        && test
            .envelope_path
            .as_ref()
            .is_some_and(|path| path.exists())
        && let Some(envelope) = read_envelope(&test)?
    {
        bench.test_event(now, &TestEvent::Envelope(envelope));
    }
    Ok(())
}
