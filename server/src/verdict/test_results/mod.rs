//! The part of a verdict that comes from a test: its measurements, questions and envelopes.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indicatif::HumanCount;

use super::{Grade, Verdict};
use crate::model::config::Step;
use crate::model::envelope::plot_bands;
use crate::model::measuring::{ENVELOPE_CHECK, Measurement, TestRecord};
use crate::model::verdict_kind::VerdictKind;

impl Verdict {
    /// Adds the results of the tests in the run. A folder of recordings may hold several.
    pub(super) fn add_tests(&mut self, tests: &[Arc<TestRecord>]) {
        if let [only] = tests {
            (self.test, self.fields) = (Some(only.test.clone()), only.fields.clone());
        }
        for test in tests {
            self.definitions.extend(test.definition.clone());
            self.measurements.extend(test.measurements.iter().cloned());
            self.checks.extend(test.checks.iter().cloned());
            self.defects.extend_from_slice(&test.defects);
            self.remarks.extend_from_slice(&test.remarks);
            if let unlisted @ 1.. = test.measurements.unlisted + test.checks.unlisted {
                let count = HumanCount(unlisted);
                let remark =
                    format!("{count} more results were judged and are not listed, none worse");
                self.remarks.push(remark);
            }
        }
        let mut channels = HashMap::from_iter(
            self.channels
                .iter_mut()
                .map(|it| (it.stats.name.clone(), it)),
        );
        for band in plot_bands(tests.iter().flat_map(|test| &test.banded)) {
            if let Some(channel) = channels.get_mut(&band.channel) {
                channel.bands.push(band);
            }
        }
        for check in &self.checks {
            if let Some(channel) = check
                .name
                .strip_prefix(ENVELOPE_CHECK)
                .and_then(|it| channels.get_mut(it))
            {
                channel.envelope = channel.envelope.max(Some(check.result));
            }
        }
    }

    /// Returns the measurements and the other checks that have this result.
    pub fn results(&self, result: VerdictKind) -> impl Iterator<Item = &Measurement> {
        let all = self.measurements.iter().chain(&self.checks);
        all.filter(move |found| found.result == result)
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.definitions.iter().flat_map(|test| &test.steps)
    }

    /// Returns the name of each step that has a sweep, and that of the command which it sweeps.
    pub fn sweeps(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.steps()).filter_map(|step| Some((&*step.name, &*step.sweep.as_ref()?.command)))
    }

    /// Returns the channels that the test measures, in its order.
    pub fn measured_channels(&self) -> Vec<String> {
        let measures = self.steps().flat_map(|step| &step.measure);
        distinct(measures.flat_map(|it| it.channels()))
    }

    /// Returns the channels that failed by a limit, an envelope or a measurement.
    pub fn failed_channels(&self) -> Vec<String> {
        let failed = self.results(VerdictKind::Fail);
        let failed = HashSet::from_iter(failed.map(|it| (&it.step, &it.name)));
        let measures = self.steps().flat_map(|step| {
            (step.measure.iter()).filter(|it| failed.contains(&(&step.name, &it.name)))
        });
        let graded = (self.channels.iter()).filter(|it| it.shown_grade() == Grade::Fail);
        let graded = graded.map(|it| &*it.stats.name);
        distinct(graded.chain(measures.flat_map(|it| it.channels())))
    }

    pub(super) fn has_result(&self, result: VerdictKind) -> bool {
        self.results(result).next().is_some()
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::default();
    Vec::from_iter(names.filter(|&it| seen.insert(it)).map(str::to_owned))
}
