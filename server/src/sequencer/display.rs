//! Shows the running test on the screens, and takes the answers and aborts of boards and terminals.

use std::sync::Arc;

use super::controller::Sequencer;
use super::status::{Phase, TestRun};
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::live::Live;
use crate::model::measuring::Measurement;
use crate::model::verdict_kind::VerdictKind;
use crate::screen::hub::Hub;
use crate::screen::test_input::TestRequest;
use crate::screen::views::{TestProgress, TestQuestion, TestResult};

/// Keeps the screens up to date. It is a task of its own, so that no command waits for a frame to be drawn.
pub(crate) async fn connect_screens(sequencer: &Arc<Sequencer>, live: &Live, hub: &Hub) {
    let requested = sequencer.clone();
    hub.on_test_request(move |request| match request {
        TestRequest::Answer { question, yes } => _ = requested.answer(question, yes),
        TestRequest::Abort => requested.abort(),
    });
    let mut status = sequencer.status();
    loop {
        let running = status.borrow_and_update().running.clone();
        let shown = running.filter(|run| run.progress.phase != Phase::Done);
        hub.show_test(shown.map(|run| live.visit(|bench, now| describe(&run, bench, now))));
        if status.changed().await.is_err() {
            return;
        }
    }
}

fn describe(run: &TestRun, bench: &Bench, now: Moment) -> TestProgress {
    let (position, test) = (run.progress.position, &run.test);
    let record = run.record(bench);
    let results = record.map_or(&[][..], |record| &record.measurements.cycle);
    let all = record
        .into_iter()
        .flat_map(|it| it.measurements.iter().chain(it.checks.iter()));
    let result = |found: &Measurement| TestResult {
        name: found.name.clone(),
        at: found.at,
        value: found.value,
        unit: found.unit.clone().unwrap_or_default(),
        result: found.result,
    };
    let latest = results
        .iter()
        .rev()
        .filter(|it| it.value.is_some() || !run.has_ended());
    let mut results = Vec::from_iter(latest.take(TestProgress::RESULTS_SHOWN).map(result));
    results.reverse();
    TestProgress {
        name: run.name.clone(),
        step: run.step().name.clone(),
        at: run.at(),
        steps: (position.step + 1, test.steps.len()),
        cycles: (position.cycle as usize + 1, test.repeat as usize),
        progress: run.fraction(now),
        ahead: run.phase_end().map(|end| (run.fraction(end), end - now)),
        question: run.progress.question.clone().map(|it| TestQuestion {
            number: it.number,
            text: it.text,
        }),
        results,
        failed: all.filter(|it| it.result == VerdictKind::Fail).count(),
    }
}
