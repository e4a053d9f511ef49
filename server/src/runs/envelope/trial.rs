//! Judges a past run by an envelope that it did not have.

use std::sync::Arc;

use anyhow::{Context, ensure};

use super::make::Playable;
use crate::model::bench::Bench;
use crate::model::config::Test;
use crate::model::envelope::{Envelope, fingerprint};
use crate::model::measuring::{ENVELOPE_CHECK, Measurement, TestEvent};
use crate::model::verdict_kind::VerdictKind;
use crate::runs::RecordedRun;

/// Describes where `run` first leaves `envelope`, if it does. Fails unless it is a run of the steps of `test`, in
/// the envelope's units.
pub(crate) fn first_excursion(
    run: &impl Playable,
    test: &Test,
    envelope: &Arc<Envelope>,
) -> anyhow::Result<Option<String>> {
    let mut event = Some(TestEvent::Envelope(envelope.clone()));
    let mut bench = run.play(|bench| {
        // A test keeps its first envelope, so this one displaces that of the recording.
        if let Some(event) = event.take_if(|_| bench.measurer().is_some()) {
            bench.test_event(Default::default(), &event);
        }
    })?;
    bench.cut_test_short(Default::default());
    let record = bench.test_record().context("it is not the run of a test")?;
    ensure!(
        record.fingerprint == fingerprint(test),
        "it had other steps"
    );
    bench
        .check_units(&envelope.bands)
        .map_err(anyhow::Error::msg)?;
    let is_excursion =
        |it: &&Measurement| it.result == VerdictKind::Fail && it.name.starts_with(ENVELOPE_CHECK);
    Ok(record
        .checks
        .iter()
        .find(is_excursion)
        .and_then(Measurement::problem))
}

impl Playable for RecordedRun {
    fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("run {} ({name})", self.id()),
            None => format!("run {}", self.id()),
        }
    }

    fn play(&self, mut each: impl FnMut(&mut Bench)) -> anyhow::Result<Bench> {
        ensure!(!self.is_recording, "it is still being recorded");
        let mut player = self.open_player()?;
        let mut bench = player.bench();
        each(&mut bench);
        player.run_in_long_steps(&mut bench, |bench, _| {
            each(bench);
            Ok(true)
        })?;
        Ok(bench)
    }
}
