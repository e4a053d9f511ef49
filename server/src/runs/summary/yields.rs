//! The share of units that passed at the first attempt, and at the last.

use foldhash::HashMap;
use serde::Serialize;
use ts_rs::TS;

use crate::model::verdict_kind::VerdictKind;
use crate::runs::run::RecordedRun;

#[derive(Serialize, TS)]
pub(super) struct Yields {
    /// The number of different names among the judged runs.
    units: usize,
    passed_first: usize,
    passed_finally: usize,
    first_pass_yield: Option<f64>,
    final_yield: Option<f64>,
}

impl Yields {
    /// `runs` are newest first. A unit that has had several tests must have passed each of them, since a pass of one
    /// test is no retest of another.
    pub fn of(runs: &[RecordedRun]) -> Self {
        let mut attempts = HashMap::<_, [bool; 2]>::default();
        for run in runs.iter().rev() {
            let verdict = run.verdict_kind().filter(|&it| it != VerdictKind::Unjudged);
            if let Some((unit, verdict)) = run.unit().zip(verdict) {
                let passed = verdict == VerdictKind::Pass;
                attempts.entry((unit, run.test())).or_insert([passed; 2])[1] = passed;
            }
        }
        let mut by_unit = HashMap::<_, [bool; 2]>::default();
        for ((unit, _), [first, last]) in attempts {
            let all = by_unit.entry(unit).or_insert([true; 2]);
            *all = [all[0] && first, all[1] && last];
        }
        let units = by_unit.len();
        let [passed_first, passed_finally] =
            [0, 1].map(|attempt| by_unit.values().filter(|passed| passed[attempt]).count());
        let share = |passed: usize| (units > 0).then(|| passed as f64 / units as f64);
        Self {
            units,
            passed_first,
            passed_finally,
            first_pass_yield: share(passed_first),
            final_yield: share(passed_finally),
        }
    }
}
