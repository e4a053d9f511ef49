//! Compares one measured number with its limits.

use super::record::Measurement;
use super::units::of_take;
use crate::base::number::{plain, rounded};
use crate::model::config::{Measure, Take};
use crate::model::verdict_kind::VerdictKind;

/// A difference this small beside a limit is rounding: 5.05 - 5.0 must not exceed 0.05.
const ROUNDING: f64 = 1e-12;

/// Judges the `value` of `measure` in the step of `place`. `lack` says what evidence is missing, if any.
pub(super) fn judge(
    place: &Measurement,
    measure: &Measure,
    value: Option<f64>,
    unit: Option<&str>,
    lack: Option<String>,
) -> Measurement {
    let Measure {
        take, low, high, ..
    } = *measure;
    let unit = of_take(take, unit);
    let is_past = |excess: f64, limit: f64| excess > ROUNDING * limit.abs();
    // Where samples are missing, a limit is broken only if they could not have brought the figure back.
    let is_whole = lack.is_none();
    let low_counts = is_whole || take == Take::Min;
    let high_counts = is_whole || matches!(take, Take::Max | Take::Range);
    let broken = value.and_then(|value| {
        let below = low.filter(|&low| low_counts && is_past(low - value, low));
        let above = high.filter(|&high| high_counts && is_past(value - high, high));
        let (side, limit) =
            (below.map(|low| ("below", low))).or(above.map(|high| ("above", high)))?;
        Some(format!(
            "{}, {side} {}",
            beside(value, limit, unit.as_deref()),
            plain(limit)
        ))
    });
    let (result, reason) = match (broken, lack) {
        (Some(broken), _) => (VerdictKind::Fail, Some(broken)),
        (_, Some(lack)) => (VerdictKind::Incomplete, Some(lack)),
        _ if value.is_none() => (
            VerdictKind::Incomplete,
            Some("it is too large to compute".to_owned()),
        ),
        _ if low.or(high).is_some() => (VerdictKind::Pass, None),
        _ => (VerdictKind::Unjudged, None),
    };
    Measurement {
        name: measure.name.clone(),
        value,
        unit,
        low,
        high,
        result,
        reason,
        ..place.clone()
    }
}

/// Writes `value` and its unit, with enough digits to tell it from `limit`.
pub(super) fn beside(value: f64, limit: f64, unit: Option<&str>) -> String {
    let differs = |&digits: &usize| rounded(value, digits) != rounded(limit, digits);
    let digits = rounded(value, (5..17).find(differs).unwrap_or(17));
    unit.map_or(digits.clone(), |unit| format!("{digits} {unit}"))
}
