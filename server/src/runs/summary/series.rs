//! Each measurement's values over the units: one from each unit's first run, so that retests do not hide a spread.

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use ts_rs::TS;

use super::capability::Capability;
use crate::base::conversion::Conversion;
use crate::model::measuring::Measurement;
use crate::runs::results::measurement_conversion;
use crate::runs::run::RecordedRun;

/// One measurement of one test, in the unit and with the limits of the latest run that has it.
pub(crate) struct UnitSeries<'a> {
    test: Option<&'a str>,
    latest: &'a Measurement,
    /// In time order.
    pub points: Vec<UnitPoint>,
}

pub(crate) struct UnitPoint {
    /// The run's position among the first runs.
    pub run: usize,
    pub value: f64,
    /// The low and the high limit that it was judged by.
    pub limits: [Option<f64>; 2],
}

#[derive(Serialize, TS)]
pub(crate) struct MeasurementSummary {
    test: Option<String>,
    step: String,
    name: String,
    at: Option<f64>,
    unit: Option<String>,
    low: Option<f64>,
    high: Option<f64>,
    /// Whether some units were judged by other limits than these, which are the latest.
    limits_changed: bool,
    #[serde(flatten)]
    capability: Capability,
}

impl UnitSeries<'_> {
    pub fn summary(&self) -> MeasurementSummary {
        let Measurement { low, high, .. } = *self.latest;
        let values = Vec::from_iter(self.points.iter().map(|point| point.value));
        MeasurementSummary {
            test: self.test.map(str::to_owned),
            step: self.latest.step.clone(),
            name: self.latest.name.clone(),
            at: self.latest.at,
            unit: self.latest.unit.clone(),
            low,
            high,
            limits_changed: self.points.iter().any(|point| point.limits != [low, high]),
            capability: Capability::of(&values, low, high),
        }
    }
}

/// Returns each unit's first run of each test, oldest first. `runs` are newest first.
pub(crate) fn first_runs(runs: &[RecordedRun]) -> Vec<&RecordedRun> {
    let mut seen = HashSet::default();
    let ended = runs.iter().rev().filter(|run| run.results().is_some());
    ended
        .filter(|run| {
            run.unit()
                .is_some_and(|unit| seen.insert((unit, run.test())))
        })
        .collect()
}

/// Groups the measurements of `first_runs`, in the order of the latest run's. Of a test that repeats, the first cycle
/// counts.
pub(crate) fn unit_series<'a>(first_runs: &[&'a RecordedRun]) -> Vec<UnitSeries<'a>> {
    let mut all = Vec::<UnitSeries<'a>>::new();
    // A measurement has several series if its unit changed to one that does not convert.
    let mut positions = HashMap::<_, Vec<usize>>::default();
    for (index, run) in first_runs.iter().enumerate().rev() {
        let test = run.test();
        for measurement in run.results().iter().flat_map(|it| &it.measurements) {
            let Measurement { step, name, at, .. } = measurement;
            let Some(value) = measurement.value else {
                continue;
            };
            let known = positions
                .entry((test, step, name, at.map(f64::to_bits)))
                .or_default();
            let unit = measurement.unit.as_deref();
            let fitting = known.iter().find_map(|&position| {
                let wanted = all[position].latest.unit.as_deref();
                Some((position, measurement_conversion(unit, wanted)?))
            });
            let (position, conversion) = fitting.unwrap_or_else(|| {
                known.push(all.len());
                all.push(UnitSeries {
                    test,
                    latest: measurement,
                    points: Vec::new(),
                });
                (all.len() - 1, Conversion::IDENTITY)
            });
            let points = &mut all[position].points;
            if points.last().is_none_or(|point| point.run != index) {
                let limits = [measurement.low, measurement.high];
                points.push(UnitPoint {
                    run: index,
                    value: conversion.apply(value),
                    limits: limits.map(|limit| limit.map(|limit| conversion.apply(limit))),
                });
            }
        }
    }
    all.iter_mut().for_each(|series| series.points.reverse());
    all
}
