//! Writes a channel's merged settings as JSON in the bench file's notation, for the viewer's
//! settings form.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::base::keys::LONGEST;
use crate::base::number::plain;
use crate::model::config::{Config, Deadband, LimitSet, When};

impl Config {
    /// Returns every key of the channel `name` with its merged value, or null if it is not set.
    pub(crate) fn keys_of(&self, name: &str) -> Map<String, Value> {
        let settings = self.settings_for(name);
        let is_named = self.exact_names().any(|exact| exact == name);
        let calibrate = settings.calibrate.as_ref().map(|calibration| {
            let (from, to): (Vec<_>, Vec<_>) = calibration.points.iter().copied().unzip();
            let mut keys = json!({ "from": from, "to": to });
            if let Some(unit) = &calibration.from_unit {
                keys["from_unit"] = json!(unit);
            }
            keys
        });
        let deadband = settings.deadband.map(|deadband| match deadband {
            Deadband::Absolute(width) => json!(width),
            Deadband::Percent(percent) => json!(format!("{}%", plain(percent))),
        });
        let states = settings.states.as_ref().map(|states| {
            let entries = states.iter();
            Map::from_iter(entries.map(|(value, name)| (value.to_string(), json!(name))))
        });
        let sets = settings
            .shared_limit_sets()
            .map(|sets| Value::from_iter(sets.iter().map(limit_set_keys)));
        let rest = json!({
            "setpoint": settings.setpoint_channel().map_or(json!(settings.setpoint), |name| json!(name)),
            "calibrate": calibrate,
            "valid": settings.valid,
            "deadband": deadband,
            "on_delay": settings.on_delay.map(duration_text),
            "latch": settings.latch == Some(true),
            "stale_after": settings.stale_after.map(duration_text),
            "required": settings.required == Some(true),
            "tare": settings.tare == Some(true),
            "smooth": settings.smooth.map(duration_text),
            "states": states,
            "on_alarm": settings.on_alarm,
            "expr": settings.expr.as_ref().map(|expr| expr.text()),
            "armed_when": settings.armed_when.as_ref().map(|expr| expr.text()),
            "optional": settings.optional == Some(true),
            "max_gap": settings.max_gap.map(duration_text),
            "max_faults": settings.max_faults.map(|percent| format!("{}%", plain(percent))),
            "limits": sets,
            "pinned": is_named && settings.pinned != Some(false),
            "convert_to": settings.convert_to,
            "hidden": settings.hidden == Some(true),
        });
        let mut keys = settings.editable();
        keys.extend(rest.as_object().cloned().unwrap_or_default());
        keys
    }
}

fn limit_set_keys(set: &LimitSet) -> Map<String, Value> {
    let (key, text) = match &set.when {
        When::Expr(expr) => ("when", expr.text()),
        When::Step(name) => ("step", &**name),
    };
    let mut keys = Map::from_iter([(key.to_owned(), text.into())]);
    keys.extend(json!(set.limits).as_object().cloned().unwrap_or_default());
    keys.retain(|_, value| !value.is_null());
    keys
}

fn duration_text(duration: Duration) -> String {
    match duration {
        LONGEST => "never".to_owned(),
        duration => humantime::format_duration(duration).to_string(),
    }
}
