//! SenML (RFC 8428): a batch of objects, each with one reading that `n` names.

use std::borrow::Cow;

use super::{BROKEN, Parser};
use crate::decode::{Reading, Reason, Stamp};

const FIRST_DATE: f64 = (1 << 28) as f64;

/// SenML's base fields, which apply to their own record and to all later ones.
#[derive(Default)]
struct Base<'a> {
    name: Cow<'a, str>,
    unit: Cow<'a, str>,
    value: f64,
    time: Option<f64>,
    /// The time of the last record, if it had one.
    last: Option<f64>,
}

impl<'a> Parser<'a> {
    /// Stages the readings of a SenML pack. Fails as soon as the array turns out not to be one.
    pub(super) fn senml(&mut self) -> Result<(), Reason> {
        let mut base = Base::default();
        self.items(b']', |parser| parser.senml_record(&mut base))?;
        self.batch.end_record();
        Ok(())
    }

    fn senml_record(&mut self, base: &mut Base<'a>) -> Result<(), Reason> {
        let (mut name, mut unit, mut word) = (Cow::default(), None, Cow::default());
        let (mut reading, mut time) = (None, None);
        if self.peek() != Some(b'{') {
            return Err(BROKEN);
        }
        self.items(b'}', |parser| {
            let (label, _) = parser.key()?;
            match &label[1..label.len() - 1] {
                "bn" => base.name = parser.text()?,
                "bu" => base.unit = parser.text()?,
                "bv" => base.value = parser.number()?,
                "n" => name = parser.text()?,
                "u" => unit = Some(parser.text()?),
                "vs" => word = parser.text()?,
                "vd" => drop(parser.text()?),
                "v" | "vb" => {
                    reading = Some(parser.peek().and_then(|_| parser.literal()).ok_or(BROKEN)?)
                }
                "bt" => base.time = Some(parser.number()?),
                "t" => time = Some(parser.number()?),
                "ut" | "s" | "bs" | "bver" => drop(parser.number()?),
                _ => return Err(BROKEN),
            }
            Ok(())
        })?;
        let time = time
            .or(base.time.map(|_| 0.0))
            .map(|time| time + base.time.unwrap_or(0.0));
        if std::mem::replace(&mut base.last, time) != time {
            self.batch.end_record();
            // A smaller time is relative to the moment of sending, so it is not a timestamp.
            self.batch.stamp(
                "time",
                time.filter(|&time| time >= FIRST_DATE).map(Stamp::of),
            );
        }
        let whole = &mut self.json.name;
        whole.clear();
        whole.extend([&*base.name, &name]);
        let unit = unit.as_ref().unwrap_or(&base.unit);
        match reading {
            Some(_) if whole.is_empty() => return Err(BROKEN),
            Some(Reading::Value(value)) => {
                self.batch
                    .add(whole, Reading::Value(base.value + value), unit)
            }
            Some(fault) => self.batch.add(whole, fault, unit),
            None => self.batch.add_word(whole, &word),
        }
        Ok(())
    }

    fn text(&mut self) -> Result<Cow<'a, str>, Reason> {
        let (quoted, _) = self.string()?;
        Ok(self.unescape(quoted))
    }

    fn number(&mut self) -> Result<f64, Reason> {
        match self.peek().and_then(|_| self.literal()) {
            Some(Reading::Value(value)) => Ok(value),
            _ => Err(BROKEN),
        }
    }
}
