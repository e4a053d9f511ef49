//! Decides whether an envelope belongs to the steps that a test has now.
//!
//! A file that the daemon made has a fingerprint of the steps in its name, where a spreadsheet cannot lose it. Any
//! file must also name only steps, sweep values and times that the test has.

use std::time::Duration;

use super::band::{Envelope, is_same_point};
use crate::base::names::nearest;
use crate::base::number::plain;
use crate::model::config::{Step, Test};

const MARK: &str = ".steps-";

/// Returns a checksum of what the steps do to the rig. Limits, time-outs and a question's wording are not in it.
pub(crate) fn fingerprint(test: &Test) -> String {
    // This text must never change, or the envelopes of earlier releases would be refused.
    let of_step = |step: &Step| {
        let micros = |time: Option<Duration>| time.unwrap_or_default().as_micros() as u64;
        serde_json::json!([
            step.name,
            step.sweep.as_ref().map(|it| (&it.command, &it.values)),
            Vec::from_iter(step.send.iter().map(|it| (&it.command, it.value))),
            step.ask.is_some(),
            step.until
                .as_ref()
                .map(|it| it.text().replace(char::is_whitespace, "")),
            micros(step.settle),
            micros(step.hold),
            step.ramp
                .as_ref()
                .map(|it| (&it.command, it.from, it.to, micros(Some(it.every)))),
        ])
    };
    let text = serde_json::Value::from_iter(test.steps.iter().map(of_step)).to_string();
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}

/// Returns how the name of an envelope for these steps ends.
pub(crate) fn file_ending(test: &Test) -> String {
    format!("{MARK}{}.csv", fingerprint(test))
}

/// Fails with the reason if `envelope` was not made for the steps of `test`.
pub(crate) fn check_fit(envelope: &Envelope, test: &Test) -> Result<(), String> {
    let after_mark = envelope
        .file
        .rsplit_once(MARK)
        .and_then(|(_, rest)| rest.get(..8));
    let made_for = after_mark.filter(|digits| digits.bytes().all(|it| it.is_ascii_hexdigit()));
    let has_changed = made_for.is_some_and(|digits| digits != fingerprint(test));
    match (check_bands(envelope, test), has_changed) {
        (fit, false) => fit,
        (fit, true) => Err(format!(
            "the test's steps have changed since it was made{}: make it again from new runs, or remove `envelope` from the test",
            fit.err().map(|how| format!(" ({how})")).unwrap_or_default()
        )),
    }
}

fn check_bands(envelope: &Envelope, test: &Test) -> Result<(), String> {
    for band in &envelope.bands {
        let name = &band.step;
        let Some(step) = test.steps.iter().find(|step| step.name == *name) else {
            let alike = nearest(name, test.steps.iter().map(|step| &*step.name));
            let hint = alike.map(|alike| format!(", but it has {alike:?}"));
            return Err(format!(
                "the test has no step {name:?}{}",
                hint.unwrap_or_default()
            ));
        };
        let hold = step
            .hold
            .ok_or_else(|| format!("step {name:?} has no hold"))?;
        let mut swept = step.sweep.iter().flat_map(|sweep| &sweep.values);
        if let Some(at) = band
            .at
            .filter(|&at| !swept.any(|&value| is_same_point(value, at)))
        {
            return Err(format!("step {name:?} has no sweep through {}", plain(at)));
        }
        let (last, hold) = (
            band.points.last().map_or(0.0, |it| it.0),
            hold.as_secs_f64(),
        );
        if last > hold + 1e-6 {
            let [last, hold] = [last, hold].map(plain);
            return Err(format!(
                "step {name:?} holds for {hold} s, and its band goes on to {last} s"
            ));
        }
    }
    Ok(())
}
