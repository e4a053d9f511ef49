//! SenML (RFC 8428): a batch of objects, each with one reading that `n` names.

use std::borrow::Cow;

use super::{BROKEN, Walk};
use crate::decode::{Reading, Reason, Stamp};

const FIRST_DATE: f64 = (1 << 28) as f64;

/// What holds for a record and for those after it.
#[derive(Default)]
struct Base<'a> {
    name: Cow<'a, str>,
    unit: Cow<'a, str>,
    value: f64,
    time: Option<f64>,
    /// The time of the last record, if it had one.
    last: Option<f64>,
}

impl<'a> Walk<'a> {
    /// Stages the readings of a pack. It fails at the first sign that the batch is none.
    pub(super) fn senml(&mut self) -> Result<(), Reason> {
        let mut base = Base::default();
        self.items(b']', |walk| walk.senml_record(&mut base))?;
        self.batch.end_record();
        Ok(())
    }

    fn senml_record(&mut self, base: &mut Base<'a>) -> Result<(), Reason> {
        let (mut name, mut unit, mut word) = (Cow::default(), None, Cow::default());
        let (mut reading, mut time) = (None, None);
        if self.peek() != Some(b'{') {
            return Err(BROKEN);
        }
        self.items(b'}', |walk| {
            let (label, _) = walk.key()?;
            match &label[1..label.len() - 1] {
                "bn" => base.name = walk.text()?,
                "bu" => base.unit = walk.text()?,
                "bv" => base.value = walk.number()?,
                "n" => name = walk.text()?,
                "u" => unit = Some(walk.text()?),
                "vs" => word = walk.text()?,
                "vd" => drop(walk.text()?),
                "v" | "vb" => {
                    reading = Some(walk.peek().and_then(|_| walk.literal()).ok_or(BROKEN)?)
                }
                "bt" => base.time = Some(walk.number()?),
                "t" => time = Some(walk.number()?),
                "ut" | "s" | "bs" | "bver" => drop(walk.number()?),
                _ => return Err(BROKEN),
            }
            Ok(())
        })?;
        let time = time
            .or(base.time.map(|_| 0.0))
            .map(|time| time + base.time.unwrap_or(0.0));
        if std::mem::replace(&mut base.last, time) != time {
            self.batch.end_record();
            // A smaller time counts from the moment of sending, and is no clock.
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
