//! Completes a viewer's edit of a channel, so that each number in the bench file keeps its meaning.

use serde_json::{Map, Value as Json, json};

use super::Changes;
use crate::base::conversion::{Conversion, convert, is_recognised};
use crate::decode::{Reading, leading_number};
use crate::model::config::{ChannelSettings, Config, Limits};

/// The running channel that an edit is for.
pub(crate) struct EditedChannel<'a> {
    pub name: &'a str,
    /// The unit of its raw values, if it has been sent one.
    pub raw_unit: Option<&'a str>,
    /// The unit of its values.
    pub unit: Option<&'a str>,
    pub is_tared: bool,
}

impl Changes {
    /// Returns these changes with what their units imply, or the reason why they cannot work.
    /// `exists` says whether there is a channel of some name.
    pub(crate) fn with_units(
        mut self,
        config: &Config,
        channel: &EditedChannel<'_>,
        exists: impl Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let (settings, keys) = (
            config.settings_for(channel.name),
            config.keys_of(channel.name),
        );
        self.check_convert_to(&settings, channel)?;
        self.read_setpoint(channel, exists)?;
        self.state_input_unit(&keys, channel);
        if let Some(conversion) = self.change_of_unit(&settings, channel) {
            self.convert_other_keys(keys, conversion, channel.is_tared);
        }
        Ok(self)
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// Refuses a `convert_to` that would have no effect, or would change what a calibration means.
    fn check_convert_to(
        &self,
        settings: &ChannelSettings,
        channel: &EditedChannel<'_>,
    ) -> Result<(), String> {
        let is_new = |wanted: &&str| settings.convert_to.as_deref() != Some(wanted);
        let Some(wanted) = self.text("convert_to").filter(is_new) else {
            return Ok(());
        };
        let unit = match self.get("unit") {
            Some(unit) => unit.as_str(),
            None => settings.unit.as_deref(),
        };
        let differs = |unit: &&str| Conversion::between(unit, wanted) != Some(Conversion::IDENTITY);
        let problem = match (self.get("calibrate"), &settings.calibrate) {
            (Some(Json::Object(_)), _) => None,
            (None, Some(_)) => channel.raw_unit.filter(differs).map(|raw| {
                format!("would apply before the calibration, which was taken in {raw}: change `unit` to see the result in another unit")
            }),
            _ => match unit.filter(|unit| is_recognised(unit)) {
                Some(unit) => Some(unit).filter(differs).map(|unit| {
                    format!("has no effect, since samples are converted to {unit}: change `unit`")
                }),
                None => (channel.raw_unit)
                    .filter(|raw| Conversion::between(raw, wanted).is_none())
                    .map(|raw| format!("cannot turn {raw} into {wanted}: use a calibration")),
            },
        };
        problem.map_or(Ok(()), |problem| Err(format!("`convert_to` {problem}")))
    }

    /// Turns a setpoint such as `4.5 bar` into a number in the channel's unit.
    fn read_setpoint(
        &mut self,
        channel: &EditedChannel<'_>,
        exists: impl Fn(&str) -> bool,
    ) -> Result<(), String> {
        let Some(typed) = self
            .text("setpoint")
            .map(str::trim)
            .filter(|it| !exists(it))
        else {
            return Ok(());
        };
        let text = typed.replace('\u{2212}', "-");
        let Some((Reading::Value(value), rest)) = leading_number(&text) else {
            return Ok(());
        };
        let (unit, own) = (rest.trim(), self.text("unit").or(channel.unit));
        // A name such as `12V_rail` only begins like a number.
        let is_quantity = rest.starts_with([' ', ',']) || is_recognised(unit) || own == Some(unit);
        if !is_quantity {
            return Ok(());
        }
        let value = own
            .and_then(|own| convert(value, unit, own))
            .ok_or_else(|| {
                let own = own.map(|own| format!(" in {own}")).unwrap_or_default();
                format!(
                    "`setpoint` {typed:.64} is no channel and no number{own}: write one such as 4.5"
                )
            })?;
        self.0.insert("setpoint".to_owned(), json!(value));
        Ok(())
    }

    /// Writes into a new calibration the unit that its raw readings were taken in.
    fn state_input_unit(&mut self, keys: &Map<String, Json>, channel: &EditedChannel<'_>) {
        let unit = self.text("convert_to").or(channel.raw_unit).map(Json::from);
        if let (Some(Json::Object(calibration)), Some(unit)) = (self.0.get_mut("calibrate"), unit)
            && calibration.get("from_unit").is_none_or(Json::is_null)
            && !super::is_same(&Json::Object(calibration.clone()), &keys["calibrate"])
        {
            calibration.insert("from_unit".to_owned(), unit);
        }
    }

    /// Returns the conversion of the channel's values, if the edit replaces its `unit` by another of
    /// the same kind. Bare numbers are not converted: for them `unit` only says what they are.
    fn change_of_unit(
        &self,
        settings: &ChannelSettings,
        channel: &EditedChannel<'_>,
    ) -> Option<Conversion> {
        let conversion = Conversion::between(settings.unit.as_deref()?, self.text("unit")?)?;
        let is_followed = settings.calibrate.is_some()
            || (channel.raw_unit.zip(settings.unit.as_deref()))
                .is_some_and(|(raw, unit)| Conversion::between(raw, unit).is_some());
        (is_followed && self.get("calibrate").is_none()).then_some(conversion)
    }

    /// Converts the keys that are written in the channel's unit, unless the edit sets them itself.
    fn convert_other_keys(
        &mut self,
        mut keys: Map<String, Json>,
        conversion: Conversion,
        is_tared: bool,
    ) {
        let of_values = conversion.of_values(is_tared);
        let before = keys.clone();
        let is_calibrated = keys["calibrate"].is_object();
        for (key, value) in &mut keys {
            match key.as_str() {
                "calibrate" if is_calibrated => convert_numbers(&mut value["to"], conversion),
                "valid" if !is_calibrated => convert_numbers(value, conversion),
                "deadband" => convert_numbers(value, conversion.of_differences()),
                "min" | "max" | "setpoint" | "limits" => convert_numbers(value, of_values),
                key if Limits::KEYS.contains(&key) => convert_numbers(value, of_values),
                _ => {}
            }
        }
        for (key, value) in keys {
            if value != before[&key] {
                self.0.entry(key).or_insert(value);
            }
        }
    }
}

fn convert_numbers(json: &mut Json, conversion: Conversion) {
    let convert = |json| convert_numbers(json, conversion);
    match json {
        Json::Array(items) => items.iter_mut().for_each(convert),
        Json::Object(entries) => entries.values_mut().for_each(convert),
        _ => {
            if let Some(value) = json.as_f64() {
                *json = json!(conversion.apply(value));
            }
        }
    }
}
