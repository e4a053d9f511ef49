//! The part of a verdict that comes from a test: its measurements, questions and envelopes.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use foldhash::HashMap;
use indicatif::HumanCount;

use super::Verdict;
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

    pub(super) fn has_result(&self, result: VerdictKind) -> bool {
        self.results(result).next().is_some()
    }
}
